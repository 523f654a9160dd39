//! Each misuse of the macros gives one error, with the same text whether statistics are on or off.

use crate::support::{Package, Run};

#[test]
fn misuse_is_explained() {
    trybuild::TestCases::new().compile_fail("tests/ui/fail/*.rs");
}

/// Compilers differ in whether they point at the type or at the attribute, so trybuild cannot check this one.
#[test]
fn a_key_that_is_not_derived_is_explained() {
    let errors = Package::new("programs").cargo("build").arg("--example=key-not-derived").exits_with(101).stderr;
    for text in [
        "error[E0277]: `stats_runtime::Keyed<Reason>` is not a kind of statistic",
        "^ use `Counter`, `Max`, `Min`, `Gauge`, `Ratio`, `Histogram`, `Timer` or `Keyed` from `stats_runtime`",
        "= note: the key of a `Keyed` is `str`, or an enum with `#[derive(Key)]`",
    ] {
        assert!(errors.contains(text), "no {text:?} in:\n{errors}");
    }
    let shown = errors.lines().filter(|line| line.starts_with("error") && !line.contains("could not compile"));
    assert_eq!(shown.count(), 1, "{errors}");
    assert!(["9:1", "10:16"].iter().any(|at| errors.contains(&format!("key-not-derived.rs:{at}\n"))), "{errors}");
}

#[test]
fn unusual_but_correct_use_compiles() {
    for name in ["module-with-other-items", "shadowed-prelude"] {
        Package::program(name).build().command().succeeds();
    }
}

#[test]
fn each_case_has_one_error() {
    let cases = std::fs::read_dir("tests/ui/fail").unwrap().map(|entry| entry.unwrap().path());
    let expectations: Vec<_> = cases.filter(|path| path.extension().is_some_and(|it| it == "stderr")).collect();
    assert!(!expectations.is_empty());
    for path in expectations {
        let text = std::fs::read_to_string(&path).unwrap();
        assert_eq!(text.lines().filter(|line| line.starts_with("error")).count(), 1, "{}", path.display());
    }
}
