//! The real agent executables against scripted servers on loopback.
