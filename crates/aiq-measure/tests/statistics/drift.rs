use aiq_measure::{Direction, Drift, DriftSettings, Ending, Measure, Random};

use crate::common::{Corpus, KNACK, Trials};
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

/// Rows of one configuration on 24 tasks, of which it solves the first so many in each slot.
fn levels(config: &str, solved: &[usize]) -> String {
    let cells = solved
        .iter()
        .enumerate()
        .flat_map(|(slot, solved)| (0..24).map(move |task| (slot, task, task < *solved)));
    cells.map(|(slot, task, passes)| format!("{config},m,t{task},{slot},{passes}\n")).collect()
}

fn watch_levels(configs: &[(&str, &[usize])]) -> Drift {
    let rows = configs.iter().map(|(config, solved)| levels(config, solved));
    watch(&format!("config,model,task,slot,score\n{}", String::from_iter(rows)))
}

#[test]
fn a_collapse_is_caught_at_once_after_any_history() {
    let pasts = [&[24; 2][..], &[24; 3], &[24; 200], &[20, 24], &[12, 12, 12, 12, 24], &[24, 24, 24, 0, 24]];
    for past in pasts {
        let drift = watch_levels(&[("a", &[past, &[0; 37]].concat())]);
        let alarm = drift.alarms.last().unwrap();
        let delay = alarm.slot.parse::<usize>().unwrap() + 1 - past.len();
        assert!(alarm.is_drop() && alarm.strong && drift.dropped && delay <= 2, "{past:?}: {alarm:?}");
    }
}

#[test]
fn a_slow_slide_is_caught() {
    let caught = |seed: &u64| {
        let mut random = Random::new(*seed);
        let corpus = Corpus::new(&mut random, 72);
        let knacks = corpus.knacks(&mut random, KNACK);
        let mut trials = Trials::new(&corpus);
        for slot in 0..88_usize {
            let chances = corpus.chances_with(&knacks, 55.0 - slot.saturating_sub(27) as f64 / 6.0);
            trials.run(&mut random, "a", slot, &chances);
        }
        trials.table().drift(&DriftSettings::default()).unwrap().alarms.iter().any(|alarm| alarm.is_drop())
    };
    assert!((0..20).filter(caught).count() >= 15);
}

#[test]
fn a_model_has_an_alarm_when_its_configurations_move_together_and_not_for_one() {
    let (steady, slipped, collapsed) =
        ([20; 24], [&[20; 20][..], &[17; 4]].concat(), [&[20; 20][..], &[0; 4]].concat());
    let drift = watch_levels(&[("a", &slipped), ("b", &slipped), ("c", &slipped)]);
    let pooled = &drift.alarms[0];
    assert_eq!((pooled.model.as_deref(), pooled.configs.len(), &*pooled.start), (Some("m"), 3, "20"));
    assert!(
        drift.alarms[1..].iter().all(|own| own.model.is_none() && own.strong_slot > pooled.strong_slot),
        "{:?}",
        drift.alarms
    );

    let drift = watch_levels(&[("a", &steady), ("b", &collapsed), ("c", &steady)]);
    assert_eq!(Vec::from_iter(drift.alarms.iter().map(|it| it.subject())), ["b"]);
}

#[test]
fn an_alarm_ends_once_its_configuration_is_no_longer_run() {
    let collapsed = [24, 24, 24, 0];
    for (slots, ended) in [(17, None), (18, Some(Ending::Retired))] {
        let drift = watch_levels(&[("a", &collapsed), ("b", &vec![24; slots])]);
        assert_eq!((drift.alarms[0].ended, drift.dropped), (ended, ended.is_none()));
    }
}

#[test]
fn invalid_cells_and_the_served_model_are_watched() {
    let mut text = String::from("config,task,slot,score,status,served_model,output_tokens\n");
    for (slot, task) in (0..12).flat_map(|slot| (0..24).map(move |task| (slot, task))) {
        let rest = match (slot, task) {
            (..8, _) => "1,scored,old,999",
            (_, ..12) => ",invalid,,",
            _ => "0,scored,new,499",
        };
        text += &format!("a,t{task},{slot},{rest}\n");
    }
    let drift = watch(&text);
    let on = |measure| drift.alarms.iter().find(|it| it.measure == measure).unwrap();
    assert_eq!((on(Measure::Invalid).direction, on(Measure::Invalid).size.round()), (Direction::Up, 50.0));
    let score = on(Measure::Score);
    assert_eq!(
        (score.served_model.as_ref(), score.tokens_change.map(f64::round)),
        (Some(&drift.served_changes[0].switch), Some(-50.0))
    );
    assert_eq!(
        serde_json::json!(drift.served_changes),
        serde_json::json!([{"config": "a", "slot": "8", "from": "old", "to": "new"}])
    );
}

#[test]
fn the_detectable_drop_shrinks_with_the_history() {
    let detectable = |slots| watch(&history(slots, |_, _| PASS)).configs[0].detectable.unwrap();
    let [young, old] = [2, 40].map(detectable);
    assert!(young > 2.0 * old && (5.0..15.0).contains(&old), "{young} {old}");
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

#[test]
fn a_spell_before_a_lasting_drop_does_not_hide_it() {
    let spells: [&[usize]; 5] = [&[0], &[0; 3], &[24], &[24; 2], &[0; 20]];
    for spell in spells {
        let [before, after] = if spell[0] == 0 { [20, 13] } else { [12, 5] };
        let drift = watch_levels(&[("a", &[&[before; 20], spell, &[after; 20]].concat())]);
        let drops = Vec::from_iter(drift.alarms.iter().filter(|it| it.is_drop() && it.standing));
        let [drop] = drops[..] else { panic!("{spell:?}: {:?}", drift.alarms) };
        let size = if spell.len() == 20 { -20.0 } else { -7.0 } * 100.0 / 24.0;
        assert!((drop.size - size).abs() < 1e-6, "{spell:?}: {drop:?}");
    }
}

#[test]
fn a_large_drop_after_the_first_slots_shows_in_hindsight() {
    for first in [1, 2] {
        let drift = watch_levels(&[("a", &[&vec![21; first][..], &[7; 14]].concat())]);
        let [alarm] = &drift.alarms[..] else { panic!("{first}: {:?}", drift.alarms) };
        assert!(drift.dropped && alarm.start == first.to_string(), "{alarm:?}");
    }
}
