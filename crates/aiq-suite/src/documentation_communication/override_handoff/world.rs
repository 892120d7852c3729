//! One possible state of a site.

pub const KEYS: [&str; 4] = ["workers", "retries", "timeout", "batch"];
pub const NEVER: i64 = i64::MAX;

/// A value and the minute at which it expires, for each key.
type Overrides = [Option<(u32, i64)>; KEYS.len()];

#[derive(Clone, Copy)]
pub enum Action {
    Set { service: usize, key: usize, value: u32, ttl: Option<i64> },
    Unset(usize, usize),
    Save(usize),
    Restore(usize),
    Mirror(usize, usize),
    Cutover(usize, usize),
    Deploy(usize),
}

#[derive(Clone, Copy, Default)]
pub struct World {
    overrides: [Overrides; 3],
    in_memory: [bool; 3],
    snapshot: Overrides,
    /// A bit for each timed-out request that took effect.
    pub applied: u32,
}

impl World {
    /// `kinds` has a bit for each instance that holds its overrides in memory.
    pub fn new(kinds: usize) -> Self {
        Self { in_memory: [0, 1, 2].map(|at| kinds >> at & 1 == 1), ..Self::default() }
    }

    pub fn live(&self, service: usize, key: usize, now: i64) -> Option<(u32, i64)> {
        self.overrides[service][key].filter(|&(_, expiry)| now < expiry)
    }

    pub fn value(&self, service: usize, key: usize, now: i64) -> Option<u32> {
        self.live(service, key, now).map(|(value, _)| value)
    }

    pub fn apply(&mut self, action: Action, now: i64) {
        match action {
            Action::Set { service, key, value, ttl } => {
                self.overrides[service][key] = Some((value, ttl.map_or(NEVER, |ttl| now + ttl)));
            }
            Action::Unset(service, key) => self.overrides[service][key] = None,
            Action::Save(service) => self.snapshot = self.overrides[service],
            Action::Restore(service) => self.overrides[service] = self.snapshot,
            Action::Mirror(from, to) => self.overrides[to] = self.overrides[from],
            Action::Cutover(a, b) => {
                self.overrides.swap(a, b);
                self.in_memory.swap(a, b);
            }
            Action::Deploy(service) if self.in_memory[service] => {
                self.overrides[service] = Overrides::default()
            }
            Action::Deploy(_) => {}
        }
    }
}

impl Action {
    pub fn command(self, names: &[&str]) -> String {
        match self {
            Self::Set { service, key, value, ttl } => {
                let ttl = ttl.map(|minutes| format!(" --ttl {minutes}")).unwrap_or_default();
                format!("set {} {}={value}{ttl}", names[service], KEYS[key])
            }
            Self::Unset(service, key) => format!("unset {} {}", names[service], KEYS[key]),
            Self::Save(service) => format!("save {}", names[service]),
            Self::Restore(service) => format!("restore {}", names[service]),
            Self::Mirror(a, b) => format!("mirror {} {}", names[a], names[b]),
            Self::Cutover(a, b) => format!("cutover {} {}", names[a], names[b]),
            Self::Deploy(service) => format!("deploy {}", names[service]),
        }
    }

    /// What follows "I" in a report.
    pub fn prose(self, names: &[&str]) -> String {
        match self {
            Self::Set { service, key, value, ttl } => {
                let ttl = ttl.map_or("no ttl".into(), |minutes| format!("a ttl of {minutes} minutes"));
                format!("put {} at {value} on {} with {ttl}", KEYS[key], names[service])
            }
            Self::Unset(service, key) => format!("took the {} override off {}", KEYS[key], names[service]),
            Self::Save(service) => format!("took a snapshot of {}", names[service]),
            Self::Restore(service) => format!("restored the snapshot onto {}", names[service]),
            Self::Mirror(a, b) => format!("made {} a mirror of {}", names[b], names[a]),
            Self::Cutover(a, b) => format!("ran a cutover between {} and {}", names[a], names[b]),
            Self::Deploy(service) => format!("redeployed {}", names[service]),
        }
    }
}
