//! Repointing names in their teams' change slots, so that caches expire before the old hosts' leases do.
//!
//! A random dispatcher makes the changes, and each lease ends on the hour after it would have freed the host.

use super::frame::{Frame, Problem, Simulator, rungs};
use crate::kit::calendar::{DAY, HOUR, MINUTE, WEEKDAYS, timestamp};
use crate::kit::*;

pub const GENERATOR: Generator =
    Generator { id: "dns-cutover", title: "Time DNS changes to leave hosts before their leases end", build };

/// Teams and names.
type Rung = (usize, usize);

const LADDER: [Rung; 10] =
    [(1, 4), (2, 6), (2, 12), (3, 20), (4, 32), (5, 48), (6, 70), (8, 100), (9, 120), (10, 140)];

struct Team {
    id: &'static str,
    offset: i64,
    /// Local seconds of the day.
    slots: Vec<i64>,
    days: Vec<usize>,
    freeze: Date,
    publish: i64,
    floor: i64,
}

struct Name {
    id: String,
    team: usize,
    ttl: i64,
    client: i64,
    ready: i64,
    drain: i64,
    after: Option<usize>,
    lowered: Option<i64>,
    pointed: Option<i64>,
}

struct Site {
    start: Date,
    teams: Vec<Team>,
    names: Vec<Name>,
}

fn build(task: &mut Task, random: &Random, level: Level) {
    let frame = Frame {
        folder: "sites",
        unit: "overruns",
        prompt: template!("planning-execution/dns-cutover/prompt.md"),
        readme: template!("planning-execution/dns-cutover/README.md"),
        simulate: template!("planning-execution/dns-cutover/simulate.mjs"),
        simulator: Simulator::Withheld,
    };
    let sites = rungs(["annex", "campus", "harbour", "vault"], LADDER, level);
    frame.pose(task, sites.map(|(name, rung)| (name, Site::draw(random, rung).problem(random))));
}

impl Team {
    fn draw(random: &Random, id: &'static str, start: Date) -> Self {
        let hours = random.sample(&[7, 9, 10, 13, 15, 17, 20], 3);
        let mut slots: Vec<_> =
            hours.into_iter().map(|hour| hour * HOUR + random.pick(&[0, 30]) * MINUTE).collect();
        slots.sort_unstable();
        Self {
            id,
            offset: random.pick(&[-480, -300, -210, 0, 60, 330, 345, 540, 720]) * MINUTE,
            slots,
            days: (0..random.range(4..=5)).collect(),
            freeze: start + random.range(1..8),
            publish: random.pick(&[5, 20, 45, 90]) * MINUTE,
            floor: random.pick(&[60, 300, 900, 3600]),
        }
    }

    fn slots_on(&self, date: Date) -> Vec<i64> {
        let open = self.days.contains(&date.weekday()) && date != self.freeze;
        self.slots.iter().filter(|_| open).map(|slot| date.at(0, 0) + slot - self.offset).collect()
    }

    fn row(&self) -> Value {
        let clock = |seconds: &i64| format!("{:02}:{:02}", seconds / HOUR, seconds % HOUR / MINUTE);
        json!({
            "id": self.id,
            "utcOffset": format!("{}{}", if self.offset < 0 { '-' } else { '+' }, clock(&self.offset.abs())),
            "days": self.days.iter().map(|&day| &WEEKDAYS[day][..3]).collect::<Value>(),
            "slots": self.slots.iter().map(clock).collect::<Value>(),
            "freeze": self.freeze.to_string(),
            "publishMinutes": self.publish / MINUTE,
            "lowTtl": self.floor,
        })
    }
}

impl Site {
    fn draw(random: &Random, (teams, names): Rung) -> Self {
        let start = Date::new(2027, 1, 4) + random.range(0..300);
        let ids = words::pairs(random, &words::SERVICES, &["api", "admin", "files"], names);
        let name = |(index, id): (usize, String)| Name {
            id: format!("{id}.example"),
            team: index % teams,
            ttl: random.pick(&[HOUR, 4 * HOUR, 12 * HOUR, DAY, 2 * DAY, 2 * DAY, 3 * DAY]),
            client: random.pick(&[0, 0, 600, 1800, 2 * HOUR]),
            ready: start.at(0, 0) + random.range(0..120) * HOUR,
            drain: random.pick(&[0, 15, 60, 240]) * MINUTE,
            after: (index > 0 && random.chance(40)).then(|| random.range(0..index)),
            lowered: None,
            pointed: None,
        };
        let names = ids.into_iter().enumerate().map(name).collect();
        let teams = random.sample(&words::TEAMS, teams).into_iter().map(|id| Team::draw(random, id, start));
        let mut site = Self { start, teams: teams.collect(), names };
        site.dispatch(random);
        site
    }

    /// When the last client stops opening connections to the name's old host.
    fn settled(&self, name: &Name) -> Option<i64> {
        let (team, pointed) = (&self.teams[name.team], name.pointed?);
        let expired = name.lowered.map_or(pointed + name.ttl, |at| (at + name.ttl).max(pointed + team.floor));
        Some(expired + team.publish + name.client)
    }

    /// Fills slots in order of time. A long TTL is lowered only while the name cannot yet be pointed.
    fn dispatch(&mut self, random: &Random) {
        let mut week = self.start + -1;
        while self.names.iter().any(|name| name.pointed.is_none()) {
            let mut slots = Vec::new();
            for (index, team) in self.teams.iter().enumerate() {
                slots.extend((0..7).flat_map(|day| team.slots_on(week + day)).map(|at| (at, index)));
            }
            slots.retain(|&(at, _)| at >= self.start.at(0, 0));
            slots.sort_unstable();
            for (at, team) in slots {
                self.fill(random, at, team);
            }
            week = week + 7;
        }
    }

    fn fill(&mut self, random: &Random, at: i64, team: usize) {
        let is_settled = |other: usize| self.settled(&self.names[other]).is_some_and(|time| time <= at);
        let can_point = |name: &Name| name.ready <= at && name.after.is_none_or(is_settled);
        let open = self.names.iter().enumerate().filter(|(_, it)| it.team == team && it.pointed.is_none());
        let choices: Vec<_> = open
            .map(|(index, name)| (index, can_point(name), name.lowered.is_none() && name.ttl >= DAY))
            .filter(|&(_, point, lower)| point || lower)
            .collect();
        if !choices.is_empty() {
            let (index, point, _) = random.pick(&choices);
            let name = &mut self.names[index];
            *(if point { &mut name.pointed } else { &mut name.lowered }) = Some(at);
        }
    }

    /// Two names of a team trade the slots of their lowerings wherever neither then settles later.
    fn trade(&mut self) {
        for second in 0..self.names.len() {
            for first in 0..second {
                let [one, other] = [first, second].map(|index| &self.names[index]);
                let (Some(one_at), Some(other_at)) = (one.lowered, other.lowered) else { continue };
                let fits = |name: &Name, own: i64, at: i64| at < own || Some(at + name.ttl) <= name.pointed;
                if one.team == other.team && fits(one, one_at, other_at) && fits(other, other_at, one_at) {
                    (self.names[first].lowered, self.names[second].lowered) = (Some(other_at), Some(one_at));
                }
            }
        }
    }

    fn lease(&self, index: usize) -> i64 {
        let name = &self.names[index];
        let free = self.settled(name).expect("every name is pointed") + name.drain;
        (free + HOUR - 1) / HOUR * HOUR
    }

    fn changes(&self) -> Vec<(i64, &'static str, &str)> {
        let mut changes = Vec::new();
        for name in &self.names {
            changes.extend(name.lowered.map(|at| (at, "lower", name.id.as_str())));
            changes.extend(name.pointed.map(|at| (at, "point", name.id.as_str())));
        }
        changes
    }

    fn problem(mut self, random: &Random) -> Problem {
        let row = |index: usize| {
            let name = &self.names[index];
            json!({
                "name": name.id,
                "team": self.teams[name.team].id,
                "ttl": name.ttl,
                "clientCache": name.client,
                "ready": timestamp(name.ready),
                "after": name.after.map(|other| &self.names[other].id),
                "drainMinutes": name.drain / MINUTE,
                "leaseEnds": timestamp(self.lease(index)),
            })
        };
        let rows: Vec<_> = random.shuffled(0..self.names.len()).into_iter().map(row).collect();
        let change = |(at, action, name)| json!({ "at": timestamp(at), "action": action, "name": name });
        let mut changes = self.changes();
        changes.sort_unstable();
        let gold = changes.into_iter().map(change).collect();
        self.trade();
        let zoned = |(at, action, name)| json!({ "name": name, "action": action, "at": calendar::local_timestamp(at, 330) });
        Problem {
            targets: vec![("most", self.names.len() / 4, 1), ("all", 0, 2)],
            members: vec![
                ("start", json!(timestamp(self.start.at(0, 0))).to_string()),
                ("teams", json_list(&self.teams.iter().map(Team::row).collect::<Vec<_>>())),
                ("names", json_list(&rows)),
            ],
            gold,
            alternate: self.changes().into_iter().map(zoned).collect(),
        }
    }
}
