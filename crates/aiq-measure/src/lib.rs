//! The statistics of AIQ.
