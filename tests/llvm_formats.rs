//! Text and JSON equal what LLVM printed, byte for byte, after the same operations on real statics.

mod support;

use stats_runtime::ENABLED;
use support::{Package, Run, files_in, in_tests, read, when_on};

fn check_every_case(format: &str, extension: &str) {
    let fixtures = in_tests("fixtures/llvm/stats");
    let expected = |case: &str| read(fixtures.join(format!("{case}.{extension}")));
    let files = files_in(&fixtures);
    let names = files.iter().map(|path| path.file_name().unwrap().to_str().unwrap());
    let cases: Vec<_> = names.filter_map(|name| name.strip_suffix(".case.tsv")).collect();
    assert!(!cases.is_empty());

    let program = Package::new("llvm-cases").build();
    for case in cases {
        let output = program.command().args([case, format]).env("RUST_STATS", format).succeeds();
        let rendered = expected(if ENABLED { case } else { "empty" });
        if ENABLED || format == "json" {
            assert_eq!(output.stdout, rendered, "{case}, rendered");
        } else {
            assert!(output.stdout.contains("enable-stats"), "off must not pass for zero: {output:?}");
        }

        // At exit, LLVM leaves out a text report that has no row.
        let is_silent = format == "text" && rendered == expected("empty");
        let at_exit = if is_silent { "" } else { &rendered };
        assert_eq!(output.stderr, when_on(at_exit), "{case}, at exit");
    }
}

#[test]
fn text_is_llvms() {
    check_every_case("text", "txt");
}

#[test]
fn json_is_llvms() {
    check_every_case("json", "json");
}
