//! The workbench: its routes, and its pages in Chromium against the real `aiq serve`.

mod history;
pub mod pages;
mod routes;
