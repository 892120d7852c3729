//! The gateway: it takes in signed evidence, leases it to verifiers, and serves what is published.
//!
//! `intake` decides what enters the record, `index` derives the result tables from the record, `public` reads
//! them, and `http` puts routes and limits around the three. `local` indexes a project's own runs. `pages` holds the
//! workbench, and `site` writes it out with its data.

mod alarms;
mod gateway;
mod http;
mod index;
mod intake;
mod local;
mod pages;
mod public;
mod results;
mod site;
mod status;
mod summary;
mod timeline;

pub use gateway::{Clock, Gateway};
pub use http::{DEFAULT_RATE, Mode, Options, Server, openapi};
pub use index::Rebuilt;
pub use local::Project;
pub use site::{Written, write_site};
