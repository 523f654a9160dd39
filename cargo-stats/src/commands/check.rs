//! `cargo stats check`: the gate.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use regex::Regex;
use stats_runtime::Better;

use super::Verdict;
use super::diff::Sides;
use crate::collect::arguments::quote;
use crate::dataset::{Dataset, printable};
use crate::gate::rules::{self, Rule};
use crate::gate::{Judgement, Outcome, Policy, Tolerance};
use crate::input::files;
use crate::render;
use crate::{compare, console, view};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    sides: Sides,
    #[command(flatten)]
    options: Options,
    /// How to print
    #[arg(long, value_enum, default_value_t)]
    format: render::Format,
}

#[derive(clap::Args, Clone, Default)]
#[group(id = "check")]
pub struct Options {
    /// Higher is better for the keys that match
    #[arg(long, value_name = "REGEX")]
    pub higher: Vec<Regex>,
    /// Lower is better for the keys that match
    #[arg(long, value_name = "REGEX")]
    pub lower: Vec<Regex>,
    /// How far a statistic may move the wrong way, where no rule says
    #[arg(long, value_name = "N|N%", allow_negative_numbers = true)]
    pub tolerance: Option<Tolerance>,
    /// Judge every statistic that is not noisy, both ways
    #[arg(long)]
    pub exact: bool,
    /// A TOML file of directions, tolerances and limits
    #[arg(long, value_name = "FILE")]
    pub rules: Option<PathBuf>,
    /// Judge even if the sides lost different numbers of processes
    #[arg(long)]
    pub allow_lost: bool,
}

impl Options {
    /// Reads the rules file.
    pub fn policy(&self) -> Result<Policy> {
        let mut rules = self.rules.as_deref().map(rules::read).transpose()?.unwrap_or_default();
        rules.extend(self.higher.iter().map(|pattern| Rule::flag("--higher", pattern, Better::Higher)));
        rules.extend(self.lower.iter().map(|pattern| Rule::flag("--lower", pattern, Better::Lower)));
        Ok(Policy {
            rules,
            tolerance: self.tolerance.clone().unwrap_or_default(),
            is_exact: self.exact,
            allows_lost: self.allow_lost,
        })
    }
}

pub fn run(args: &Args) -> Result<Verdict> {
    let policy = args.options.policy()?;
    let (base, new) = args.sides.load()?;
    judge(&base, &new, &policy, &accepting(&args.sides), args.format)
}

/// The gate. `accept` is the command that accepts the change.
pub fn judge(base: &Dataset, new: &Dataset, policy: &Policy, accept: &str, format: render::Format) -> Result<Verdict> {
    if base.coverage.has_dropped || new.coverage.has_dropped {
        let name = if base.coverage.has_dropped { "base" } else { "new side" };
        bail!(
            "the {name} is missing counts, as a process had no memory to keep them; raise its limit and run it again"
        );
    }
    if let Some(why) = compare::coverage::unequal_losses(base.coverage, new.coverage).filter(|_| !policy.allows_lost) {
        bail!("{why}. Let each exit normally or call `flush()`, or pass --allow-lost to judge what is left");
    }
    let (changes, unlike) = compare::changes(base, new)?;
    let (judgements, warnings) = policy.judge(changes);
    unlike.iter().chain(&warnings).for_each(|warning| console::warn(printable(warning)));
    let pages = view::verdict::pages(&judgements, accept, format);
    let pages = pages.iter().map(|page| render::page(page, format)).filter(|text| !text.is_empty());
    console::print(&pages.collect::<Vec<_>>().join("\n"))?;
    verdict(&judgements)
}

fn verdict(judgements: &[Judgement<'_>]) -> Result<Verdict> {
    let outcomes = || judgements.iter().map(|judgement| &judgement.outcome);
    let doubts = outcomes().filter_map(|outcome| if let Outcome::Doubtful(why) = outcome { Some(why) } else { None });
    let mut doubts: Vec<_> = doubts.map(|why| printable(why)).collect();
    doubts.dedup();
    match doubts.as_slice() {
        [] => {}
        [only] => bail!("{only}"),
        [first, rest @ ..] => bail!("{first} (and {} more cannot be judged)", rest.len()),
    }
    if outcomes().all(|outcome| matches!(outcome, Outcome::Unjudged)) {
        bail!(
            "nothing to judge: no statistic on both sides has a direction, apart from noisy and ignored ones. \
             Declare `better = higher` or `better = lower`, or pass --higher, --lower, --exact or --rules"
        );
    }
    Ok(if outcomes().any(|outcome| matches!(outcome, Outcome::Fails(_))) { Verdict::Fails } else { Verdict::Holds })
}

/// A command that makes the new side the base.
fn accepting(sides: &Sides) -> String {
    let (base, new) = (&sides.base, &sides.new);
    let maxima: String =
        sides.input.max.iter().map(|pattern| format!(" --max {}", quote([pattern.as_str()]))).collect();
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
