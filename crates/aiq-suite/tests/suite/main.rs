//! Tests of the generators and of the kit that they are written with.

mod generators;
mod kit;
