//! Runs a workload with statistics on, and merges what its processes record.

pub mod arguments;
pub mod build;
pub mod cargo;
pub mod config;
mod interrupt;
mod locations;
pub mod lock;
mod process;
mod replay;
pub mod switch;
mod workload;

use std::io;
use std::path::{self, Path};
use std::process::Stdio;

use anyhow::{Context, Result};

use self::interrupt::Deferral;
pub use self::replay::Replay;
pub use self::workload::Workload;
use crate::dataset::Dataset;
use crate::input;

pub struct Collector<'a> {
    /// Where the folder of records is made.
    pub scratch: &'a Path,
    pub options: &'a input::Options,
    pub stdin: Option<Replay>,
}

impl Collector<'_> {
    /// `None` if the workload succeeded and recorded nothing.
    pub fn collect(&self, workload: &Workload) -> Result<Option<Dataset>> {
        let _until_the_folder_is_gone = Deferral::new();
        let folder =
            path::absolute(self.scratch).and_then(|it| tempfile::Builder::new().prefix("records-").tempdir_in(it));
        let folder = folder.with_context(|| format!("{}: cannot make a folder for records", self.scratch.display()))?;
        let mut command = workload.command();
        // Standard output is for the result alone.
        command.env("RUST_STATS_DIR", folder.path()).env("__CARGO_STATS", "1").stdout(io::stderr());
        if self.stdin.is_some() {
            command.stdin(Stdio::piped());
        }
        process::check_status(process::run(&mut command, &workload.name, self.stdin.as_ref())?, &workload.name)?;
        let dataset = input::load(&[folder.path().to_owned()], self.options);
        process::check_interrupt(&workload.name)?;
        match dataset {
            Ok(dataset) => Ok(Some(locations::make_portable(dataset))),
            Err(error) if error.is::<input::NoData>() => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// As `collect`, where no records is an error.
    pub fn collect_some(&self, workload: &Workload) -> Result<Dataset> {
        self.collect(workload)?.with_context(|| {
            format!(
                "`{}` recorded no statistics: a program must declare one with stats-runtime, be built with \
                 statistics on, inherit RUST_STATS_DIR and exit normally; if stats-runtime comes only through \
                 no_std crates, turn on its `std` feature, which writes the record",
                workload.name
            )
        })
    }
}
