//! Recover check-character weights from part numbers with typos: dense linear equations with errors.

use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "check-digits", title: "Recover suppliers' check-character schemes", build };

/// Digits and capitals, in the order in which an alphabet keeps them.
const CHARACTERS: &[u8] = b"0123456789ABCDEFGHJKLMNPQRSTUVWXYZ";
const PRIMES: [usize; 3] = [23, 29, 31];
const GROUP: usize = 8;

struct Scheme {
    alphabet: Vec<u8>,
    /// The last, which belongs to the check character, is -1.
    weights: Vec<usize>,
}

impl Scheme {
    fn new(random: &Random, length: usize) -> Self {
        let modulus = random.pick(&PRIMES);
        let mut alphabet = random.sample(CHARACTERS, modulus);
        alphabet.sort_unstable();
        let weights = (1..length).map(|_| random.range(1..modulus)).chain([modulus - 1]).collect();
        Self { alphabet, weights }
    }

    fn modulus(&self) -> usize {
        self.alphabet.len()
    }

    /// A typo changes one character to any other, so it shifts the sum by a uniform non-zero amount.
    fn part_number(&self, random: &Random, mistyped: bool) -> String {
        let modulus = self.modulus();
        let mut values: Vec<_> = (1..self.weights.len()).map(|_| random.range(0..modulus)).collect();
        values
            .push(values.iter().zip(&self.weights).map(|(it, weight)| it * weight).sum::<usize>() % modulus);
        if mistyped {
            let at = random.range(0..values.len());
            values[at] = (values[at] + random.range(1..modulus)) % modulus;
        }
        let spell = |group: &[usize]| group.iter().map(|&it| char::from(self.alphabet[it])).collect();
        values.chunks(GROUP).map(spell).collect::<Vec<String>>().join("-")
    }

    /// Every non-zero multiple of the weights accepts the same numbers.
    fn times(&self, factor: usize) -> Value {
        self.weights.iter().map(|weight| weight * factor % self.modulus()).collect()
    }
}

fn build(task: &mut Task, random: &Random, level: Level) {
    // Characters in a number, rows in an export, and each supplier's mistyped rows. At level 3, rows enough
    // to fix the weights are all clean once in 2^0, 2^7, 2^13, 2^18, 2^22, 2^25, 2^31, 2^33 and 2^36 draws.
    // At every level, the chance that other weights fit as many rows is below 2^-200.
    let (length, rows, typos) = level.pick([
        (24, 120, [0, 1, 4, 8, 12, 16, 20, 24, 28]),
        (40, 300, [0, 20, 40, 56, 68, 80, 90, 100, 116]),
        (56, 400, [0, 32, 56, 76, 90, 102, 120, 128, 136]),
        (56, 400, [16, 56, 84, 98, 108, 120, 128, 136, 144]),
        (64, 400, [40, 72, 88, 98, 107, 114, 120, 126, 132]),
    ]);
    let suppliers = random.sample(&words::PLACES, typos.len());
    task.set("LENGTH", length).set("ROWS", rows).may_change(&["out/**"]);
    task.prompt(template!("data-processing/check-digits/prompt.md"));
    let driver = task.driver(template!("data-processing/check-digits/drive.mjs"));
    task.verdicts(&driver, &suppliers.iter().map(|&supplier| (supplier, 1)).collect::<Vec<_>>());

    let mut index = Vec::new();
    for (supplier, mistyped) in suppliers.iter().zip(typos) {
        let scheme = Scheme::new(random, length);
        let records = random.shuffled(0..rows).into_iter().map(|rank| {
            let number = scheme.part_number(random, rank < mistyped);
            [number, random.pick(&words::PRODUCTS).into(), random.range(1..400).to_string()]
        });
        task.file(&format!("exports/{supplier}.csv"), csv("part_number,family,on_hand", records));
        let alphabet = scheme.alphabet.iter().copied().map(char::from).collect();
        index.push([supplier.to_string(), scheme.modulus().to_string(), alphabet, mistyped.to_string()]);

        let path = format!("out/{supplier}.json");
        task.case(Class::Gold).file(&path, scheme.times(1));
        task.case(Class::Alternate).file(&path, scheme.times(random.range(2..scheme.modulus())));
        task.case(Class::Adversarial).file(&path, json!(vec![scheme.modulus(); length])).passes(&[]);
        let mut weights = scheme.times(1);
        if *supplier != suppliers[0] {
            weights[0] = json!(scheme.weights[0] % (scheme.modulus() - 1) + 1);
        }
        task.case(Class::Partial).file(&path, weights).passes(&suppliers[..1]);
    }
    task.file("suppliers.csv", csv("supplier,modulus,alphabet,mistyped", &index));
}
