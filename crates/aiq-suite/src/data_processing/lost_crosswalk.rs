//! Recover a renumbering of products from two noisy samples of one bought-together graph.

use std::collections::BTreeSet;

use super::agreement::{self, Mapping};
use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "lost-crosswalk", title: "Rebuild a lost product crosswalk", build };

const NEEDED_PERCENT: usize = 85;
/// The mean number of a product's pairs that both exports hold. It is enough to pin nearly every product.
const SHARED_DEGREE: usize = 6;

/// Each related pair reaches each export with a chance of `kept` percent.
fn exports(random: &Random, products: usize, kept: u32) -> [Vec<[usize; 2]>; 2] {
    let wanted = products * SHARED_DEGREE * 10_000 / (2 * kept * kept) as usize;
    let mut related = BTreeSet::new();
    while related.len() < wanted {
        let (one, other) = (random.range(0..products), random.range(0..products));
        if one != other {
            related.insert([one.min(other), one.max(other)]);
        }
    }
    [(); 2].map(|()| related.iter().copied().filter(|_| random.chance(kept)).collect())
}

fn table(pairs: &[[usize; 2]], ids: &[String]) -> String {
    let named = |&[one, other]: &[usize; 2]| [(&ids[one]).min(&ids[other]), (&ids[one]).max(&ids[other])];
    csv("product,bought_with", pairs.iter().map(named).collect::<BTreeSet<_>>())
}

fn build(task: &mut Task, random: &Random, level: Level) {
    // The percentage of pairs kept, and how many rows of the crosswalk survive.
    let settings = level.pick([
        [(100, 40), (100, 20), (100, 8), (98, 30), (96, 30), (94, 20), (100, 0)],
        [(100, 20), (92, 30), (100, 0), (85, 15), (96, 0), (80, 8), (92, 0)],
        [(90, 30), (80, 8), (94, 0), (87, 0), (81, 0), (77, 0), (73, 0)],
        [(80, 10), (90, 0), (84, 0), (79, 0), (76, 0), (73, 0), (70, 0)],
        [(75, 6), (85, 0), (79, 0), (75, 0), (72, 0), (69, 0), (66, 0)],
    ]);
    let products = level.pick([120, 250, 400, 450, 500]);
    let shops = random.sample(&words::PLACES, settings.len());
    task.set("PRODUCTS", products).set("PERCENT", NEEDED_PERCENT).may_change(&["out/**"]);
    task.prompt(template!("data-processing/lost-crosswalk/prompt.md"));
    let driver = agreement::driver(task, &shops);

    let mut rates = Vec::new();
    for (index, (shop, (kept, known))) in shops.iter().zip(settings).enumerate() {
        let numbered = |prefix| random.shuffled((1..=products).map(|number| format!("{prefix}{number:03}")));
        let (old, new) = (numbered("A"), numbered("B"));
        let [before, after] = exports(random, products, kept);
        task.file(&format!("shops/{shop}/old.csv"), table(&before, &old));
        task.file(&format!("shops/{shop}/new.csv"), table(&after, &new));
        task.file(
            &format!("shops/{shop}/known.csv"),
            csv("old,new", (0..known).map(|at| [&old[at], &new[at]])),
        );
        rates.push([shop.to_string(), kept.to_string()]);

        let truth: Mapping = old.into_iter().zip(new).collect();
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
