//! The report that a program writes with no code of its own, seen from outside through the program `reporter`.

#[path = "../support/mod.rs"]
mod support;

mod active;
mod allow;
mod cases;
mod exit;
mod record;
mod settings;
mod warnings;

use std::process::Command;

use stats_runtime::ENABLED;
use support::{Output, Package, Program, Run};

/// What the step `count` reports.
const TEXT: &str = "\
===-------------------------------------------------------------------------===
                          ... Statistics Collected ...
===-------------------------------------------------------------------------===

 1 app  - Number of steps
40 size - Largest size

";
const JSON: &str = "{\n\t\"app.STEPS\": 1,\n\t\"size.LARGEST\": 40\n}\n";

fn reporter() -> Program {
    Package::program("reporter").build()
}

/// The two ways to give a setting, which must act alike.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Via {
    Variable,
    Code,
}

/// A variable, and the step of `reporter` that calls its twin.
type Setting = (&'static str, &'static str);
const FORMAT: Setting = ("RUST_STATS", "print");
const FILE: Setting = ("RUST_STATS_FILE", "to-file");
const DIR: Setting = ("RUST_STATS_DIR", "to-dir");
const FILTER: Setting = ("RUST_STATS_FILTER", "filter");

impl Via {
    const BOTH: [Self; 2] = [Self::Variable, Self::Code];

    fn command(self, program: &Program, settings: &[(Setting, &str)]) -> Command {
        let mut command = program.command();
        for ((variable, step), value) in settings {
            match self {
                Self::Variable => command.env(variable, value),
                Self::Code => command.arg(format!("{step}={value}")),
            };
        }
        command
    }

    /// Runs the step `count` with these settings. When off, checks the hint that asking in code earns, and drops it.
    #[track_caller]
    fn count(self, program: &Program, settings: &[(Setting, &str)]) -> Output {
        let mut output = self.command(program, settings).arg("count").succeeds();
        if !ENABLED && self == Self::Code {
            output.stderr = after_the_hint(&output);
        }
        output
    }
}

/// Checks that the first line of standard error says how to turn statistics on, and returns the rest.
#[track_caller]
fn after_the_hint(output: &Output) -> String {
    let (hint, rest) = output.stderr.split_once('\n').unwrap_or_default();
    assert!(hint.contains("enable-stats"), "{output:?}");
    rest.to_owned()
}

/// Checks that there is one warning and that it names `culprit`, and returns the rest of standard error.
#[track_caller]
fn after_one_warning(output: &Output, culprit: &str) -> String {
    let lines = output.stderr.split_inclusive('\n');
    let (warnings, rest): (Vec<_>, Vec<_>) = lines.partition(|line| line.starts_with("stats: "));
    let is_named = matches!(warnings[..], [warning] if warning.contains(culprit));
    assert!(is_named, "expected one warning that names `{culprit}`: {output:?}");
    rest.concat()
}
