//! Sites of several teams, whose names wait for each other.
//!
//! A random dispatcher makes the changes, and each lease ends on the hour after it would have freed the host.

use super::site::{Name, Site, Team, next_hour};
use crate::kit::calendar::{DAY, HOUR, MINUTE};
use crate::kit::*;
use crate::planning_execution::frame::Problem;

pub fn problem(random: &Random, teams: usize, names: usize) -> Problem {
    let start = Date::new(2027, 1, 4) + random.range(0..300);
    let ids = words::pairs(random, &words::SERVICES, &["api", "admin", "files"], names);
    let name = |(index, id): (usize, String)| Name {
        id: format!("{id}.example"),
        team: index % teams,
        ttl: random.pick(&[HOUR, 4 * HOUR, 12 * HOUR, DAY, 2 * DAY, 2 * DAY, 3 * DAY]),
        client: random.pick(&[0, 0, 600, 1800, 2 * HOUR]),
        ready: start.at(0, 0) + random.range(0..120) * HOUR,
        drain: random.pick(&[0, 15, 60, 240]) * MINUTE,
        lease: 0,
        after: (index > 0 && random.chance(40)).then(|| random.range(0..index)),
        lowered: None,
        pointed: None,
    };
    let names = ids.into_iter().enumerate().map(name).collect();
    let teams = random.sample(&words::TEAMS, teams).into_iter().map(|id| Team::draw(random, id, start));
    let mut site = Site { start, teams: teams.collect(), names };
    site.dispatch(random);
    for index in 0..site.names.len() {
        let settled = site.settled(&site.names[index]).expect("every name is pointed");
        site.names[index].lease = next_hour(settled + site.names[index].drain);
    }
    let targets = vec![("most", site.names.len() / 4, 1), ("all", 0, 2)];
    site.problem(random, targets, Site::trade)
}

impl Site {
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
}
