//! Work is counted once.

use super::files::{llvm, process, sandbox, saved};

#[test]
fn a_shard_that_is_there_twice_is_refused_and_nothing_is_saved() {
    let [before, after] = [10, 6].map(|folds| saved(&[("a", &[("FOLDS", folds)])]));
    let sandbox = sandbox(&[("base.json", &before), ("shards/1.json", &after), ("shards/1-retry.json", &after)]);
    sandbox.line("show base.json --save stats.toml").exits(0);
    let baseline = sandbox.read("stats.toml");
    for line in ["check stats.toml shards", "check shards stats.toml", "show shards --save stats.toml"] {
        sandbox.line(line).exits(2).says("the input `a` is in both").says("1.json").says("1-retry.json");
    }
    sandbox.line("show shards --save base.json").exits(2);
    assert_eq!((sandbox.read("stats.toml"), sandbox.read("base.json")), (baseline, before));
    sandbox.line("show shards --format json").exits(0).says("is in both").prints(": 6\n");
    sandbox.line("diff stats.toml shards").exits(0).says("is in both").prints("worse");
}

#[test]
fn so_is_a_row_in_two_tables_or_a_run_pasted_twice_into_one_file() {
    let (table, run) = ("test,size\na,100\n", saved(&[("a", &[("FOLDS", 6)])]));
    let twice = format!("{run}\n{run}\n");
    let sandbox = sandbox(&[("d/1.csv", table), ("d/2.csv", table), ("run.json", &run), ("twice.json", &twice)]);
    sandbox.write("base.csv", table);
    sandbox.line("check base.csv d --higher size").exits(2).says("the input `a` is in both");
    sandbox.line("check run.json twice.json").exits(2).says("twice.json:2");
}

#[test]
fn tables_with_other_columns_describe_the_same_input() {
    let sandbox = sandbox(&[("d/1.csv", "test,size\na,100\n"), ("d/2.csv", "test,time\na,7\n")]);
    sandbox.line("check d d --exact").exits(0).prints("2 judged statistics, over 1 case");
}

#[test]
fn a_file_that_is_named_twice_is_read_once() {
    let sandbox = sandbox(&[("d/run.json", &process(&[("FOLDS", 6)]))]);
    for paths in ["d/run.json d/run.json", "d/run.json ./d/../d/run.json", "d d/run.json", "d d"] {
        assert_eq!(sandbox.line(&format!("show {paths} --format json")).exits(0).prints(": 6\n").stderr, "");
    }
}

#[test]
fn reports_that_name_no_input_must_be_as_many_on_both_sides() {
    for write in [process, llvm] {
        let [before, after] = [10, 6].map(|folds| write(&[("FOLDS", folds)]));
        let sandbox = sandbox(&[("base/1.json", &before), ("new/1.json", &after), ("new/retry.json", &after)]);
        sandbox.line("check base new --higher FOLDS").exits(2).says("1 in the base, 2 in the new");
        sandbox.line("check new base --lower FOLDS").exits(2).says("2 in the base, 1 in the new");
        sandbox.line("check base new --higher FOLDS --allow-lost").exits(0);
        sandbox.line("show base --higher FOLDS --save stats.toml").exits(0);
        sandbox.line("check stats.toml new --higher FOLDS").exits(2);
    }
}

#[test]
fn two_files_of_plain_numbers_are_added_only_when_asked() {
    let files = [("base/a.json", 10), ("base/b.json", 10), ("new/a.json", 6), ("new/b.json", 15)];
    let sandbox = sandbox(&[]);
    for (name, folds) in files {
        sandbox.write(name, format!(r#"{{"folds": {folds}}}"#));
    }
    sandbox.line("check base new --higher folds").exits(2).says("--by-file").says("--sum");
    sandbox.line("check base new --higher folds --sum folds").exits(0);
    sandbox.line("check base new --higher folds --by-file").exits(1);

    for (name, text) in
        [("base/a", r#", "size": 9"#), ("base/b", r#", "size": 9"#), ("new/a", r#", "size": 12"#), ("new/b", "")]
    {
        sandbox.write(&format!("{name}.json"), format!(r#"{{"folds": 1{text}}}"#));
    }
    sandbox.line("check base new --lower size --sum size").exits(2).says("may be incomplete");
}

#[test]
fn shards_add_up_if_their_processes_outside_the_inputs_counted_nothing() {
    let sandbox = sandbox(&[]);
    let shard = |input: &str, outside: u64| {
        let record = serde_json::json!({
            "format": "stats-record", "version": 1, "processes": 2, "lost": 0, "complete": true, "marks_inputs": true,
            "statistics": [{"group": "p", "name": "FOLDS", "kind": "counter", "better": "higher", "value": 3 + outside}],
            "cases": [{"path": [input], "values": {"p.FOLDS": 3}, "input": {"processes": 1, "lost": 0}}],
        });
        sandbox.write(&format!("shards/{input}.json"), record.to_string());
    };
    for (outside, code) in [(0, 0), (1, 2)] {
        shard("a", outside);
        shard("b", outside);
        sandbox.line("check shards shards").exits(code);
    }
}

#[test]
fn saving_the_records_of_processes_does_not_hide_that_one_was_repeated() {
    let folds = |count| super::files::process(&[("FOLDS", count)]);
    let sandbox = sandbox(&[("base/1.json", &folds(10)), ("new/1.json", &folds(6)), ("new/2.json", &folds(6))]);
    for format in ["json", "toml"] {
        for side in ["base", "new"] {
            sandbox.line(&format!("show {side} --save {side}.{format}")).exits(0);
        }
        sandbox.line(&format!("check base.{format} new.{format}")).exits(2).says("1 in the base, 2 in the new");
    }
}
