//! A project with signed runs that never took place. Their packages name artifacts and hold none.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::time::Duration;

use aiq_evidence::*;
use aiq_measure::Random;
use aiq_project::{CONFIG_FILE, Project, clock};
use aiq_tasks::Corpus;

use crate::Result;

pub const TASKS: usize = 72;
const DOMAINS: usize = 8;
const CHECKS: usize = 4;
const HALF_DAY: Duration = Duration::from_secs(12 * 3600);
/// The first configuration loses this many logits for the last tenth of the runs, so that there is an alarm.
const DROP: f64 = 1.0;

/// What stays the same from run to run.
struct Maker {
    project: Project,
    corpus: Corpus,
    configs: Vec<Configuration>,
    runner: PrivateKey,
    verifier: PrivateKey,
    random: Random,
}

/// Writes `aiq.toml` with the core matrix, a corpus, and one run for each of the last slots. Gives the number of
/// configurations.
pub fn make(folder: &Path, runs: u32) -> Result<usize> {
    write_project(folder)?;
    let project = Project::open(Some(&folder.join(CONFIG_FILE)))?;
    project.state.create()?;
    let mut maker = Maker {
        corpus: Corpus::load(&project.corpus)?,
        configs: project.configs.iter().map(|spec| spec.definition()).collect::<miette::Result<_>>()?,
        runner: project.state.keys().private(Role::Runner)?,
        verifier: project.state.keys().private(Role::Verifier)?,
        random: Random::new(1),
        project,
    };
    let now = clock::now();
    for age in (0..runs).rev() {
        let slot = SlotId::at(Time(now.0 - HALF_DAY * age), &maker.project.schedule).ok_or("no slot")?;
        let run = maker.run(slot, age < runs / 10);
        maker.save(run)?;
    }
    Ok(maker.configs.len())
}

fn write_project(folder: &Path) -> Result<()> {
    for number in 0..TASKS {
        let task = folder.join(format!("tasks/task-{number:02}"));
        let check =
            |part| format!("[[check]]\nid = \"c{part}\"\nfile = \"{part}.txt\"\nequals = \"{number}\"\n");
        let checks: String = (0..CHECKS).map(check).collect();
        fs::create_dir_all(&task)?;
        fs::write(task.join("task.toml"), format!("domain = \"domain-{}\"\n{checks}", number % DOMAINS))?;
        fs::write(task.join("prompt.md"), format!("Write {number} into each file."))?;
    }
    Ok(fs::write(folder.join(CONFIG_FILE), "matrix = \"core\"\n")?)
}

impl Maker {
    fn run(&mut self, slot: SlotId, has_dropped: bool) -> Run {
        let id = RunId::new(format!("{slot}-invented"));
        let at = slot.start();
        let plan = Plan {
            class: Class::Practice,
            method: Method::current(self.corpus.digest()),
            sandbox: SandboxMode::Bubblewrap,
            configs: self.configs.clone(),
            tasks: self.corpus.tasks().iter().map(|task| task.planned()).collect(),
            repeats: 1,
            adaptive: None,
            slot: Some(slot),
            shard: None,
            only_cells: None,
            focus: None,
            until_decided: None,
        };
        let width = plan.configs.len();
        let cell = |(number, key): (usize, CellKey)| {
            let weakness = (number % width) as f64 / width as f64;
            let hardness = (number / width) as f64 / TASKS as f64;
            let drop = if has_dropped && number % width == 0 { DROP } else { 0.0 };
            let lead = 3.5 - 3.0 * weakness - 4.0 * hardness - drop;
            let size = (1.6 - weakness) * (0.5 + 2.0 * hardness);
            self.cell(&id, key, at, lead, size)
        };
        let cells = plan.cells().enumerate().map(cell).collect();
        let mut run = Run {
            version: RunVersion::NEWEST,
            id,
            started_at: at,
            finished_at: Some(Time(at.0 + HALF_DAY / 4)),
            plan: plan.into(),
            permit: None,
            runners: vec![executable()],
            limits: vec![self.project.limits],
            prices: Prices::new(),
            bank: None,
            preflights: Vec::new(),
            cells,
            aggregates: Vec::new(),
            shards: Vec::new(),
            questions: self.corpus.tasks().iter().map(|task| (task.id.clone(), task.question)).collect(),
            source: None,
            awaited: Vec::new(),
        };
        run.aggregates = aiq_measure::aggregates(&run);
        run
    }

    /// `lead` is ability less difficulty, in logits. `size` scales time, tokens and cost.
    fn cell(&mut self, run: &RunId, key: CellKey, at: Time, lead: f64, size: f64) -> Cell {
        let [stdout, stderr, response, workspace, output, notes] =
            std::array::from_fn(|part| Digest::of(format!("{run} {key} {part}")));
        let mut around =
            |usual: f64| (usual * size * (self.random.uniform() - self.random.uniform()).exp()) as u64;
        let input = around(200_000.0);
        let written = around(6000.0);
        let wall_ms = around(120_000.0);
        let tokens = Tokens {
            input,
            cached_input: Some(input * 4 / 5),
            cache_write_input: None,
            output: written,
            reasoning: Some(written / 2),
        };
        let nano_usd = 400 * input + 12_000 * written;
        let cost = Cost { low_nano_usd: nano_usd, high_nano_usd: nano_usd };
        let attempt = Attempt {
            started_at: at,
            outcome: AttemptOutcome::Answered,
            wall_ms: Some(wall_ms),
            exit: Some(Exit::Code(0)),
            transcript: Some(Transcript { stdout, stderr, log: None, meter: None, reader: None }),
            left: None,
            answer: Some(Answer { redacted: None, response, workspace }),
            effort: Effort { tokens: Some(tokens), cost: Some(cost), ..Effort::default() },
        };
        let has_passed = self.random.uniform() < 1.0 / (1.0 + (-lead).exp());
        let passed = if has_passed { CHECKS } else { self.random.below(CHECKS) };
        let score = Fraction::new(passed as u64, CHECKS as u64).expect("it is from 0 to 1");
        let judgement =
            Some(Judgement::Graded(Evaluation { score, output, notes, evaluator_ms: 40, environment: None }));
        Cell { key, status: CellStatus::Scored, reason: None, attempts: vec![attempt], judgement }
    }

    fn save(&self, run: Run) -> Result<()> {
        let state = &self.project.state;
        let folder = state.add_run(&run.id, &state.lock_runs()?)?;
        let artifact = |cell: &Cell, part| Digest::of(format!("{} {} {part}", run.id, cell.key));
        let artifacts = run.cells.iter().flat_map(|cell| (0..6).map(move |part| artifact(cell, part)));
        let subjects = Subject::of_package(run.plan.digest(), BTreeSet::from_iter(artifacts));
        let statement = Statement::new(subjects, run);
        let package = Envelope::sign(&statement, &self.runner).to_bytes();
        let attestation = self.attestation(&statement.predicate, Digest::of(&package));
        let attestation = Envelope::about("package", attestation.package, attestation, &self.verifier);
        fs::rename(folder.work(), folder.package())?;
        fs::write(folder.envelope(), package)?;
        Ok(fs::write(folder.attestation(), attestation.to_bytes())?)
    }

    fn attestation(&self, run: &Run, package: Digest) -> Attestation {
        Attestation {
            version: json::Version,
            run: run.id.clone(),
            class: run.plan.class,
            package,
            method: run.plan.method,
            runner_key: self.runner.public(),
            verifier_key: self.verifier.public(),
            verifier: executable(),
            sandbox: run.plan.sandbox,
            independence: Independence::SelfVerified,
            verified_at: run.finished_at.unwrap_or(run.started_at),
            disputed: Vec::new(),
            replayed: run.cells.len() as u64,
            aggregates: run.aggregates.clone(),
        }
    }
}

fn executable() -> Executable {
    Executable { name: "aiq".into(), sha256: Digest::of("aiq") }
}
