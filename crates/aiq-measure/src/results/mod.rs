//! Results files: tables of `config`, `task` and `score`, as people save them.

mod export;
mod text;

pub use export::to_csv;
