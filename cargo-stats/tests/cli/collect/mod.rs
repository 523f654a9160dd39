//! `run`, `test` and `exec`, on small packages that share one target folder.

mod against;
mod exec;
mod layouts;
mod project;
mod run;
mod rustflags;
