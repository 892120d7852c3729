//! Recover a renumbering of products from two noisy samples of one bought-together graph.

use super::agreement::{self, Mapping};
use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "lost-crosswalk", title: "Rebuild a lost product crosswalk", build };

const NEEDED_PERCENT: usize = 85;

/// The mean number of a product's pairs that both exports hold. It is enough to pin nearly every product,
/// which takes more where the exports have little in common.
fn shared_degree(kept: u32) -> usize {
    if kept < 60 { 8 } else { 6 }
}

/// Each related pair reaches each export with a chance of `kept` percent.
fn exports(random: &Random, products: usize, kept: u32) -> [Vec<[usize; 2]>; 2] {
    let wanted = products * shared_degree(kept) * 10_000 / (2 * kept * kept) as usize;
    let (mut related, mut count) = (vec![Vec::new(); products], 0);
    while count < wanted {
        let (one, other) = (random.range(0..products), random.range(0..products));
        let (partners, high) = (&mut related[one.min(other)], one.max(other));
        if one != other && !partners.contains(&high) {
            partners.push(high);
            count += 1;
        }
    }
    let related = in_order(related);
    [(); 2].map(|()| related.iter().copied().filter(|_| random.chance(kept)).collect())
}

/// The sorted pairs of each product and its partners.
fn in_order(partners: Vec<Vec<usize>>) -> Vec<[usize; 2]> {
    let mut pairs = Vec::new();
    for (one, mut others) in partners.into_iter().enumerate() {
        others.sort_unstable();
        pairs.extend(others.into_iter().map(|other| [one, other]));
    }
    pairs
}

fn table(pairs: &[[usize; 2]], numbers: &[usize], ids: &[String]) -> String {
    let mut partners = vec![Vec::new(); ids.len()];
    for &[one, other] in pairs {
        partners[numbers[one].min(numbers[other])].push(numbers[one].max(numbers[other]));
    }
    let add = |text: String, [one, other]: [usize; 2]| text + &ids[one] + "," + &ids[other] + "\n";
    in_order(partners).into_iter().fold("product,bought_with\n".into(), add)
}

fn build(task: &mut Task, random: &Random, level: Level) {
    // The percentage of pairs kept, and how many rows of the crosswalk survive.
    let settings = level.pick([
        [(100, 40), (100, 20), (100, 8), (98, 30), (96, 30), (94, 20), (100, 0)],
        [(90, 30), (80, 8), (94, 0), (87, 0), (81, 0), (77, 0), (73, 0)],
        [(90, 30), (80, 8), (85, 0), (70, 0), (52, 0), (49, 0), (46, 0)],
        [(80, 10), (80, 0), (68, 0), (54, 0), (50, 0), (47, 0), (44, 0)],
        [(75, 6), (70, 0), (56, 0), (51, 0), (48, 0), (45, 0), (42, 0)],
    ]);
    let products = level.pick([120, 400, 500, 600, 700]);
    let shops = random.sample(&words::PLACES, settings.len());
    task.set("PRODUCTS", products).set("PERCENT", NEEDED_PERCENT).may_change(&["out/**"]);
    task.prompt(template!("data-processing/lost-crosswalk/prompt.md"));
    let driver = agreement::driver(task, &shops);

    let [old_ids, new_ids] =
        ["A", "B"].map(|prefix| Vec::from_iter((1..=products).map(|number| format!("{prefix}{number:03}"))));
    let mut rates = Vec::new();
    for (index, (shop, (kept, known))) in shops.iter().zip(settings).enumerate() {
        let (old, new) = (random.shuffled(0..products), random.shuffled(0..products));
        let [before, after] = exports(random, products, kept);
        task.file(&format!("shops/{shop}/old.csv"), table(&before, &old, &old_ids));
        task.file(&format!("shops/{shop}/new.csv"), table(&after, &new, &new_ids));
        task.file(
            &format!("shops/{shop}/known.csv"),
            csv("old,new", (0..known).map(|at| [&old_ids[old[at]], &new_ids[new[at]]])),
        );
        rates.push([shop.to_string(), kept.to_string()]);

        let truth: Mapping =
            old.into_iter().zip(new).map(|(was, is)| (old_ids[was].clone(), new_ids[is].clone())).collect();
        task.check(shop, 1, agreement::at_least(&driver, shop, &truth, NEEDED_PERCENT));
        let path = format!("out/{shop}.json");
        task.case(Class::Gold).file(&path, json!(truth));
        task.case(Class::Alternate).file(&path, agreement::spoiled(&truth, NEEDED_PERCENT));
        let right = if index == 0 { 100 } else { NEEDED_PERCENT - 1 };
        task.case(Class::Partial).file(&path, agreement::spoiled(&truth, right)).passes(&shops[..1]);
        task.case(Class::Adversarial).file(&path, agreement::hedged(&truth)).passes(&[]);
    }
    task.file("sampling.csv", csv("shop,percent_kept", rates));
}
