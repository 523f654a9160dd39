//! Absent is not zero, and never a gain.

use super::files::{check, llvm, process, sandbox, saved};
use crate::input::table;

#[test]
fn an_empty_cell_fails_whatever_the_case_tolerance_and_is_in_neither_total() {
    let (base, new) = ("test,size / a,100 / b,50", "test,size / a,130 / b,");
    for flags in ["", "--case-tolerance off", "--case-tolerance 1000", "--tolerance 1000%"] {
        let outcome = check("csv", base, new, &format!("--lower size {flags}")).exits(1);
        assert!(!outcome.prints("no longer has a value in b").stdout.contains("better  "));
    }
    let accepting = |lines| check("csv", base, new, &format!("--lower size --case-tolerance off {lines}"));
    accepting("--accept size@b").exits(1).prints("100 -> 130");
    accepting("--accept size@b=50 --accept size=30").exits(1);
    accepting("--accept size@b --accept size=30").exits(0);
}

#[test]
fn a_cell_that_is_filled_hides_no_loss() {
    let (base, new) = ("test,folds / a,10 / b,", "test,folds / a,6 / b,50");
    check("csv", base, new, "--higher folds --case-tolerance off").exits(1).prints("10 -> 6");
    check("csv", base, "test,folds / a,10 / b,50", "--higher folds")
        .exits(0)
        .says("both of its totals leave out that input");
    check("csv", base, "test,folds / a,10 / b,50", "--exact --full")
        .exits(1)
        .prints("new in b")
        .prints("Stats-Accept: folds@b\n");
}

#[test]
fn an_empty_cell_is_no_gain_against_bare_totals() {
    let files =
        [("base/1.json", r#"{"size": 100}"#), ("base/2.json", r#"{"size": 50}"#), ("new.csv", "t,size\na,130\nb,\n")];
    sandbox(&files).line("check base new.csv --lower size --sum size").exits(2).says("`b` has no `size`");
}

#[test]
fn a_number_that_a_merged_baseline_lacks_for_one_input_asks_for_a_save() {
    let sandbox =
        sandbox(&[("old.csv", "test,size,folds\na,1,7\nb,2,\n"), ("new.csv", "test,size,folds\na,1,7\nb,2,7\n")]);
    sandbox.line("show old.csv --higher folds --lower size --save stats.toml").exits(0);
    sandbox.line("check stats.toml new.csv --higher folds --lower size").exits(2).says("for `b`").says("save it again");
}

#[cfg(unix)]
#[test]
fn a_statistic_that_one_input_no_longer_declares_is_not_zero_there() {
    use super::files::exec;
    for spills in [50, 0] {
        let both = process(&[("SPILLS", spills), ("FOLDS", 1)]);
        let sandbox = sandbox(&[("c/a", &both), ("c/b", &both)]);
        for file in ["stats.toml", "base.json"] {
            exec(&sandbox, &format!("--each c --save {file}")).exits(0);
        }
        sandbox.write("c/b", process(&[("FOLDS", 1)]));
        exec(&sandbox, "--each c --save new.json").exits(0);
        for file in ["stats.toml", "base.json"] {
            exec(&sandbox, &format!("--each c --against {file}")).exits(1).prints("no longer has a value in b");
            sandbox.line(&format!("check {file} new.json --case-tolerance off")).exits(1);
        }
        exec(&sandbox, "--each c --save stats.toml").exits(0);
        exec(&sandbox, "--each c --against stats.toml").exits(0);
    }
}

#[test]
fn one_of_llvms_reports_beside_a_number_does_not_make_it_optional() {
    let report = llvm(&[("N", 1)]);
    for (name, with, without) in [
        ("n.json", r#"{"size": 5, "other": 1}"#.into(), r#"{"other": 1}"#.into()),
        ("record.json", process(&[("size", 5), ("FOLDS", 1)]), process(&[("FOLDS", 1)])),
    ] {
        let sandbox = sandbox(&[("base/a.stats", &report), ("new/a.stats", &report)]);
        sandbox.write(&format!("base/{name}"), with);
        sandbox.write(&format!("new/{name}"), without);
        sandbox.line("check base new --lower size").exits(1).prints("no longer declared");
    }
}

#[test]
fn a_new_input_does_not_hide_a_maximum_outside_any_input() {
    let base = saved(&[("", &[("DEPTH", 5)]), ("a", &[("DEPTH", 1)])]);
    let new =
        |in_new_input| saved(&[("", &[("DEPTH", 50)]), ("a", &[("DEPTH", 1)]), ("b", &[("DEPTH", in_new_input)])]);
    check("json", &base, &new(100), "").exits(2).says("its value outside the inputs is unknown");
    check("json", &base, &new(7), "").exits(1).prints("5 -> 50");
    let only_inputs = saved(&[("a", &[("DEPTH", 1)]), ("b", &[("DEPTH", 100)])]);
    check("json", &saved(&[("a", &[("DEPTH", 1)])]), &only_inputs, "").exits(0);
}

#[test]
fn a_table_beside_a_record_is_read_too() {
    let record = process(&[("FOLDS", 1)]);
    for table in ["bytes\nN\n", "file,bytes\nout.js,N\n"] {
        let [before, after] = ["100", "900"].map(|bytes| table.replace('N', bytes));
        let files =
            [("base/r.json", &*record), ("new/r.json", &record), ("base/size.csv", &before), ("new/size.csv", &after)];
        sandbox(&files).line("check base new --exact").exits(1).prints("100 -> 900");
        sandbox(&files).line("check base base --exact").exits(0);
    }
}

const ROWS: [&str; 4] = ["7 a - Loads", "7 b - Stores", "7 b - Copies", "7 c - Spills"];

/// A text report of these rows, without the blank line that closes it.
fn unclosed(rows: &[&str]) -> String {
    table(&rows.join("\n")).trim_end().to_owned() + "\n"
}

#[test]
fn the_rows_that_a_text_report_may_have_lost_are_not_zero() {
    let whole = table(&ROWS.join("\n"));
    for kept in 1..ROWS.len() {
        let cut = unclosed(&ROWS[..kept]);
        check("txt", &whole, &cut, "--lower .").exits(2).says("new.txt:").says("may be truncated");
        check("txt", &cut, &whole, "--higher .").exits(2).says("base.txt:").says("may be truncated");
        check("txt", &whole, &cut, "--lower Loads").exits(0);

        // Another report has the same keys, so the sum only falls.
        let files = [("base/1.txt", &*whole), ("base/2.txt", &whole), ("new/1.txt", &whole), ("new/2.txt", &cut)];
        let sandbox = sandbox(&files);
        sandbox.line("check base new --lower .").exits(2).says("may be truncated");
        sandbox.line("check base new --lower . --by-file").exits(2).says("may be truncated");
        sandbox.line("show new --save new.json").exits(2).says("was not saved");
        sandbox.line("show new --save new.toml --lower .").exits(2).says("was not saved");
    }
}

#[test]
fn a_text_report_that_lacks_only_its_blank_line_is_judged() {
    let whole = table(&ROWS.join("\n"));
    check("txt", &whole, &unclosed(&ROWS), "--lower .").exits(0);
    // The rows are sorted, so the first group cannot be in a part that was cut off.
    check("txt", &whole, &unclosed(&ROWS[1..]), "--lower .").exits(0);
    check("txt", &whole, &unclosed(&ROWS[1..]), "--higher .").exits(1);
}

#[test]
fn a_report_that_is_not_read_on_either_side_passes_no_gate() {
    let log = |spills| {
        llvm(&[("SPILLS", 1)]) + &llvm(&[("SPILLS", spills)]).replace('\t', "job 7 | \t").replace(['{', '}'], "")
    };
    check("log", &log(5), &log(50), "--lower SPILLS").exits(2).says("may be missing").says("have a prefix");
}

#[test]
fn a_null_among_llvms_reports_is_no_zero() {
    let whole = llvm(&[("LOADS", 1), ("SPILLS", 100)]);
    for null in [whole.replace("100", "null"), r#"{"opt.LOADS": 1, "opt.SPILLS": null}"#.into()] {
        let files = [("base/1.json", &*whole), ("base/2.json", &whole), ("new/1.json", &whole), ("new/2.json", &null)];
        for flags in ["", "--by-file"] {
            sandbox(&files)
                .line(&format!("check base new --allow-lost --lower SPILLS {flags}"))
                .exits(2)
                .says("is null in one file");
        }
    }
}

#[test]
fn growth_passes_no_input_that_lacks_its_number_or_its_size() {
    let growth = |last: &str| {
        let table = format!("input,size,work\na,10,10\nb,20,20\nc,40,40\nd,80,80\ne,160,160\n{last}\n");
        sandbox(&[("runs.csv", &table)]).line("growth runs.csv --size size --max-exponent 1.3")
    };
    growth("f,320,320").exits(0);
    for last in ["f,320,", "f,,102400", "f,,"] {
        growth(last).exits(2).says("`f` lacks `work` or the size");
    }
}

#[test]
fn a_baseline_that_is_cut_anywhere_is_refused() {
    let sandbox = sandbox(&[("base.csv", "input,folds\na,10\nb,100\n"), ("new.csv", "input,folds\na,10\nb,50\n")]);
    sandbox.line("show base.csv --higher folds --save whole.toml").exits(0);
    let whole = sandbox.read("whole.toml");
    sandbox.line("check whole.toml new.csv --higher folds").exits(1);
    for length in 0..whole.trim_end().len() {
        sandbox.write("cut.toml", &whole[..length]);
        sandbox.line("check cut.toml new.csv --higher folds").exits(2);
    }
    sandbox.line("show cut.toml").exits(2);
    sandbox.write("cut.toml", whole.replace("version = 2", "version = 1").trim_end_matches("0\n\n[end]\n"));
    sandbox.line("check cut.toml new.csv --higher folds").exits(2).says("its last number may be cut short");
}

#[test]
fn a_table_that_may_be_cut_within_its_last_number_can_fail_but_not_pass() {
    let whole = "input,size\na,10\nb,100\n";
    for cut in ["input,size\na,10\nb,10", "input,size\na,10\nb,100", "input,size\na,10\nb,\"10"] {
        let sandbox = sandbox(&[("whole.csv", whole), ("cut.csv", cut)]);
        for line in ["check whole.csv cut.csv --lower size", "check cut.csv whole.csv --higher size"] {
            sandbox.line(line).exits(2).says("cut.csv:3: the table has no final newline");
        }
        sandbox.line("show cut.csv --save run.json").exits(2).says("was not saved");
        sandbox.line("show cut.csv").exits(0);
    }
    let sandbox = sandbox(&[("whole.csv", whole), ("worse.csv", "input,size\na,11\nb,100")]);
    sandbox.line("check whole.csv worse.csv --lower size").exits(1);
    // A workload that ends well has not been cut short.
    sandbox.line("exec --against worse.csv --lower size -- sh -c 'cp worse.csv $RUST_STATS_DIR'").exits(2);
    sandbox.line("exec --against whole.csv --higher size -- sh -c 'cp worse.csv $RUST_STATS_DIR'").exits(0);
}

#[test]
fn a_report_that_is_wrapped_in_another_format_passes_no_gate() {
    let quoted = |text: &str| serde_json::to_string(text).unwrap();
    let docker = |text: &str| text.split_inclusive('\n').map(|it| format!("{{\"log\":{}}}\n", quoted(it))).collect();
    let journal = |text: &str| text.lines().map(|it| format!("{{\"MESSAGE\":{}}}\n", quoted(it))).collect();
    let logfmt = |text: &str| format!("level=info msg={}\n", quoted(text));
    let xml = |text: &str| format!("<system-err>{}</system-err>\n", text.replace('"', "&quot;").replace('\n', "&#10;"));
    let wrappers: [&dyn Fn(&str) -> String; 4] = [&docker, &journal, &logfmt, &xml];
    let reports = [llvm(&[("SPILLS", 50)]), table("50 opt - Spills"), process(&[("SPILLS", 50)])];
    let wrapped = wrappers.iter().flat_map(|wrap| reports.iter().map(|report| wrap(report)));
    for text in wrapped.chain([format!("{{\"stats\": {}}}\n", reports[0])]) {
        let plain = llvm(&[("SPILLS", 1)]);
        let sandbox = sandbox(&[("base/a.log", &plain), ("new/a.log", &plain), ("new/b.log", &text)]);
        sandbox.line("check base new --lower SPILLS").exits(2).says("b.log");
    }
}

#[test]
fn a_log_that_has_lost_its_report_is_no_new_input() {
    let report = |size: u64| llvm(&[("SIZE", size), ("SPILLS", size)]);
    let sandbox = sandbox(&[("base/notes.txt", "Hello\n"), ("new/notes.txt", "Hello\n")]);
    for size in [10, 20, 40, 80, 160, 320] {
        sandbox.write(&format!("base/{size}.log"), report(size));
        sandbox.write(&format!("new/{size}.log"), report(size));
    }
    sandbox.line("check base new --lower SPILLS --by-file").exits(0);
    sandbox.write("base/320.log", "");
    sandbox.line("check base new --lower SPILLS --by-file").exits(2).says("`320.log` left no record on the base");
    std::fs::remove_file(sandbox.path().join("base/notes.txt")).unwrap();
    sandbox.line("growth base --size opt.SIZE --max-exponent 1.3").exits(2).says("`320.log` lacks");
}

#[test]
fn a_report_that_repeats_a_flushed_one_is_not_added_to_it() {
    let json = (llvm(&[("FOLDS", 5)]), llvm(&[("FOLDS", 6)]).replace("{\n", "{\n\t\"(stats).REPEAT\": 1,\n"));
    let row = "1 (stats) - This report replaces an earlier one of the same process";
    let text = (table("5 opt - Folds"), table(&format!("{row}\n6 opt     - Folds")));
    for (first, last) in [json, text] {
        let sandbox = sandbox(&[("both.log", &format!("{first}{last}")), ("first.log", &first), ("last.log", &last)]);
        for files in ["both.log", "first.log last.log"] {
            sandbox.line(&format!("show {files}")).exits(2).says("this report repeats the counts");
        }
        sandbox.line("show last.log").exits(0);
    }
}

#[test]
fn rows_that_other_output_has_separated_from_their_report_are_no_gain() {
    let whole = table("1 regalloc - Copies\n5 regalloc - Spills");
    for before in ["1 regalloc", "5 regalloc"] {
        let interrupted = whole.replace(before, &format!("\nwarning: unused variable\n\n{before}"));
        check("log", &whole, &interrupted, "--lower Spills").exits(2).says("other output interrupts the report");
    }
}

#[test]
fn growth_passes_no_family_of_inputs_that_is_steeper_than_the_rest() {
    let sizes = [100, 200, 400, 800, 1600, 3200].into_iter().flat_map(|size| [size; 4]).enumerate();
    let rows: String = sizes.map(|(at, n)| format!("i{at},{n},{}\n", if at % 4 == 0 { n * n } else { n })).collect();
    sandbox(&[("runs.csv", &format!("input,size,work\n{rows}"))])
        .line("growth runs.csv --size size --max-exponent 1.3")
        .exits(2)
        .says("cannot tell whether `work`");
}

#[test]
fn a_null_in_one_file_does_not_erase_the_number_of_another() {
    let sandbox =
        sandbox(&[("run/1.json", r#"{"bytes": 2500, "n": 1}"#), ("run/2.json", r#"{"bytes": null, "n": 1}"#)]);
    sandbox.line("show run --sum .").exits(0).prints("2,500").says("in only 1 of 2 files");
    sandbox.line("show run --sum . --lower . --save s.toml").exits(2).says("in only 1 of 2 files");
}

#[test]
fn a_judged_number_in_a_file_that_is_passed_over_passes_no_gate() {
    for (name, text) in [
        ("2.json", r#"{"peak": 900.5}"#),
        ("2.json", r#"[{"name": "peak", "value": 900.5}]"#),
        ("2.json", r#"{"peak": "900 kB"}"#),
        ("2.json", &format!(r#"{{"log": "{}", "runs": [], "peak": 900}}"#, "x".repeat(2 << 20))),
        ("2.txt", r#"{"peak": 900}"#),
        ("2.txt", "input\tpeak\na\t900\n"),
    ] {
        let sandbox = sandbox(&[("run/1.json", r#"{"peak": 10, "size": 1}"#), (&format!("run/{name}"), text)]);
        for line in ["check run run", "check run run --by-file", "show run --save s.toml"] {
            sandbox.line(&format!("{line} --lower peak --max peak")).exits(2).says("which is passed over");
        }
        sandbox.line("check run run --lower size --max peak").exits(0);
    }
}
