//! How long each change lasted.
//!
//! A brief outage, or a false alarm, is often over before the CUSUM has a new baseline to see the return by.
//! So the slots after each alarm are searched for the likeliest point of return to the old level.

use std::ops::Range;

use super::changes::{BRIEF, Change, pool, shift};
use crate::paired::{self, Pair};
use crate::table::Tally;

/// A return is believed once it is this many standard errors large, or has held for this many slots.
const CLEAR_RETURN: f64 = 3.0;
const LASTING_RETURN: usize = 14;

pub struct Episode {
    /// Positions in the series.
    pub before: Range<usize>,
    pub during: Range<usize>,
    /// Each task while the change lasted, and before it.
    pub pairs: Vec<Pair>,
    /// Whether the newest level is nearer to the changed one than to the one before, or still clearly short of that.
    pub standing: bool,
}

/// Whether a level lies off the one before the change, on the same side, by more than chance and a slot's wobble.
fn is_still_off(change: &Change, level: &[Tally], before: &[Tally], least_wobble: f64) -> bool {
    let gap = shift(level, before);
    change.direction.sign() * gap.difference > CLEAR_RETURN * gap.se + least_wobble
}

/// The first slot back at the level `before`, if the change went back before `end`.
fn comeback(series: &[Vec<Tally>], change: &Change, end: usize, before: &[Tally]) -> Option<usize> {
    let sign = change.direction.sign();
    let mut total = 0.0;
    let mut cells = 0.0;
    let mut best = (f64::MIN, end);
    for (slot, tallies) in series.iter().enumerate().take(end).skip(change.start) {
        for pair in paired::pairs(tallies.iter().copied(), before) {
            total += sign * pair.difference();
            cells += 1.0;
        }
        let score = total / f64::sqrt(cells);
        if score >= best.0 {
            best = (score, slot + 1);
        }
    }
    let changed = pool(series, change.start..best.1);
    let rest = pool(series, best.1..end);
    let back = shift(&changed, &rest);
    let nearer_to_before = sign * back.difference > sign * shift(&changed, before).difference / 2.0;
    let believed = sign * back.difference > CLEAR_RETURN * back.se || end - best.1 >= LASTING_RETURN;
    (best.1 < end && nearer_to_before && believed).then_some(best.1)
}

pub fn episodes(series: &[Vec<Tally>], changes: &[Change], least_wobble: f64) -> Vec<Episode> {
    let starts = changes.iter().map(|change| change.start);
    let edges: Vec<_> = [0].into_iter().chain(starts).chain([series.len()]).collect();
    let mut newest = 0..0;
    let mut episodes: Vec<Episode> = Vec::new();
    let mut last_back = None;
    let mut befores = Vec::new();
    for (change, edges) in changes.iter().zip(edges.windows(3)) {
        let since = if newest.start < edges[1] { newest.start } else { edges[0] };
        let interrupted = episodes.last().filter(|_| last_back.is_some_and(|back| edges[1] < back + BRIEF));
        let slots_before = interrupted.map_or(since..edges[1], |last| last.before.clone());
        let before = pool(series, slots_before.clone());
        let is_whole =
            |back: &usize| !is_still_off(change, &pool(series, *back..edges[2]), &before, least_wobble);
        let back = change.back.or_else(|| comeback(series, change, edges[2], &before).filter(is_whole));
        let during = edges[1]..back.unwrap_or(edges[2]);
        let pairs = paired::pairs(pool(series, during.clone()), &before);
        episodes.push(Episode { before: slots_before, during, pairs, standing: back.is_none() });
        befores.push(before);
        last_back = change.back;
        newest = back.unwrap_or(edges[1])..edges[2];
    }
    let newest = pool(series, newest);
    for ((episode, before), change) in episodes.iter_mut().zip(befores).zip(changes) {
        let remaining = change.direction.sign() * shift(&newest, &before).difference;
        episode.standing &= remaining > paired::test_mean(&episode.pairs).difference.abs() / 2.0
            || is_still_off(change, &newest, &before, least_wobble);
    }
    episodes
}
