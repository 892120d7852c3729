//! What the index holds of one run's results, and how a table is made of that again.

use aiq_evidence::{AgentName, Class, ConfigId, Configuration, Cost, Fixed, Prices, Run};
use aiq_measure::{
    Calibration, CellReport, ConfigReport, DEFAULT_MARGIN, Recommendation, Record, Report, Standings, Table,
    TableBuilder, Usage,
};
use aiq_store::{CellRow, Figures, ReportKind, Session};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Result;
use crate::summary::RunSummary;

/// One configuration's figures in one run.
#[derive(Serialize, JsonSchema)]
pub struct ConfigResult {
    #[serde(flatten)]
    pub report: ConfigReport,
    /// Null in an imported run.
    pub agent: Option<AgentName>,
    pub model: Option<String>,
    pub effort: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Conclusion {
    /// Null for a calibration, which is never ranked.
    pub standings: Option<Standings>,
    /// What the costs were estimated with.
    pub prices: Prices,
}

/// All that is shown of one run's results. It needs no store.
pub struct Results {
    pub scores: Vec<(ConfigId, Figures, ConfigResult)>,
    pub cells: Vec<CellRow>,
    pub conclusion: Conclusion,
    pub calibration: Option<Calibration>,
}

impl Results {
    pub fn of_run(mut run: Run) -> Self {
        let is_calibration = run.plan.class == Class::Calibration;
        let calibration = is_calibration.then(|| Table::of_run(&run).calibrate().ok()).flatten();
        run.bank = calibration.as_ref().map(|fitted| fitted.bank().into()).or(run.bank);
        let mut results = Self {
            calibration,
            ..Self::of_report(
                Report::of(&run),
                Recommendation::of_run(&run, DEFAULT_MARGIN),
                &run.plan.configs,
            )
        };
        results.conclusion.prices = run.prices;
        results.conclusion.standings.take_if(|_| is_calibration && run.permit.is_some());
        results
    }

    /// `planned` is empty, or in the order of the report.
    pub fn of_report(
        Report { configs, cells, mut executables, .. }: Report,
        recommendation: Recommendation,
        planned: &[Configuration],
    ) -> Self {
        let conclusion =
            Conclusion { standings: Some(Standings::of(&configs, recommendation)), prices: Prices::new() };
        let score = |(position, report): (usize, ConfigReport)| {
            let id = report.id.clone();
            let config = planned.get(position);
            let figures = Figures {
                definition: config.map(|config| config.definition().to_string()),
                executable: executables.remove(&id),
                ..if report.complete { figures(&report) } else { Figures::default() }
            };
            let (model, effort) = config.map(|it| (it.model.clone(), it.effort.clone())).unwrap_or_default();
            (id, figures, ConfigResult { report, agent: config.map(|it| it.agent.clone()), model, effort })
        };
        let scores = configs.into_iter().enumerate().map(score).collect();
        Self { scores, cells: cells.into_iter().zip(0..).map(cell).collect(), conclusion, calibration: None }
    }

    /// The run's row must be there.
    pub async fn put(&self, session: &mut Session, summary: &RunSummary) -> Result<()> {
        if let Some(calibration) = &self.calibration {
            session.put_report(ReportKind::Calibration, summary.run.as_str(), calibration).await?;
        }
        session.put_report(ReportKind::Standings, summary.run.as_str(), &self.conclusion).await?;
        Ok(session.add_results(&summary.run, &self.scores, &self.cells).await?)
    }
}

fn figures(report: &ConfigReport) -> Figures {
    Figures {
        quality: report.quality,
        mix_low: report.task_mix.map(|[low, _]| low),
        mix_high: report.task_mix.map(|[_, high]| high),
        aiq: report.aiq.map(|aiq| aiq.score),
        aiq_low: report.aiq.map(|aiq| aiq.low),
        aiq_high: report.aiq.map(|aiq| aiq.high),
        output_tokens: report.spending.output_tokens.and_then(whole),
        wall_ms: report.spending.wall_ms.and_then(whole),
        cost_usd: report.spending.cost_usd,
        ..Figures::default()
    }
}

fn cell((cell, position): (CellReport, i64)) -> CellRow {
    CellRow {
        position,
        config: cell.config,
        task: cell.task,
        domain: cell.domain.unwrap_or_default(),
        repeat: cell.repeat.into(),
        status: cell.status,
        score: cell.score,
        attempts: cell.attempts as i64,
        wall_ms: cell.spending.wall_ms.and_then(whole),
        input_tokens: cell.spending.tokens.and_then(|tokens| whole(tokens.input)),
        output_tokens: cell.spending.output_tokens.and_then(whole),
        cost_usd: cell.spending.cost_usd,
    }
}

fn whole(count: u64) -> Option<i64> {
    count.try_into().ok()
}

pub fn add_cell(builder: &mut TableBuilder, slot: &str, cell: &CellRow) {
    let [wall_ms, output_tokens] =
        [cell.wall_ms, cell.output_tokens].map(|count| count.map(i64::unsigned_abs));
    let nano_usd = cell.cost_usd.map(|usd| Fixed::round(usd).0.unsigned_abs());
    let cost = nano_usd.map(|both| Cost { low_nano_usd: both, high_nano_usd: both });
    builder.domain(cell.task.as_str(), &cell.domain);
    builder.add(Record {
        config: cell.config.as_str(),
        task: cell.task.as_str(),
        slot,
        repeat: cell.repeat as u32,
        score: cell.score.ok_or(cell.status),
        usage: Usage { wall_ms, output_tokens, tokens: None, cost },
    });
}
