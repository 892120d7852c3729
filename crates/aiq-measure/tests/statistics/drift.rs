use aiq_measure::{Direction, Drift, DriftSettings, Measure, Random};

use crate::read;

/// One cell: its score (empty for none), output tokens, milliseconds and executable.
type Cell = (&'static str, u32, u32, &'static str);

const PASS: Cell = ("1", 1000, 60_000, "v1");
const FAIL: Cell = ("0", 1000, 60_000, "v1");

/// Thirty tasks in three domains. A tenth of the cells fail whatever `cell` says.
fn history(slots: usize, cell: impl Fn(usize, usize) -> Cell) -> String {
    let mut random = Random::new(5);
    let mut text = String::from("config,task,domain,slot,score,output_tokens,wall_ms,executable\n");
    for (slot, task) in (0..slots).flat_map(|slot| (0..30).map(move |task| (slot, task))) {
        let (score, tokens, time, executable) = cell(slot, task);
        let score = if random.below(10) == 0 && !score.is_empty() { "0" } else { score };
        let [tokens, time] = [tokens, time].map(|usual| usual + random.below(usual as usize / 2) as u32);
        text += &format!("a,t{task},d{},{slot},{score},{tokens},{time},{executable}\n", task / 10);
    }
    text
}

fn watch(text: &str) -> Drift {
    read(text).unwrap().drift(&DriftSettings::default()).unwrap()
}

#[test]
fn an_alarm_gives_the_start_the_size_the_domain_and_the_executable() {
    let drift = watch(&history(40, |slot, task| match slot {
        ..30 => PASS,
        _ => (if task >= 20 { "0" } else { "1" }, 1000, 60_000, "v2"),
    }));
    let [alarm] = &drift.alarms[..] else { panic!("{:?}", drift.alarms) };
    assert!(alarm.is_drop() && alarm.strong && alarm.standing && drift.dropped);
    // By chance eight tasks fail in slot 29, halfway from the usual three to the twelve that follow.
    assert!(["29", "30"].contains(&&*alarm.start) && alarm.slot == "30", "{alarm:?}");
    assert!((alarm.size + 30.0).abs() < 4.0, "{}", alarm.size);
    assert_eq!(alarm.domains.iter().map(|it| &it.domain).collect::<Vec<_>>(), ["d2"]);
    let change = alarm.executable.as_ref().unwrap();
    assert_eq!([&change.slot, &change.from, &change.to], ["30", "v1", "v2"]);
}

#[test]
fn tokens_and_time_have_alarms_of_their_own() {
    let drift = watch(&history(40, |slot, _| if slot < 30 { PASS } else { ("1", 500, 120_000, "v1") }));
    let found: Vec<_> =
        drift.alarms.iter().map(|it| (it.measure, it.direction, (it.size / 10.0).round())).collect();
    assert_eq!(found, [(Measure::Tokens, Direction::Down, -5.0), (Measure::Time, Direction::Up, 10.0)]);
    assert_eq!((drift.dropped, drift.alarms[0].executable_changed), (false, Some(false)));
}

#[test]
fn missing_cells_raise_no_alarm() {
    let usual = |task| if task < 15 { PASS } else { FAIL };
    let lost = |slot, task| (slot >= 30 && task < 15) || slot == 12;
    assert_eq!(
        watch(&history(50, |s, task| if lost(s, task) { ("", 10, 10, "v1") } else { usual(task) })).alarms,
        []
    );
}

#[test]
fn a_drop_that_ended_no_longer_stands_however_brief_it_was() {
    for end in [32, 35, 60] {
        let drift = watch(&history(end + 8, |slot, _| if (30..end).contains(&slot) { FAIL } else { PASS }));
        let drop = &drift.alarms[0];
        assert!(drop.is_drop() && drop.size < -80.0 && !drop.standing && !drift.dropped, "{end}: {drop:?}");
    }
}

#[test]
fn since_accepts_a_new_level() {
    let table = read(history(50, |slot, _| if slot < 30 { PASS } else { FAIL })).unwrap();
    let since = |slot: &str| table.drift(&DriftSettings { since: Some(slot.into()), ..Default::default() });
    assert!(since("10").unwrap().dropped);
    assert_eq!(since("29.5").map(|drift| (drift.dropped, drift.slots)).unwrap(), (false, 20));
    assert_eq!(since("50").unwrap_err().to_string(), "there is no slot since 50");
}

#[test]
fn one_flake_in_a_steady_history_is_no_alarm() {
    let rows = (0..3000).map(|at| format!("a,t{},{},{}\n", at % 10, at / 10, u8::from(at != 2500)));
    assert_eq!(watch(&format!("config,task,slot,score\n{}", rows.collect::<String>())).alarms, []);
}

/// The slot in which a collapse on the 30th of 40 days from 2026-08-25 is said to start.
fn start(spell: impl Fn(jiff::civil::Date, i64) -> String) -> miette::Result<String> {
    let mut text = String::from("config;task;slot;score\n");
    for (day, task) in (0..40).flat_map(|day| (0..8).map(move |task| (day, task))) {
        let date = jiff::civil::date(2026, 8, 25) + jiff::Span::new().days(day);
        text += &format!("a;t{task};{};{}\n", spell(date, day), day < 29);
    }
    Ok(read(text)?.drift(&DriftSettings::default())?.alarms[0].start.clone())
}

#[test]
fn slots_are_ordered_by_time_however_they_are_spelled() {
    let spellings = [
        "%Y-%m-%dT03-00Z",
        "%Y-%m-%d",
        "%Y-%m-%d 15:00:00",
        "%Y-%m-%dT23:30:00.5-07:00",
        "%Y%m%d",
        "%Y/%m/%d",
        "%d.%m.%Y",
        "%d/%m/%Y 03:00",
        "%-m/%-d/%Y 3:00 PM",
        "%b %-d, %Y",
        "%-d %B %Y",
        "%d-%b-%y",
    ];
    for spelling in spellings {
        let expected = jiff::civil::date(2026, 9, 23).strftime(spelling).to_string();
        assert_eq!(start(|date, _| date.strftime(spelling).to_string()).unwrap(), expected);
    }
    assert_eq!(start(|_, day| format!("build {day}")).unwrap(), "build 29");
}

#[test]
fn slots_without_one_order_are_refused() {
    let refusal = |slots: [&str; 2]| {
        let table =
            read(format!("config,task,score,slot\na,t,1,{}\na,t,1,{}\n", slots[0], slots[1])).unwrap();
        table.drift(&DriftSettings::default()).unwrap_err().to_string()
    };
    assert!(refusal(["01/02/2026", "02/01/2026"]).contains("its day or its month first"));
    assert!(refusal(["2026-08-12", "tuesday"]).contains("\"tuesday\" cannot be put in order"));
    assert!(refusal(["2026-08-12", ""]).contains("some rows have no slot"));
}
