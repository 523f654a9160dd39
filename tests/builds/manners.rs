//! The library leaves no mark on the crates that use it.

use crate::support::{Package, Run, when_on};

const STRICT: [&str; 2] = ["strict-2021", "strict-2024"];

#[track_caller]
fn assert_reports(package: &Package, rows: &[(&str, u32)]) {
    let rows: Vec<_> = rows.iter().map(|(key, value)| format!("\t{key:?}: {value}")).collect();
    let output =
        package.build().command().envs([("RUST_STATS", "json"), ("RUST_STATS_FILTER", "^(strict|renamed)")]).succeeds();
    assert_eq!(output.stderr, when_on(format!("{{\n{}\n}}\n", rows.join(",\n"))));
}

#[test]
fn strict_lints_pass_in_both_editions_with_no_features_declared() {
    let rows = [
        ("strict.FROM_MACRO", 1),
        ("strict.INLINE", 5),
        ("strict.LARGEST", 9),
        ("strict.LOCAL", 4),
        ("strict.RUNS", 1),
        ("strict.Smallest", 4),
        ("strict-kinds.HELD", 2),
        ("strict-kinds.HELD.peak", 2),
        ("strict-kinds.HITS.part", 1),
        ("strict-kinds.HITS.whole", 1),
        ("strict-kinds.MISSED.Recursive", 1),
        ("strict-kinds.RULES.fold", 1),
        ("strict-kinds.SIZES.count", 1),
        ("strict-kinds.SIZES.sum", 3),
        ("strict-kinds.SIZES.min", 3),
        ("strict-kinds.SIZES.max", 3),
        ("strict-walk.is_deep", 0),
        ("strict-walk.steps", 2),
        ("strict-walk.visits", 1),
    ];
    for name in STRICT {
        assert_reports(&Package::new(name), &rows);
    }
}

#[test]
#[ignore = "needs clippy, which a minimal toolchain lacks; .ci/run runs it"]
fn clippy_pedantic_passes() {
    for name in STRICT {
        Package::new(name).cargo("clippy").succeeds();
    }
}

#[test]
fn the_runtime_can_be_renamed_or_reexported() {
    let rows = [
        ("renamed.DIRECT", 1),
        ("renamed.INLINE", 7),
        ("renamed.IN_MODULE", 3),
        ("renamed.Overridden", 4),
        ("renamed.REEXPORTED", 2),
        ("renamed.field", 5),
    ];
    assert_reports(&Package::new("renamed").runtime_named("tally"), &rows);
}

#[test]
fn the_feature_on_a_build_dependency_does_not_reach_the_program() {
    let output = Package::new("build-dependency").build().command().succeeds();
    assert_eq!(output.stdout, format!("script 1, program {}\n", when_on(1)));
}
