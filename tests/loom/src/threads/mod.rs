//! The runtime's `tables`, bound to one run of a model as the runtime binds it to a process.

mod exit;
mod first_use;
mod host;
mod process;
mod reset;
mod scopes;
mod snapshot;
#[allow(dead_code, unused_imports, reason = "forks, timers and inherited tables are not modelled")]
#[path = "../../../../stats-runtime/src/backend/live/threads/tables/mod.rs"]
mod tables;
