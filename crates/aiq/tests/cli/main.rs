//! Black-box tests of the `aiq` executable.

mod agents;
mod architecture;
mod measure;
mod runs;
mod support;
mod tasks;
