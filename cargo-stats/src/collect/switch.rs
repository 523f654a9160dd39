//! Turns statistics on without displacing the user's rustflags.
//!
//! Cargo takes rustflags from the first of four sources that has any: `CARGO_ENCODED_RUSTFLAGS`, `RUSTFLAGS`, the
//! matching `[target]` tables, and `[build]`. Adding the switch to the last, and to each other that is already in use,
//! leaves Cargo's choice as it was, for any number of targets.

use std::env;
use std::ffi::OsString;
use std::process::Command;

use cargo_platform::{Cfg, Platform};

use super::Workload;
use super::arguments::quote;
use super::config::{self, Config};

const SWITCH: &str = "--cfg=enable_stats";

/// Adds the switch to a Cargo command that we build, and so can give more options.
pub fn for_cargo(cargo: &mut Workload, config: &Config) {
    for predicate in set_variables(cargo, config) {
        // A table of its own, since Cargo will not merge an array into a string.
        let table = format!("cfg(all({predicate}, all()))");
        cargo.push(["--config", &format!("target.{table:?}.rustflags=['{SWITCH}']")]);
    }
}

/// Adds the switch to any command, which may start Cargo. Only variables can be set, and none names a
/// `[target.'cfg(…)']` table. So if such a table matches the host, the host's own variable gets the switch.
pub fn any_command(words: &[OsString]) -> std::io::Result<Workload> {
    let (program, rest) = words.split_at(1);
    let mut command = Workload { arguments: rest.into(), ..Workload::new(quote(program), program[0].clone()) };
    let config = Config::load(&env::current_dir()?, &[]);
    let predicates = set_variables(&mut command, &config);
    if let Some((host, cfgs)) = (!predicates.is_empty()).then(host).flatten() {
        let matches =
            |predicate| format!("cfg({predicate})").parse().is_ok_and(|it: Platform| it.matches(&host, &cfgs));
        if predicates.into_iter().any(matches) {
            append(&mut command, &variable_of(&host), " ");
        }
    }
    Ok(command)
}

/// Returns the predicates of the `cfg` tables, which variables cannot reach.
fn set_variables<'a>(command: &mut Workload, config: &'a Config) -> Vec<&'a str> {
    append(command, "CARGO_BUILD_RUSTFLAGS", " ");
    // Under `-Zhost-config`, Cargo panics if the host lacks a flag that gives the target a dependency.
    append(command, "CARGO_HOST_RUSTFLAGS", " ");
    for (triple, _) in config.sources.iter().flat_map(|source| source.entries("host")).filter(|(_, it)| it.is_table()) {
        append(command, &config::variable(&["host", triple, "rustflags"]), " ");
    }
    for (name, value) in env::vars_os() {
        match name.to_str() {
            Some(name @ "CARGO_ENCODED_RUSTFLAGS") => append(command, name, "\x1f"),
            Some(name @ "RUSTFLAGS") => append(command, name, " "),
            Some(name) if name.starts_with("CARGO_TARGET_") && name.ends_with("_RUSTFLAGS") && !value.is_empty() => {
                append(command, name, " ");
            }
            _ => {}
        }
    }
    let mut predicates = Vec::new();
    for target in config.targets_with_rustflags() {
        match target.strip_prefix("cfg(").and_then(|rest| rest.strip_suffix(')')) {
            Some(predicate) => predicates.push(predicate),
            None => append(command, &variable_of(target), " "),
        }
    }
    predicates
}

fn append(command: &mut Workload, variable: &str, separator: &str) {
    let mut flags = env::var_os(variable).unwrap_or_default();
    if !flags.is_empty() {
        flags.push(separator);
    }
    flags.push(SWITCH);
    command.variables.insert(variable.into(), flags);
}

fn variable_of(triple: &str) -> String {
    config::variable(&["target", triple, "rustflags"])
}

fn host() -> Option<(String, Vec<Cfg>)> {
    let rustc = env::var_os("RUSTC").unwrap_or_else(|| OsString::from("rustc"));
    let output = Command::new(rustc).args(["--print=host-tuple", "--print=cfg"]).output().ok()?;
    let mut lines = std::str::from_utf8(&output.stdout).ok()?.lines();
    Some((lines.next()?.to_owned(), lines.filter_map(|line| line.parse().ok()).collect()))
}
