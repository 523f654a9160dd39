//! Each variable and its twin in code.

use crate::support::{Run, if_on, read, when_on};
use crate::{DIR, FILE, FILTER, FORMAT, JSON, TEXT, Via, reporter};

#[test]
fn nothing_is_printed_unless_asked() {
    let program = reporter();
    let unasked: [&[_]; 6] = [
        &[],
        &[(FORMAT, "0")],
        &[(FORMAT, "0"), (FILE, "-")],
        &[(FORMAT, "")],
        &[(FILE, ""), (DIR, "")],
        &[(FILTER, "app")],
    ];
    for settings in unasked {
        let output = Via::Variable.count(&program, settings);
        assert_eq!(output.stdout + &output.stderr, "", "{settings:?}");
    }
}

#[test]
fn a_format_goes_to_standard_error() {
    let program = reporter();
    for via in Via::BOTH {
        for (format, report) in [("text", TEXT), ("json", JSON)] {
            let output = via.count(&program, &[(FORMAT, format)]);
            assert_eq!(output.stderr, when_on(report), "{via:?}");
            assert_eq!(output.stdout, "", "{via:?}");
        }
    }
}

#[test]
fn the_variable_takes_1_and_any_letter_case() {
    let program = reporter();
    for (value, report) in [("1", TEXT), ("TEXT", TEXT), ("Json", JSON)] {
        let output = Via::Variable.count(&program, &[(FORMAT, value)]);
        assert_eq!(output.stderr, when_on(report), "{value}");
    }
}

#[test]
fn a_file_is_appended_to_and_alone_means_text() {
    for via in Via::BOTH {
        let program = reporter();
        let file = program.file("out put.txt");
        let first = via.count(&program, &[(FILE, "out put.txt")]);
        let second = via.count(&program, &[(FILE, "out put.txt"), (FORMAT, "json")]);
        assert_eq!(first.stderr + &second.stderr, "", "{via:?}");
        assert_eq!(file.exists().then(|| read(&file)), if_on([TEXT, JSON].concat()), "{via:?}");
    }
}

#[test]
fn a_dash_is_standard_output() {
    let program = reporter();
    for via in Via::BOTH {
        let output = via.count(&program, &[(FILE, "-")]);
        assert_eq!(output.stdout, when_on(TEXT), "{via:?}");
        assert_eq!(output.stderr, "", "{via:?}");
        assert!(!program.file("-").exists());
    }
}

#[test]
fn a_filter_is_an_unanchored_regex_on_the_key() {
    let program = reporter();
    for via in Via::BOTH {
        for (pattern, report) in [
            (r"p\.ST", "{\n\t\"app.STEPS\": 1\n}\n"),
            ("(?i)largest$", "{\n\t\"size.LARGEST\": 40\n}\n"),
            ("^(app|size)", JSON),
            ("Number of steps", "{\n\n}\n"),
        ] {
            let output = via.count(&program, &[(FORMAT, "json"), (FILTER, pattern)]);
            assert_eq!(output.stderr, when_on(report), "{via:?} {pattern}");
        }
    }
}

#[test]
fn filtered_text_is_aligned_to_the_rows_that_remain() {
    let output = Via::Variable.count(&reporter(), &[(FORMAT, "text"), (FILTER, "app")]);
    let rows: Vec<_> = output.stderr.lines().skip(4).collect();
    assert_eq!(rows, when_on(vec!["1 app - Number of steps", ""]));
}

#[test]
fn code_overrides_the_variables() {
    let program = reporter();
    let variables = [(FORMAT, "text"), (FILE, "variable"), (DIR, "variable-dir"), (FILTER, "size")];
    let steps = ["print=json", "to-file=code", "to-dir=code-dir", "filter=.", "count"];
    Via::Variable.command(&program, &variables).args(steps).succeeds();

    assert!(!program.file("variable").exists());
    let files = ["variable-dir", "code-dir"].map(|name| crate::support::files_in(program.file(name)).len());
    assert_eq!(files, when_on([0, 1]));
    assert_eq!(std::fs::read_to_string(program.file("code")).ok(), if_on(JSON.into()));
}
