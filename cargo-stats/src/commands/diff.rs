//! `cargo stats diff`: prints what changed, and judges nothing.

use std::path::PathBuf;
use std::slice;

use anyhow::{Result, ensure};
use regex::Regex;

use super::Verdict;
use crate::dataset::Dataset;
use crate::input::{self, files};
use crate::render::PageOrCsv;
use crate::view::filter::Filter;
use crate::{compare, console, render, view};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    sides: Sides,
    /// How to print
    #[arg(long, value_enum, default_value_t)]
    format: PageOrCsv,
    /// Show only the keys that match
    #[arg(long, value_name = "REGEX")]
    filter: Option<Regex>,
}

#[derive(clap::Args)]
pub struct Sides {
    /// The file or folder from before the change; `-` is standard input
    pub base: PathBuf,
    /// The file or folder from after it
    pub new: PathBuf,
    #[command(flatten)]
    pub input: input::Options,
}

impl Sides {
    pub fn load(&self) -> Result<(Dataset, Dataset)> {
        let both_piped = files::is_standard_input(&self.base) && files::is_standard_input(&self.new);
        ensure!(!both_piped, "standard input can be only one side: give the other as a file");
        let load = |path| input::load(slice::from_ref(path), &self.input);
        Ok((load(&self.base)?, load(&self.new)?))
    }
}

pub fn run(args: &Args) -> Result<Verdict> {
    let (base, new) = args.sides.load()?;
    let (changes, warnings) = compare::changes(&base, &new)?;
    warnings.iter().for_each(console::warn);
    let filter = Filter { pattern: args.filter.as_ref(), ..Filter::default() };
    let changes: Vec<_> = changes.iter().filter(|change| filter.matches(change.statistic, &change.key())).collect();
    if let Some(pattern) = filter.pattern.filter(|_| changes.is_empty()) {
        console::warn(format!("--filter '{pattern}' matches no statistic. A key is `group.name`"));
    }
    console::print(&match args.format.for_page() {
        Some(format) => render::page(&view::changes::page(&changes), format),
        None => view::rows::changes(&changes)?,
    })?;
    Ok(Verdict::Holds)
}
