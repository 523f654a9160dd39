//! The runtime's `engine`, bound to one run of a model as the runtime binds it to a process.

mod annexes;
#[allow(dead_code, unused_imports, reason = "timers and muting are not modelled")]
#[path = "../../../../../stats-runtime/src/backend/live/count/threads/engine/mod.rs"]
mod engine;
mod exit;
mod first_use;
mod forks;
mod host;
mod nesting;
mod process;
mod reset;
mod scopes;
mod snapshot;
