use aiq_measure::{Calibration, Gate, GateId, Random};

use crate::common::{Corpus, Trials};
use crate::{matrix, near, read};

fn gate(calibration: &Calibration, id: GateId) -> &Gate {
    calibration.gates.iter().find(|gate| gate.id == id).unwrap()
}

/// Twelve configurations from weak to strong on forty tasks, with their chances edited.
fn cohort(checks: u32, edit: impl Fn(&mut [f64])) -> Calibration {
    let mut random = Random::new(3);
    let corpus = Corpus::with_spread(&mut random, 40, 0.5);
    let mut trials = Trials::new(&corpus);
    trials.checks = checks;
    for config in 0..12 {
        let mut chances = corpus.chances(f64::from(config) / 2.0 - 2.75);
        edit(&mut chances);
        trials.run(&mut random, &config.to_string(), 0, &chances);
    }
    trials.table().calibrate().unwrap()
}

#[test]
fn a_varied_cohort_is_admissible_with_binary_or_partial_scores() {
    for checks in [1, 8] {
        let calibration = cohort(checks, |_| {});
        assert!(
            calibration.admissible && calibration.bank().failed_gates.is_empty(),
            "{:?}",
            calibration.gates
        );
    }
}

#[test]
fn floor_and_ceiling_allow_exactly_a_tenth_and_name_the_rest() {
    for (id, end, direction) in [(GateId::Floor, 0.0, "too hard"), (GateId::Ceiling, 1.0, "too easy")] {
        assert!(cohort(1, |chances| chances[..4].fill(end)).admissible);
        let calibration = cohort(1, |chances| chances[..5].fill(end));
        assert_eq!(calibration.bank().failed_gates, [id.to_string()]);
        let Gate { value, advice, tasks, .. } = gate(&calibration, id);
        assert_eq!((*value, tasks.len()), (0.125, 5));
        let advice = advice.as_ref().unwrap();
        assert!(advice.starts_with(direction) && advice.contains("at least 1 of t00000, t00001"), "{advice}");
    }
}

#[test]
fn a_range_of_exactly_a_tenth_is_non_uniform() {
    let passes = |b: &[f64]| {
        let calibration = matrix(&[("a", &[0.6, 0.5]), ("b", b)]).calibrate().unwrap();
        gate(&calibration, GateId::NonUniform).passed
    };
    assert_eq!((passes(&[0.7, 0.5]), passes(&[0.69, 0.5])), (true, false));
}

#[test]
fn the_domain_complete_and_spread_gates_say_what_is_wrong() {
    let table = read(
        "config,task,score,domain\n\
         a,flat,0.5,x\nb,flat,0.5,x\na,easy,1,y\nb,easy,0.95,y\na,gap,0.5,x\n",
    );
    let calibration = table.unwrap().calibrate().unwrap();
    let advice = |id| gate(&calibration, id).advice.clone().unwrap();
    assert_eq!(advice(GateId::Complete), "1 cell without a score, on gap");
    assert_eq!(
        advice(GateId::Domains),
        "x has no informative task (the same partial score for everyone: flat, gap), \
         y has a mean of 0.975 (too easy: easy)"
    );
    assert!(gate(&calibration, GateId::Spread).value <= 2.5 && advice(GateId::Spread).contains("only"));
}

#[test]
fn the_signal_gate_is_cochrans_q() {
    // Totals of 5, 3 and 1 give Q = 2 × (3 × 35 − 81) / (3 × 9 − 19) = 6, so p = e^−3.
    let rows: [(_, &[f64]); 3] =
        [("a", &[1., 1., 1., 1., 1.]), ("b", &[1., 1., 1., 0., 0.]), ("c", &[1., 0., 0., 0., 0.])];
    near(gate(&matrix(&rows).calibrate().unwrap(), GateId::Signal).value, (-3.0_f64).exp());
}

#[test]
fn coin_flips_fail_the_signal_gate() {
    for checks in [1, 8] {
        assert_eq!(cohort(checks, |chances| chances.fill(0.5)).bank().failed_gates, ["signal"]);
    }
}

#[test]
fn an_inverted_grader_is_the_first_suspect() {
    let calibration = cohort(1, |chances| chances[7] = 1.0 - chances[7]);
    assert_eq!(calibration.suspect_tasks[0].as_str(), "t00007");
}

#[test]
fn a_perfect_score_is_not_clamped() {
    let fit = matrix(&[("all", &[1.0; 5000]), ("none", &[0.0; 5000])]).fit().unwrap();
    assert!(fit.theta[0] > 8.0);
    near(fit.theta[1], -fit.theta[0]);
}

#[test]
fn corpora_linked_by_one_task_are_fitted_in_few_steps() {
    let mut text = String::from("config,task,score\n");
    for (part, config, task) in
        (0..30).flat_map(|p| (0..10).flat_map(move |c| (0..=50).map(move |t| (p, c, t))))
    {
        text += &format!(
            "c{part}-{config},t{},{}\n",
            50 * part + task,
            u8::from((config + task) % 40 < part + 5)
        );
    }
    assert!(read(text).unwrap().fit().unwrap().iterations < 25);
}
