//! Our bytes beside those that LLVM's serializer wrote for the same remarks.

use serde_json::Value;
use stats_runtime::remark;

use crate::support::{in_tests, read};
use crate::written;

fn fixture(name: &str) -> String {
    read(in_tests("fixtures/llvm/remarks").join(name))
}

/// Each remark of a case, with the record that LLVM wrote for it.
fn cases(name: &str) -> Vec<(Value, String)> {
    let cases: Vec<Value> = serde_json::from_str(&fixture(&format!("{name}.case.json"))).unwrap();
    let yaml = fixture(&format!("{name}.opt.yaml"));
    let records: Vec<_> = yaml.split_inclusive("\n...\n").map(str::to_owned).collect();
    assert!(!cases.is_empty() && cases.len() == records.len());
    cases.into_iter().zip(records).collect()
}

fn location(case: &Value) -> Option<(&str, u64, u64)> {
    let at = case.get("loc")?;
    Some((at["file"].as_str()?, at["line"].as_u64()?, at["column"].as_u64()?))
}

#[track_caller]
fn assert_writes(expected: &str, work: impl FnOnce()) {
    if let Some(yaml) = written(work) {
        assert_eq!(yaml, expected);
    }
}

/// The pass, name and function that the cases share.
macro_rules! case {
    ($kind:ident, $($rest:tt)*) => {
        remark!($kind, pass: "p", name: "N", function: "f", $($rest)*)
    };
}

#[test]
fn clangs_coroutine_remarks() {
    let expected: String = fixture("coro.opt.yaml").split_inclusive("\n...\n").take(2).collect();
    let (callee, caller, caller_presplit, elide_safe_attr) = ("_Z6calleev", "_Z5plainv", false, false);
    assert_writes(&expected, || {
        remark!(
            passed, pass: "coro-split", name: "CoroSplit", function: callee, loc: ("coro.cpp", 25, 0),
            "Split '{function}' (frame_size={frame_size}, align={align})", function = callee, frame_size = 40, align = 8,
        );
        remark!(
            missed, pass: "coro-annotation-elide", name: "CoroAnnotationElide", function: caller,
            loc: ("coro.cpp", 28, 0),
            "'{callee}' not elided in '{caller}' (caller_presplit={caller_presplit}, elide_safe_attr={elide_safe_attr})",
        );
    });
}

#[test]
fn kinds_and_hotness() {
    let cases = cases("kinds");
    assert_writes(&cases[0].1, || case!(passed, ""));
    assert_writes(&cases[1].1, || case!(missed, ""));
    assert_writes(&cases[2].1, || case!(analysis, ""));
    for (case, record) in &cases[6..9] {
        let (function, hotness) = (case["function"].as_str().unwrap(), case["hotness"].as_u64().unwrap());
        // LLVM cannot read more than 32 bits.
        assert_writes(&record.replace("4294967297", "4294967295"), || {
            remark!(passed, pass: "p", name: "N", function: function, loc: location(case), hotness: hotness, "x");
        });
    }
}

#[test]
fn what_llvm_requires_is_never_empty() {
    let expected = "--- !Passed\nPass:            '<unknown>'\nName:            '<unknown>'\n\
                    DebugLoc:        { File: '<unknown>', Line: 1, Column: 2 }\nFunction:        '<unknown>'\n...\n";
    assert_writes(expected, || remark!(passed, pass: "", name: "", function: "", loc: ("", 1, 2), ""));
}

#[test]
fn keys_are_padded() {
    // A key of ours is an identifier.
    let expected = fixture("keys.opt.yaml").replace("  - two words:       v\n", "");
    assert_writes(&expected, || {
        case!(
            passed,
            "{k}{kkkkkkkkkkkkkk}{kkkkkkkkkkkkkkk}{kkkkkkkkkkkkkkkk}{kkkkkkkkkkkkkkkkk}\
             {kkkkkkkkkkkkkkkkkkkkkkkkkkkkkk}{größe}",
            k = 'v',
            kkkkkkkkkkkkkk = 'v',
            kkkkkkkkkkkkkkk = 'v',
            kkkkkkkkkkkkkkkk = 'v',
            kkkkkkkkkkkkkkkkk = 'v',
            kkkkkkkkkkkkkkkkkkkkkkkkkkkkkk = 'v',
            größe = 'v',
        );
    });
}

#[test]
fn values_are_quoted_as_llvm_does_unless_that_loses_them() {
    let (case, record) = &cases("quoting")[0];
    let (header, lines) = record.split_at(record.find("  - ").unwrap());
    let values = case["args"].as_array().unwrap().iter().map(|argument| argument["value"].as_str().unwrap());
    assert_eq!(values.len(), lines.lines().count() - 1);
    for (value, line) in values.zip(lines.lines()) {
        let line = match value {
            "yes" | "no" | "on" | "off" | "1_000" | "0b101" | "2024-01-01" | "tab\there" => {
                line.replace(value, &format!("'{value}'"))
            }
            "\x7f" => line.replace(value, "\\x7F"),
            _ => line.to_owned(),
        };
        assert_writes(&format!("{header}{line}\n...\n"), || case!(passed, "{V}", V = value));
    }
}

#[test]
fn a_block_is_used_where_it_keeps_the_text() {
    for (case, record) in cases("multiline").iter().filter(|(case, _)| case["args"][1].is_object()) {
        let value = case["args"][0]["value"].as_str().unwrap();
        let expected = if matches!(value, "a\nb" | "a\nb\n") {
            record.clone()
        } else {
            let (start, end) = (record.find(" |\n").unwrap(), record.find("  - After").unwrap());
            format!("{}{value:?}\n{}", &record[..start], &record[end..])
        };
        assert_writes(&expected, || case!(passed, "{V}{After}", V = value, After = 'x'));
    }
}

#[test]
fn long_locations_wrap() {
    for (case, record) in cases("wrap") {
        // Our values have no location of their own, and a plain comma would end the file's name.
        let header = record.split("Args:\n").next().unwrap().trim_end_matches("...\n").replace("a,b.rs", "'a,b.rs'");
        assert_writes(&format!("{header}...\n"), || case!(passed, loc: location(&case), ""));
    }
}
