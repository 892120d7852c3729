//! A release of a command-line tool, and the changes that lead to the next.

use crate::kit::*;

#[rustfmt::skip]
const COMMANDS: [&str; 9] = ["drain", "evict", "flush", "rebuild", "reload", "resync", "rotate", "shift", "sweep"];
const DURATIONS: [&str; 8] =
    ["deadline", "delay", "grace", "interval", "linger", "settle", "timeout", "wait"];
const SWITCHES: [&str; 8] = ["eager", "fast", "force", "hold", "lax", "local", "safe", "strict"];
const UNITS: [(&str, u64); 3] = [("milliseconds", 1), ("seconds", 1000), ("minutes", 60_000)];

#[derive(Clone, Copy)]
enum Scale {
    Unit(usize),
    Switch { reversed: bool },
}

#[derive(Clone)]
pub struct Flag {
    pub name: &'static str,
    scale: Scale,
    /// A meaning that no release changes: milliseconds, or 0 or 1.
    pub default: u64,
}

#[derive(Clone)]
pub struct Command {
    pub name: &'static str,
    pub flags: Vec<Flag>,
}

#[derive(Clone)]
pub struct Release(pub Vec<Command>);

impl Flag {
    pub fn draw_meaning(&self, random: &Random) -> u64 {
        match self.scale {
            Scale::Unit(_) => random.range(1..=30u64) * 60_000,
            Scale::Switch { .. } => random.range(0..=1),
        }
    }

    pub fn spell(&self, meaning: u64) -> String {
        match self.scale {
            Scale::Unit(unit) => (meaning / UNITS[unit].1).to_string(),
            Scale::Switch { reversed } => if (meaning == 1) != reversed { "yes" } else { "no" }.into(),
        }
    }

    pub fn kind(&self) -> &'static str {
        match self.scale {
            Scale::Unit(unit) => UNITS[unit].0,
            Scale::Switch { .. } => "yes or no",
        }
    }
}

impl Command {
    fn rename(&mut self, random: &Random, at: usize) -> &'static str {
        let pool = if matches!(self.flags[at].scale, Scale::Unit(_)) { DURATIONS } else { SWITCHES };
        let free: Vec<_> =
            pool.into_iter().filter(|name| self.flags.iter().all(|it| it.name != *name)).collect();
        self.flags[at].name = random.pick(&free);
        self.flags[at].name
    }

    fn change(&mut self, random: &Random) -> String {
        let at = random.range(0..self.flags.len());
        let old = self.flags[at].clone();
        let name = old.name;
        match (random.range(0..8), old.scale) {
            (0 | 1, _) => format!("`--{name}` is now called `--{}`.", self.rename(random, at)),
            (2, _) => {
                // Flags come in pairs of one kind.
                self.flags[at].name = std::mem::replace(&mut self.flags[at ^ 1].name, name);
                format!("`--{name}` and `--{}` have exchanged names.", self.flags[at].name)
            }
            (3 | 4, Scale::Unit(unit)) => {
                self.flags[at].scale = Scale::Unit((unit + random.range(1..=2usize)) % UNITS.len());
                format!("`--{name}` now takes {}.", self.flags[at].kind())
            }
            (3 | 4, Scale::Switch { reversed }) => {
                self.flags[at].scale = Scale::Switch { reversed: !reversed };
                format!(
                    "`--{name}` gives way to `--{}`, which has the opposite sense.",
                    self.rename(random, at)
                )
            }
            (5, Scale::Unit(_)) if old.default < 3_600_000 => {
                self.flags[at].default *= 2;
                format!("The default of `--{name}` is doubled.")
            }
            (6, Scale::Unit(_)) => {
                self.flags[at].default = self.flags[at ^ 1].default;
                format!(
                    "The default of `--{name}` becomes as long as that of `--{}` is today.",
                    self.flags[at ^ 1].name
                )
            }
            (_, Scale::Unit(_)) => {
                self.flags[at].default = old.draw_meaning(random);
                format!("`--{name}` now defaults to {}.", old.spell(self.flags[at].default))
            }
            (_, Scale::Switch { .. }) => {
                self.flags[at].default ^= 1;
                format!("`--{name}` now defaults to {}.", old.spell(self.flags[at].default))
            }
        }
    }
}

impl Release {
    pub fn first(random: &Random, commands: usize) -> Self {
        let command = |name| {
            let durations =
                random.sample(&DURATIONS, 4).into_iter().map(|it| (it, Scale::Unit(random.range(0..3))));
            let switches =
                random.sample(&SWITCHES, 2).into_iter().map(|it| (it, Scale::Switch { reversed: false }));
            let flags = durations.chain(switches).map(|(name, scale)| {
                let flag = Flag { name, scale, default: 0 };
                Flag { default: flag.draw_meaning(random), ..flag }
            });
            Command { name, flags: flags.collect() }
        };
        Self(random.sample(&COMMANDS, commands).into_iter().map(command).collect())
    }

    /// Makes one change and gives its changelog entry.
    pub fn change(&mut self, random: &Random) -> String {
        let at = random.range(0..self.0.len());
        let name = self.0[at].name;
        match random.range(0..14) {
            0 => {
                self.0[at].name = self.free_name(random);
                format!("The command `{name}` is now `{}`.", self.0[at].name)
            }
            1 => {
                format!("`{name}`: {}", self.0[at].clone().change(random))
                    + " (Planned, but pulled before it shipped.)"
            }
            _ => format!("`{name}`: {}", self.0[at].change(random)),
        }
    }

    /// Renames a flag of every command to a name that no earlier release had, so that every old command is stale.
    pub fn retire(&mut self) -> Vec<String> {
        let entry = |command: &mut Command| {
            let old = std::mem::replace(&mut command.flags[0].name, "budget");
            format!("`{}`: `--{old}` is now called `--budget`.", command.name)
        };
        self.0.iter_mut().map(entry).collect()
    }

    fn free_name(&self, random: &Random) -> &'static str {
        random.pick(&Vec::from_iter(
            COMMANDS.into_iter().filter(|name| self.0.iter().all(|it| it.name != *name)),
        ))
    }
}
