//! Runs a workload with statistics on, and merges what its processes record.

pub mod arguments;
pub mod cargo;
pub mod config;
mod interrupt;
mod locations;
mod replay;
pub mod switch;

use std::path::{self, Path};
use std::process::{Command, Stdio};
use std::{env, io};

use anyhow::{Context, Result, ensure};

use crate::dataset::Dataset;
use crate::input;
pub use replay::Replay;

/// The runtime tells a build's processes by these, so ours must not pass them on.
const SIGNS_OF_A_BUILD: [&str; 3] = ["CARGO_CFG_TARGET_ARCH", "CARGO_CRATE_NAME", "CARGO_MAKEFLAGS"];

pub struct Collector<'a> {
    /// The workload, as messages call it.
    pub name: String,
    /// Where the folder of records is made.
    pub scratch: &'a Path,
    pub options: &'a input::Options,
    pub stdin: Option<Replay>,
}

impl Collector<'_> {
    /// `None` if the workload succeeded and recorded nothing.
    pub fn collect(&self, mut workload: Command) -> Result<Option<Dataset>> {
        let folder =
            path::absolute(self.scratch).and_then(|it| tempfile::Builder::new().prefix("records-").tempdir_in(it));
        let folder = folder.with_context(|| format!("{}: cannot make a folder for records", self.scratch.display()))?;
        for (name, _) in env::vars_os() {
            if name.to_str().is_some_and(|name| name.starts_with("RUST_STATS") || SIGNS_OF_A_BUILD.contains(&name)) {
                workload.env_remove(name);
            }
        }
        workload.env("RUST_STATS_DIR", folder.path()).env("__CARGO_STATS", "1");
        self.run(workload)?;
        match input::load(&[folder.path().to_owned()], self.options) {
            Ok(dataset) => Ok(Some(locations::make_portable(dataset))),
            Err(error) if error.is::<input::NoData>() => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// As `collect`, where no records is an error.
    pub fn collect_some(&self, workload: Command) -> Result<Dataset> {
        self.collect(workload)?.with_context(|| {
            format!(
                "`{}` recorded no statistics: a program must declare one with stats-runtime, be built with \
                 statistics on, inherit RUST_STATS_DIR and exit normally; if stats-runtime comes only through \
                 no_std crates, turn on its `std` feature, which writes the record",
                self.name
            )
        })
    }

    fn run(&self, mut workload: Command) -> Result<()> {
        let name = &self.name;
        // Standard output is for the result alone.
        workload.stdout(io::stderr());
        if self.stdin.is_some() {
            workload.stdin(Stdio::piped());
        }
        let status = interrupt::deferred(|| {
            let mut child = workload.spawn()?;
            if let Some((replay, pipe)) = self.stdin.as_ref().zip(child.stdin.take()) {
                replay.feed(pipe);
            }
            child.wait()
        });
        let status = status.with_context(|| format!("`{name}` was interrupted, so nothing was saved or judged"))?;
        let status = status.with_context(|| format!("cannot start `{name}`"))?;
        ensure!(status.success(), "`{name}` failed ({status}), so nothing was saved or judged");
        Ok(())
    }
}
