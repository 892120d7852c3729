//! Takes a project's slots without an operator.
//!
//! A [`Wake`] looks at the clock and at each slot's [`Status`], and takes whatever steps are due. Each step is a
//! child `aiq` that holds only its own secret. `docs/observing.md` gives the rules.

mod alerts;
mod calendar;
pub mod doctor;
mod lock;
mod overview;
pub mod release;
mod score;
pub mod secrets;
pub mod service;
mod settings;
mod speed;
mod status;
mod steps;
mod wake;

pub use alerts::Alert;
pub use overview::{Overview, SlotLine};
pub use settings::Settings;
pub use status::{Phase, Status, Track};
pub use steps::Options;
pub use wake::{Ending, Target, Wake, Woke};
