//! `#[stats_test]` beside another attribute that makes a test. The tests are in `crates/frameworks`.

use crate::support::Package;
use stats_runtime::ENABLED;

/// The harness's line for each test of a module, in order, and all that it printed.
fn outcomes(module: &str) -> (Vec<String>, String) {
    let mut cargo = Package::new("frameworks").cargo("test");
    let output = cargo.args(["--lib", "--", "--format=pretty", module]).output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    let prefix = format!("test {module}::");
    let mut lines: Vec<_> = stdout.lines().filter_map(|line| Some(line.strip_prefix(&prefix)?.to_owned())).collect();
    lines.sort();
    (lines, stdout + &String::from_utf8_lossy(&output.stderr))
}

const OUTCOME: &str = if ENABLED { "ok" } else { "ignored, needs statistics" };

#[test]
#[ignore = "it builds two test frameworks"]
fn each_test_of_a_framework_exists_once_and_is_ignored_only_when_off() {
    let names = [
        "above_test",
        "alone",
        "below_rstest::case_1",
        "cases::case_1",
        "cases::case_2_named",
        "no_parameters",
        if ENABLED { "panics_in_place - should panic" } else { "panics_in_place" },
        "unlisted_framework::test_case_1_one",
        "unlisted_framework::test_case_2_two",
    ];
    let (lines, printed) = outcomes("right");
    assert_eq!(lines, names.map(|name| format!("{name} ... {OUTCOME}")), "{printed}");
}

#[test]
#[ignore = "it builds two test frameworks"]
fn the_extra_test_of_an_attribute_above_fails_with_the_fix() {
    let expected = ["below_test", "on_one_line"].map(|name| ["FAILED", OUTCOME].map(|it| format!("{name} ... {it}")));
    let (lines, printed) = outcomes("wrong");
    assert_eq!(lines, expected.concat(), "{printed}");
    assert_eq!(printed.matches("remove `#[test]`").count(), 2, "{printed}");
}
