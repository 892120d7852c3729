//! Draws, dates and templates.

use std::collections::BTreeSet;

use aiq_suite::kit::*;
use aiq_suite::{Entry, Suite};

/// The prompt of a least task that `edit` completes.
macro_rules! prompt_of {
    ($edit:expr) => {{
        const BUILD: fn(&mut Task, &Random, Level) = |task, _, _| {
            task.may_change(&["out/**"])
                .verdicts(&Check::response(), &[("a", 1), ("b", 1), ("c", 1), ("d", 1)]);
            task.case(Class::Gold);
            task.case(Class::Alternate);
            task.case(Class::Partial).fails(&["a"]);
            task.case(Class::Adversarial).fails(&["scope"]);
            let edit: fn(&mut Task) -> &mut Task = $edit;
            edit(task);
        };
        let entry = Entry {
            suite: Suite::Core1,
            domain: "test",
            id: "test",
            generator: Some(&Generator { id: "test", title: "Test", build: BUILD }),
        };
        String::from_utf8(entry.mint("", Level::default()).unwrap().0["prompt.md"].bytes.clone()).unwrap()
    }};
}

#[test]
fn a_prompt_is_filled_and_states_the_policy() {
    const TEXT: &str =
        "__A____A__ __proto__\n// #if ON\n<!-- #if !ON -->\n__B__\n# #else\nkept\n// #end\n// #end\n";
    let prompt = prompt_of!(|task| task.set("A", 1).set("B", 2).flag("ON", true).prompt(Template::new(TEXT)));
    assert!(prompt.starts_with("11 __proto__\nkept\n\n") && prompt.contains("only `out/**`."), "{prompt}");
}

#[test]
#[should_panic = "__A__ is not filled"]
fn an_unfilled_placeholder_panics() {
    prompt_of!(|task| task.prompt(Template::new("__A__")));
}

#[test]
#[should_panic = "no template uses A"]
fn an_unused_setting_panics() {
    prompt_of!(|task| task.set("A", 1).prompt("text"));
}

#[test]
#[should_panic = "2 times"]
fn an_ambiguous_swap_panics() {
    Template::new("a a").swap("a", "b");
}

#[test]
fn ranges_reach_both_ends_and_keys_do_not_run_together() {
    let random = Random::new(&["a", "b"]);
    assert_eq!((0..200).map(|_| random.range(-2..=2)).collect::<BTreeSet<i64>>(), (-2..=2).collect());
    assert_eq!((0..200).map(|_| random.range(0..3)).collect::<BTreeSet<usize>>(), (0..3).collect());
    assert_ne!(Random::new(&["a", "b"]).hex(16), Random::new(&["ab", ""]).hex(16));
}

#[test]
fn dates_follow_the_gregorian_calendar() {
    assert_eq!(calendar::timestamp(1_000_000_000), "2001-09-09T01:46:40Z");
    assert_eq!(calendar::local_timestamp(1_000_000_000, -210), "2001-09-08T22:16:40-03:30");
    assert_eq!(calendar::WEEKDAYS[Date::of(1_000_000_000).weekday()], "Sunday");
    assert_eq!(Date::new(2100, 1, 31).plus_months(1).to_string(), "2100-02-28");
    for date in (-30_000..60_000).step_by(13).map(Date) {
        let (year, month, day) = date.parts();
        assert_eq!(Date::new(year, month, day), date);
    }
}

#[test]
fn every_listed_word_can_be_a_name_in_javascript() {
    let lists = [&words::SERVICES[..], &words::TEAMS, &words::PLACES, &words::PRODUCTS].concat();
    let script: String = lists.iter().map(|word| format!("{{ const {word} = 0; }}")).collect();
    let node =
        std::process::Command::new("node").args(["--input-type=module", "-e", &script]).output().unwrap();
    assert!(node.status.success(), "{node:?}");
}
