//! A bad setting gives one warning that names it, and the report still goes to standard error.

use stats_runtime::ENABLED;

use crate::support::{Record, Run, read, when_on};
use crate::{DIR, FILE, FILTER, FORMAT, JSON, Setting, TEXT, Via, after_one_warning, reporter};

/// Standard error without the one warning, which must quote the last setting's value. Off, nothing is judged.
#[track_caller]
fn report_despite(via: Via, settings: &[(Setting, &str)]) -> String {
    let program = reporter();
    // Not even the superuser can write below a plain file.
    std::fs::write(program.file("plain-file"), "kept").unwrap();
    let output = via.count(&program, settings);
    assert_eq!(read(program.file("plain-file")), "kept");
    let (_, culprit) = settings.last().unwrap();
    if ENABLED { after_one_warning(&output, culprit) } else { output.stderr }
}

#[test]
fn an_unknown_format() {
    assert_eq!(report_despite(Via::Variable, &[(FORMAT, "yaml")]), when_on(TEXT));
}

#[test]
fn a_bad_regex() {
    for via in Via::BOTH {
        let report = report_despite(via, &[(FORMAT, "json"), (FILTER, "app(")]);
        assert_eq!(report, when_on(JSON), "{via:?}");
    }
}

#[test]
fn a_file_that_cannot_be_opened() {
    for via in Via::BOTH {
        let report = report_despite(via, &[(FORMAT, "json"), (FILE, "plain-file/report")]);
        assert_eq!(report, when_on(JSON), "{via:?}");
    }
}

#[test]
fn a_folder_that_cannot_be_made() {
    for via in Via::BOTH {
        let report = report_despite(via, &[(DIR, "plain-file/records")]);
        let steps = (!report.is_empty()).then(|| Record::parse(&report).statistic("app", "STEPS")["value"].clone());
        assert_eq!(steps, when_on(Some(1.into())), "{via:?}");
    }
}

#[test]
fn a_warning_comes_once_and_stays_on_one_line() {
    let program = reporter();
    for (setting, value) in [(FORMAT, "two\nlines"), (FILTER, "two\nlines("), (FILE, "two\nlines/report")] {
        let mut command = Via::Variable.command(&program, &[(FORMAT, "text"), (setting, value)]);
        let output = command.args(["is-active", "count", "flush"]).succeeds();
        let rest = if ENABLED { after_one_warning(&output, "lines") } else { output.stderr };
        assert_eq!(rest, when_on(TEXT), "{setting:?}");
    }
}

#[test]
#[cfg(unix)]
fn a_value_that_is_not_unicode() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

    let program = reporter();
    for (variable, _) in [FORMAT, FILTER] {
        let mut command = Via::Variable.command(&program, &[(FORMAT, "text")]);
        let output = command.env(variable, OsStr::from_bytes(b"\xff")).arg("count").succeeds();
        let rest = if ENABLED { after_one_warning(&output, variable) } else { output.stderr };
        assert_eq!(rest, when_on(TEXT), "{variable}");
    }
}
