use aiq_measure::{Random, Recommendation, RecommendationOutcome};

use crate::common::world::World;
use crate::common::{Corpus, KNACK};
use crate::{near, read};

/// Rows on 40 tasks in each slot, of which the configuration solves the first so many.
fn rows(config: &str, cost: &str, slots: std::ops::Range<usize>, solved: usize) -> String {
    let cells = slots.flat_map(|slot| (0..40).map(move |task| (slot, task)));
    cells
        .map(|(slot, task)| format!("{config},t{task:02},{slot},{},{cost}\n", u8::from(task < solved)))
        .collect()
}

fn recommend(parts: &[String], margin: f64) -> Recommendation {
    read(format!("config,task,slot,score,cost_usd\n{}", parts.concat())).unwrap().recommend(margin)
}

fn named(recommendation: &Recommendation) -> Option<&str> {
    recommendation.config.as_ref().map(|id| id.as_str())
}

#[test]
fn a_lack_of_data_is_no_tie() {
    let results = |slots, cheap| {
        [
            rows("dear", "2", 0..slots, 30),
            rows("cheap", "1", 0..slots, cheap),
            rows("weak", "0.1", 0..slots, 5),
        ]
    };
    let early = recommend(&results(1, 29), 5.0);
    assert_eq!((named(&early), early.outcome), (None, RecommendationOutcome::Undecided));
    assert_eq!(serde_json::json!([early.leader, early.ruled_out]), serde_json::json!(["dear", ["weak"]]));
    let more: Vec<_> = early.candidates.iter().map(|it| it.more_cells.unwrap() as f64).collect();
    assert!(more[0] > 40.0 && more[1] > 40.0 && more[2] == 0.0, "{more:?}");
    near(early.more_cost_usd.unwrap(), 2.0 * more[0] + more[1]);

    let late = recommend(&results(10, 29), 5.0);
    assert_eq!((named(&late), late.more_cells), (Some("cheap"), Some(0)));
    near(late.chosen().unwrap().cost_per_solved_task_usd.unwrap(), 40.0 / 29.0);
    assert_eq!(named(&recommend(&results(10, 26), 5.0)), Some("dear"));
    assert_eq!(named(&recommend(&results(10, 26), 15.0)), Some("cheap"));
}

#[test]
fn tasks_that_all_solve_or_none_does_rank_nobody() {
    for (solved, outcome) in [(40, RecommendationOutcome::TooEasy), (0, RecommendationOutcome::TooHard)] {
        let found = recommend(&[rows("a", "2", 0..3, solved), rows("b", "1", 0..3, solved)], 5.0);
        assert_eq!((named(&found), found.outcome, found.more_cells), (None, outcome, None));
    }
    assert_eq!(recommend(&[rows("a", "1", 0..3, 20)], 5.0).outcome, RecommendationOutcome::Alone);
}

#[test]
fn a_leader_without_a_rank_is_not_passed_over() {
    let other = rows("other", "1", 0..1, 10);
    let one_lost =
        recommend(&[rows("leader", "2", 0..1, 40).replace("t00,0,1", "t00,0,"), other.clone()], 5.0);
    assert_eq!(named(&one_lost), Some("leader"));
    assert!(one_lost.notes[0].contains("lost 1 cell"), "{:?}", one_lost.notes);

    let half: String =
        rows("leader", "2", 0..1, 40).lines().step_by(2).map(|row| format!("{row}\n")).collect();
    let untried = recommend(&[half, other], 5.0);
    assert_eq!((named(&untried), untried.more_cells), (None, Some(20)));
    assert!(untried.notes[0].starts_with("leader has the highest mean"), "{:?}", untried.notes);
}

#[test]
fn losing_the_hard_cells_earns_nothing() {
    let evasive = rows("evasive", "1", 0..5, 20).replace(",0,1\n", ",,1\n");
    let found = recommend(&[evasive, rows("honest", "2", 0..5, 30)], 5.0);
    assert_eq!((named(&found), found.more_cells), (None, None));
}

#[test]
fn an_unknown_cost_is_not_taken_for_a_low_one() {
    let found = recommend(&[rows("priced", "9", 0..10, 30), rows("unpriced", "", 0..10, 31)], 5.0);
    assert_eq!(named(&found), Some("priced"));
    assert!(found.notes[0].contains("cost is unknown: unpriced"), "{:?}", found.notes);
}

#[test]
fn a_configuration_that_has_collapsed_is_not_recommended_on_its_past() {
    let found = recommend(
        &[rows("cheap", "1", 0..60, 31), rows("cheap", "1", 60..62, 0), rows("dear", "2", 0..62, 30)],
        5.0,
    );
    assert_eq!(named(&found), Some("dear"));
    assert!(
        found.notes[0].starts_with("An alarm stands on cheap: mean task score fell"),
        "{:?}",
        found.notes
    );
}

fn world(seed: u64) -> (World, Random) {
    let mut random = Random::new(seed);
    let corpus = Corpus::new(&mut random, 40);
    let config = |random: &mut Random| {
        corpus.chances_with(&corpus.knacks(random, KNACK), 20.0 + 60.0 * random.uniform())
    };
    let chances = (0..6).map(|_| config(&mut random)).collect();
    (World::new(&mut random, chances), random)
}

#[test]
fn a_named_configuration_is_seldom_wrong_at_any_amount_of_data() {
    for (runs, least) in [(1, 0), (4, 100), (16, 180)] {
        let judge = |seed| {
            let (world, mut random) = world(seed);
            world.table(&mut random, &[], runs).recommend(5.0).config.map(|id| world.is_right(&id))
        };
        let named: Vec<_> = (0..200).filter_map(judge).collect();
        let wrong = named.iter().filter(|is_right| !**is_right).count();
        assert!(named.len() >= least && wrong <= 10, "{runs} runs: {wrong} of {}", named.len());
    }
}

#[test]
fn going_on_until_decided_is_right_for_few_cells_and_the_table_agrees() {
    let (mut wrong, mut cells) = (0, 0);
    for seed in 0..20 {
        let (world, mut random) = world(seed);
        let decided = world.decide(&mut random, &world.plan(), 4);
        let choice = decided.recommendation.config.unwrap();
        assert_eq!(world.table(&mut random, &decided.cells, 0).recommend(5.0).config.as_ref(), Some(&choice));
        wrong += usize::from(!world.is_right(&choice));
        cells += decided.cells.len();
    }
    assert!(wrong <= 2 && cells / 20 < 2 * 6 * 40, "{wrong} wrong, {cells} cells");
}

#[test]
fn a_cost_is_that_of_now_and_of_nearly_every_task() {
    let steady = rows("steady", "1", 0..30, 30);
    let risen = recommend(&[steady.clone(), rows("b", "0.1", 0..25, 30), rows("b", "3", 25..30, 30)], 5.0);
    assert_eq!(named(&risen), Some("steady"));

    let partly = rows("b", "", 0..30, 30).replace("t00,29,1,", "t00,29,1,0.01");
    let table = read(format!("config,task,slot,score,cost_usd\n{steady}{partly}")).unwrap();
    assert_eq!(named(&table.recommend(5.0)), Some("steady"));
    assert_eq!(table.compare("b", "steady").unwrap().cost_growth, None);
}
