//! `cargo stats diff`: prints what changed, and judges nothing.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::slice;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use regex::Regex;

use super::Verdict;
use super::cases::{Selection, require_cases};
use crate::compare::cases::{self, Cases, Unpaired};
use crate::dataset::Dataset;
use crate::input::{self, files};
use crate::render::PageOrCsv;
use crate::view::cases::Comparison;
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
    /// Rank the cases (inputs or functions) under each statistic
    #[arg(long)]
    cases: bool,
}

#[derive(clap::Args)]
pub struct Sides {
    /// The file or folder from before the change; `-` is standard input
    pub base: PathBuf,
    /// The file or folder from after it
    pub new: PathBuf,
    #[command(flatten)]
    pub input: input::Options,
    #[command(flatten)]
    selection: Selection,
}

impl Sides {
    pub fn load(&self) -> Result<(Dataset, Dataset)> {
        let both_piped = files::is_standard_input(&self.base) && files::is_standard_input(&self.new);
        ensure!(!both_piped, "standard input can be only one side: give the other as a file");
        let load = |path| input::load(slice::from_ref(path), &self.input);
        let (base, new) = rayon::join(|| load(&self.base), || load(&self.new));
        let (mut base, mut new) = (base?, new?);
        self.selection.apply(&mut [&mut base, &mut new])?;
        Ok((base, new))
    }
}

pub fn run(args: &Args) -> Result<Verdict> {
    let (mut base, mut new) = args.sides.load()?;
    let filter = Filter { pattern: args.filter.as_ref(), ..Filter::default() };
    if args.cases {
        [&base, &new].into_iter().try_for_each(|side| require_cases(side, "--cases"))?;
        if args.format.for_page().is_none() {
            return console::print(&view::rows::changes_by_case(&base, &new, filter)?).map(|()| Verdict::Holds);
        }
    }
    let unpaired = if args.cases { cases::align(&mut base, &mut new, true) } else { Unpaired::default() };
    let (changes, warnings) = compare::changes(&base, &new)?;
    warnings.iter().for_each(console::warn);
    let companions = changes.iter().filter(|change| change.is_main && !change.is_noisy).collect();
    let changes: Vec<_> = changes.iter().filter(|change| filter.matches(change.statistic, &change.key())).collect();
    if let Some(pattern) = filter.pattern.filter(|_| changes.is_empty()) {
        console::warn(format!("--filter '{pattern}' matches no statistic. A key is `group.name`"));
    }
    console::print(&match args.format.for_page() {
        Some(format) => {
            let mut page = view::changes::page(&changes);
            if args.cases {
                let (cases, has_plots) = (Cases::new(&base, &new), format == render::Format::Html);
                let most = if has_plots { 100 } else { 5 };
                let comparison =
                    Comparison { cases: &cases, companions, most: [most; 2], has_plots, remarks: BTreeMap::new() };
                let ranked = changes
                    .par_iter()
                    .filter(|change| change.is_main && (!change.is_noisy || filter.pattern.is_some()));
                let tables: Vec<_> =
                    ranked.filter_map(|change| comparison.table(change, &cases.spread(change)?)).collect();
                page.summary
                    .push(format!("By case, {} moved.", view::spell::counted(tables.len(), "number", "numbers")));
                page.tables.extend(tables.into_iter().chain(view::cases::unpaired(&unpaired, 2 * most)));
            }
            render::page(&page, format)
        }
        None => view::rows::changes(&changes)?,
    })?;
    Ok(Verdict::Holds)
}
