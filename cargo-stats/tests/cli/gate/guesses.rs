//! No guess decides a verdict.

use super::files::{check, llvm, sandbox};
use crate::support::fixture;

#[test]
fn dotted_json_gets_a_verdict_only_if_both_ways_to_read_it_agree() {
    let (both, one) = (r#"{"size.raw": 1200, "size.gzip": 480}"#, r#"{"size.raw": 1200}"#);
    for (base, new, flags, [unsaid, as_llvms, as_plain]) in [
        (both, one, "--lower size", [2, 0, 1]),
        (both, one, "--higher size", [1, 1, 1]),
        (one, both, "--lower size", [2, 1, 0]),
        (one, both, "--higher size", [0, 0, 0]),
        (r#"{"ratio.low": 0.5, "a.b": 1}"#, r#"{"ratio.low": 0.9, "a.b": 1}"#, "--exact", [1, 0, 1]),
    ] {
        let outcome = check("json", base, new, flags).exits(unsaid);
        assert_eq!(outcome.stderr.contains("--read-as"), unsaid == 2);
        check("json", base, new, &format!("{flags} --read-as llvm")).exits(as_llvms);
        check("json", base, new, &format!("{flags} --read-as plain")).exits(as_plain);
    }
    check("json", r#"{"ratio.low": 0.5}"#, r#"{"ratio.low": 0.9}"#, "--exact").exits(1);
}

#[test]
fn its_layout_its_extension_or_a_log_around_it_shows_it_to_be_llvms() {
    let (both, one) = (r#"{"size.raw": 1200, "size.gzip": 480}"#, r#"{"size.raw": 1200}"#);
    check("stats", both, one, "--lower size").exits(0);
    check("log", &format!("Compiling\n{both}\n"), &format!("Compiling\n{one}\n"), "--lower size").exits(0);
    check("json", &llvm(&[("A", 1), ("B", 2)]), &llvm(&[("A", 1)]), "--lower opt").exits(0);
}

#[cfg(unix)]
#[test]
fn the_doubt_holds_for_one_input_and_through_a_baseline() {
    use super::files::exec;
    let both = r#"{"size.raw": 1200, "size.gzip": 480}"#;
    let sandbox = sandbox(&[("c/a", both), ("c/b", both)]);
    exec(&sandbox, "--each c --lower size --save stats.toml").exits(0);
    exec(&sandbox, "--each c --lower size --against stats.toml").exits(0);
    sandbox.write("c/b", r#"{"size.raw": 1200}"#);
    exec(&sandbox, "--each c --lower size --against stats.toml").exits(2).says("--read-as");
    sandbox.write("c/b", r#"{"size.raw": 1200, "size.gzip": 0.5}"#);
    exec(&sandbox, "--each c --lower size --against stats.toml").exits(2).says("as a counter in some files");
}

#[test]
fn a_key_that_is_named_like_an_extreme_is_judged_only_once_its_merge_is_said() {
    for (key, flag, direction, new) in [
        ("MaxPartitions", "--max", "--lower", [10, 1]),
        ("maxrss", "--max", "--lower", [10, 1]),
        ("MinWidth", "--min", "--higher", [2, 11]),
    ] {
        let sandbox = sandbox(&[]);
        for (side, values) in [("base", [6, 6]), ("new", new)] {
            for (file, value) in values.into_iter().enumerate() {
                sandbox.write(&format!("{side}/{file}.stats"), llvm(&[(key, value), ("NumPromoted", 1)]));
            }
        }
        let gate = |base: &str, more: &str| sandbox.line(&format!("check {base} new {direction} {key} {more}"));
        gate("base", "").exits(2).says(flag).says("--sum");
        gate("base", &format!("{flag} {key}")).exits(1);
        gate("base", &format!("--sum {key}")).exits(0);
        sandbox.line("check base new --higher Promoted").exits(0);
        sandbox.line(&format!("check base/0.stats new/0.stats {direction} {key}")).exits(1);

        sandbox.line(&format!("show base {direction} {key} --save s.toml")).exits(2);
        sandbox.line("show base --save sum.json").exits(0);
        gate("sum.json", &format!("{flag} {key}")).exits(2).says("was saved as a sum");
        sandbox.line(&format!("show base {flag} {key} {direction} {key} --save s.toml")).exits(0);
        gate("s.toml", &format!("--sum {key}")).exits(2).says("on one side");
        gate("s.toml", &format!("{flag} {key}")).exits(1);
    }
}

#[test]
fn a_column_of_peaks_needs_no_flag_while_each_row_is_judged() {
    let (base, new) = ("test,peak / a,6 / b,6", "test,peak / a,10 / b,1");
    check("csv", base, base, "--lower peak").exits(0);
    check("csv", base, new, "--lower peak").exits(1);
    check("csv", base, new, "--lower peak --case-tolerance off").exits(2).says("--max");
    check("csv", base, new, "--lower peak --case-tolerance off --max peak").exits(1).prints("6 -> 10");
}

#[test]
fn a_last_row_named_like_a_total_is_judged_alone_and_is_in_no_total() {
    for flags in ["", "--case-tolerance off"] {
        let flags = format!("--lower spills {flags}");
        check("csv", "name,spills / add,0 / sum,0", "name,spills / add,0 / sum,7", &flags)
            .exits(1)
            .prints("sum    spills 0 -> 7");
        check("csv", "name,spills / add,0 / sum,0", "name,spills / sum,7 / add,0", &flags).exits(1);
    }
    let (base, new) = ("name,size / a,1 / b,2 / Total,3", "name,size / a,3 / b,2 / Total,5");
    check("csv", base, new, "--lower size --tolerance 2").exits(0).prints("3 -> 5");
    // If it is an input, the total moved by 4.
    let (base, new) = ("name,size / add,1 / sum,9", "name,size / add,3 / sum,11");
    check("csv", base, new, "--lower size --tolerance 2").exits(2).says("is not the sum of the other rows");
}

#[test]
fn summaries_may_be_several_rows_and_may_end_each_shard() {
    let files = [
        ("one.csv", "name,hits\nTotal:,60\nfib,30\nsum,10\nzip,20\nMean,20\n"),
        ("two.csv", "suite,name,hits\ns,a,40\ns,(TOTALS),40\nt,b,20\nt,Total (1 file),20\n"),
        ("shards/1.csv", "name,hits\na,100\nTotal,100\n"),
        ("shards/2.csv", "name,hits\nb,200\nTotal,200\n"),
        ("whole.csv", "name,hits\na,100\nb,200\nTotal,300\n"),
    ];
    for file in ["one.csv", "two.csv"] {
        sandbox(&files).line(&format!("show {file} --format csv")).exits(0).prints(",60,hits");
    }
    let saving = sandbox(&files);
    saving.line("show shards --exact --save s.toml").exits(0);
    saving.line("show shards/1.csv --exact --save s.toml").exits(2).says("`Total`");
    sandbox(&files).line("check whole.csv shards --exact").exits(0);
}

fn keyed(keys: impl Iterator<Item = (usize, u64)>, overflow: u64) -> String {
    let keys: serde_json::Map<_, _> = keys.map(|(key, count)| (format!("r{key}"), count.into())).collect();
    let statistic = serde_json::json!({
        "group": "g", "name": "K", "kind": "keyed", "better": "higher", "value": {"keys": keys, "overflow": overflow},
    });
    format!(
        r#"{{"format": "stats-record", "version": 1, "processes": 1, "complete": true, "statistics": [{statistic}]}}"#
    )
}

#[test]
fn whatever_needs_keys_that_did_not_fit_exits_2() {
    let sandbox =
        sandbox(&[("fits.json", &keyed([(0, 9)].into_iter(), 0)), ("d/over.json", &keyed([(0, 9)].into_iter(), 1))]);
    sandbox.write("over.stats", sandbox.line("show d --format json").exits(0).stdout);
    for line in [
        "check fits.json d",
        "check d fits.json",
        "check fits.json over.stats",
        "check over.stats over.stats --higher r0",
        "show d --unhit",
        "show d --by-file --cover",
        "show d --save stats.toml",
    ] {
        sandbox.line(line).exits(2).says("had more keys than fit");
    }
    sandbox.line("diff fits.json d").exits(0).prints("(other)");
}

#[test]
fn a_baseline_that_has_only_the_total_of_some_keys_is_judged_by_that() {
    let saved = fixture("baselines/version-1-keys.toml");
    let run = |first| keyed((0..2000).map(|key| (key, if key == 0 { first } else { 1 })), 0);
    let sandbox = sandbox(&[("same.json", &run(1)), ("worse.json", &run(0))]);
    sandbox.run(&["check", &saved, "same.json"]).exits(0).prints("added up as g.K.(other)");
    sandbox.run(&["check", &saved, "worse.json"]).exits(1).prints("2,000 -> 1,999");
    sandbox.run(&["check", &saved, "same.json", "--higher", "r7$"]).exits(2).says("has only their total");
}
