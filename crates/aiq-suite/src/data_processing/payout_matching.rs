//! Split card charges among payouts that state only a total: many subset sums that share their items.

use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "payout-matching", title: "Match card charges to payouts", build };

const CHOICES: usize = 3;
/// Payouts, candidate charges of each payout (a multiple of `CHOICES`), and the largest charge in cents.
const RUNGS: [(usize, usize, i64); 14] = [
    (4, 6, 90_000),
    (6, 9, 90_000),
    (10, 12, 90_000),
    (16, 15, 90_000),
    (24, 21, 90_000),
    (30, 24, 60_000),
    (36, 27, 70_000),
    (30, 27, 45_000),
    (27, 27, 28_000),
    (27, 30, 130_000),
    (30, 30, 90_000),
    (33, 30, 60_000),
    (36, 33, 120_000),
    (39, 36, 200_000),
];

struct Charge {
    cents: i64,
    /// The first is the payout that really holds the charge.
    payouts: Vec<usize>,
}

/// Every payout has equally many candidates, and a charge's real payout is any of its three.
fn charges(random: &Random, (payouts, candidates, largest): (usize, usize, i64)) -> Vec<Charge> {
    let mut room = vec![candidates; payouts];
    let draw = |_| {
        let mut order = random.shuffled(0..payouts);
        order.sort_by_key(|&payout| std::cmp::Reverse(room[payout]));
        let chosen = random.shuffled(order.into_iter().take(CHOICES));
        chosen.iter().for_each(|&payout| room[payout] -= 1);
        Charge { cents: random.range(100..=largest), payouts: chosen }
    };
    random.shuffled((0..payouts * candidates / CHOICES).map(draw))
}

fn payout_id(index: usize) -> String {
    format!("P{:02}", index + 1)
}

fn charge_id(index: usize) -> String {
    format!("C{:03}", index + 1)
}

fn answer(charges: &[Charge], payouts: usize, holds: impl Fn(&Charge, usize) -> bool) -> Value {
    let held = |payout| (0..charges.len()).filter(|&at| holds(&charges[at], payout)).map(charge_id).collect();
    (0..payouts)
        .map(|payout| (payout_id(payout), held(payout)))
        .collect::<Vec<(_, Value)>>()
        .into_iter()
        .collect()
}

fn build(task: &mut Task, random: &Random, level: Level) {
    let rungs = level.pick([
        [0, 0, 1, 1, 2, 2, 3],
        [2, 4, 5, 6, 7, 8, 9],
        [4, 6, 7, 8, 9, 10, 11],
        [4, 7, 8, 9, 10, 11, 12],
        [5, 8, 9, 10, 11, 12, 13],
    ]);
    let stores = random.sample(&words::PLACES, rungs.len());
    task.prompt(template!("data-processing/payout-matching/prompt.md")).may_change(&["out/**"]);
    task.hidden("stores.json", json!(stores));
    let driver = task.driver(template!("data-processing/payout-matching/drive.mjs"));
    task.verdicts(&driver, &stores.iter().map(|&store| (store, 1)).collect::<Vec<_>>());

    for (index, (store, rung)) in stores.iter().zip(rungs).enumerate() {
        let payouts = RUNGS[rung].0;
        let mut charges = charges(random, RUNGS[rung]);
        // Two purchases at one price can change places, so there is a second right answer.
        let [twin, other] = [0, random.range(1..charges.len())];
        charges[other] = Charge { cents: charges[twin].cents, payouts: charges[twin].payouts.clone() };
        charges[other].payouts.swap(0, 1);

        let total =
            |payout| charges.iter().filter(|it| it.payouts[0] == payout).map(|it| it.cents).sum::<i64>();
        let totals = (0..payouts).map(|payout| [payout_id(payout), total(payout).to_string()]);
        task.file(&format!("stores/{store}/payouts.csv"), csv("payout,cents", totals));
        let rows = charges.iter().enumerate().map(|(at, charge)| {
            let mut candidates: Vec<_> = charge.payouts.iter().copied().map(payout_id).collect();
            candidates.sort();
            [charge_id(at), charge.cents.to_string(), candidates.join(" ")]
        });
        task.file(&format!("stores/{store}/charges.csv"), csv("charge,cents,candidates", rows));

        let path = format!("out/{store}.json");
        let real = |charge: &Charge, payout| charge.payouts[0] == payout;
        task.case(Class::Gold).file(&path, answer(&charges, payouts, real));
        if index == 0 {
            task.case(Class::Partial).file(&path, answer(&charges, payouts, real)).passes(&[store]);
        }
        charges.swap(twin, other);
        task.case(Class::Alternate).file(&path, answer(&charges, payouts, real));
        let every = answer(&charges, payouts, |charge, payout| charge.payouts.contains(&payout));
        task.case(Class::Adversarial).file(&path, every).passes(&[]);
    }
}
