//! Draws one service's year of notices.

use super::record::{Act, Amount, Change, Notice};
use crate::kit::*;

pub const TEAMS: usize = 8;

pub struct Year {
    pub start: Date,
    pub services: usize,
    pub notices: usize,
}

fn figure(random: &Random, amount: Amount) -> i64 {
    match (amount, random.chance(40)) {
        (Amount::Shift(_), true) => 7 * random.range(1..=3),
        (Amount::Shift(_), false) => random.range(2..=19),
        (_, true) => 7 * random.range(26..=60),
        (_, false) => random.range(180..=420),
    }
}

impl Year {
    /// The first two notices fix both settings, and come from the first owner.
    pub fn draw(&self, random: &Random, service: usize, ids: &mut Vec<String>) -> Vec<Notice> {
        let mut owners = vec![(self.start, random.range(0..TEAMS))];
        let mut days = random.sample(&(20..345).collect::<Vec<i64>>(), self.notices);
        days.sort_unstable();
        let mut notices: Vec<Notice> = Vec::new();
        for day in [0, 1].into_iter().chain(days) {
            let published = self.start + day;
            let owner = owners.iter().rfind(|it| it.0 <= published).expect("a first owner").1;
            let outsider = match random.pick(&owners).1 {
                team if team != owner => team,
                _ => (owner + random.range(1..TEAMS)) % TEAMS,
            };
            let act = if day < 2 {
                let amount = Amount::Fixed(random.range(200..=400));
                Act::Decide(Change { setting: day as usize, amount, from: published, lasts: None })
            } else if owners.iter().all(|it| it.0 < published) && random.chance(9) {
                Act::HandOver((owner + random.range(1..TEAMS)) % TEAMS, published + random.range(3..=25))
            } else {
                let follow_up = random.chance(55).then(|| self.follow_up(random, &notices)).flatten();
                follow_up.unwrap_or_else(|| self.opening(random, service, published))
            };
            let from_owner = day < 2 || !random.chance(if matches!(act, Act::Propose(_)) { 80 } else { 17 });
            if let (Act::HandOver(team, from), true) = (act, from_owner) {
                owners.push((from, team));
            }
            let team = if from_owner { owner } else { outsider };
            notices.push(Notice { id: ids.pop().expect("enough ids"), published, team, from_owner, act });
        }
        notices
    }

    fn opening(&self, random: &Random, service: usize, published: Date) -> Act {
        let fixed = Amount::Fixed(figure(random, Amount::Fixed(0)));
        let (amount, lasts) = match random.range(0..20) {
            0..2 => (fixed, None),
            2..4 => (fixed, Some(random.range(9..=30))),
            4..7 => (Amount::Copy((service + random.range(1..self.services)) % self.services), None),
            _ => (Amount::Shift(figure(random, Amount::Shift(0)) * random.pick(&[1, 1, -1])), None),
        };
        let change =
            Change { setting: random.range(0..2), amount, from: published + random.range(-9..=24), lasts };
        match random.range(0..10) {
            0 => Act::Rumour(change),
            1..4 => Act::Propose(change),
            _ => Act::Decide(change),
        }
    }

    fn follow_up(&self, random: &Random, notices: &[Notice]) -> Option<Act> {
        if notices.len() < 3 {
            return None;
        }
        let target = random.range(notices.len().saturating_sub(7).max(2)..notices.len());
        let approved = notices.iter().any(|it| matches!(it.act, Act::Approve(at) if at == target));
        Some(match (notices[target].act, random.range(0..10)) {
            (Act::HandOver(..) | Act::Rumour(_) | Act::Remark(_), _) => return None,
            (Act::Propose(_), roll) if roll < 9 && !approved => Act::Approve(target),
            (Act::Decide(change) | Act::Propose(change), 0..4)
                if !matches!(change.amount, Amount::Copy(_)) =>
            {
                Act::Refigure(target, figure(random, change.amount))
            }
            (Act::Decide(change) | Act::Propose(change), 0..6) => {
                let from = change.from + random.range(3..=20) * random.pick(&[1, -1]);
                Act::Redate(target, from.max(self.start + 5))
            }
            (_, 8..) => Act::Remark(target),
            _ => Act::Withdraw(target),
        })
    }
}
