//! The coding agents that AIQ can drive, and their prices.
