//! `cargo stats check`: the gate.

use std::path::{Path, PathBuf};

use anyhow::Result;
use regex::Regex;
use stats_runtime::Better;

use super::Exit;
use super::diff::Paths;
use super::gate::Gate;
use crate::collect::arguments::quote;
use crate::gate::rules::{self, Rule};
use crate::gate::{CaseTolerance, Policy, Tolerance};
use crate::input::files;
use crate::render;

const HEADING: &str = "What counts as worse";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    paths: Paths,
    #[command(flatten)]
    options: Options,
    /// How to print
    #[arg(long, value_enum, default_value_t)]
    format: render::Format,
    /// Show only the keys that match; the others can still fail
    #[arg(long, value_name = "REGEX")]
    filter: Option<Regex>,
}

#[derive(clap::Args, Clone, Default)]
#[group(id = "check")]
pub struct Options {
    /// Higher is better for the keys that match
    #[arg(long, value_name = "REGEX", help_heading = HEADING)]
    pub higher: Vec<Regex>,
    /// Lower is better for the keys that match
    #[arg(long, value_name = "REGEX", help_heading = HEADING)]
    pub lower: Vec<Regex>,
    /// How far a statistic may move the wrong way, where no rule says
    #[arg(long, value_name = "N|N%", allow_negative_numbers = true, help_heading = HEADING)]
    pub tolerance: Option<Tolerance>,
    /// How far one case may move the wrong way [default: as the total]; `off` ignores cases
    #[arg(long, value_name = "N|N%|off", allow_negative_numbers = true, help_heading = HEADING)]
    pub case_tolerance: Option<CaseTolerance>,
    /// Fail on any change in a statistic that is not noisy
    #[arg(long, help_heading = HEADING)]
    pub exact: bool,
    /// A TOML file of directions, tolerances and limits
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    pub rules: Option<PathBuf>,
    /// Go on even if one side had more processes that were killed or never reported
    #[arg(long, help_heading = HEADING)]
    pub allow_lost: bool,
}

impl Options {
    pub fn asks_to_judge(&self) -> bool {
        let Self { higher, lower, tolerance, case_tolerance, exact, rules, allow_lost } = self;
        higher.len() + lower.len() > 0
            || tolerance.is_some()
            || case_tolerance.is_some()
            || *exact
            || rules.is_some()
            || *allow_lost
    }

    /// Reads the rules file.
    pub fn policy(&self) -> Result<Policy> {
        let mut rules = self.rules.as_deref().map(rules::read).transpose()?.unwrap_or_default();
        rules.extend(self.higher.iter().map(|pattern| Rule::flag("--higher", pattern, Better::Higher)));
        rules.extend(self.lower.iter().map(|pattern| Rule::flag("--lower", pattern, Better::Lower)));
        Ok(Policy {
            rules,
            tolerance: self.tolerance.clone().unwrap_or_default(),
            case_tolerance: self.case_tolerance.clone(),
            is_exact: self.exact,
            allows_lost: self.allow_lost,
        })
    }
}

pub fn run(args: &Args) -> Result<Exit> {
    let policy = args.options.policy()?;
    let (accept, selection, filter) =
        (&*accepting(&args.paths), args.paths.selection.case.as_ref(), args.filter.as_ref());
    Gate { policy: &policy, selection, format: args.format, filter, sides: None, accept, remarks: None }
        .run(args.paths.load()?)
}

/// A command that makes the new side the base.
fn accepting(sides: &Paths) -> String {
    let (base, new) = (&sides.base, &sides.new);
    let maxima: String =
        sides.input.max.iter().map(|pattern| format!(" --max {}", quote([pattern.as_str()]))).collect();
    let maxima = maxima + if sides.input.by_file { " --by-file" } else { "" };
    let path = |path: &Path| quote([path]);
    let show = format!("cargo stats show {}{maxima} --format record", path(new));
    let is_kept = new.is_file() || new.is_dir();
    if files::is_standard_input(base) || !base.is_file() {
        format!("use {} as the base from now on", if is_kept { path(new) } else { "this run".into() })
    } else if new.is_file() {
        format!("cp {} {}", path(new), path(base))
    } else if new.is_dir() {
        format!("{show} > {}", path(base))
    } else {
        format!("pipe this run to: cargo stats show -{maxima} --format record > {}", path(base))
    }
}
