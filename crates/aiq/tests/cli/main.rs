//! Black-box tests of the `aiq` executable.

mod agents;
mod architecture;
mod gateway;
mod measure;
mod observer;
mod official;
mod runs;
mod schemas;
mod suite;
mod support;
mod tasks;
mod workbench;
