//! The `RUST_STATS` variables.

use core::time::Duration;
use std::path::Path;

use super::reporter::Reporter;
use crate::backend::live::counting::{attempts, cases};
use crate::backend::live::sys::{self, variable, warn};
use crate::backend::live::trace;
use crate::data::value::decimal::Decimal;
use crate::format::Format;

pub fn read(reporter: &mut Reporter) {
    let switch = variable("RUST_STATS");
    if let Some(switch) = switch.as_ref().filter(|switch| *switch != "0") {
        reporter.format = Some(format(&switch.to_string_lossy()));
    }
    if let Some(path) = variable("RUST_STATS_FILE").filter(|_| switch.is_none_or(|switch| switch != "0")) {
        reporter.set_file(Path::new(&path));
    }
    if !super::cargo::is_left_out() {
        read_for_workload(reporter);
    }
    if let Some(name) = variable("RUST_STATS_CASE") {
        cases::name_process(&name.to_string_lossy());
    }
    if let Some(pattern) = variable("RUST_STATS_FILTER") {
        match pattern.to_str() {
            Some(pattern) => reporter.set_filter("RUST_STATS_FILTER", pattern),
            None => warn(format_args!("RUST_STATS_FILTER is {pattern:?}, which is not UTF-8; reporting every key")),
        }
    }
}

/// The variables that a build's own processes ignore under `cargo stats`.
fn read_for_workload(reporter: &mut Reporter) {
    if let Some(path) = variable("RUST_STATS_DIR") {
        reporter.set_dir(Path::new(&path));
    }
    if let Some(setting) = variable("RUST_STATS_ALLOW") {
        attempts::set(&setting.to_string_lossy());
    }
    if let Some(nanoseconds) = duration("RUST_STATS_TRACE_THRESHOLD") {
        trace::set_threshold(nanoseconds);
    }
    if let Some(path) = variable("RUST_STATS_TRACE") {
        trace::start(Path::new(&path));
    }
    if let Some(nanoseconds) = duration("RUST_STATS_INTERVAL") {
        reporter.set_interval("RUST_STATS_INTERVAL", Duration::from_nanos(nanoseconds));
    }
    match variable("RUST_STATS_ON_SIGNAL").filter(|switch| switch != "0") {
        Some(switch) if switch == "1" => reporter.background.take_signals(),
        Some(other) => warn(format_args!("RUST_STATS_ON_SIGNAL is {other:?}, but should be 0 or 1; ignoring it")),
        None => {}
    }
}

/// In nanoseconds. A number with no unit is in seconds.
fn duration(name: &str) -> Option<u64> {
    const UNITS: [(&str, i128); 8] = [
        ("ns", 1),
        ("us", 1_000),
        ("µs", 1_000),
        ("ms", 1_000_000),
        ("s", SECOND),
        ("", SECOND),
        ("m", 60 * SECOND),
        ("h", 3600 * SECOND),
    ];
    const SECOND: i128 = 1_000_000_000;
    let value = variable(name)?;
    let text = value.to_string_lossy();
    let nanoseconds = UNITS.iter().find_map(|(unit, size)| {
        let digits = text.trim().strip_suffix(unit)?.trim_end();
        let number = digits
            .parse::<u64>()
            .map_or_else(|_| Decimal::parse(digits), |it| Some(Decimal(i128::from(it) * Decimal::ONE)))?;
        u64::try_from(number.0.checked_mul(*size)? / Decimal::ONE).ok()
    });
    if nanoseconds.is_none() {
        warn(format_args!("{name} is `{text}`, but should be a time such as 2s, 500ms or 50us; ignoring it"));
    }
    nanoseconds
}

/// What `read` will find, for code that runs before it.
#[cold]
pub fn asks_for_report() -> bool {
    let is_set = |name| sys::peek_variable(name, |value| !value.is_empty());
    let is_off = sys::peek_variable(c"RUST_STATS", |value| value == b"0");
    let prints = !is_off && (is_set(c"RUST_STATS") || is_set(c"RUST_STATS_FILE"));
    (prints || is_set(c"RUST_STATS_DIR")) && !sys::is_privileged()
}

fn format(value: &str) -> Format {
    match value.trim().to_ascii_lowercase().as_str() {
        "1" | "text" => Format::Text,
        "json" => Format::Json,
        "record" => Format::Record,
        _ => {
            warn(format_args!("RUST_STATS is `{value}`, but should be 0, 1, text, json or record; using text"));
            Format::Text
        }
    }
}
