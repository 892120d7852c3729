use std::collections::BTreeMap;

use aiq_evidence::json::MAX_INTEGER;
use aiq_evidence::{Configuration, Cost, Digest, Outcome, Price, Prices, Time, Tokens, ToolUse};

use super::{Event, failure};
use crate::prices;

/// With more distinct commands than this, they are counted and no longer told apart.
const MOST_COMMANDS: usize = 20_000;
/// Further tool types, and those with longer names, count as `other`.
const MOST_TYPES: usize = 256;
const LONGEST_TYPE: usize = 128;

/// What is not in the events and is needed to make sense of them.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub config: &'a Configuration,
    pub prices: &'a Prices,
    pub started_at: Time,
    /// The HTTP status of a failure, where the exit code tells it.
    pub status: Option<u64>,
}

/// The sum of one stream's events.
#[derive(Default)]
pub struct Tally {
    pub started: bool,
    pub finished: bool,
    pub gap: bool,
    pub message: String,
    pub failure: Option<Outcome>,
    pub steps: Option<u64>,
    pub calls: BTreeMap<String, u64>,
    commands: BTreeMap<Digest, u64>,
    pub requests: Option<Spend>,
    pub total: Option<Spend>,
}

#[derive(Clone, Copy)]
pub struct Spend {
    pub tokens: Tokens,
    /// Unknown once any model has no price.
    pub cost: Option<Cost>,
}

impl Tally {
    pub fn add(&mut self, event: Event, context: Context) {
        match event {
            Event::Started => self.started = true,
            Event::Finished => self.finished = true,
            Event::Gap => self.gap = true,
            Event::Message { text } => self.message = text,
            Event::Retry => self.message.clear(),
            Event::Tool { name, command } => self.count(name, command),
            Event::Step => *self.steps.get_or_insert(0) += 1,
            Event::Request { model, tokens } => {
                self.add(Event::Step, context);
                context.spend(&mut self.requests, model, tokens, prices::of_request);
            }
            Event::Total { model, tokens } => context.spend(&mut self.total, model, tokens, prices::of_total),
            Event::Failure { message, status, resets_at } => {
                let status = status.or(context.status);
                self.failure.get_or_insert_with(|| {
                    failure::classify(&message, status, resets_at, context.started_at)
                });
            }
        }
    }

    fn count(&mut self, name: String, command: Option<Digest>) {
        let room = name.len() <= LONGEST_TYPE && self.calls.len() < MOST_TYPES;
        let name = if room || self.calls.contains_key(&name) { name } else { "other".to_owned() };
        *self.calls.entry(name).or_default() += 1;
        if let Some(command) = command.filter(|_| self.commands.len() <= MOST_COMMANDS) {
            *self.commands.entry(command).or_default() += 1;
        }
    }

    pub fn tools(&self) -> Option<ToolUse> {
        let known = !self.gap && self.commands.len() <= MOST_COMMANDS;
        known.then(|| ToolUse { calls: self.calls.clone(), commands: self.commands.clone() })
    }
}

impl Context<'_> {
    fn spend(
        self,
        sum: &mut Option<Spend>,
        model: Option<String>,
        tokens: Tokens,
        cost: fn(&Price, Tokens) -> Cost,
    ) {
        let tokens = clamped(tokens);
        let price = model.map_or_else(|| self.config.price(self.prices), |model| self.prices.get(&model));
        let cost = price.map(|price| cost(price, tokens));
        *sum = Some(match *sum {
            Some(sum) => Spend { tokens: sum.tokens + tokens, cost: sum.cost.zip(cost).map(|(a, b)| a + b) },
            None => Spend { tokens, cost },
        });
    }
}

fn clamped(tokens: Tokens) -> Tokens {
    let clamp = |count: u64| count.min(MAX_INTEGER);
    Tokens {
        input: clamp(tokens.input),
        cached_input: tokens.cached_input.map(clamp),
        cache_write_input: tokens.cache_write_input.map(clamp),
        output: clamp(tokens.output),
        reasoning: tokens.reasoning.map(clamp),
    }
}
