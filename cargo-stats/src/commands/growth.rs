//! `cargo stats growth`: fits each statistic against the size of the input.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use regex::Regex;

use super::Exit;
use super::cases::Selection;
use crate::dataset::printable;
use crate::growth::bounds::BoundVerdict;
use crate::growth::{self, Curve};
use crate::input::{self, files};
use crate::page::Tone;
use crate::render::PageOrCsv;
use crate::view::growth as view;
use crate::view::spell::counted;
use crate::view::statistics::gaps;
use crate::{console, render};

#[derive(clap::Args)]
pub struct Args {
    /// The statistics to read: records that contain cases, or one file of statistics for each input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The statistic that measures an input, such as parser.NUM_INSTRUCTIONS
    #[arg(long, value_name = "KEY")]
    size: String,
    /// Measure only the keys that match; --max-exponent normally skips noisy keys, but applies to those that match
    #[arg(long, value_name = "REGEX")]
    filter: Option<Regex>,
    /// Fail if a statistic grows faster than the size to this power
    #[arg(long, value_name = "X", value_parser = exponent)]
    max_exponent: Option<f64>,
    /// How to print
    #[arg(long, value_enum, default_value_t)]
    format: PageOrCsv,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    input: input::ReadOptions,
}

fn exponent(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|it: &f64| it.is_finite()).ok_or("expected a number, such as 1.3")
}

pub fn run(args: &Args) -> Result<Exit> {
    let mut dataset = input::load(&args.paths, &args.input)?;
    if dataset.cases.is_empty() && !args.paths.iter().any(|path| files::is_standard_input(path)) {
        dataset = input::load(&args.paths, &input::ReadOptions { by_file: Some(None), ..args.input.clone() })?;
    }
    args.selection.apply(&mut dataset)?;
    for gap in gaps(&dataset) {
        console::warn(printable(&gap));
    }
    input::warn_of_guesses(&dataset, &args.input);
    let growth = growth::measure(&dataset, &args.size, args.filter.as_ref())?;
    ensure!(
        !growth.curves.is_empty(),
        "nothing to fit: only the --size statistic fired in any case{}",
        args.filter.as_ref().map_or("", |_| " and matches --filter")
    );

    let limit_of =
        |curve: &Curve<'_>| args.max_exponent.filter(|_| args.filter.is_some() || !curve.statistic.is_noisy());
    let standing = |curve: &Curve<'_>| limit_of(curve).map(|limit| curve.against(limit));
    let fails = |curve: &Curve<'_>| standing(curve) == Some(BoundVerdict::Over);
    let failed: Vec<_> = growth.curves.iter().filter(|curve| fails(curve)).map(|curve| &*curve.key).collect();
    let doubtful = growth.curves.iter().find(|curve| standing(curve) == Some(BoundVerdict::Unclear));
    let mut judged_curves = growth.curves.iter().filter(|curve| limit_of(curve).is_some());
    let absence = judged_curves.find_map(|curve| {
        let (input, key) = (curve.absent_from?.name(), &curve.key);
        let why = format!(
            "`{input}` lacks `{key}` or the size, and may be where it grows fastest; give it both, or remove it"
        );
        Some(printable(&why).into())
    });
    let judged = growth.curves.iter().filter_map(limit_of).count();
    let doubt = match (args.max_exponent, doubtful) {
        (None, _) => None,
        _ if dataset.notes.repetition().is_some() => dataset.notes.repetition(),
        _ if !failed.is_empty() => None,
        _ if dataset.notes.reservation().is_some() => dataset.notes.reservation(),
        _ if judged == 0 => Some("nothing to judge: every statistic is noisy; name one with --filter".into()),
        _ if gaps(&dataset).next().is_some() => Some("some work is missing, and it may be what grows fastest".into()),
        _ if absence.is_some() => absence,
        (_, curve) => curve.map(|it| {
            format!("cannot tell whether `{}` grows faster than --max-exponent allows; add inputs, especially larger ones, or leave it out with --filter", printable(&it.key))
        }),
    };

    console::print(&match args.format.for_page() {
        Some(format) => {
            let mut page = view::page(&growth, &args.size, fails, format == render::PageFormat::Html);
            page.summary.extend(args.max_exponent.filter(|_| doubt.is_none()).map(|limit| match failed.len() {
                0 => format!(
                    "Passed: {} no faster than n^{limit}.",
                    counted(judged, "statistic grows", "statistics grow")
                ),
                1 => format!("Failed: {} grows faster than n^{limit}.", failed[0]),
                _ => format!("Failed: {} grow faster than n^{limit}.", failed.join(", ")),
            }));
            if args.max_exponent.is_some() && doubt.is_none() && failed.is_empty() {
                page.tone = Tone::Better;
            }
            render::page(&page, format)
        }
        None => render::csv(view::sheet(&growth))?,
    })?;
    if let Some(doubt) = doubt {
        bail!(doubt);
    }
    Ok(if failed.is_empty() { Exit::Success } else { Exit::Failure })
}
