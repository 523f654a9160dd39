//! The `RUST_STATS` variables.

use std::path::Path;

use super::reporter::Reporter;
use crate::backend::live::counting::{attempts, cases};
use crate::backend::live::sys::{self, variable, warn};
use crate::format::Format;

pub fn read(reporter: &mut Reporter) {
    let switch = variable("RUST_STATS");
    if let Some(switch) = switch.as_ref().filter(|switch| *switch != "0") {
        reporter.format = Some(format(&switch.to_string_lossy()));
    }
    if let Some(path) = variable("RUST_STATS_FILE").filter(|_| switch.is_none_or(|switch| switch != "0")) {
        reporter.set_file(Path::new(&path));
    }
    if let Some(path) = variable("RUST_STATS_DIR").filter(|_| !super::cargo::is_left_out()) {
        reporter.set_dir(Path::new(&path));
    }
    if let Some(name) = variable("RUST_STATS_CASE") {
        cases::name_process(&name.to_string_lossy());
    }
    if let Some(setting) = variable("RUST_STATS_ALLOW").filter(|_| !super::cargo::is_left_out()) {
        attempts::set(&setting.to_string_lossy());
    }
    if let Some(pattern) = variable("RUST_STATS_FILTER") {
        match pattern.to_str() {
            Some(pattern) => reporter.set_filter("RUST_STATS_FILTER", pattern),
            None => warn(format_args!("RUST_STATS_FILTER is {pattern:?}, which is not UTF-8; reporting every key")),
        }
    }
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
