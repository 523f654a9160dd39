//! Each misuse of the macros gives one error, with the same text whether statistics are on or off.

#[test]
fn misuse_is_explained() {
    trybuild::TestCases::new().compile_fail("tests/ui/fail/*.rs");
}

#[test]
fn unusual_but_correct_use_compiles() {
    trybuild::TestCases::new().pass("tests/ui/pass/*.rs");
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
