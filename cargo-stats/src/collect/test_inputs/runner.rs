//! Stands in for Cargo's runner, and runs each test of a binary in a process of its own.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::libtest::LibtestArguments;
use super::plan::{Binary, NotRun, PLAN, TestPlan, doctests_of};
use crate::dataset::exchange;
use crate::input::files;

/// The first argument that makes this program the runner of tests.
pub const FLAG: &str = "--each-test";

/// Runs in the process that Cargo starts as the runner. The arguments are those after [`FLAG`].
pub fn run(arguments: &[OsString]) -> Result<ExitCode> {
    let ([number, program], arguments) = arguments.split_first_chunk().context("this flag is Cargo's")?;
    let plan: TestPlan = serde_json::from_slice(&fs::read(env::var_os(PLAN).context("this flag is Cargo's")?)?)?;
    let runner =
        number.to_str().and_then(|it| plan.runners.get(it.parse::<usize>().ok()?)).context("no such runner")?;
    let command = || {
        let mut words = runner.iter().chain([program]);
        let mut command = Command::new(words.next().unwrap_or(program));
        command.args(words).env_remove(PLAN).envs(plan.variables.iter().cloned());
        command
    };
    let file = Path::new(program).file_name().unwrap_or_default();
    let binary = file.to_str().and_then(|file| plan.binaries.get(file));
    let options = LibtestArguments::new(arguments);
    let has_passed = match binary {
        Some(binary) if binary.has_harness && !options.has(&["--list", "--help", "-h"]) => {
            each_test(binary, file, &command, &options, &plan)?
        }
        _ => {
            let mut whole = command();
            let doctests = || env::var("CARGO_PKG_NAME").ok().map(|package| doctests_of(&package));
            let name = binary.map(|binary| binary.name.clone()).or_else(doctests);
            // With a filter, it may do only some of its work.
            plan.note(name.clone().filter(|_| options.has_filter()).map(NotRun::Unselected))?;
            whole.args(arguments);
            if let Some(name) = name {
                make_input(&mut whole, &name)?;
            }
            // rustdoc sets this only where there is no runner. Without it, merged doctests share a process.
            whole.envs((binary.is_none() && runner.is_empty()).then_some(("RUSTDOC_DOCTEST_BIN_PATH", program)));
            whole.status().with_context(|| format!("cannot start {}", program.display()))?.success()
        }
    };
    Ok(ExitCode::from(if has_passed { 0 } else { 101 }))
}

/// Makes all that a command reports the input `name`.
///
/// The runtime reads the name from a variable. Other reports cannot say whose they are, so each test gets a folder.
fn make_input(command: &mut Command, name: &str) -> Result<()> {
    command.env(exchange::TEST, name);
    if let Some(records) = env::var_os(exchange::DIR) {
        let folder = tempfile::Builder::new().prefix("test-").tempdir_in(records)?.keep();
        fs::write(folder.join(files::NAME_OF_TEST), name)?;
        command.env(exchange::DIR, folder);
    }
    Ok(())
}

/// Returns whether all of them passed.
fn each_test(
    binary: &Binary,
    file: &OsStr,
    command: &(dyn Fn() -> Command + Sync),
    options: &LibtestArguments,
    plan: &TestPlan,
) -> Result<bool> {
    let list = |options: &LibtestArguments, more: &[&str]| -> Result<BTreeSet<String>> {
        let mut listing = command();
        listing.args(options.words(|name| name != "--format" && name != "--logfile")).arg("--list").args(more);
        let output = listing.env_remove(exchange::DIR).stdin(Stdio::null()).stderr(Stdio::inherit()).output()?;
        ensure!(output.status.success(), "cannot list the tests of {} ({})", binary.name, output.status);
        let text = String::from_utf8_lossy(&output.stdout);
        Ok(text
            .lines()
            .filter_map(|it| it.strip_suffix(": test").or(it.strip_suffix(": benchmark")))
            .map(Into::into)
            .collect())
    };
    // An ignored test must leave no record, or it would look as if it had run and counted nothing.
    let ignored =
        if options.has(&["--ignored", "--include-ignored"]) { BTreeSet::new() } else { list(options, &["--ignored"])? };
    let selected = list(options, &[])?;
    let tests = &selected - &ignored;
    let all = if options.is_empty() { selected.clone() } else { list(&LibtestArguments::default(), &[])? };
    plan.note(all.difference(&tests).map(|test| {
        let why = if selected.contains(test) { NotRun::Ignored } else { NotRun::Unselected };
        why(format!("{} {test}", binary.name))
    }))?;
    let shows_all = options.has(&["--nocapture", "--no-capture", "--show-output", "--format"]);
    let is_quiet = options.has(&["-q", "--quiet"]);

    let run = |test: &String| -> Result<usize> {
        let mut command = command();
        let mut output = tempfile::tempfile()?;
        command.args(options.words(|name| name.starts_with('-') && !["--", "--exact", "--skip"].contains(&name)));
        // libtest would keep the test's output in memory, which would count among its allocations. Ours is in a file.
        if !options.has(&["--nocapture", "--no-capture"]) && !options.has_format_for_tools() {
            command.arg("--nocapture");
        }
        // libtest runs benchmarks on its own thread.
        if !options.has(&["--bench"]) {
            command.env(exchange::LIBTEST_FILE, file);
        }
        make_input(command.args(["--exact", test]), &format!("{} {test}", binary.name))?;
        let status = command.stdout(output.try_clone()?).stderr(output.try_clone()?).status()?;
        let mut text = Vec::new();
        if shows_all || !status.success() {
            output.rewind()?;
            output.read_to_end(&mut text)?;
        }
        if !status.success() {
            writeln!(text, "test {test} ... FAILED ({status})")?;
        } else if !shows_all && !is_quiet {
            writeln!(text, "test {test} ... ok")?;
        }
        io::stdout().write_all(&text)?;
        Ok((!status.success()).into())
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(options.threads().unwrap_or(0)).build()?;
    let failed = pool.install(|| tests.iter().par_bridge().map(run).sum::<Result<usize>>())?;
    let result = if failed == 0 { "ok" } else { "FAILED" };
    let passed = tests.len() - failed;
    writeln!(io::stdout(), "\ntest result: {result}. {passed} passed; {failed} failed; {} ignored\n", ignored.len())?;
    Ok(failed == 0)
}
