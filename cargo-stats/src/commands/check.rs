//! `cargo stats check`: the gate.

use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use regex::Regex;
use stats_runtime::Better;

use super::Exit;
use super::choice::Chosen;
use super::diff::Paths;
use super::gate::Gate;
use crate::collect::arguments::quote;
use crate::gate::rules::Rule;
use crate::gate::rules_file;
use crate::gate::{Acceptance, CaseTolerance, Policy, Tolerance};
use crate::input::{self, files, text};
use crate::view::summary::Remedy;
use crate::{baseline, render};

const HEADING: &str = "What counts as worse";

#[derive(clap::Args)]
#[command(
    override_usage = "cargo stats check [--since REV] [--workload NAME] [OPTIONS]\n       cargo stats check BASE NEW [OPTIONS]"
)]
#[command(
    after_help = "With no files, it runs the workloads of .config/stats.toml, and takes the options of `run` too."
)]
pub struct Args {
    #[command(flatten)]
    paths: Paths,
    /// Compare with REV instead of HEAD, and show how the baselines and rules have changed since REV (only without BASE and NEW)
    #[arg(id = "since", long, value_name = "REV", conflicts_with = "base")]
    _since: Option<String>,
    /// With no files: run only this workload
    #[arg(id = "workload", long, value_name = "NAME", conflicts_with = "base")]
    _workload: Option<String>,
    #[command(flatten)]
    options: CheckOptions,
    /// How to print
    #[arg(long, value_enum, default_value_t)]
    format: render::PageFormat,
    /// Show only the keys that match; the others can still fail
    #[arg(long, value_name = "REGEX")]
    filter: Option<Regex>,
}

#[derive(clap::Args, Clone, Default)]
#[group(id = "check")]
pub struct CheckOptions {
    /// Higher is better for the keys that match
    #[arg(long, value_name = "REGEX", help_heading = HEADING)]
    pub higher: Vec<Regex>,
    /// Lower is better for the keys that match
    #[arg(long, value_name = "REGEX", help_heading = HEADING)]
    pub lower: Vec<Regex>,
    /// How far a statistic may move the wrong way, if no rule sets its tolerance
    #[arg(long, value_name = "N|N%", allow_negative_numbers = true, help_heading = HEADING)]
    pub tolerance: Option<Tolerance>,
    /// How far one case may move the wrong way [default: the total's tolerance]; `off` ignores cases
    #[arg(long, value_name = "N|N%|off", allow_negative_numbers = true, help_heading = HEADING)]
    pub case_tolerance: Option<CaseTolerance>,
    /// Fail on any change in a statistic that is not noisy
    #[arg(long, help_heading = HEADING)]
    pub exact: bool,
    /// A TOML file of directions, tolerances and limits
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    pub rules: Option<PathBuf>,
    /// Compare even if one run lost more processes, has fewer reports, or took its inputs from another folder
    #[arg(long, help_heading = HEADING)]
    pub allow_lost: bool,
    /// Accept a loss, as a `Stats-Accept:` line in a commit does (may be repeated)
    #[arg(long, value_name = "KEY[@CASE][=AMOUNT]", help_heading = HEADING)]
    pub accept: Vec<Acceptance>,
    /// Read `Stats-Accept:` lines from the commit message in FILE, for Git's commit-msg hook
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    pub accept_from: Option<PathBuf>,
    /// List every row, and do not cut the summary to one screen
    #[arg(long)]
    pub full: bool,
    #[arg(skip)]
    pub workload: Option<Chosen>,
}

impl CheckOptions {
    pub fn asks_to_judge(&self) -> bool {
        let has_flags = !self.words().is_empty() || !self.accept.is_empty() || self.accept_from.is_some();
        // A workload's flags are there whether this run is judged or not.
        has_flags && self.workload.is_none()
    }

    /// The flags that decide what a baseline has, to be typed again.
    pub fn words(&self) -> Vec<String> {
        let flags = |flag, patterns: &[Regex]| patterns.iter().map(|it| format!("{flag}={it}")).collect::<Vec<_>>();
        let others = [
            self.tolerance.as_ref().map(|it| format!("--tolerance={it}")),
            self.case_tolerance.as_ref().map(|it| format!("--case-tolerance={it}")),
            self.allow_lost.then(|| "--allow-lost".into()),
            self.exact.then(|| "--exact".into()),
            self.rules.as_ref().map(|file| format!("--rules={}", file.display())),
            self.workload.as_ref().map(|workload| format!("--workload={}", workload.name)),
        ];
        [flags("--higher", &self.higher), flags("--lower", &self.lower), others.into_iter().flatten().collect()]
            .concat()
    }

    /// Reads the rules file, and the message.
    pub fn policy(&self, input: &input::ReadOptions) -> Result<Policy> {
        let mut rules = self.workload.as_ref().map(|workload| workload.rules.clone()).unwrap_or_default();
        if let Some(file) = &self.rules {
            let file = rules_file::read(file)?;
            let gives_directions =
                self.workload.is_some() || self.exact || !self.higher.is_empty() || !self.lower.is_empty();
            let mut entries =
                file.workloads.iter().flat_map(|workload| &workload.entries).filter(|_| !gives_directions);
            if let Some((key, _, place)) = entries.find(|(key, ..)| ["higher", "lower", "exact"].contains(&&**key)) {
                bail!(
                    "{place}: --rules does not read a workload's `{key}`; pass --{key} too, or write it as a [[rule]]"
                );
            }
            rules.extend(file.rules);
        }
        rules.extend(self.higher.iter().map(|pattern| Rule::flag("--higher", pattern, Better::Higher)));
        rules.extend(self.lower.iter().map(|pattern| Rule::flag("--lower", pattern, Better::Lower)));
        let mut accepted = self.accept.clone();
        if let Some(file) = &self.accept_from {
            for line in Acceptance::in_message(&io::read_to_string(text::open(file)?)?) {
                accepted.push(line.with_context(|| files::name(file))?);
            }
        }
        let policy = Policy {
            rules,
            workload: self.workload.as_ref().map(|workload| workload.name.clone()),
            has_other_workloads: self.workload.as_ref().is_some_and(|workload| workload.has_others),
            merges: input.merges.clone(),
            tolerance: self.tolerance.clone(),
            case_tolerance: self.case_tolerance.clone(),
            is_exact: self.exact,
            allows_lost: self.allow_lost,
            ..Policy::default()
        };
        Ok(policy.accepting(accepted))
    }
}

pub fn run(args: &Args) -> Result<Exit> {
    let policy = args.options.policy(&args.paths.input)?;
    let is_base_kept = baseline::is_baseline(&args.paths.base) && args.paths.base.is_file();
    let remedy = Remedy::step(is_base_kept, |more| accepting(args, more));
    let selection = args.paths.selection.case.as_ref();
    let filter = args.filter.as_ref();
    let [base, new] = [&args.paths.base, &args.paths.new].map(|path| files::identity(path));
    ensure!(
        base == new || !new.is_dir() || !base.starts_with(&new) || !base.exists(),
        "{} is inside {}, so it would be compared with itself; move it out",
        args.paths.base.display(),
        args.paths.new.display()
    );
    let sides = args.paths.load()?;
    ensure!(
        sides.new.instructions_column().is_none() || sides.base.instructions_column().is_some(),
        "{} has no instructions to compare the new ones with, and baselines never store them. Use a record that was \
         saved with --instructions as the base, or make the new runs with --no-instructions",
        files::name(&args.paths.base)
    );
    Gate { selection, filter, is_full: args.options.full, ..Gate::new(&policy, &remedy, args.format) }.run(sides)
}

/// A command that makes the new side the base. `more` are more flags for the save.
fn accepting(Args { paths: Paths { base, new, input, .. }, options, .. }: &Args, more: &[&str]) -> String {
    let is_kept = new.is_file() || new.is_dir();
    let flags = [input.words(), if baseline::is_baseline(base) { options.words() } else { Vec::new() }].concat();
    let saving = quote(
        flags
            .iter()
            .map(AsRef::as_ref)
            .chain(more.iter().map(AsRef::as_ref))
            .chain(["--save".as_ref(), base.as_os_str()]),
    );
    if files::is_standard_input(base) || !base.is_file() {
        format!("use {} as the base from now on", if is_kept { quote([new]) } else { "this run".into() })
    } else if new.is_file() && baseline::is_baseline(base) == baseline::is_baseline(new) {
        format!("cp {}", quote([new, base]))
    } else if is_kept {
        format!("cargo stats show {} {saving}", quote([new]))
    } else {
        format!("pipe this run to: cargo stats show - {saving}")
    }
}
