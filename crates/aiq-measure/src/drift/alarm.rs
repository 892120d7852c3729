//! What an alarm says.

use aiq_evidence::ConfigId;
use aiq_files::some_of;
use schemars::JsonSchema;
use serde::Serialize;

use super::clues::{DomainChange, Switch};
use super::series::{Direction, Measure};

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Alarm {
    /// Of a model's configurations, the one that moved most.
    pub config: ConfigId,
    /// Null unless the alarm pools this model's configurations.
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// All that it covers, beginning with `config`.
    #[schemars(skip_serializing_if = "Vec::is_empty")]
    pub configs: Vec<ConfigId>,
    /// The slot in which the alarm was raised.
    pub slot: String,
    pub measure: Measure,
    pub direction: Direction,
    /// Whether the evidence has passed the threshold for the whole matrix. Only strong alarms notify anyone.
    pub strong: bool,
    /// The slot in which it did.
    pub strong_slot: Option<String>,
    /// The likeliest first slot of the new level.
    pub start: String,
    /// Points for score and invalid cells, or a percentage for tokens and time. It runs high in the first few slots.
    pub size: f64,
    /// The level before and after: points, or the geometric mean of a cell's output tokens or milliseconds.
    pub before: f64,
    pub after: f64,
    /// Whether the newest level is still nearer to the one after the change than to the one before it, and someone
    /// should look.
    pub standing: bool,
    /// Why it does not stand.
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub ended: Option<Ending>,
    /// The domains whose own change is significant, the clearest first.
    pub domains: Vec<DomainChange>,
    /// Whether the agent's executable changed at that point; null where the results do not record it.
    pub executable_changed: Option<bool>,
    pub executable: Option<Switch>,
    /// The same for the model that answered.
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub served_model_changed: Option<bool>,
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub served_model: Option<Switch>,
    /// The percentage by which output tokens changed at that point; null without tokens, and in an alarm on them.
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub tokens_change: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    WentBack,
    Accepted,
    Retired,
}

impl Alarm {
    /// Whether the score went down.
    pub fn is_drop(&self) -> bool {
        self.measure == Measure::Score && self.direction == Direction::Down
    }

    /// The configuration or the model.
    pub fn subject(&self) -> String {
        self.model.as_ref().map_or_else(|| self.config.to_string(), |model| format!("the model {model}"))
    }

    /// Such as "mean task score fell 4.2 points".
    pub fn headline(&self) -> String {
        let subject = match self.measure {
            Measure::Score => "mean task score",
            Measure::Tokens => "output tokens",
            Measure::Time => "time",
            Measure::Invalid => "the share of invalid cells",
        };
        let verb = if self.direction == Direction::Down { "fell" } else { "rose" };
        format!("{subject} {verb} {:.1}{}", self.size.abs(), self.unit())
    }

    /// Which domains moved, and what else changed then.
    pub fn clues(&self) -> Vec<String> {
        let moved = |it: &DomainChange| format!("{} {:+.1}{}", it.domain, it.size, self.unit());
        let domains: Vec<_> = self.domains.iter().map(moved).collect();
        let domains = (!domains.is_empty()).then(|| format!("domains that moved: {}", some_of(&domains)));
        let executable = match (&self.executable, self.executable_changed) {
            (Some(change), _) => {
                format!("the executable changed at {}, from {} to {}", change.slot, change.from, change.to)
            }
            (None, Some(_)) => "the executable did not change".into(),
            (None, None) => "the results do not say whether the executable changed".into(),
        };
        let pooled =
            self.model.as_ref().map(|_| format!("pooled, the most moved first: {}", some_of(&self.configs)));
        let served = self.served_model_changed.map(|_| match &self.served_model {
            Some(Switch { slot, from, to }) => {
                format!("the served model changed at {slot}, from {from} to {to}")
            }
            None => "the served model did not change".into(),
        });
        let tokens = self.tokens_change.map(|change| match change.abs() < 1.0 {
            true => "output tokens did not change".into(),
            false => format!("output tokens changed by {change:+.0}%"),
        });
        [pooled, domains, Some(executable), served, tokens].into_iter().flatten().collect()
    }

    fn unit(&self) -> &'static str {
        if self.measure.is_share() { " points" } else { "%" }
    }
}
