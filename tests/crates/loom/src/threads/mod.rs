//! The runtime's `engine`, bound to one run of a model as the runtime binds it to a process.

#[allow(dead_code, unused_imports, reason = "timers are not modelled")]
#[path = "../../../../../stats-runtime/src/backend/live/threads/engine/mod.rs"]
mod engine;
mod exit;
mod first_use;
mod forks;
mod host;
mod process;
mod reset;
mod scopes;
mod snapshot;
