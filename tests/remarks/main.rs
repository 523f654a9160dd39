//! `remark!`, and where its remarks go. Delivery is seen from outside, through the program `remarker`.

#[path = "../support/mod.rs"]
mod support;

mod capture;
mod files;
mod filters;
mod forms;
mod sinks;
mod writers;

use std::path::Path;

use stats_runtime::ENABLED;
use support::{Output, Package, Program};
use yaml_rust2::{Yaml, YamlLoader};

/// Whether remarks are on in this process. The programs that it builds follow `ENABLED`.
const ON: bool = ENABLED || cfg!(feature = "enable-remarks");

/// The names of the remarks that the step `passes` makes, and how they are printed.
const NAMES: [&str; 4] = ["Inlined", "TooCostly", "Clobbered", "Size"];
const LINES: [&str; 4] = [
    "remark: a.c:1:2: inlined g [-Rpass=inline]\n",
    "remark: a.c:3:4: cost 400 [-Rpass-missed=inline]\n",
    "remark: <unknown>:0:0: not hoisted [-Rpass-missed=licm]\n",
    "remark: <unknown>:0:0: 12 instructions [-Rpass-analysis=size]\n",
];

fn remarker() -> Program {
    Package::program("remarker").build()
}

#[track_caller]
fn records(text: &str) -> Vec<Yaml> {
    assert!(text.is_empty() || text.ends_with("\n...\n"), "the last record is cut short");
    YamlLoader::load_from_str(text).unwrap()
}

#[track_caller]
fn names(text: &str) -> Vec<String> {
    records(text).iter().map(|record| record["Name"].as_str().unwrap().to_owned()).collect()
}

/// The text of a file that must exist when on, and must not when off.
#[track_caller]
fn saved(path: impl AsRef<Path>) -> String {
    assert_eq!(path.as_ref().exists(), ENABLED, "{:?}", path.as_ref());
    if ENABLED { support::read(path) } else { String::new() }
}

/// Standard error of a program that asked for remarks in code. When off, checks the one hint and drops it.
#[track_caller]
fn without_hint(output: &Output) -> &str {
    if ENABLED {
        return &output.stderr;
    }
    let (hint, rest) = output.stderr.split_once('\n').unwrap_or_default();
    assert!(hint.starts_with("Remarks are disabled") && hint.contains("enable-remarks"), "{output:?}");
    rest
}
