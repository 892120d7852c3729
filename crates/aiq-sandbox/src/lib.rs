//! Isolation, process supervision and workspace snapshots for AIQ.
