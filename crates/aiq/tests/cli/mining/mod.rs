//! `aiq corpus mine`, on repositories that the tests make.

pub mod fixture;
mod histories;
mod languages;
mod monorepos;
mod obstacles;
mod renewal;
mod statements;
