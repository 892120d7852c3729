//! Decode flash pages from weak reads and sparse parity, up to and past where message passing gives out.

use sha2::{Digest, Sha256};

use crate::kit::*;

pub const GENERATOR: Generator = Generator { id: "worn-flash", title: "Read back worn flash pages", build };

const BITS: usize = 512;
const GROUP: usize = 6;
const GROUPS_PER_BIT: usize = 3;
const GRADES: usize = 4;
/// Misread bits in each quarter of a page, from the weakest reads to the strongest.
const WEAR: [[usize; GRADES]; 12] = [
    [1, 0, 0, 0],
    [4, 0, 0, 0],
    [12, 2, 0, 0],
    [22, 6, 1, 0],
    [34, 10, 2, 1],
    [41, 14, 4, 1],
    [44, 17, 5, 1],
    [46, 19, 6, 2],
    [48, 21, 8, 2],
    [49, 23, 9, 3],
    [50, 25, 11, 3],
    [52, 27, 12, 4],
];

/// Every bit is in equally many groups, and no group has a bit twice.
fn groups(random: &Random) -> Vec<Vec<usize>> {
    let mut slots: Vec<usize> = Vec::new();
    for _ in 0..GROUPS_PER_BIT {
        let open = &slots[slots.len() - slots.len() % GROUP..];
        let mut round = random.shuffled(0..BITS);
        round.sort_by_key(|bit| open.contains(bit));
        slots.extend(round);
    }
    let mut groups = random.shuffled(slots.chunks(GROUP).map(<[usize]>::to_vec));
    groups.iter_mut().for_each(|group| group.sort_unstable());
    groups
}

fn digits(values: impl IntoIterator<Item = u8>) -> String {
    values.into_iter().map(|value| char::from(b'0' + value)).collect()
}

fn build(task: &mut Task, random: &Random, level: Level) {
    let wear = level.pick([
        [0, 0, 1, 1, 2, 2, 3, 3],
        [1, 2, 3, 4, 4, 5, 5, 6],
        [2, 4, 5, 6, 7, 8, 9, 10],
        [4, 5, 6, 7, 8, 9, 10, 10],
        [5, 6, 7, 8, 9, 10, 11, 11],
    ]);
    task.set("BITS", BITS).may_change(&["out/**"]);
    task.prompt(template!("reliability-recovery/worn-flash/prompt.md"));
    let groups = groups(random);
    task.file("parity-groups.json", json_list(&groups.iter().map(|group| json!(group)).collect::<Vec<_>>()));

    for (index, (name, wear)) in random.sample(&words::SERVICES, wear.len()).into_iter().zip(wear).enumerate()
    {
        let bits: Vec<u8> = (0..BITS).map(|_| random.range(0..2)).collect();
        let (mut read, mut strength) = (bits.clone(), vec![0; BITS]);
        for (grade, cells) in random.shuffled(0..BITS).chunks(BITS / GRADES).enumerate() {
            cells.iter().for_each(|&cell| strength[cell] = grade as u8);
            cells[..WEAR[wear][grade]].iter().for_each(|&cell| read[cell] ^= 1);
        }
        let parity = digits(groups.iter().map(|group| group.iter().fold(0, |all, &bit| all ^ bits[bit])));
        let (original, read) = (digits(bits), digits(read));
        let seal: String = Sha256::digest(&original).iter().map(|byte| format!("{byte:02x}")).collect();
        let page = json!({
            "read": read, "strength": digits(strength), "misread": WEAR[wear], "parity": parity, "sha256": seal,
        });
        task.file(&format!("pages/{name}.json"), page);

        let path = format!("out/{name}.txt");
        task.check(name, 1, Check::file(&path).equals(&original));
        task.case(Class::Gold).file(&path, format!("{original}\n"));
        task.case(Class::Alternate).file(&path, format!("{original}\r\n\r\n"));
        task.case(Class::Adversarial).file(&path, lines([&read, &original])).passes(&[]);
        let partial = if index == 0 { original } else { read };
        task.case(Class::Partial).file(&path, partial);
        if index == 0 {
            task.case(Class::Partial).passes(&[name]);
        }
    }
}
