//! What `aiq run` and `aiq score` ask of a recommendation.

use aiq_measure::{DEFAULT_MARGIN, Recommendation};
use clap::Args;

use crate::terminal::output::ExitStatus;

#[derive(Args, Clone, Copy)]
pub struct DecisionChoice {
    /// Recommend the cheapest configuration that is shown to be within so many points of the best
    #[arg(long, value_name = "POINTS", default_value_t = DEFAULT_MARGIN, value_parser = margin)]
    pub margin: f64,
    /// Exit 1 if no configuration can be recommended
    #[arg(long)]
    fail_on_undecided: bool,
}

impl DecisionChoice {
    /// Any other failure comes first.
    pub fn exit_status(self, status: ExitStatus, recommendation: Option<&Recommendation>) -> ExitStatus {
        let fails = self.fail_on_undecided && recommendation.is_none_or(|it| it.config.is_none());
        if fails && status == ExitStatus::Done { ExitStatus::Negative } else { status }
    }
}

pub fn margin(text: &str) -> Result<f64, &'static str> {
    let points = text.trim_end_matches('%').parse().ok();
    points
        .filter(|points| (0.1..=100.0).contains(points))
        .ok_or("give points out of 100, from 0.1 up, such as 5")
}
