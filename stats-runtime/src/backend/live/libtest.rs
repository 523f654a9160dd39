//! Finds out whether this process's `main` is libtest's.
//!
//! A test's children inherit its variables, and a binary with `harness = false` may run its tests on the main thread.
//! Taking either for libtest would silently lose counts, so when in doubt the answer is no.

use std::path::Path;
use std::{env, fs};

use super::count::{Muted, harness};
use super::sys::{self, variable};
use crate::format::exchange;

/// Runs before `main`, in a program that counts its allocations.
pub fn find() {
    let _muted = Muted::new();
    if runs_on_this_thread() {
        harness::name_this_thread();
    }
}

fn runs_on_this_thread() -> bool {
    // libtest normally starts a thread for the test. It does not on a target without threads, nor in the child process
    // that it starts for each test under `panic = "abort"`.
    let starts_a_thread = !cfg!(target_family = "wasm") && variable("__RUST_TEST_INVOKE").is_none();
    variable(exchange::UNDER_COMMAND).is_some()
        && starts_a_thread
        && (is_named_by_command() || is_listing_for_nextest() || is_started_by_nextest() == Some(true))
        // A plugin that a test loads starts its own copy of this library, on the test's thread.
        && sys::may_be_main_thread()
}

fn is_named_by_command() -> bool {
    variable(exchange::LIBTEST_FILE)
        .is_some_and(|name| env::current_exe().is_ok_and(|it| it.file_name() == Some(&name)))
}

/// nextest first runs each binary to list its tests. Whichever harness answers, that is no test's work.
fn is_listing_for_nextest() -> bool {
    variable(exchange::NEXTEST_PHASE).is_some_and(|phase| phase == "list")
}

/// nextest does not say which harness a binary has, but it names the package's folder.
fn is_started_by_nextest() -> Option<bool> {
    let binary = variable(exchange::NEXTEST_BINARY)?;
    let test = variable(exchange::NEXTEST_TEST)?;
    let has_argument = |wanted: &std::ffi::OsStr| env::args_os().any(|argument| argument == wanted);
    if !has_argument("--exact".as_ref()) || !has_argument(&test) {
        return Some(false);
    }
    let manifest = fs::read_to_string(Path::new(&variable("CARGO_MANIFEST_DIR")?).join("Cargo.toml")).ok()?;
    Some(!may_choose_harness(&manifest, binary.to_str()?))
}

/// Whether the manifest may set `harness` for `binary`, which is named as in nextest: `app`, `app::parsing` or
/// `app::bin/tool`.
///
/// The runtime has no TOML parser, so this errs toward yes. A table such as `[[test]]` must name its target, so it is
/// skipped if it lacks this binary's name. The key `harness` in any other table counts.
fn may_choose_harness(manifest: &str, binary: &str) -> bool {
    let target = binary.rsplit_once([':', '/']).map(|(_, target)| target);
    let mut is_of_one_target = false;
    let mut has_name = false;
    let mut has_key = false;
    for line in manifest.lines().map(str::trim_start).filter(|line| !line.starts_with('#')) {
        if line.starts_with('[') {
            is_of_one_target = line.starts_with("[[");
            has_name = false;
            has_key = false;
        }
        has_name |= target.is_some_and(|target| line.split(['"', '\'']).any(|text| text == target));
        has_key |=
            line.split("harness").skip(1).any(|rest| rest.trim_start_matches(['"', '\'', ' ', '\t']).starts_with('='));
        if has_key && (has_name || !is_of_one_target) {
            return true;
        }
    }
    false
}
