//! Files as people save them.

use serde_json::{Value, json};

use super::{json, record, sample, show, table};
use crate::support::Sandbox;

fn samples() -> [String; 3] {
    let record = record(&[("Größe", "counter", "2"), ("K", "keyed", r#"{"keys": {"}": 1}, "overflow": 0}"#)]);
    [sample("stats/non_ascii.txt"), sample("stats/non_ascii.json"), record]
}

#[track_caller]
fn reads_the_same(samples: &[String], change: &str, save: impl Fn(&str) -> Vec<u8>) {
    for sample in samples {
        let outcome = show(save(sample), "record");
        assert_eq!(
            (outcome.stdout, outcome.stderr),
            (show(sample, "record").exits(0).stdout, String::new()),
            "{change}"
        );
    }
}

#[test]
fn encodings_and_line_endings_do_not_matter() {
    let utf16 = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().collect::<Vec<_>>();
    reads_the_same(&samples(), "UTF-16LE", |text| utf16(text).into_iter().flat_map(u16::to_le_bytes).collect());
    reads_the_same(&samples(), "UTF-16BE", |text| utf16(text).into_iter().flat_map(u16::to_be_bytes).collect());
    reads_the_same(&samples().map(|text| text.repeat(2)), "joined, each with a BOM", |text| {
        format!("\u{feff}{}", &text[..text.len() / 2]).repeat(2).into()
    });
    reads_the_same(&samples()[..1], "no-break spaces", |text| text.replace(' ', "\u{a0}").into());
    for ending in ["\r\n", "\r\r\n", "\r", "\n\n", " \t\n"] {
        reads_the_same(&samples(), ending, |text| text.replace('\n', ending).into());
    }
}

#[test]
fn what_is_added_to_each_line_does_not_matter() {
    for (before, after) in [
        ("    ", ""),
        ("\x1b[1;32m", "\x1b[0m"),
        ("2024-05-06T07:08:09.1234567Z ", ""),
        ("build\tRun tests\t2024-05-06T07:08:09.1234567Z ", ""),
        ("2024-05-06T07:08:09.123456Z 01E \x1b[0K", ""),
        ("[2024-05-06T07:08:09.123Z] ", ""),
        ("07:08:09  ", ""),
        ("#12 3.456 ", ""),
    ] {
        let save = |text: &str| text.lines().flat_map(|line| [before, line, after, "\n"]).collect::<String>().into();
        reads_the_same(&samples(), before, save);
    }
}

#[test]
fn logs_around_a_report_do_not_matter() {
    let log: &[u8] =
        b"3 files - compiled\nint f()\n{\n  return 1;\n}\n{\n}\n{}\n{\"reason\": \"built\", \"n\": [1]}\n\xff\0\n";
    reads_the_same(&samples(), "logs", |text| [log, text.as_bytes(), log].concat());
    reads_the_same(&samples(), "a long log", |text| [&log.repeat(4000), text.as_bytes()].concat());
    reads_the_same(&samples()[..2], "an unfinished line", |text| format!("working...{text}").into());

    let expected = json!({"coro-elide.The # of coroutine get elided.": 2});
    assert_eq!(json(show(sample("inputs/noisy.stderr"), "json")), expected);
}

#[test]
fn the_layout_of_json_does_not_matter() {
    let parse = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    reads_the_same(&samples()[1..], "on one line", |text| format!("log\n{}", parse(text)).into());
    reads_the_same(&samples()[1..], "sorted and indented", |text| format!("log\n{:#}", parse(text)).into());
}

#[test]
fn a_dash_is_standard_input() {
    let outcome = Sandbox::new().run_with_input(&["show", "-", "--format=json"], sample("inputs/appended.json"));
    assert_eq!(json(outcome), json!({"coro-elide.NumOfCoroElided": 42}));
    Sandbox::new().run_with_input(&["show", "-"], "{\n").exits(2).says("standard input:1: ");
}

#[test]
fn an_excerpt_is_read_with_a_warning() {
    for ending in ["\n", "\n...\n"] {
        let outcome = show(table("3 g - Row").trim_end().to_owned() + ending, "json").says("may be truncated");
        assert_eq!(json(outcome), json!({"g.Row": 3}));
    }
}
