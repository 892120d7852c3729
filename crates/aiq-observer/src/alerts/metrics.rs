//! The observer's state in Prometheus's text format. What is unknown has no sample.

use aiq_evidence::Time;
use miette::Result;

use super::book::{Book, Cause};
use crate::{Phase, Status, Track, Wake};

type Sample = (Vec<(&'static str, String)>, f64);

pub fn render(wake: &Wake, book: &Book) -> Result<String> {
    let (state, now) = (&wake.project.state, Time::now());
    let slots = [Status::all(state, Track::Score)?, Status::all(state, Track::Speed)?].concat();
    let with = |track, phase| slots.iter().filter(move |it| (it.track, it.state) == (track, phase));
    let time = |labels, at: Time| (labels, at.0.as_second() as f64);
    let track = |track: Track| ("track", track.to_string());

    let counts = Track::ALL.into_iter().flat_map(|own| {
        Phase::ALL
            .map(|phase| (vec![track(own), ("state", phase.to_string())], with(own, phase).count() as f64))
    });
    let published = Track::ALL
        .map(|own| with(own, Phase::Published).next_back().map(|it| time(vec![track(own)], it.slot.start())));
    let blocked = with(Track::Score, Phase::Blocked).filter_map(|it| it.until).min();
    let raised = |kind: &str| book.alerts().iter().filter(|alert| alert.cause.kind() == kind).count() as f64;
    let standing = book.findings().into_iter().flat_map(|it| &it.standing).map(|it| {
        let (config, measure, direction) =
            (it.config.to_string(), it.measure.to_string(), it.direction.to_string());
        (vec![("config", config), ("measure", measure), ("direction", direction)], 1.0)
    });
    let quality = book.findings().into_iter().flat_map(|it| &it.quality);
    let next = wake.calendar.next(wake.calendar.due(now));
    let families = [
        family("last_wake_timestamp_seconds", "When the observer last finished a wake", [time(vec![], now)]),
        family("next_slot_timestamp_seconds", "When the next slot begins", [time(vec![], next.start())]),
        family("slots", "Slots by track and state", counts),
        family(
            "published_slot_timestamp_seconds",
            "The newest published slot",
            published.into_iter().flatten(),
        ),
        family(
            "blocked_until_timestamp_seconds",
            "A provider's reset time",
            blocked.map(|at| time(vec![], at)),
        ),
        family(
            "alerts_total",
            "Alerts raised",
            Cause::KINDS.map(|it| (vec![("kind", it.into())], raised(it))),
        ),
        family(
            "alerts_unsent",
            "Alerts of the last week that no webhook took",
            [(vec![], book.unsent().len() as f64)],
        ),
        family("drift_alarm", "A strong alarm whose change still stands", standing),
        family(
            "quality",
            "Quality in the newest verified slot",
            quality.map(|(config, it)| (vec![("config", config.to_string())], it.to_f64())),
        ),
    ];
    Ok(families.concat())
}

fn family(name: &str, help: &str, samples: impl IntoIterator<Item = Sample>) -> String {
    let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
    let label = |(name, value): &(&str, String)| {
        format!("{name}=\"{}\"", value.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
    };
    let line = |(labels, value): Sample| {
        let labels = labels.iter().map(label).reduce(|all, next| format!("{all},{next}"));
        format!("aiq_{name}{} {value}\n", labels.map(|labels| format!("{{{labels}}}")).unwrap_or_default())
    };
    format!(
        "# HELP aiq_{name} {help}\n# TYPE aiq_{name} {kind}\n{}",
        samples.into_iter().map(line).collect::<String>()
    )
}
