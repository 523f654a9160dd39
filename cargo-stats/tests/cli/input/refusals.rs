use super::{record, refused, sample, show, table};
use crate::support::Sandbox;

const JSON: &str = "{\n\t\"g.A\": 1,\n\t\"g.B\": 20\n}\n";

#[test]
fn truncated_json_is_refused_even_beside_a_whole_report() {
    let cut = &JSON[..JSON.len() - 4];
    refused(format!("{JSON}{cut}"), "in:7: the report is truncated: the `{` on line 5 is never closed");
    refused(format!("{cut}{JSON}"), "truncated");
    refused(format!("{}{JSON}", &JSON[2..]), "in:1: the report is truncated");

    let record = record(&[("A", "counter", "1"), ("B", "counter", "2")]);
    refused(&record[..record.len() - 3], "in:3: the report is truncated");
    refused(format!("{}{record}", record.split_once('\n').unwrap().1), "in:1: ");
}

#[test]
fn truncated_text_is_refused() {
    let text = table(" 1 g    - First\n20 long - Second");
    let up_to = |piece| &text[..text.find(piece).unwrap()];
    refused(up_to("cond"), "in:6: the report is truncated: the file ends within a row");
    refused(up_to("ng - "), "in:6: expected a row");
    refused(up_to("20"), "in:5: the report is truncated: no blank line closes it");
    refused(up_to(" 1 g"), "in:4: the report is truncated: no row follows its banner");
    refused(format!("{text}{}", up_to("Collected")), "in:9: the report is truncated: the file ends within a banner");
    refused(format!("{}{text}", up_to("cond")), "in:6: the report is truncated: another starts within this row");
}

#[test]
fn a_damaged_row_is_not_passed_over() {
    refused(table("1,204 g - Row"), "in:5: expected a row, `value group - description`, but found `1,204 g - Row`");
    refused(table("1 g - First\nwarning: unused\n2 g - Second"), "in:7: other output interrupts the report");
    for damage in ["\"20\"", "null", "2 0", "NaN", "1e30"] {
        refused(format!("{JSON}{}", JSON.replace("20", damage)), "in:7: not a statistic in LLVM's JSON");
    }
    refused(format!("{JSON}{{\"g.A\": \"1\"}}"), "in:5: not a statistic in LLVM's JSON: expected a number");
    refused(JSON.replace("g.B", "B") + JSON, "in:3: not a statistic in LLVM's JSON: a key must be `group.name`");
    refused(format!("{JSON}{}", JSON.replace('"', "'")), "in:6: not a statistic in LLVM's JSON: key must be a string");
    refused(format!("[\n{},\n{JSON}]", JSON.trim_end()), "in:1: this report is inside other JSON");
}

#[test]
fn a_records_fault_has_its_line_in_the_file() {
    let bad = record(&[("A", "counter", "1"), ("B", "counter", "-1")]);
    refused(bad.replacen("1}", "true}", 1), "in:2: cannot read the record: in `g.A`");
    refused(bad.replace("1}", "1 2}"), "in:2: malformed record: expected `,` or `}`");
    refused(format!("log\nlog\n{bad}"), "in:5: cannot read the record: in `g.B`, `value` should be an integer");
    refused(
        format!("log\n{}", bad.replace("\"version\": 1", "\"version\": 2")),
        "in:2: cannot read the record: this record has version 2",
    );
}

#[test]
fn foreign_files_are_refused() {
    refused("", "in:1: the file is empty");
    refused("\nkey value\na 1\n", "in:2: not statistics: found no record");
    refused(r#"{"width": 80, "font": "mono"}"#, "in:1: not statistics");
    refused(b"\x7fELF\x02\x01\0\xff", "in:1: not statistics: it is not text");
    refused(sample("remarks/coro.opt.yaml"), "`cargo stats remarks`");
    Sandbox::new().run(&["show", "missing.json"]).exits(2).says("error: missing.json: ");
}

#[test]
fn limits_are_enforced() {
    refused(format!("{{\"a\": {}", "[".repeat(100_000)), "in:1: the report is truncated");
    let deep = "[".repeat(200) + &"]".repeat(200);
    refused(record(&[("A", "later", &deep)]), "in:2: malformed record: recursion limit exceeded");
    refused(vec![b'x'; (64 << 20) + 1], "in:1: this line is over the limit of 64 MiB");
}

#[test]
fn formats_that_are_not_read_are_named() {
    let mlir =
        table("FoldPass\n  (S) 4 folded - Additions folded").replace("Statistics Collected", "Pass statistics report");
    refused(&mlir, "in:2: this is MLIR's");
    refused(r#"{"tests": [{"name": "a", "code": "PASS", "metrics": {"g.N": 4.0}}]}"#, "in:1: these are lit's");
    show(mlir + &table("1 g - Row"), "json").exits(0).prints("g.Row").says("warning: in:2: this is MLIR's");
}
