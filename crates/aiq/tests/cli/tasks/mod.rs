//! `task` and `corpus`.
