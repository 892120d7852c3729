//! The reports, from easy to hard, each with its gold query and a direct computation of its rows.

use std::collections::{BTreeMap, BTreeSet};

use super::{Job, TICK};
use crate::kit::*;

pub struct Report {
    pub name: &'static str,
    pub weight: u32,
    /// What the seed may put for `#` in the wording and `__N__` in the query.
    pub numbers: &'static [i64],
    pub wording: &'static str,
    pub query: Template,
    pub answer: fn(&[Job], i64) -> Value,
}

pub fn all() -> Vec<Report> {
    vec![
        Report {
            name: "slow",
            weight: 1,
            numbers: &[20, 30, 40],
            wording: "The failed jobs that ran for at least # seconds, longest first and then by ascending id. \
                      Columns: id, seconds.",
            query: template!("tool-use/sift-queries/slow.sift"),
            answer: slow,
        },
        Report {
            name: "billed",
            weight: 1,
            numbers: &[20, 30, 40, 60],
            wording: "Each team's billed units, where every job is rounded up to whole units of # seconds. \
                      Columns: team, units.",
            query: template!("tool-use/sift-queries/billed.sift"),
            answer: billed,
        },
        Report {
            name: "longest",
            weight: 1,
            numbers: &[6, 7, 8, 9],
            wording: "The # longest jobs of every host, or all of them if it has fewer. Order by ascending host, \
                      then longest first, then ascending id, which also settles ties for the last place. \
                      Columns: host, id.",
            query: template!("tool-use/sift-queries/longest.sift"),
            answer: longest,
        },
        Report {
            name: "percentile",
            weight: 1,
            numbers: &[70, 75, 80, 90],
            wording: "For each team, the least duration such that at least #% of its jobs ran no longer. \
                      Columns: team, seconds.",
            query: template!("tool-use/sift-queries/percentile.sift"),
            answer: percentile,
        },
        Report {
            name: "streak",
            weight: 1,
            numbers: &[40, 60, 80],
            wording: "For each host, the most bad jobs in a row, with its jobs ordered by `end` and then by id. A \
                      job is bad if it failed or ran for more than # seconds. Columns: host, jobs.",
            query: template!("tool-use/sift-queries/streak.sift"),
            answer: streak,
        },
        Report {
            name: "crowd",
            weight: 2,
            numbers: &[10, 20, 30],
            wording: "A job holds a slot on its host from `start` up to but not including # seconds after `end`. \
                      For each host, the most slots held at once, and the first second when that many were. \
                      Columns: host, slots, second.",
            query: template!("tool-use/sift-queries/crowd.sift"),
            answer: crowd,
        },
        Report {
            name: "sessions",
            weight: 2,
            numbers: &[10, 20, 30],
            wording: "A host's session lasts from the start of its first job to the latest end of its jobs, and a \
                      new one begins when a job starts after more than # seconds with nothing running there. For \
                      each host, its sessions and their total length. Columns: host, sessions, seconds.",
            query: template!("tool-use/sift-queries/sessions.sift"),
            answer: sessions,
        },
        Report {
            name: "burst",
            weight: 2,
            numbers: &[20, 30, 40, 50],
            wording: "For each team, the most jobs that it started in any window from a time T up to but not \
                      including T + #. Columns: team, jobs.",
            query: template!("tool-use/sift-queries/burst.sift"),
            answer: burst,
        },
        Report {
            name: "recovery",
            weight: 3,
            numbers: &[10, 20, 30],
            wording: "For every failed job, by ascending id, the time from its end to the earliest start of a \
                      successful job of the same team that started at least # seconds after that end. Leave out \
                      failures that have none. Columns: id, seconds.",
            query: template!("tool-use/sift-queries/recovery.sift"),
            answer: recovery,
        },
        Report {
            name: "spread",
            weight: 3,
            numbers: &[2, 3],
            wording: "For each team, how long in all it had jobs running on at least # different hosts at once. \
                      Columns: team, seconds.",
            query: template!("tool-use/sift-queries/spread.sift"),
            answer: spread,
        },
        Report {
            name: "backlog",
            weight: 3,
            numbers: &[3, 5, 7, 12],
            wording: "Suppose that a host ran one job at a time, in order of `start` and then id. A job begins as \
                      soon as the host is free, but not before its `start`, and takes # seconds longer than it \
                      did. For each host, when its last job would finish, and the total by which its jobs would \
                      begin late. Columns: host, second, seconds.",
            query: template!("tool-use/sift-queries/backlog.sift"),
            answer: backlog,
        },
    ]
}

/// A row for each key, of the key and its jobs' figures.
fn each<const N: usize>(
    jobs: &[Job],
    key: fn(&Job) -> &'static str,
    figures: impl Fn(Vec<&Job>) -> [i64; N],
) -> Value {
    let row =
        |(name, jobs)| [json!(name)].into_iter().chain(figures(jobs).map(Value::from)).collect::<Value>();
    grouped(jobs, key).into_iter().map(row).collect()
}

fn grouped(jobs: &[Job], key: fn(&Job) -> &'static str) -> BTreeMap<&'static str, Vec<&Job>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for job in jobs {
        groups.entry(key(job)).or_default().push(job);
    }
    groups
}

fn host(job: &Job) -> &'static str {
    job.host
}

fn team(job: &Job) -> &'static str {
    job.team
}

fn count(jobs: &[&Job], test: impl Fn(&Job) -> bool) -> i64 {
    jobs.iter().filter(|job| test(job)).count() as i64
}

fn slow(jobs: &[Job], least: i64) -> Value {
    let mut found: Vec<_> = jobs.iter().filter(|job| job.code != 0 && job.took() >= least).collect();
    found.sort_by_key(|job| (-job.took(), job.id));
    found.iter().map(|job| json!([job.id, job.took()])).collect()
}

fn billed(jobs: &[Job], unit: i64) -> Value {
    each(jobs, team, |jobs| [jobs.iter().map(|job| (job.took() + unit - 1) / unit).sum()])
}

fn longest(jobs: &[Job], places: i64) -> Value {
    let top = |mut jobs: Vec<&Job>| {
        jobs.sort_by_key(|job| (-job.took(), job.id));
        jobs.iter().take(places as usize).map(|job| json!([job.host, job.id])).collect::<Vec<_>>()
    };
    grouped(jobs, host).into_values().flat_map(top).collect()
}

fn percentile(jobs: &[Job], percent: i64) -> Value {
    each(jobs, team, |jobs| {
        let covers =
            |&took: &i64| count(&jobs, |job| job.took() <= took) * 100 >= percent * jobs.len() as i64;
        [jobs.iter().map(|job| job.took()).filter(covers).min().unwrap_or(0)]
    })
}

fn streak(jobs: &[Job], limit: i64) -> Value {
    each(jobs, host, |mut jobs| {
        jobs.sort_by_key(|job| (job.end, job.id));
        [jobs.split(|job| job.code == 0 && job.took() <= limit).map(<[_]>::len).max().unwrap_or(0) as i64]
    })
}

fn crowd(jobs: &[Job], linger: i64) -> Value {
    each(jobs, host, |jobs| {
        let held = |at: i64| count(&jobs, |job| (job.start..job.end + linger).contains(&at));
        let (most, earliest) = jobs.iter().map(|job| (held(job.start), -job.start)).max().unwrap_or_default();
        [most, -earliest]
    })
}

fn sessions(jobs: &[Job], gap: i64) -> Value {
    each(jobs, host, |mut jobs| {
        jobs.sort_by_key(|job| job.start);
        let mut spans: Vec<(i64, i64)> = Vec::new();
        for job in jobs {
            match spans.last_mut() {
                Some((_, end)) if job.start - *end <= gap => *end = job.end.max(*end),
                _ => spans.push((job.start, job.end)),
            }
        }
        [spans.len() as i64, spans.iter().map(|(start, end)| end - start).sum()]
    })
}

fn burst(jobs: &[Job], window: i64) -> Value {
    each(jobs, team, |jobs| {
        let started = |from: i64| count(&jobs, |job| (from..from + window).contains(&job.start));
        [jobs.iter().map(|job| started(job.start)).max().unwrap_or(0)]
    })
}

fn recovery(jobs: &[Job], least: i64) -> Value {
    let mut failed: Vec<_> = jobs.iter().filter(|job| job.code != 0).collect();
    failed.sort_by_key(|job| job.id);
    let row = |failure: &Job| {
        let successes = jobs.iter().filter(|job| job.code == 0 && job.team == failure.team);
        let wait = successes.map(|job| job.start - failure.end).filter(|&wait| wait >= least).min()?;
        Some(json!([failure.id, wait]))
    };
    failed.into_iter().filter_map(row).collect()
}

fn spread(jobs: &[Job], least: i64) -> Value {
    each(jobs, team, |jobs| {
        let mut hosts: BTreeMap<i64, BTreeSet<_>> = BTreeMap::new();
        for job in jobs {
            for tick in job.start / TICK..job.end / TICK {
                hosts.entry(tick).or_default().insert(job.host);
            }
        }
        [hosts.values().filter(|hosts| hosts.len() as i64 >= least).count() as i64 * TICK]
    })
}

fn backlog(jobs: &[Job], overhead: i64) -> Value {
    each(jobs, host, |mut jobs| {
        jobs.sort_by_key(|job| (job.start, job.id));
        jobs.iter().fold([0, 0], |[free, waited], job| {
            let begins = job.start.max(free);
            [begins + job.took() + overhead, waited + begins - job.start]
        })
    })
}
