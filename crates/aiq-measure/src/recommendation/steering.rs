//! The cells of a run that goes on until a configuration can be recommended. Runner and verifier share this rule.

use aiq_evidence::{CellKey, CellStatus, ConfigId, Fraction, Plan, Run, TaskId};
use aiq_files::counted;

use super::entrant::Entrant;
use super::field::Field;
use super::sampling::{MOST_LOSSES, Place};
use super::verdict::Recommendation;
use crate::per_task::are_enough_priced;
use crate::quality::mean;
use crate::table::Tally;

/// A configuration is given up once it has lost so many cells and scored none.
const CONFIG_PATIENCE: f64 = 5.0;

pub struct Steering {
    /// In order of name, as a table has them.
    configs: Vec<ConfigId>,
    tasks: Vec<TaskId>,
    margin: f64,
    most_repeats: u32,
    earlier: Vec<Observed>,
    /// In the order in which they were chosen.
    cells: Vec<Observed>,
}

/// Some cells of one configuration on one task.
#[derive(Clone, Copy, Default)]
struct Observed {
    place: Place,
    scores: Tally,
    passed: f64,
    lost: f64,
    /// The mean over the scored cells.
    cost: Option<f64>,
}

impl Steering {
    /// Before its first cell. `None` for any other kind of plan, or one whose history is of other cells.
    pub fn of_plan(plan: &Plan) -> Option<Self> {
        let rule = plan.until_decided.as_ref()?;
        let mut steering = Self {
            configs: plan.configs.iter().map(|config| config.id.clone()).collect(),
            tasks: plan.tasks.iter().map(|task| task.id.clone()).collect(),
            margin: rule.margin.to_f64(),
            most_repeats: plan.repeats,
            earlier: Vec::new(),
            cells: Vec::new(),
        };
        steering.configs.sort();
        steering.tasks.sort();
        for it in &rule.earlier {
            let place = steering.place(&it.config, &it.task)?;
            steering.earlier.push(Observed {
                place,
                scores: Tally {
                    task: place.1,
                    n: it.scored.into(),
                    sum: it.sum.to_f64(),
                    scatter: it.scatter.to_f64(),
                },
                passed: it.passed.into(),
                lost: it.lost.into(),
                cost: it.cost_usd.map(|cost| cost.to_f64()),
            });
        }
        Some(steering)
    }

    pub fn of(run: &Run) -> Option<Self> {
        let mut steering = Self::of_plan(&run.plan)?;
        for cell in &run.cells {
            steering.choose(&cell.key)?;
            if cell.status != CellStatus::Pending {
                let cost = cell.cost().map(|cost| cost.high_usd());
                steering.settle(steering.cells.len() - 1, cell.score().map(Fraction::to_f64), cost);
            }
        }
        Some(steering)
    }

    /// Adds a cell that has no result yet. `None` if it is not of the plan's matrix.
    pub fn choose(&mut self, key: &CellKey) -> Option<()> {
        let place = self.place(&key.config, &key.task)?;
        self.cells.push(Observed { place, scores: Tally::of(place.1, []), ..Observed::default() });
        Some(())
    }

    /// Gives the cell at this position its score, or none if it was lost, and its cost in dollars.
    pub fn settle(&mut self, position: usize, score: Option<f64>, cost: Option<f64>) {
        let place = self.cells[position].place;
        self.cells[position] = Observed {
            place,
            scores: Tally::of(place.1, score),
            passed: f64::from(score == Some(1.0)),
            lost: f64::from(score.is_none()),
            cost: cost.filter(|_| score.is_some()),
        };
    }

    /// The cell that follows the first `taken`, of which those at the `awaited` positions had no result yet. `None` if
    /// the results so far settle it, or no further cell would.
    pub fn next(&self, taken: usize, awaited: &[u32]) -> Option<CellKey> {
        let cells = self.cells.get(..taken)?;
        let (known, at_work): (Vec<_>, Vec<_>) =
            cells.iter().zip(0..).partition(|(_, at)| !awaited.contains(at));
        let Field { contest, config_places, task_places, .. } =
            self.field(known.into_iter().map(|(cell, _)| cell));
        let in_contest = |(config, task): Place| {
            config_places.binary_search(&config).ok().zip(task_places.binary_search(&task).ok())
        };
        let at_work: Vec<_> = at_work.iter().filter_map(|(cell, _)| in_contest(cell.place)).collect();
        let mut repeats = vec![0; self.configs.len() * self.tasks.len()];
        let index = |(config, task): Place| config * self.tasks.len() + task;
        cells.iter().for_each(|cell| repeats[index(cell.place)] += 1);
        let in_plan = |(config, task): Place| (config_places[config], task_places[task]);
        let place =
            in_plan(contest.next_cell(&at_work, |place| repeats[index(in_plan(place))] < self.most_repeats)?);
        let (config, task) = (self.configs[place.0].clone(), self.tasks[place.1].clone());
        Some(CellKey { config, task, repeat: repeats[index(place)] + 1 })
    }

    /// From the history in the plan, and every cell that has its result.
    pub fn recommendation(&self) -> Recommendation {
        let mut field = self.field(self.cells.iter());
        let earlier: f64 = self.earlier.iter().map(|it| it.scores.n).sum();
        if earlier > 0.0 && !self.cells.is_empty() {
            let earlier = counted(earlier, "earlier score");
            field.notes.push(format!("This rests on {earlier} as well as on the run's own cells."));
        }
        Recommendation::of(field)
    }

    fn field<'a>(&'a self, cells: impl Iterator<Item = &'a Observed>) -> Field {
        let mut entrants = vec![Entrant::default(); self.configs.len()];
        // Scores of exactly 1, cells with a cost, and their dollars.
        let mut sums = vec![vec![[0.0; 3]; self.tasks.len()]; self.configs.len()];
        for it in self.earlier.iter().chain(cells).filter(|it| it.scores.n + it.lost > 0.0) {
            let (config, task) = it.place;
            let results = entrants[config].on(task);
            results.scores = results.scores.join(it.scores);
            results.lost += it.lost;
            let [passed, priced, dollars] = &mut sums[config][task];
            *passed += it.passed;
            *priced += it.cost.map_or(0.0, |_| it.scores.n);
            *dollars += it.cost.unwrap_or(0.0) * it.scores.n;
        }
        for (entrant, sums) in entrants.iter_mut().zip(&sums) {
            let costs = sums.iter().filter(|it| it[1] > 0.0).map(|[_, priced, dollars]| dollars / priced);
            let is_known = are_enough_priced(costs.clone().count() as f64, entrant.tallies().count());
            entrant.cost = mean(costs).filter(|_| is_known);
            entrant.solved = mean(entrant.tallies().map(|it| sums[it.task][0] / it.n)).unwrap_or(0.0);
        }
        let patience = [CONFIG_PATIENCE.min(MOST_LOSSES * self.tasks.len() as f64), 2.0 * MOST_LOSSES];
        Field::new(self.configs.iter().cloned().zip(entrants).collect(), &self.tasks, self.margin, patience)
    }

    fn place(&self, config: &ConfigId, task: &TaskId) -> Option<Place> {
        self.configs.binary_search(config).ok().zip(self.tasks.binary_search(task).ok())
    }
}
