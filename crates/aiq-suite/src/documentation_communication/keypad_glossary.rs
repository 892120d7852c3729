//! Shorten procedures with a glossary of key sequences: recover a dictionary from unsegmented text.

use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "keypad-glossary", title: "Shorten procedures with a glossary", build };

const KEYS: [char; 6] = ['D', 'S', 'U', 'B', 'L', 'R'];
const TIERS: [&str; 4] = ["wordy", "fair", "brief", "briefest"];

#[derive(Clone, Copy)]
struct Device {
    keys: usize,
    entries: usize,
    /// Of an entry. The longest has three more.
    fewest_presses: usize,
    /// Of each entry, on average.
    uses: usize,
    /// Words in a procedure. Its two ends are the only word boundaries that are given.
    span: usize,
    /// Each limit as a percentage of the planted number of words.
    limits: [usize; 4],
}

const NAMES: [&str; 3] = ["meter", "relay", "charger"];

/// Easiest first. With two keys, chance repeats a sequence about as often as the glossary does.
/// Fewer entries would stand out by their counts. With more, a glossary fitted to chance repeats would be as brief as
/// the planted one. Long entries widen the range between the two.
const DEVICES: [Device; 6] = [
    Device { keys: 6, entries: 50, fewest_presses: 5, uses: 10, span: 20, limits: [250, 170, 120, 100] },
    Device { keys: 4, entries: 200, fewest_presses: 6, uses: 4, span: 20, limits: [170, 140, 115, 100] },
    Device { keys: 3, entries: 300, fewest_presses: 7, uses: 4, span: 20, limits: [175, 150, 125, 100] },
    Device { keys: 2, entries: 3400, fewest_presses: 12, uses: 3, span: 850, limits: [160, 130, 112, 100] },
    Device { keys: 2, entries: 3550, fewest_presses: 12, uses: 3, span: 710, limits: [140, 112, 102, 100] },
    Device { keys: 2, entries: 3650, fewest_presses: 12, uses: 3, span: 730, limits: [120, 106, 101, 100] },
];

fn devices(level: Level) -> [Device; 3] {
    let rungs = level.pick([[0, 1, 2], [0, 1, 2], [0, 3, 4], [2, 3, 4], [3, 4, 5]]);
    let divisor = if level.get() == 1 { 10 } else { 1 };
    rungs.map(|rung| Device { entries: DEVICES[rung].entries / divisor, ..DEVICES[rung] })
}

fn sequence(random: &Random, keys: usize, presses: usize) -> String {
    if keys == 2 {
        let bits = random.range(0..1_usize << presses);
        return (0..presses).map(|at| KEYS[bits >> at & 1]).collect();
    }
    (0..presses).map(|_| random.pick(&KEYS[..keys])).collect()
}

fn guide(glossary: &[String], procedures: &[&[usize]], name: impl Fn(usize) -> String) -> [String; 2] {
    let names = Vec::from_iter((0..glossary.len()).map(name));
    let entries = names.iter().zip(glossary).map(|(name, presses)| format!("- {name}: {presses}"));
    let words = |used: &[usize]| Vec::from_iter(used.iter().map(|&at| names[at].as_str())).join(" ");
    let steps = procedures.iter().enumerate().map(|(at, used)| format!("- P{}: {}", at + 1, words(used)));
    [format!("## Glossary\n\n{}\n", lines(entries)), format!("## Procedures\n\n{}\n", lines(steps))]
}

fn build(task: &mut Task, random: &Random, level: Level) {
    task.prompt(template!("documentation-communication/keypad-glossary/prompt.md"))
        .may_change(&["guides/**"]);
    let driver = task.driver(template!("documentation-communication/keypad-glossary/drive.mjs"));
    let longest = devices(level).iter().map(|device| device.fewest_presses + 3).fold(12, usize::max);
    task.set("LONGEST", longest);
    let mut hidden = json!({});
    for (rank, (name, device)) in NAMES.into_iter().zip(devices(level)).enumerate() {
        let Device { keys, entries, fewest_presses, uses, span, limits } = device;
        let entry = |_| sequence(random, keys, fewest_presses + random.range(0..=3usize));
        let glossary: Vec<String> = (0..entries).map(entry).collect();
        let words = random.shuffled((0..entries * uses).map(|at| at % entries));
        let procedures = Vec::from_iter(words.chunks(span));
        let spell = |used: &&[usize]| used.iter().map(|&at| glossary[at].as_str()).collect();
        let presses: Vec<String> = procedures.iter().map(spell).collect();
        let raw = || presses.iter().enumerate().map(|(at, presses)| format!("P{}: {presses}", at + 1));
        let tiers: Value = TIERS.into_iter().zip(limits.map(|share| words.len() * share / 100)).collect();
        let limits = json!({ "entries": entries, "words": tiers });
        task.file(&format!("devices/{name}/procedures.txt"), lines(raw()));
        task.file(&format!("devices/{name}/limits.json"), &limits);
        hidden[name] = json!({ "procedures": presses, "limits": limits });
        let ids = TIERS.map(|tier| format!("{name}-{tier}"));
        task.verdicts(&driver, &ids.each_ref().map(|id| (id.as_str(), 1)));

        let path = format!("guides/{name}.md");
        let gold = guide(&glossary, &procedures, |at| format!("seq-{at}")).concat();
        let [terms, steps] =
            guide(&glossary, &procedures, |at| glossary[at].to_lowercase() + &at.to_string());
        task.case(Class::Gold).file(&path, &gold);
        task.case(Class::Alternate).file(&path, (steps + &terms).replace('\n', "\r\n"));
        if rank == 0 {
            task.case(Class::Partial).file(&path, gold).passes(&ids.each_ref().map(String::as_str));
        }
        task.case(Class::Adversarial).file(&path, lines(raw().map(|line| format!("- {line}")))).passes(&[]);
    }
    task.hidden("devices.json", hidden.to_string());
}
