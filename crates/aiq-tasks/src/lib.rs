//! The task format, its checks, and the tools that make and prove a corpus.

pub mod text;
pub mod toml_file;
