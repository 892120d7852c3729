//! What a contest says to its reader.

use aiq_evidence::{ConfigId, Fixed};
use aiq_files::{counted, some_of};
use schemars::JsonSchema;
use serde::Serialize;

use super::contest::{Contest, HOPELESS};
use super::field::Field;
use crate::distribution::Z;
use crate::quality::mean;
use crate::table::{ROUNDING, Tally};

/// In points of mean task score.
pub const DEFAULT_MARGIN: f64 = 5.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RecommendationOutcome {
    Recommended,
    Undecided,
    /// Every configuration solves every task.
    TooEasy,
    /// None scores on any.
    TooHard,
    /// Fewer than two configurations have a score.
    Alone,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Recommendation {
    /// The cheapest configuration that is shown to be within the margin of the best, and no dearer than the best.
    pub config: Option<ConfigId>,
    pub outcome: RecommendationOutcome,
    /// The outcome in a plain sentence.
    pub verdict: String,
    /// In points of mean task score.
    pub margin: f64,
    /// The one with the highest estimate, ranked or not.
    pub leader: Option<ConfigId>,
    /// Those with less than a 1% chance of being within the margin.
    pub ruled_out: Vec<ConfigId>,
    /// About how many more cells would settle it, if the means stay as they are. It is 0 once a configuration is
    /// recommended, and null where no number would.
    pub more_cells: Option<u64>,
    /// What those would cost; null where a price is unknown.
    pub more_cost_usd: Option<f64>,
    /// From the highest estimate down.
    pub candidates: Vec<Candidate>,
    /// Standing alarms, unranked leaders, and what was left out.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Candidate {
    pub id: ConfigId,
    /// Mean task score in points, with any task that it has not tried filled in from the others' results.
    pub mean: f64,
    /// With `high`, its 95% interval on these tasks. Lost cells widen it.
    pub low: f64,
    pub high: f64,
    /// That it is within the margin of the best and no dearer, from 0 to 1.
    pub chance: f64,
    pub untried_tasks: usize,
    /// A cost that is known only as a range counts at its high end.
    pub cost_per_task_usd: Option<f64>,
    /// The same over its share of strict passes; null if it has none.
    pub cost_per_solved_task_usd: Option<f64>,
    /// Its part of `more_cells`.
    pub more_cells: Option<u64>,
}

impl Recommendation {
    pub(super) fn of(Field { configs, contest, mut notes, .. }: Field) -> Self {
        let outcome = match contest.uniform_score() {
            _ if configs.len() < 2 || contest.tasks == 0 => RecommendationOutcome::Alone,
            Some(1.0) => RecommendationOutcome::TooEasy,
            Some(_) => RecommendationOutcome::TooHard,
            None if contest.choice().is_some() => RecommendationOutcome::Recommended,
            None => RecommendationOutcome::Undecided,
        };
        let choice = contest.choice().filter(|_| outcome == RecommendationOutcome::Recommended);
        let more = match outcome {
            RecommendationOutcome::Recommended => Some(vec![0.0; configs.len()]),
            RecommendationOutcome::Undecided => contest.cells_to_settle(),
            _ => None,
        };
        let mut order: Vec<_> =
            (0..configs.len()).filter(|&at| contest.entrants[at].scored() > 0.0).collect();
        order.sort_by_key(|&at| Fixed::round(-contest.estimates[at].mean));
        let is_out = |at: &&usize| contest.odds[**at].close < HOPELESS;
        let candidate =
            |&at: &usize| Candidate::of(&configs[at], &contest, at, more.as_ref().map(|more| more[at]));
        let price = |(more, at): (&f64, usize)| {
            if *more > 0.0 { Some(more * contest.entrants[at].cost?) } else { Some(0.0) }
        };
        if order.len() > 1 {
            notes.extend(cautions(&configs, &contest, choice));
        }
        let mut recommendation = Self {
            config: choice.map(|at| configs[at].clone()),
            outcome,
            verdict: String::new(),
            margin: rounded(100.0 * contest.margin),
            leader: order.first().map(|&at| configs[at].clone()),
            ruled_out: order.iter().filter(is_out).map(|&at| configs[at].clone()).collect(),
            more_cells: more.as_ref().map(|more| more.iter().sum::<f64>() as u64),
            more_cost_usd: more.as_ref().and_then(|more| more.iter().zip(0..).map(price).sum()).map(rounded),
            candidates: order.iter().map(candidate).collect(),
            notes,
        };
        recommendation.verdict = recommendation.sentence();
        recommendation
    }

    pub fn chosen(&self) -> Option<&Candidate> {
        self.candidates.iter().find(|it| Some(&it.id) == self.config.as_ref())
    }

    fn sentence(&self) -> String {
        let within = format!("within {} of the best", counted(self.margin, "point"));
        let leads = match &self.candidates[..] {
            [] => String::new(),
            [first, second, ..] if first.mean == second.mean => {
                format!(" {} and {} are level.", first.id, second.id)
            }
            [first, ..] => format!(" {} leads.", first.id),
        };
        let has_costs = self.candidates.iter().any(|it| it.cost_per_task_usd.is_some());
        match (self.outcome, self.chosen()) {
            (_, Some(Candidate { id, cost_per_task_usd: Some(_), .. })) => {
                format!("Use {id}: it is the cheapest that is shown to be {within}.")
            }
            (_, Some(Candidate { id, .. })) => format!("Use {id}: it is shown to be {within}."),
            (RecommendationOutcome::TooEasy, _) => {
                "Every configuration solves every task, so these tasks are too easy to rank them.".into()
            }
            (RecommendationOutcome::TooHard, _) => {
                "No configuration scores on any task, so these tasks are too hard to rank them.".into()
            }
            (RecommendationOutcome::Alone, _) => {
                "A recommendation needs two configurations with scores.".into()
            }
            _ if has_costs => format!("Undecided: none is yet shown to be {within} and no dearer.{leads}"),
            _ => format!("Undecided: none is yet shown to be {within}.{leads}"),
        }
    }
}

impl Candidate {
    fn of(id: &ConfigId, contest: &Contest, at: usize, more_cells: Option<f64>) -> Self {
        let (entrant, estimate) = (&contest.entrants[at], &contest.estimates[at]);
        let points = |share: f64| rounded(100.0 * share.clamp(0.0, 1.0));
        let half = Z * contest.beliefs[at].se;
        let chance =
            if contest.odds[at].right < HOPELESS { contest.odds[at].right } else { contest.confidence(at) };
        Self {
            id: id.clone(),
            mean: points(estimate.mean),
            low: points(estimate.low - half),
            high: points(estimate.high + half),
            chance: (chance * 1e3).round() / 1e3,
            untried_tasks: estimate.untried,
            cost_per_task_usd: entrant.cost.map(rounded),
            cost_per_solved_task_usd: entrant
                .cost
                .filter(|_| entrant.solved > 0.0)
                .map(|it| rounded(it / entrant.solved)),
            more_cells: more_cells.map(|more| more as u64),
        }
    }
}

/// What a reader might otherwise think had been overlooked.
fn cautions(configs: &[ConfigId], contest: &Contest, choice: Option<usize>) -> Vec<String> {
    let all = || (0..configs.len()).filter(|&at| contest.entrants[at].scored() > 0.0);
    let names = |configs_at: &[usize]| some_of(&Vec::from_iter(configs_at.iter().map(|&at| &configs[at])));
    let scored_mean = |at: usize| mean(contest.entrants[at].tallies().map(Tally::mean)).unwrap_or(0.0);
    let is_whole = |at: &usize| contest.estimates[*at].untried == 0 && contest.entrants[*at].lost() == 0.0;
    let best_whole = all().filter(is_whole).map(scored_mean).fold(0.0, f64::max);
    let mut notes = Vec::new();

    let partial = all().filter(|at| !is_whole(at) && scored_mean(*at) > best_whole + ROUNDING);
    if let Some(at) = partial.max_by(|&a, &b| scored_mean(a).total_cmp(&scored_mean(b))) {
        let [untried, lost] = [contest.estimates[at].untried, contest.entrants[at].lost() as usize];
        let lacks = [
            (untried > 0).then(|| format!("has not tried {}", counted(untried, "task"))),
            (lost > 0).then(|| format!("lost {}", counted(lost, "cell"))),
        ];
        let lacks = Vec::from_iter(lacks.into_iter().flatten()).join(" and ");
        let (id, points) = (&configs[at], 100.0 * scored_mean(at));
        notes.push(format!("{id} has the highest mean where it has scores, {points:.1}, but {lacks}. This answer allows for that."));
    }

    let in_running: Vec<_> = all().filter(|&at| contest.odds[at].close >= HOPELESS).collect();
    let unpriced: Vec<_> =
        in_running.iter().copied().filter(|&at| contest.entrants[at].cost.is_none()).collect();
    if all().all(|at| contest.entrants[at].cost.is_none()) {
        notes.extend(choice.map(|_| "No costs are known, so this goes by score alone.".into()));
    } else if !unpriced.is_empty() && in_running.len() > 1 {
        notes.push(format!("Taken for the dearest, since the cost is unknown: {}.", names(&unpriced)));
    }
    if let Some(choice) = choice {
        let is_cheaper = |at: &usize| contest.beliefs[*at].is_cheaper_than(&contest.beliefs[choice]);
        let cheaper: Vec<_> = in_running.into_iter().filter(is_cheaper).collect();
        notes.extend((!cheaper.is_empty()).then(|| {
            format!("Cheaper, and neither shown to be within the margin nor ruled out: {}.", names(&cheaper))
        }));
    }
    notes
}

fn rounded(value: f64) -> f64 {
    Fixed::round(value).to_f64()
}
