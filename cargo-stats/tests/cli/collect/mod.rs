//! `run`, `test` and `exec`, on small packages that share a few target folders.

mod against;
#[cfg(unix)]
mod allocations;
#[cfg(unix)]
mod bisect;
#[cfg(target_os = "linux")]
mod caches;
mod cargo_features;
#[cfg(unix)]
mod each;
mod exec;
mod inline;
#[cfg(target_os = "linux")]
mod instructions;
#[cfg(unix)]
mod job_control;
mod layouts;
mod log;
#[cfg(target_os = "linux")]
mod measured_files;
mod optional;
pub mod project;
#[cfg(unix)]
mod routes;
mod run;
mod rustflags;
mod sharing;
#[cfg(unix)]
mod signals;
#[cfg(unix)]
mod timeouts;
mod turn;
mod worth;
