//! `cargo stats remarks`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use regex::Regex;

use super::Exit;
use crate::dataset::remark::{ParsedKind, ParsedRemark};
use crate::dataset::symbol;
use crate::input::{files, remarks, text};
use crate::render::PageOrCsv;
use crate::view::remarks as view;
use crate::{console, render};

/// How many reasons a page ranks, unless it is one that can be searched.
const MAX_REASONS: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// Files of remarks, folders that hold *.opt.yaml files, or - for standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Compare with the older remarks in PATH, and list what has changed (may be repeated)
    #[arg(long, value_name = "PATH")]
    base: Vec<PathBuf>,
    /// Keep only these kinds
    #[arg(long, value_delimiter = ',')]
    kind: Vec<ParsedKind>,
    /// Keep only the passes that match
    #[arg(long, value_name = "REGEX")]
    pass: Option<Regex>,
    /// Keep only the remarks whose function matches; with --by-file, match the file instead
    #[arg(long, value_name = "REGEX")]
    case: Option<Regex>,
    /// Make each file a case, named by its path under the folder
    #[arg(long, requires = "case")]
    by_file: bool,
    /// Show each remark beside its line of source; relative paths start in FOLDER
    #[arg(long, value_name = "FOLDER", num_args = 0..=1, require_equals = true, default_missing_value = ".", conflicts_with = "base")]
    source: Option<PathBuf>,
    /// How to print the result
    #[arg(long, default_value = "table")]
    format: PageOrCsv,
}

pub fn run(args: &Args) -> Result<Exit> {
    let kinds: Vec<_> =
        ParsedKind::ALL.into_iter().filter(|kind| args.kind.is_empty() || args.kind.contains(kind)).collect();
    let keep = |remark: &ParsedRemark<'_>| {
        kinds.contains(&remark.kind)
            && args.pass.as_ref().is_none_or(|pass| pass.is_match(&remark.pass))
            && args.case.as_ref().is_none_or(|case| args.by_file || case.is_match(&symbol::readable(&remark.function)))
    };
    let format = args.format.for_page();
    let max_reasons = if format == Some(render::PageFormat::Html) { usize::MAX } else { MAX_REASONS };
    let is_wanted = |name: &str| args.case.as_ref().is_none_or(|case| !args.by_file || case.is_match(name));
    let base = remarks::find(&args.base, is_wanted)?;
    let new = remarks::find(&args.paths, is_wanted)?;

    let text = if let Some(folder) = &args.source {
        let format = format.context("--source needs --format table, markdown or html")?;
        render::page(
            &view::source::page(&remarks::accumulate(&new, keep)?, |file| text::read_source(&folder.join(file))),
            format,
        )
    } else if args.base.is_empty() {
        let summary = remarks::accumulate(&new, keep)?;
        match format {
            Some(format) => render::page(&view::summary::page(&summary, new.len(), &kinds, max_reasons), format),
            None => render::csv(view::summary::sheet(&summary))?,
        }
    } else {
        let is_piped = |side: &[PathBuf]| side.iter().any(|path| files::is_standard_input(path));
        ensure!(!(is_piped(&base) && is_piped(&new)), "standard input cannot be both sides: save one to a file");
        let base = remarks::accumulate(&base, keep)?;
        let new = remarks::accumulate(&new, keep)?;
        match format {
            Some(format) => render::page(&view::changes::page(&base, &new, &kinds), format),
            None => render::csv(view::changes::sheet(&base, &new))?,
        }
    };
    console::print(&text)?;
    Ok(Exit::Success)
}
