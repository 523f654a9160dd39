//! The `RUST_STATS` variables.

use core::time::Duration;
use std::ffi::OsString;
use std::path::Path;

use super::background::Background;
use super::files::Destination;
use super::reporter::Reporter;
use super::trace;
use crate::backend::live::bisection::Judge;
use crate::backend::live::cases;
use crate::backend::live::sys::{self, variable, warn};
use crate::format::{Format, exchange};

/// Applies the variables. Returns where to write a bisection's journal, if `cargo stats` has asked for one.
pub fn read(reporter: &mut Reporter, background: &mut Background, judge: &mut Judge) -> Option<Destination> {
    let switch = variable(exchange::SWITCH);
    if let Some(switch) = switch.as_ref().filter(|switch| *switch != "0") {
        reporter.format = Some(format(&switch.to_string_lossy()));
    }
    if let Some(path) = variable(exchange::FILE).filter(|_| switch.is_none_or(|switch| switch != "0")) {
        reporter.set_file(Path::new(&path));
    }
    if let Some(name) = variable(exchange::CASE) {
        cases::name_process(&name.to_string_lossy(), false);
    } else if let Some(name) = test_name() {
        cases::name_process(&name.to_string_lossy(), true);
    }
    if let Some(pattern) = variable(exchange::FILTER) {
        match pattern.to_str() {
            Some(pattern) => reporter.set_filter(exchange::FILTER, pattern),
            None => warn(format_args!("RUST_STATS_FILTER is {pattern:?}, which is not UTF-8; reporting every key")),
        }
    }
    // Build scripts and macros must not add to what the workload counts, so they ignore the remaining variables.
    if is_part_of_a_build() {
        return None;
    }
    if let Some(path) = variable(exchange::DIR) {
        reporter.set_dir(Path::new(&path));
    }
    if let Some(setting) = variable(exchange::ALLOW) {
        judge.set(&setting.to_string_lossy());
    }
    if let Some(threshold) = duration(exchange::TRACE_THRESHOLD) {
        trace::set_threshold(threshold);
    }
    if let Some(path) = variable(exchange::TRACE) {
        trace::start(Path::new(&path));
    }
    if let Some(interval) = duration(exchange::INTERVAL) {
        background.set_interval(exchange::INTERVAL, interval, reporter.folder.is_some());
    }
    if let Some(file) = variable(exchange::TIME_IS_UP) {
        background.watch_for_timeout(file.into());
    }
    if variable(exchange::UNDER_COMMAND).is_some() && reporter.folder.is_some() {
        background.watch_cpu_time();
    }
    match variable(exchange::ON_SIGNAL).filter(|switch| switch != "0") {
        Some(switch) if switch == "1" => background.report_on_signals(),
        Some(other) => warn(format_args!("RUST_STATS_ON_SIGNAL is {other:?}, but should be 0 or 1; ignoring it")),
        None => {}
    }
    variable(exchange::JOURNAL).map(|path| Destination::new(Path::new(&path)))
}

fn test_name() -> Option<OsString> {
    variable(exchange::UNDER_COMMAND)?;
    let Some((mut name, test)) = variable(exchange::NEXTEST_BINARY).zip(variable(exchange::NEXTEST_TEST)) else {
        return variable(exchange::TEST);
    };
    name.extend([" ".into(), test]);
    Some(name)
}

/// Whether this process is run by a build under `cargo stats`, as a build script or a procedural macro is. It then
/// writes no record, so that a cold build and a warm one count the same.
///
/// Only the process itself can tell: a build may start anywhere in a workload, and passes the variables on.
fn is_part_of_a_build() -> bool {
    variable(exchange::UNDER_COMMAND).is_some() && (is_under_build_script() || is_under_compiler())
}

fn is_under_build_script() -> bool {
    variable("CARGO_CFG_TARGET_ARCH").is_some() && variable("NUM_JOBS").is_some()
}

/// `CARGO_CRATE_NAME` alone is not enough, since doctests inherit it from rustdoc. Cargo gives its job server,
/// `CARGO_MAKEFLAGS`, only to the build itself.
fn is_under_compiler() -> bool {
    let is_compiler =
        |program: std::path::PathBuf| program.file_stem().is_some_and(|it| it == "rustc" || it == "rustdoc");
    variable("CARGO_CRATE_NAME").is_some()
        && (variable("CARGO_MAKEFLAGS").is_some() || std::env::current_exe().is_ok_and(is_compiler))
}

/// A number with no unit is in seconds.
fn duration(name: &str) -> Option<Duration> {
    let value = variable(name)?;
    let text = value.to_string_lossy();
    let nanoseconds = nanoseconds(text.trim());
    if nanoseconds.is_none() {
        warn(format_args!("{name} is `{text}`, but should be a time such as 2s, 500ms or 50us; ignoring it"));
    }
    nanoseconds.map(Duration::from_nanos)
}

/// Reads a time such as `1.5ms`. Parsing it as a float would add 10 KB to every program.
fn nanoseconds(time: &str) -> Option<u64> {
    const SECOND: u64 = 1_000_000_000;
    let (number, unit) = time.split_at(time.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b'.').count());
    let mut place = match unit.trim_ascii_start() {
        "ns" => 1,
        "us" | "µs" => 1_000,
        "ms" => 1_000_000,
        "s" | "" => SECOND,
        "m" => 60 * SECOND,
        "h" => 3600 * SECOND,
        _ => return None,
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let mut nanoseconds = whole.parse::<u64>().ok()?.checked_mul(place)?;
    for digit in fraction.chars() {
        place /= 10;
        nanoseconds = nanoseconds.checked_add(u64::from(digit.to_digit(10)?) * place)?;
    }
    Some(nanoseconds)
}

/// Whether the variables ask for a report, for code that runs before `read`. It does not allocate.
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
