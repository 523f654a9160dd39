//! `cargo stats show`: merges reports, and prints the total.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use regex::Regex;

use super::cases::Selection;
use super::{Exit, check};
use crate::baseline::{self, SaveTarget, names};
use crate::dataset::Dataset;
use crate::input;
use crate::search::cover;
use crate::view::filter::NumberFilter;
use crate::view::statistics::Rates;
use crate::{console, render, view};

/// The rows of one keyed statistic, unless a filter asks for them or the page can filter them itself.
const MOST_KEYS: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// Files and folders to merge; `-` is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Show live counts and rates of a program that runs with RUST_STATS_INTERVAL
    #[arg(long, conflicts_with = "format")]
    watch: bool,
    /// Also save the total, as a baseline (NAME.toml) or as a whole record (NAME.json)
    #[arg(long, value_name = "FILE", conflicts_with = "watch")]
    save: Option<PathBuf>,
    #[command(flatten)]
    options: ShowOptions,
    #[command(flatten)]
    input: input::ReadOptions,
    #[command(flatten)]
    check: check::CheckOptions,
}

#[derive(clap::Args, Clone, Default)]
#[group(id = "show")]
pub struct ShowOptions {
    /// How to print; `text` is the format of LLVM's -stats, and `json` that of its -stats-json
    #[arg(long, value_enum, default_value_t)]
    pub format: ShowFormat,
    /// Show only the keys that match
    #[arg(long, value_name = "REGEX")]
    pub filter: Option<Regex>,
    /// List what is declared but never fired
    #[arg(long)]
    pub unhit: bool,
    /// Rank the cases (inputs or functions) under each statistic
    #[arg(long, conflicts_with = "unhit")]
    pub cases: bool,
    /// List a few inputs that together fire every statistic that the whole corpus fires
    #[arg(long, conflicts_with_all = ["unhit", "cases"])]
    pub cover: bool,
    #[command(flatten)]
    pub selection: Selection,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ShowFormat {
    #[default]
    Table,
    Text,
    Json,
    Record,
    Csv,
    Markdown,
    Html,
}

impl ShowFormat {
    /// `None` if it is data rather than a page.
    pub fn for_page(self) -> Option<render::PageFormat> {
        match self {
            Self::Table => Some(render::PageFormat::Table),
            Self::Markdown => Some(render::PageFormat::Markdown),
            Self::Html => Some(render::PageFormat::Html),
            Self::Text | Self::Json | Self::Record | Self::Csv => None,
        }
    }
}

pub fn run(args: &Args) -> Result<Exit> {
    ensure!(
        args.save.is_some() || !args.check.asks_to_judge(),
        "with `show`, the gate's flags only affect --save; to judge, use `check`"
    );
    if args.watch {
        super::watch::follow(&args.paths, &args.input, |dataset, rates| present(dataset, &args.options, rates))?;
    } else {
        let mut dataset = input::load(&args.paths, &args.input)?;
        if let Some(file) = &args.save {
            let mut target = SaveTarget::open(file)?;
            if let Some(saved) = &target.saved {
                names::adopt(&mut dataset, &saved.notes.roots);
            }
            let inputs = names::inputs_of(&dataset);
            target.adopt_names(&inputs);
            let policy = args.check.policy(&args.input)?;
            target.check_columns(&dataset, &policy)?;
            let is_saved = target.save(&dataset, &policy, &inputs)?;
            ensure!(is_saved, "{} was not saved", file.display());
        }
        input::warn_of_guesses(&dataset, &args.input);
        present(dataset, &args.options, &Rates::new())?;
    }
    Ok(Exit::Success)
}

pub fn present(mut dataset: Dataset, options: &ShowOptions, rates: &Rates) -> Result<()> {
    options.selection.apply(&mut dataset)?;
    let dataset = &dataset;
    if options.cases {
        dataset.require_cases("--cases")?;
        ensure!(
            !matches!(options.format, ShowFormat::Text | ShowFormat::Json),
            "LLVM's formats have no cases: use --cases with another --format"
        );
    }
    let filter = NumberFilter { pattern: options.filter.as_ref(), unhit: options.unhit };
    if let Some(pattern) = filter.pattern.filter(|_| !dataset.totals.iter().any(|each| filter.matches_any(each))) {
        console::warn(format!("--filter '{pattern}' matches no statistic. A key is `group.name`"));
    }
    let overflowing =
        dataset.totals.iter().filter(|each| filter.matches_any(each)).find_map(|each| each.missing_keys());
    if let Some(why) = overflowing.filter(|_| options.unhit || options.cover) {
        bail!("{why}");
    }
    if options.unhit && !dataset.coverage.is_complete {
        console::warn(
            "these files do not list every declared statistic, so more may be unhit. LLVM's formats leave out what \
             never fired; records (RUST_STATS=record) keep it",
        );
    }
    if options.format.for_page().is_none() {
        view::statistics::gaps(dataset).for_each(console::warn);
    }
    if options.cover {
        dataset.require_cases("--cover")?;
        let cover = cover::find(dataset, |statistic, key| filter.matches(statistic, &statistic.flat_key(key)));
        return console::print(&match options.format.for_page() {
            Some(format) => render::page(&view::cover::page(&cover), format),
            None if options.format == ShowFormat::Csv => render::csv(view::cover::sheet(&cover))?,
            None => bail!("--cover prints a table, markdown, html or csv"),
        });
    }
    let page = |format| {
        let most_keys =
            if options.filter.is_some() || format == render::PageFormat::Html { usize::MAX } else { MOST_KEYS };
        let mut page = if options.unhit {
            view::statistics::unhit(dataset, filter)
        } else {
            view::statistics::page(dataset, filter, most_keys, rates)
        };
        if options.cases {
            page.tables =
                view::cases::ranking(dataset, filter, if format == render::PageFormat::Html { 200 } else { 10 });
        }
        render::page(&page, format)
    };
    console::print(&match options.format {
        ShowFormat::Table | ShowFormat::Markdown | ShowFormat::Html => {
            page(options.format.for_page().unwrap_or_default())
        }
        ShowFormat::Text => flat(dataset, filter, stats_runtime::Format::Text)?,
        ShowFormat::Json => flat(dataset, filter, stats_runtime::Format::Json)?,
        ShowFormat::Record => {
            // The gate would trust the record, which cannot say that it is in doubt.
            if let Some(why) = dataset.notes.repetition().or(dataset.notes.reservation()).or(dataset.notes.guess()) {
                bail!("no record was written: {why}");
            }
            baseline::record(dataset, |each| filter.keeps_any(each))?
        }
        ShowFormat::Csv if options.cases => render::csv(view::rows::statistics_by_case(dataset, filter))?,
        ShowFormat::Csv => render::csv(view::rows::statistics(dataset, filter))?,
    })
}

fn flat(dataset: &Dataset, filter: NumberFilter<'_>, format: stats_runtime::Format) -> Result<String> {
    let advice = "use --unhit with --format record or csv";
    ensure!(!filter.unhit, "LLVM's formats leave out what never fired, so they cannot list it: {advice}");
    let parts = dataset.totals.iter().flat_map(|each| each.parts().filter(|part| filter.matches(each, &part.key)));
    let kept: HashSet<String> = parts.map(|part| part.key).collect();
    Ok(dataset.report(format, |key| kept.contains(key) || kept.contains(key.trim_start_matches('.'))))
}
