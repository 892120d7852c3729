//! Black-box tests of the `aiq` executable.

mod agents;
mod architecture;
mod measure;
mod runs;
mod schemas;
mod suite;
mod support;
mod tasks;
