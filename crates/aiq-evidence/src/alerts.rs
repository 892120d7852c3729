//! The files, in a project's state, that tell other programs of its alerts.

pub const FOLDER: &str = "alerts";
pub const FEED_FILE: &str = "alerts.atom";
pub const METRICS_FILE: &str = "aiq.prom";
