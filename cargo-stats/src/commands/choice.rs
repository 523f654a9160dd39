//! `--workload`, as the commands that take it see it. `workloads` has replaced the flag before they are parsed.

use std::path::PathBuf;

use crate::gate::rules::Rule;

/// The flag, for `--help`.
#[derive(clap::Args)]
pub struct Choice {
    /// Take the flags and rules of this workload from .config/stats.toml; a flag here overrides the file
    #[arg(id = "workload", long, value_name = "NAME")]
    _name: Option<String>,
}

/// What a workload gives a command, beside its flags.
#[derive(Clone)]
pub struct Chosen {
    pub name: String,
    /// The file has more workloads than this one.
    pub has_others: bool,
    pub rules: Vec<Rule>,
    pub baseline: Option<PathBuf>,
    /// The command line has not narrowed what runs, so whatever this run lacks is gone.
    pub is_whole: bool,
    /// The command that saves its baseline.
    pub saving: String,
}
