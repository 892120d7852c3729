//! Black-box tests of the `aiq` executable.

mod agents;
mod architecture;
mod compatibility;
mod gateway;
mod grading;
mod history;
mod interop;
mod manual;
mod measure;
mod mining;
mod module_cycles;
mod observer;
mod official;
mod open_tasks;
mod runs;
mod schemas;
mod shards;
mod suite;
mod support;
mod tasks;
mod workbench;
