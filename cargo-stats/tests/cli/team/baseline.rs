//! `--save NAME.toml`.

use std::fs;

use crate::support::{Outcome, Sandbox, fixture};

/// Each input is the numbers that the workload writes.
fn corpus() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, bytes) in [("a", 1), ("sub/b", 2), ("sub/c", 0)] {
        sandbox.write(&format!("corpus/{name}"), format!(r#"{{"bytes": {bytes}, "other": 7}}"#));
    }
    sandbox
}

fn exec(sandbox: &Sandbox, flags: &str) -> Outcome {
    sandbox.line(&format!("exec {flags} -- sh -c 'cp $0 $RUST_STATS_DIR/out.json' {{}}"))
}

const SAVED: &str = r#"version = 2
folders = ["corpus"]

[statistics]
"bytes" = { kind = "decimal", origin = "plain" }

[input."a"]
"bytes" = 1

[input."sub/b"]
"bytes" = 2

[input."sub/c"]
"bytes" = 0

[end]
"#;

#[test]
fn it_has_only_what_is_judged_and_the_advice_replaces_it() {
    let sandbox = corpus();
    exec(&sandbox, "--each corpus --save s.toml").exits(2).says("every statistic is noisy or has no direction");
    exec(&sandbox, "--each corpus --lower bytes --save s.toml").exits(0);
    assert_eq!(sandbox.read("s.toml"), SAVED);
    exec(&sandbox, "--each corpus --lower 'bytes|other' --against s.toml")
        .exits(2)
        .says("`other`, which is not in the baseline");

    sandbox.write("corpus/sub/c", r#"{"bytes": 3}"#);
    let failure = exec(&sandbox, "--each corpus --lower bytes --against s.toml").exits(1).stdout;
    sandbox
        .line(failure.lines().find_map(|line| line.strip_prefix("To accept the change: cargo stats ")).unwrap())
        .exits(0);
    assert_eq!(sandbox.read("s.toml"), SAVED.replace("= 0", "= 3"));
}

#[test]
fn a_part_of_the_corpus_keeps_the_rest_that_still_exists() {
    let sandbox = corpus();
    for part in ["corpus/a", "corpus/sub", "corpus/sub/b", "'corpus/sub/*'"] {
        sandbox.write("s.toml", SAVED);
        exec(&sandbox, &format!("--each {part} --lower bytes --save s.toml")).exits(0);
        assert_eq!(sandbox.read("s.toml"), SAVED);
        exec(&sandbox, &format!("--each {part} --lower bytes --against s.toml"))
            .exits(1)
            .prints("Run the whole corpus");
    }
    fs::remove_file(sandbox.path().join("corpus/sub/c")).unwrap();
    exec(&sandbox, "--each corpus/a --lower bytes --save s.toml").exits(0).says("gone: sub/c");
    assert_eq!(sandbox.read("s.toml"), SAVED.replace("\n[input.\"sub/c\"]\n\"bytes\" = 0\n", ""));
}

#[test]
fn conflicts_are_refused_with_the_command_that_mends_them() {
    let sandbox = corpus();
    sandbox.write(
        "s.toml",
        SAVED.replace("\"bytes\" = 2\n", "<<<<<<< HEAD\n\"bytes\" = 5\n=======\n\"bytes\" = 6\n>>>>>>> b\n"),
    );
    sandbox.line("show s.toml").exits(2).says("s.toml:11: this baseline has conflict markers");
    let refusal = exec(&sandbox, "--each corpus --lower bytes --against s.toml").exits(2).stderr;
    sandbox.line(refusal.split_once("anew: cargo stats ").unwrap().1).exits(0);
    assert_eq!(sandbox.read("s.toml"), SAVED);
}

#[test]
fn other_toml_and_later_versions_are_not_replaced() {
    let sandbox = corpus();
    for (text, why) in [("[package]\nname = 'a'\n", "would replace"), (&SAVED.replace("n = 2", "n = 3"), "version 3")] {
        sandbox.write("s.toml", text);
        exec(&sandbox, "--each corpus --lower bytes --save s.toml").exits(2).says(why);
        assert_eq!(sandbox.read("s.toml"), text);
    }
}

#[test]
fn damage_is_refused_by_line() {
    for (text, why) in [
        (format!("{SAVED}\n[input.\"a\"]\n"), ":18: "),
        (SAVED.replace("\" = 2", "\" = \"two\""), ":11: "),
        (SAVED.replace("\"bytes\" = 2", "\"bites\" = 2"), "not among the [statistics]"),
        (SAVED.replace("[input.\"sub/c", "[inputs.\"sub/c"), "no such key or table"),
        (SAVED.replace("decimal", "novel"), ":5: "),
    ] {
        Sandbox::new().run_with_input(&["show", "-"], text).exits(2).says(why);
    }
}

#[test]
fn version_1_opens_whole() {
    let (sandbox, path) = (Sandbox::new(), fixture("baselines/version-1.toml"));
    sandbox
        .run(&["show", &path, "--exact", "--save", "again.toml", "--format=json"])
        .exits(0)
        .prints("\"kinds.COUNTER\": 18446744073709551615,")
        .prints("\"kinds.KEYED.x + 0\": 5,")
        .prints("\"kinds.HISTOGRAM.max\": 9,")
        .says("1 input failed: crash.ir");
    assert_eq!(
        sandbox.read("again.toml"),
        fs::read_to_string(path).unwrap().replace("version = 1", "version = 2") + "\n[end]\n"
    );
}

#[test]
fn version_2_opens_whole() {
    let (sandbox, text) = (Sandbox::new(), fs::read_to_string(fixture("baselines/version-2.toml")).unwrap());
    sandbox.write("s.toml", &text);
    sandbox.line("show s.toml --exact --save s.toml --format json").exits(0).prints("\"opt.FOLDS\": 17,");
    assert_eq!(sandbox.read("s.toml"), text);
}

#[test]
fn a_formatter_changes_nothing() {
    let sandbox = corpus();
    let (head, inputs) = SAVED.split_at(SAVED.find("[input").unwrap());
    let (keys, statistics) = head.split_at(head.find("[statistics]").unwrap());
    for formatted in [
        format!("folders = ['corpus']\nversion = 2\n\n{inputs}\n{statistics}"),
        SAVED.replace("[statistics]", "[\"statistics\"]").replace("[input.", "[\"input\"."),
        SAVED.replace('"', "'").replace("'bytes'", "  bytes").replace("version", "'version'"),
        format!("# Saved by CI\n{keys}statistics.bytes = {{ origin = 'plain', kind = 'decimal' }}\n\n{inputs}"),
    ] {
        sandbox.write("s.toml", &formatted);
        exec(&sandbox, "--each corpus --lower bytes --against s.toml").exits(0).prints("over 3 cases");
        exec(&sandbox, "--each corpus/a --lower bytes --save s.toml").exits(0);
        let comment = formatted.split_inclusive('\n').next().filter(|line| line.starts_with('#')).unwrap_or_default();
        assert_eq!(sandbox.read("s.toml"), format!("{comment}{SAVED}"), "{formatted}");
    }
}

#[test]
fn a_pattern_that_ends_in_a_slash_matches_folders() {
    let sandbox = corpus();
    let line = "exec --each 'corpus/*/' --cases -- sh -c 'cp $0/b $RUST_STATS_DIR/out.json' {}";
    sandbox.line(line).exits(0).prints("with 1 case").prints("\nsub ");
}

#[test]
fn a_failing_gate_does_not_save_into_the_folder_that_is_its_base() {
    let sandbox = corpus();
    exec(&sandbox, "--each corpus --save base/s.json").exits(0);
    sandbox.write("corpus/a", r#"{"bytes": 9}"#);
    (0..2).for_each(|_| _ = exec(&sandbox, "--each corpus --lower bytes --against base --save base/s.json").exits(1));
}

#[test]
fn a_baseline_does_not_pretend_to_have_what_it_lacks() {
    let sandbox = corpus();
    exec(&sandbox, "--each corpus --exact --save s.toml").exits(0);
    exec(&sandbox, "--each corpus/a --lower bytes --save s.toml").exits(2).says("would lose `other`");
    sandbox.write(
        "r.json",
        r#"{"format": "stats-record", "version": 1, "processes": 1, "complete": true,
        "statistics": [{"group": "g", "name": "N", "kind": "counter", "value": 1}],
        "cases": [{"path": ["a"], "values": {"g.N": 1}}, {"path": ["a", "main"], "values": {"g.N": 1}}]}"#,
    );
    sandbox.line("show r.json --exact --save r.toml").exits(0);
    sandbox.line("check r.toml r.json --exact --case main").exits(2).says("inner cases");
}

#[test]
fn no_plain_number_of_a_workload_goes_missing_as_a_gain() {
    let sandbox = Sandbox::new();
    let exec = |flags: &str| {
        sandbox.line(&format!("exec --each 'in/*/' --lower n {flags} -- sh -c 'cp $0/* $RUST_STATS_DIR' {{}}"))
    };
    let files =
        [("in/a/x.json", r#"{"n": 10}"#), ("in/a/y.json", r#"{"n": 10}"#), ("in/b/t.csv", "input,n\nf,10\ng,10")];
    for (name, text, code) in [
        (files[0].0, r#"{"n": "nine"}"#, 2),
        (files[0].0, r#"{"n": null}"#, 2),
        (files[2].0, "input,n\nf,10\ng,", 1),
        (files[2].0, "input,n\nf,10", 1),
        (files[2].0, "input,n\nf,9\ng,10", 0),
    ] {
        files.iter().for_each(|(name, text)| _ = sandbox.write(name, text));
        exec("--save s.toml").exits(0);
        sandbox.write(name, text);
        exec("--against s.toml").exits(code);
    }
}

#[test]
fn what_a_baseline_leaves_out_explains_nothing() {
    let program = |hits| {
        format!(
            r#"stats_runtime::case("f", || {{ HITS.add({hits}); DEPTH.update(3) }}); stats_runtime::case("g", || HITS.add(9));"#
        )
    };
    let project = crate::collect::project::Project::new(&program(2));
    project.write("corpus/a", "");
    project.run("run --each corpus --save stats.toml -- {}").exits(0);
    project.main(&program(1));
    let table = project.run("run --each corpus --against stats.toml -- {}").exits(1).prints("11 -> 10").stdout;
    assert!(!table.contains("With it") && !table.contains("Most in"), "{table}");
}
