//! `cargo stats diff`: prints what changed, and judges nothing.

use std::path::PathBuf;
use std::slice;

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;
use regex::Regex;

use super::Exit;
use super::cases::Selection;
use crate::baseline::names;
use crate::collect::each::Inputs;
use crate::dataset::{Dataset, printable};
use crate::gate::pairing::{self, Pairing, Sides};
use crate::gate::{folders, renames};
use crate::input::{self, files};
use crate::render::PageOrCsv;
use crate::view::cases::{Comparison, Most};
use crate::view::filter::NumberFilter;
use crate::view::spell::counted;
use crate::{console, render, view};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    paths: Paths,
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
pub struct Paths {
    /// The file or folder from before the change; `-` is standard input
    pub base: PathBuf,
    /// The file or folder from after it
    pub new: PathBuf,
    #[command(flatten)]
    pub input: input::ReadOptions,
    #[command(flatten)]
    pub selection: Selection,
}

impl Paths {
    pub fn load(&self) -> Result<Sides<Dataset>> {
        let both_piped = files::is_standard_input(&self.base) && files::is_standard_input(&self.new);
        ensure!(!both_piped, "standard input can be only one side: give the other as a file");
        let load = |path| input::load(slice::from_ref(path), &self.input);
        let (base, new) = rayon::join(|| load(&self.base), || load(&self.new));
        let (mut base, mut new) = (base?, new?);
        // The gate lines two baselines up by itself, even if their folders are not on this machine.
        if !(base.coverage.is_baseline && new.coverage.is_baseline) {
            names::adopt(&mut base, &new.notes.roots);
            names::adopt(&mut new, &base.notes.roots);
        }
        new.notes.may_lack_tests = new.notes.was_saved();
        // Even a single file may have been merged from shards. So if the base names a corpus, a rename needs that corpus.
        let may_lack_a_shard = self.new.is_dir() && self.input.by_file.is_none() || !base.notes.roots.is_empty();
        Inputs { may_lack_a_shard, ..names::inputs_of(&base) }.note_unrun(&mut base, &new);
        Ok(Sides { base, new })
    }
}

pub fn run(args: &Args) -> Result<Exit> {
    let mut sides = args.paths.load()?;
    for side in sides.as_ref() {
        input::warn_of_guesses(side, &args.paths.input);
    }
    let filter = NumberFilter { pattern: args.filter.as_ref(), ..NumberFilter::default() };
    let shows_instructions =
        sides.new.instructions_column().is_some_and(|at| filter.matches_any(&sides.new.totals[at]));
    if let Some(why) = sides.base.notes.other_conditions(&sides.new.notes).filter(|_| shows_instructions) {
        bail!("{}; or leave them out with --filter", printable(&why));
    }
    if args.cases {
        sides.as_ref().into_iter().try_for_each(|side| side.require_cases("--cases"))?;
    }
    folders::align(sides.as_mut());
    // A row of CSV has no place for two names.
    let renames = args.format.for_page().map(|_| renames::apply(sides.as_mut(), None)).unwrap_or_default();
    let Pairing { pieces, compared, changes, cases, warnings, .. } =
        pairing::pair(sides.as_mut(), args.paths.selection.case.as_ref(), true)?;
    warnings.iter().for_each(console::warn);
    let shown: Vec<_> = changes.iter().filter(|change| filter.matches(change.statistic, &change.key())).collect();
    if let Some(pattern) = filter.pattern.filter(|_| shown.is_empty()) {
        console::warn(format!("--filter '{pattern}' matches no statistic. A key is `group.name`"));
    }
    let Some(format) = args.format.for_page() else {
        if let left_out @ 1.. = pieces.iter().filter(|piece| piece.fate.is_left_out()).count() {
            let inputs = counted(left_out, "input is", "inputs are");
            console::warn(format_args!("{inputs} left out, as only one side finished it; the table names them"));
        }
        let sheet = if args.cases { view::rows::changes_by_case(compared, filter) } else { view::rows::changes(shown) };
        return console::print(&render::csv(sheet)?).map(|()| Exit::Success);
    };
    let mut page = view::changes::page(&shown);
    let has_plots = format == render::PageFormat::Html;
    page.summary.extend(view::changes::renames(&renames, usize::MAX));
    let most = if has_plots { 100 } else { 5 };
    if args.cases {
        let comparison =
            Comparison::new(&cases, changes.iter().collect(), Most { worse: most, better: most }, has_plots);
        let ranked = shown.par_iter().filter(|change| change.is_main && (!change.is_noisy || filter.pattern.is_some()));
        let tables: Vec<_> = ranked.filter_map(|change| comparison.table(change, &cases.spread(change)?)).collect();
        page.summary.push(format!("By case, {} moved.", counted(tables.len(), "number", "numbers")));
        page.tables.extend(tables);
    }
    page.tables.extend(view::pieces::tables(&pieces, 2 * most));
    console::print(&render::page(&page, format)).map(|()| Exit::Success)
}
