//! The real agent executables against scripted servers on loopback.

mod bench;
mod canaries;
mod claude;
mod codex;
mod failures;
mod gemini;
mod login;
mod proxy;
mod server;
mod wire;
