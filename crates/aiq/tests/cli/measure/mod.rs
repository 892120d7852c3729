//! `calibrate`, `score`, `compare` and `drift`.
