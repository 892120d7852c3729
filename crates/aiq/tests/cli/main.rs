//! Black-box tests of the `aiq` executable.

mod agents;
mod measure;
mod support;
mod tasks;
