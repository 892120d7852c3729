//! The task format, checks and importers of AIQ.
