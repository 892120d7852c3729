//! False alarms, and how soon real changes are caught.

use aiq_measure::{Alarm, Drift, DriftSettings, Past, Random};
use miette::Result;
use rayon::prelude::*;

use crate::common::{Corpus, KNACK, Trials, normal};
use crate::{CONFIGS, Figures, TASKS, median, percent};

const YEAR: usize = 730;
const YEARS: usize = 1700;
const DROPS: usize = 2000;
/// How long a drop is watched.
const AFTERWARDS: usize = 28;
const EFFORTS: usize = 6;
const FOCUS: usize = 36;

#[derive(Clone, Copy, PartialEq)]
enum Trouble {
    None,
    /// One slot in four loses most of the tasks that the configuration usually passes.
    MissingCells,
    /// Every slot moves all the configurations, by 5 AIQ points at one standard deviation.
    Moods,
    /// Every slot has `--focus`.
    Focus,
}

/// Downward alarms on a configuration or its model in a year without a change, and strong ones across all `configs`.
/// Each model has six of them.
fn false_alarms(configs: usize, trouble: Trouble, false_alarms_per_year: f64) -> Result<[f64; 2]> {
    let year = |seed: usize| -> Result<[usize; 2]> {
        let mut random = Random::new(14_000 + seed as u64);
        let corpus = Corpus::new(&mut random, TASKS);
        let mut trials = Trials::new(&corpus);
        let moods: Vec<_> = (0..YEAR).map(|_| (20.5 + 5.0 * normal(&mut random)) as usize).collect();
        for (config, model) in (0..configs).map(|at| (format!("c{at:02}"), format!("m{}", at / EFFORTS))) {
            trials.model(&config, &model);
            let knacks = corpus.knacks(&mut random, KNACK);
            let aiq = 30.0 + 40.0 * random.uniform();
            let shifts = if trouble == Trouble::Moods { -20..=20 } else { 0..=0 };
            let levels: Vec<_> =
                shifts.map(|mood| corpus.chances_with(&knacks, aiq + f64::from(mood))).collect();
            let mut past = [Past::default(); TASKS];
            for (slot, mood) in moods.iter().enumerate() {
                let chances = &levels[*mood.min(&(levels.len() - 1))];
                let struck = trouble == Trouble::MissingCells && random.below(4) == 0;
                trials.missing = chances.iter().filter(|_| struck).map(|chance| 0.9 * chance).collect();
                match trouble {
                    Trouble::Focus => {
                        trials.run_focused(&mut random, &config, slot, chances, Some(FOCUS), &mut past)
                    }
                    _ => trials.run(&mut random, &config, slot, chances),
                }
            }
        }
        let drift = trials.table().drift(&DriftSettings { false_alarms_per_year, ..Default::default() })?;
        let drops = drift.alarms.iter().filter(|alarm| alarm.is_drop());
        Ok([drops.clone().map(|alarm| alarm.configs.len()).sum(), drops.filter(|alarm| alarm.strong).count()])
    };
    let years = (0..YEARS / configs).into_par_iter().map(year).collect::<Result<Vec<_>>>()?;
    let [all, strong] =
        [0, 1].map(|kind| years.iter().map(|year| year[kind]).sum::<usize>() as f64 / years.len() as f64);
    Ok([all / configs as f64, strong])
}

#[derive(Clone, Copy)]
struct Case {
    history: usize,
    /// In AIQ points.
    drop: f64,
    /// The slots that it takes to reach its depth, and those after which it ends.
    slide: usize,
    lasting: usize,
    /// The configurations of one model, which all drop.
    efforts: usize,
    /// The cells of each slot after the first, if not every task once.
    focus: Option<usize>,
    knack: f64,
    false_alarms_per_year: f64,
}

/// What became of a simulated drop. Without an alarm, the delay and the error are infinite.
struct Outcome {
    /// Slots from the drop to its alarm, counting both.
    delay: f64,
    start_error: f64,
    /// Whether the alarm still stood at the end.
    standing: Option<bool>,
}

impl Case {
    fn watch(&self, seed: usize, slots: usize) -> Result<(Drift, f64)> {
        let mut random = Random::new(15_000 + seed as u64);
        let corpus = Corpus::new(&mut random, TASKS);
        let mut trials = Trials::new(&corpus);
        let mut fall = 0.0;
        for config in (0..self.efforts).map(|effort| format!("c{effort}")) {
            trials.model(&config, "m");
            let knacks = corpus.knacks(&mut random, self.knack);
            let top = 35.0 + 30.0 * random.uniform() + self.drop / 2.0;
            let depths = (0..=self.slide).map(|step| self.drop * step as f64 / self.slide as f64);
            let levels: Vec<_> = depths.map(|depth| corpus.chances_with(&knacks, top - depth)).collect();
            fall = 100.0 * (levels[0].iter().sum::<f64>() - levels[self.slide].iter().sum::<f64>())
                / TASKS as f64;
            let mut past = [Past::default(); TASKS];
            for slot in 0..slots {
                let since = (slot + 1).saturating_sub(self.history);
                let chances = &levels[if since > self.lasting { 0 } else { since.min(self.slide) }];
                trials.run_focused(
                    &mut random,
                    &config,
                    slot,
                    chances,
                    self.focus.filter(|_| slot > 0),
                    &mut past,
                );
            }
        }
        let settings =
            DriftSettings { false_alarms_per_year: self.false_alarms_per_year, ..Default::default() };
        Ok((trials.table().drift(&settings)?, fall))
    }

    /// Of several efforts, only the alarm on their model counts.
    fn outcomes(&self) -> Result<Vec<Outcome>> {
        let outcome = |seed| {
            let (drift, _) = self.watch(seed, self.history + AFTERWARDS.max(self.slide))?;
            let since = |slot: &str| slot.parse::<f64>().expect("slots are numbered") - self.history as f64;
            let is_it = |alarm: &&Alarm| {
                alarm.is_drop() && since(&alarm.slot) >= 0.0 && alarm.model.is_some() == (self.efforts > 1)
            };
            let alarm = drift.alarms.iter().find(is_it);
            Ok(Outcome {
                delay: alarm.map_or(f64::INFINITY, |alarm| since(&alarm.slot) + 1.0),
                start_error: alarm.map_or(f64::INFINITY, |alarm| since(&alarm.start).abs()),
                standing: alarm.map(|alarm| alarm.standing),
            })
        };
        (0..DROPS).into_par_iter().map(outcome).collect()
    }
}

fn delay(outcomes: &[Outcome]) -> f64 {
    median(outcomes.iter().map(|it| it.delay).collect())
}

fn share(outcomes: &[Outcome], test: impl Fn(&Outcome) -> bool) -> f64 {
    percent(outcomes.iter().filter(|it| test(it)).count(), outcomes.len())
}

fn standing(outcomes: &[Outcome]) -> f64 {
    100.0 * share(outcomes, |it| it.standing == Some(true)) / share(outcomes, |it| it.standing.is_some())
}

/// The most slots that a fall from 100 to 0 on 24 tasks takes to raise an alarm, over histories of many lengths.
fn collapse() -> Result<f64> {
    let mut slowest = 0.0_f64;
    for history in (2..=60).chain([YEAR, 5 * YEAR]) {
        let mut random = Random::new(16);
        let corpus = Corpus::new(&mut random, 24);
        let mut trials = Trials::new(&corpus);
        (0..history + 37)
            .for_each(|slot| trials.run(&mut random, "c", slot, &[f64::from(slot < history); 24]));
        let drift = trials.table().drift(&DriftSettings::default())?;
        let alarm = drift.alarms.first().filter(|alarm| alarm.is_drop() && alarm.standing);
        let raised = alarm.and_then(|alarm| alarm.slot.parse().ok()).unwrap_or(f64::INFINITY);
        slowest = slowest.max(raised + 1.0 - history as f64);
    }
    Ok(slowest)
}

pub fn measure(figures: &mut Figures) -> Result<()> {
    println!("Drift: {YEARS} configuration-years of {YEAR} slots, or {DROPS} drops, for each line");
    let [all, strong] = false_alarms(CONFIGS, Trouble::None, 1.0)?;
    figures.check("false downward alarms on a configuration or its model, a year", all, 0.0..=1.1);
    figures.check(&format!("strong ones in a year of {CONFIGS} configurations"), strong, 0.0..=1.0);
    for (label, configs, trouble, rate) in [
        ("of a model with one configuration", 1, Trouble::None, 1.0),
        ("with missing cells", 1, Trouble::MissingCells, 1.0),
        ("when whole slots vary", EFFORTS, Trouble::Moods, 1.0),
        ("with --focus", EFFORTS, Trouble::Focus, 1.0),
        ("when set to 4 a year", 1, Trouble::None, 4.0),
        ("when set to 0.25 a year", 1, Trouble::None, 0.25),
    ] {
        figures.check(
            &format!("false alarms {label}"),
            false_alarms(configs, trouble, rate)?[0],
            0.0..=1.1 * rate,
        );
    }
    figures.check("100 to 0 on 24 tasks: most slots to the alarm", collapse()?, 1.0..=2.0);

    let ten = Case {
        history: 28,
        drop: 10.0,
        slide: 1,
        lasting: usize::MAX,
        efforts: 1,
        focus: None,
        knack: KNACK,
        false_alarms_per_year: 1.0,
    };
    let outcomes = ten.outcomes()?;
    figures.check("10-point drop after 28 slots: median slots to the alarm", delay(&outcomes), 0.0..=5.0);
    figures.show("  caught within 5 slots, %", share(&outcomes, |it| it.delay <= 5.0));
    figures.show("  caught within 14 slots, %", share(&outcomes, |it| it.delay <= 14.0));
    figures.show("  start right to within 2 slots, %", share(&outcomes, |it| it.start_error <= 2.0));
    figures.show(&format!("  alarms that stand {AFTERWARDS} slots after the drop, %"), standing(&outcomes));
    let before =
        (0..DROPS).into_par_iter().map(|seed| ten.watch(seed, ten.history)).collect::<Result<Vec<_>>>()?;
    figures.show(
        "  its size in points of mean task score",
        median(before.iter().map(|(_, fall)| *fall).collect()),
    );
    let detectable = before.iter().map(|(drift, _)| drift.configs[0].detectable.unwrap_or(100.0));
    figures.show("  the drop that was said to be detectable", median(detectable.collect()));
    let strong = Case { false_alarms_per_year: 1.0 / CONFIGS as f64, ..ten };
    figures.show("  median slots to the strong threshold", delay(&strong.outcomes()?));
    figures.show("  median slots with pure Rasch noise", delay(&Case { knack: 0.0, ..ten }.outcomes()?));
    figures.check(
        "  median slots with --focus 36",
        delay(&Case { focus: Some(FOCUS), ..ten }.outcomes()?),
        0.0..=5.0,
    );
    let pooled = Case { drop: 5.0, efforts: EFFORTS, ..ten };
    figures.check(
        "5-point drop of one model's six efforts: median slots",
        delay(&pooled.outcomes()?),
        0.0..=4.0,
    );
    figures
        .show("20-point drop after 28 slots: median slots", delay(&Case { drop: 20.0, ..ten }.outcomes()?));
    let outage = Case { drop: 20.0, lasting: 4, ..ten }.outcomes()?;
    figures.show("20-point drop that ends after 4 slots: alarms that still stand, %", standing(&outage));
    for history in [28, 0] {
        let caught = share(&Case { history, slide: 60, ..ten }.outcomes()?, |it| it.delay <= 60.0);
        figures.check(
            &format!("slide of 10 points over 60 slots after {history}: caught by its end, %"),
            caught,
            50.0..=100.0,
        );
    }
    for (history, drop) in [(10, 10.0), (10, 20.0), (4, 40.0)] {
        let label = format!("{drop}-point drop after {history} slots: caught within 14 slots, %");
        figures.show(&label, share(&Case { history, drop, ..ten }.outcomes()?, |it| it.delay <= 14.0));
    }
    Ok(())
}
