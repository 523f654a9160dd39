//! `cargo stats show --watch`: follows the records of a run that has not ended.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, ensure};
use stats_runtime::value::Value;

use crate::console;
use crate::dataset::number::{Number, integer};
use crate::dataset::{CaseValue, Dataset, amount};
use crate::input::{self, files};
use crate::view::statistics::Rates;

const POLL: Duration = Duration::from_millis(200);
const LEAST_SILENCE: Duration = Duration::from_secs(5);
/// A rate is over this many readings, since the processes of a run write at different moments.
const READINGS: usize = 5;

/// Calls `show` whenever a file has changed, until every process has finished or fallen silent.
pub fn follow(
    paths: &[PathBuf],
    options: &input::ReadOptions,
    show: impl Fn(Dataset, &Rates) -> Result<()>,
) -> Result<()> {
    ensure!(
        !paths.iter().any(|path| files::is_standard_input(path)),
        "--watch needs a folder or file, not standard input"
    );
    let mut readings = VecDeque::<(SystemTime, Rates)>::new();
    let mut seen = None;
    let mut changed = Instant::now();
    loop {
        // A file may be renamed between the listing and the look at it.
        let dates = files::walk(paths, files::Links::Skip, &|_| true)
            .flatten()
            .flat_map(|found| found.path.metadata()?.modified());
        let newest = dates.max();
        if seen.replace(newest) != Some(newest) {
            changed = Instant::now();
            match (input::load(paths, options), newest) {
                (Ok(dataset), Some(date)) => {
                    readings.push_back((date, sums(&dataset)));
                    readings.drain(..readings.len().saturating_sub(READINGS));
                    let is_over = dataset.coverage.unfinished == 0 && dataset.coverage.lost.unwrap_or(0) == 0;
                    // The codes clear the screen.
                    console::print(if io::stdout().is_terminal() { "\x1b[H\x1b[2J" } else { "\n" })?;
                    show(dataset, &rates(&readings[0], &readings[readings.len() - 1]))?;
                    if is_over {
                        return Ok(());
                    }
                }
                (Err(error), Some(_)) if !error.is::<input::NoData>() && !error.is::<input::AllLost>() => {
                    return Err(error);
                }
                _ => console::note(
                    "waiting for the program's first counts; if none come, check that it has RUST_STATS_DIR and RUST_STATS_INTERVAL",
                ),
            }
        }
        // A live process rewrites its record at each interval, even if nothing has changed.
        let dates = || readings.iter().map(|(date, _)| *date);
        let interval = dates().zip(dates().skip(1)).flat_map(|(then, now)| now.duration_since(then)).max();
        if interval.is_some_and(|interval| changed.elapsed() > LEAST_SILENCE.max(3 * interval)) {
            console::note("the records have stopped changing, so the run was killed or is suspended");
            return Ok(());
        }
        thread::sleep(POLL);
    }
}

/// The numbers that only grow.
fn sums(dataset: &Dataset) -> Rates {
    let sums = dataset
        .totals
        .iter()
        .filter(|it| matches!(it.value, Value::Counter(_) | Value::Keyed(_) | Value::Histogram(_)));
    sums.filter_map(|it| Some((it.key.clone(), amount(&CaseValue::new(it.value.clone()), it.main_suffix())?))).collect()
}

fn rates((then, before): &(SystemTime, Rates), (now, after): &(SystemTime, Rates)) -> Rates {
    let Some(micros) = now.duration_since(*then).ok().map(|it| it.as_micros() as u64).filter(|it| *it > 0) else {
        return Rates::new();
    };
    let rate = |key: &str, value: Number| {
        ((value - before.get(key).cloned().unwrap_or_default()) * integer(1_000_000) / integer(micros)).round()
    };
    after.iter().map(|(key, value)| (key.clone(), rate(key, value.clone()))).collect()
}
