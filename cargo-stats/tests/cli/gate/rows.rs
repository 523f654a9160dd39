//! A program writes a table for each file of its corpus, and the rows come and go.

use super::files::{csv, for_seeds, inputs_of};
use crate::support::{Outcome, Sandbox};

/// Each file of the corpus holds the table that the program writes for it.
struct Tables(Sandbox);

impl Tables {
    /// Saves the tables as `s.toml` and `s.json`.
    fn saved(files: &[(&str, &str)]) -> Self {
        let tables = Self(Sandbox::new());
        files.iter().for_each(|(file, rows)| tables.set(file, rows));
        for base in ["s.toml", "s.json"] {
            tables.run(&format!("--each c --save {base}")).exits(0);
        }
        tables
    }

    fn set(&self, file: &str, rows: &str) {
        self.0.write(&format!("c/{file}"), csv(&format!("function,bytes / {rows}")));
    }

    fn run(&self, flags: &str) -> Outcome {
        self.0.line(&format!("exec --lower bytes {flags} -- sh -c 'cp $0 $RUST_STATS_DIR/t.csv' {{}}"))
    }

    /// The baseline and the record must give the same verdict.
    fn gate(&self, flags: &str) -> Outcome {
        let [baseline, record] =
            ["s.toml", "s.json"].map(|base| self.run(&format!("--each c --against {base} {flags}")));
        assert_eq!(baseline.code, record.code, "{baseline:?} {record:?}");
        baseline
    }
}

#[test]
fn a_new_row_of_a_file_that_both_sides_ran_is_compared_with_zero() {
    let tables = Tables::saved(&[("a", "f,200 / g,10"), ("b", "f,5000 / g,10")]);
    tables.set("new", "f,7 / g,8");
    tables.gate("").exits(0);
    tables.set("a", "f,90 / g,10 / h,1000");
    tables.gate("").exits(1).prints("a > h").prints("5,220 -> 6,110");
    tables.gate("--case-tolerance off").exits(1);
    tables.set("b", "f,1 / g,10");
    tables.gate("").exits(1).prints("0 -> 1,000");
    tables.gate("--accept 'bytes@a > h=1000'").exits(0);
}

#[test]
fn one_row_is_compared_with_the_sum_of_several() {
    let tables = Tables::saved(&[("a", "main,100 / f,50"), ("b", "main,100")]);
    tables.set("b", "main,50 / h,9");
    tables.gate("").exits(0).prints("250 -> 209");
    tables.set("a", "main,900");
    tables.gate("--accept '*'").exits(1).prints("150 -> 900");
    tables.set("a", "main,140");
    tables.gate("").exits(1).prints("gone");
    tables.gate("--accept '*@a'").exits(0);
}

#[test]
fn a_sum_of_rows_hides_no_empty_cell_and_no_maximum() {
    let tables = Tables::saved(&[("a", "main,100")]);
    tables.set("a", "main, / helper,5");
    tables.gate("").exits(1);
    tables.set("a", "main,400 / helper,10");
    assert!(!tables.gate("").exits(1).stdout.contains("second run"));

    tables.0.write("c/a", csv("function,bytes,min_align / f,1,16"));
    tables.run("--each c --higher min_align --save align.toml").exits(0);
    tables.0.write("c/a", csv("function,bytes,min_align / f,1,8 / g,0,8"));
    tables.run("--each c --higher min_align --against align.toml").exits(2).says("--min");
}

#[test]
fn rows_come_and_go_in_repeated_runs_too() {
    let tables = Tables::saved(&[("a", "main,100")]);
    let run = |flags: &str| {
        let noisy = "echo >> $0.runs; sed \"s/NOISE/$(($(wc -l < $0.runs) % 3))/\" $0 > $RUST_STATS_DIR/t.csv";
        tables
            .0
            .line(&format!("exec --each c/a --repeat 8 --lower bytes --tolerance 20 {flags} -- sh -c '{noisy}' {{}}"))
    };
    for base in ["f,10NOISE", "f,10NOISE / g,1"] {
        tables.set("a", base);
        run("--save noisy.json").exits(0);
        for (new_row, code) in [("1", 0), ("90", 1)] {
            tables.set("a", &format!("f,10NOISE / g,1 / h,{new_row}NOISE"));
            run("--against noisy.json").exits(code);
        }
    }
}

#[test]
fn files_of_tables_are_read_as_a_corpus_is() {
    let tables = Tables::saved(&[("a.csv", "main,1 / f,2"), ("b.csv", "main,3 / f,4")]);
    tables.0.line("show c --by-file --lower bytes --save files.toml").exits(0);
    tables.set("b.csv", "main,4 / f,3");
    tables.0.line("check files.toml c --by-file --lower bytes").exits(1).prints("b.csv > main");
    tables.set("b.csv", "main,3 / f,4 / sum,7");
    tables.gate("").exits(2).says("is new or is not the sum");
}

#[test]
fn the_rows_of_a_file_share_its_accepted_amount() {
    let tables = Tables::saved(&[("a", "f,100 / g,100 / h,100"), ("b", "f,900 / g,1")]);
    tables.set("a", "f,150 / g,150 / h,100");
    tables.set("b", "f,1 / g,1");
    assert!(!tables.gate("--accept bytes@a=99").exits(1).stderr.contains("matches nothing"));
    for lines in ["bytes@a=100", "bytes@a=50 --accept 'bytes@a > f=50'", "bytes@a=50%", "bytes@a"] {
        tables.gate(&format!("--accept {lines}")).exits(0);
    }
}

#[test]
fn a_row_is_renamed_only_within_its_file_or_with_it() {
    let tables = Tables::saved(&[("a", "f,1 / g,20 / h,30"), ("b", "f,40 / g,50")]);
    tables.set("a", "renamed,1 / g,20 / h,30");
    std::fs::rename(tables.0.path().join("c/b"), tables.0.path().join("c/d")).unwrap();
    tables.gate("").exits(0).prints("Renamed");
    tables.set("a", "g,20 / h,30");
    tables.set("new", "hot,1 / other,90");
    tables.gate("").exits(1).prints("gone");
    tables.gate("--accept '*'").exits(0);
}

#[test]
fn a_file_is_renamed_only_if_all_its_rows_are_the_same() {
    let tables = Tables::saved(&[("a", "f,3 / g,1"), ("b", "f,40 / g,50")]);
    std::fs::remove_file(tables.0.path().join("c/a")).unwrap();
    for rows in ["f,3 / g,9", "f,1 / g,3"] {
        tables.set("a2", rows);
        tables.set("z", "main,1 / x,700");
        tables.gate("").exits(1).prints("gone");
        tables.gate("--accept '*'").exits(0);
    }
}

#[test]
fn a_row_that_gains_a_number_fails_until_that_is_accepted() {
    let tables = Tables::saved(&[("a", "f,3 / g,")]);
    tables.set("a", "f,3 / g,500");
    tables.run("--each c --against s.json").exits(1).prints("new in a > g");
    tables.run("--each c --against s.json --accept 'bytes@a > g'").exits(0);
}

#[test]
fn a_save_drops_the_rows_that_a_file_no_longer_has_and_those_of_a_dropped_file() {
    let tables = Tables::saved(&[("a", "f,1 / g,2 / h,3"), ("b", "f,1 / g,2")]);
    tables.set("a", "f,1 / g,2");
    tables.run("--each 'c/a*' --save shard.json").exits(0);
    tables.0.line("show shard.json --lower bytes --save s.toml").exits(0).says("gone: a > h");
    tables.run("--each 'c/a*' --save s.toml --accept '*@b'").exits(0);
    assert_eq!(inputs_of(&tables.0.read("s.toml")), ["a", "a > f", "a > g"]);
}

#[test]
fn a_row_picks_its_file_and_a_table_needs_a_row() {
    let tables = Tables::saved(&[("a", "f,1 / g,2"), ("b", "f,0 / g,0")]);
    tables.0.write("cover.csv", tables.0.line("show s.json --cover --format csv").exits(0).stdout);
    tables.run("--each c --pick cover.csv --save picked.toml").exits(0);
    assert_eq!(inputs_of(&tables.0.read("picked.toml")), ["a", "a > f", "a > g"]);
    tables.0.write("c/b", "function,bytes\n");
    tables.run("--each c --against s.toml").exits(2).says("write a row of zeros");
}

#[test]
fn no_file_grows_by_more_than_its_line_accepts_whichever_rows_it_has() {
    let mut passes = 0;
    for_seeds(40, |random| {
        let mut table = || {
            let names = ["f", "g", "h"].into_iter().filter(|name| *name == "f" || random.bool()).collect::<Vec<_>>();
            let sizes: Vec<_> = names.iter().map(|_| random.i64(0..5)).collect();
            let rows: Vec<_> = names.iter().zip(&sizes).map(|(name, size)| format!("{name},{size}")).collect();
            (rows.join(" / "), sizes.iter().sum::<i64>())
        };
        let ((base, before), (new, after)) = (table(), table());
        let tables = Tables::saved(&[("a", &base), ("b", "f,100 / g,1")]);
        tables.set("a", &new);
        tables.set("b", "f,1 / g,1");
        let accepted = random.i64(0..4);
        let code = tables.gate(&format!("--accept bytes@a={accepted}")).code;
        assert!(code == Some(1) || code == Some(0) && after <= before + accepted, "{base} to {new}: {code:?}");
        passes += usize::from(code == Some(0));
    });
    assert!(passes > 0);
}

#[test]
fn a_row_stays_an_input_though_the_program_opens_a_case_of_its_name() {
    let sandbox = Sandbox::new();
    let record = serde_json::json!({
        "format": "stats-record", "version": 1, "processes": 1, "complete": true, "marks_inputs": true,
        "statistics": [{"group": "p", "name": "FOLDS", "kind": "counter", "better": "higher", "value": 3}],
        "cases": [{"path": ["f"], "values": {"p.FOLDS": 3}}, {"path": ["f", "loop"], "values": {"p.FOLDS": 1}}],
    });
    sandbox.write("record", record.to_string());
    let run = |rows: &str, flags: &str| {
        sandbox.write("c/a", csv(&format!("function,bytes,spills / {rows}")));
        let script = "cp $0 $RUST_STATS_DIR/t.csv; cp record $RUST_STATS_DIR/1.json";
        sandbox.line(&format!("exec --lower bytes --each c {flags} -- sh -c '{script}' {{}}"))
    };
    for base in ["s.toml", "s.json"] {
        run("f,100,1 / g,100,1", &format!("--save {base}")).exits(0);
        let gate = |rows| run(rows, &format!("--against {base}"));
        gate("f,100,1 / g,100,1").exits(0);
        gate("f,150,1 / g,50,1").exits(1).prints("a > f");
        gate("f,,1 / g,100,1").exits(1);
        assert_ne!(gate("f,, / g,100,1").code, Some(0));
    }
    assert_eq!(inputs_of(&sandbox.read("s.toml")), ["a", "a > f", "a > g"]);
    sandbox.line("show s.json --case loop --format json").exits(0).prints("\"p.FOLDS\": 1");
}

/// One process writes a table, and counts spills in a case for each of `cases`.
fn run_with_cases(sandbox: &Sandbox, rows: &str, cases: &[(&str, u64)], flags: &str) -> Outcome {
    let total: u64 = cases.iter().map(|(_, spills)| spills).sum();
    let cases = cases.iter().map(|(name, spills)| serde_json::json!({"path": [name], "values": {"p.SPILLS": spills}}));
    let record = serde_json::json!({
        "format": "stats-record", "version": 1, "processes": 1, "complete": true, "marks_inputs": true,
        "statistics": [{"group": "p", "name": "SPILLS", "kind": "counter", "better": "lower", "value": total}],
        "cases": cases.collect::<Vec<_>>(),
    });
    sandbox.write("out/1.json", record.to_string());
    sandbox.write("out/t.csv", csv(&format!("function,bytes / {rows}")));
    sandbox.line(&format!("exec {flags} -- sh -c 'cp out/* $RUST_STATS_DIR'"))
}

#[test]
fn a_new_row_does_not_take_a_case_of_its_name_out_of_the_total() {
    let sandbox = Sandbox::new();
    for base in ["s.toml", "s.json"] {
        run_with_cases(&sandbox, "f,1 / g,1", &[("f", 10)], &format!("--save {base}")).exits(0);
        let gate = |cases| run_with_cases(&sandbox, "f,1 / g,1 / h,1", cases, &format!("--against {base}"));
        gate(&[("f", 10)]).exits(0);
        gate(&[("f", 10), ("h", 50)]).exits(1).prints("10 -> 60");
    }
}

#[test]
fn some_rows_cannot_replace_what_was_counted_outside_all_rows() {
    let sandbox = Sandbox::new();
    let save = |rows, cases, flags: &str| {
        run_with_cases(&sandbox, rows, cases, &format!("--lower bytes --save s.toml {flags}"))
    };
    save("a,1 / b,1 / c,1", &[("parse", 100)], "").exits(0);
    let whole = sandbox.read("s.toml");
    for cases in [&[("parse", 10)][..], &[]] {
        save("b,1 / c,1", cases, "").exits(2).says("`p.SPILLS` is counted outside any input");
    }
    assert_eq!(sandbox.read("s.toml"), whole);
    save("b,1 / c,1", &[("parse", 10)], "--accept '*'").exits(0);
}
