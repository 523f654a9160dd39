//! What turns statistics on. The on run checks the builds that are live, and the off run those that are not.
#![allow(unexpected_cfgs, reason = "`enable_stats` comes from RUSTFLAGS")]

use crate::support::{Package, Run, when_on};
use stats_runtime::ENABLED;

/// Checks that a build of `reporter` is live exactly if this test run is.
#[track_caller]
fn assert_matches_this_run(package: &Package) {
    let program = package.build();
    let output = program.command().args(["count", "enabled", "get=app.STEPS"]).succeeds();
    let expected = if ENABLED { "true\nSome(1)\n" } else { "false\nNone\n" };
    assert_eq!(output.stdout, expected, "{package:?}");
}

#[test]
fn enabled_is_a_constant_that_follows_the_switch() {
    const { assert!(ENABLED == cfg!(any(feature = "enable-stats", enable_stats))) };
}

#[test]
fn enable_stats_decides_whatever_the_profile() {
    assert_matches_this_run(&Package::program("reporter"));
    assert_matches_this_run(&Package::program("reporter").release());
}

#[test]
fn enable_stats_in_debug_is_live_in_debug_and_not_in_release() {
    let debug = Package::program("reporter").enable_stats(false).feature("stats-runtime/enable-stats-in-debug");
    assert_matches_this_run(&if ENABLED { debug } else { debug.release() });
}

#[test]
fn the_cfg_reaches_a_runtime_that_is_only_a_transitive_dependency() {
    let mut package = Package::new("transitive").enable_stats(false);
    if ENABLED {
        package = package.rustflag("--cfg=enable_stats");
    }
    let output = package.build().command().env("RUST_STATS", "json").succeeds();
    assert_eq!(output.stderr, when_on("{\n\t\"library.CALLS\": 1\n}\n"));
}
