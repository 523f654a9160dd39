use serde_json::json;

use super::{json, record, sample, show, table};
use crate::support::Sandbox;

#[test]
fn llvms_json_comes_back_byte_for_byte() {
    for name in ["stats/big.json", "stats/non_ascii.json", "stats/sroa.json", "inputs/analyzer.stats"] {
        let outcome = show(sample(name), "json").exits(0);
        assert_eq!((outcome.stdout, outcome.stderr), (sample(name), String::new()));
    }
}

#[test]
fn a_text_rows_key_is_its_group_and_description() {
    let expected = json!({
        "group with spaces.spaces in group": 1, "odd.has - a dash - twice": 1, "odd.100% of %s %d": 1,
        "odd.\"quoted\" \\ back": 1, "odd.padded": 1,
    });
    assert_eq!(json(show(sample("stats/odd_text.txt"), "json")), expected);
}

#[test]
fn each_report_of_a_file_is_a_process() {
    for name in ["inputs/appended.txt", "inputs/appended.json"] {
        let merged = json(show(sample(name), "record"));
        assert_eq!((&merged["processes"], &merged["complete"]), (&json!(2), &json!(false)));
        assert_eq!(merged["statistics"].as_array().unwrap().len(), 1);
        assert_eq!(merged["statistics"][0]["value"], 42);
    }
}

#[test]
fn our_own_negatives_parts_and_escapes_are_read() {
    let text = table("-3 g - Depth\n 7 g - Depth (peak)\n 1 g - By name (a\\nb)");
    let expected = json!({"g.Depth": -3, "g.Depth (peak)": 7, "g.By name (a\\nb)": 1});
    assert_eq!(json(show(text, "json")), expected);

    let reports = r#"{"g.N": -3, "g.K.a\n\"\u00e9": 1, "g.M": -1} {"g.N": -4, "g.M": 5}"#;
    assert_eq!(json(show(reports, "json")), json!({"g.N": -7, "g.K.a\n\"é": 1, "g.M": 4}));
}

#[test]
fn timers_and_fractions_are_exact_and_noisy() {
    let reports = r#"{"time.p.wall": 1e-1, "time.p.wall": 0.2, "time.p.user": 0.0e+00, "time.p.mem": 8,
        "g.T.total_ns": 5, "g.Half": 0.5, "g.Whole": 7.0}"#;
    let merged = json(Sandbox::new().run_with_input(&["show", "-", "--read-as=llvm", "--format=record"], reports));
    let found = merged["statistics"].as_array().unwrap().iter();
    let found: Vec<_> = found.map(|it| json!([it["name"], it["kind"], it["value"], it["noisy"]])).collect();
    let expected = json!([
        ["Half", "decimal", "0.5", true],
        ["T.total_ns", "counter", 5, true],
        ["Whole", "counter", 7, false],
        ["p.mem", "counter", 8, true],
        ["p.user", "decimal", "0.0", true],
        ["p.wall", "decimal", "0.3", true],
    ]);
    assert_eq!(json!(found), expected);

    let clang = json(show(sample("inputs/timers-clang.stats"), "record"));
    assert!(clang["statistics"].as_array().unwrap().iter().all(|statistic| statistic["noisy"] == true));
}

#[test]
fn a_summed_maximum_is_pointed_out_until_it_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a",
        r#"{"g.MaxSize": 7, "g.MAX_DEPTH": 1, "g.H.max": 1, "g.Maximized": 1, "g.NumMinMax": 1, "g.MaxOnce": 1}"#,
    );
    sandbox.write("b", r#"{"g.MaxSize": 5, "g.MAX_DEPTH": 2, "g.H.max": 1, "g.Maximized": 1, "g.NumMinMax": 1}"#);
    let summed = sandbox.run(&["show", "a", "b", "--format=json"]);
    let summed = summed.says(": `g.H.max`, `g.MAX_DEPTH`, `g.MaxOnce`, `g.MaxSize`;").says("--max");
    assert_eq!(json(summed)["g.MaxSize"], 12);

    let named = sandbox.run(&[
        "show",
        "a",
        "b",
        "--format=json",
        "--max=MaxSize",
        "--max=MAX|max",
        "--sum=Once",
        "--read-as=llvm",
    ]);
    assert_eq!(named.stderr, "");
    let expected =
        json!({"g.MaxSize": 7, "g.MAX_DEPTH": 2, "g.H.max": 1, "g.Maximized": 2, "g.NumMinMax": 2, "g.MaxOnce": 1});
    assert_eq!(json(named), expected);
}

#[test]
fn records_merge_by_kind() {
    let first = record(&[("N", "counter", "2"), ("Hi", "max", "9"), ("Lo", "min", "4")]);
    let second = record(&[("N", "counter", "3"), ("Hi", "max", "null"), ("Lo", "min", "-1")]);
    assert_eq!(json(show(first + &second, "json")), json!({"g.N": 5, "g.Hi": 9, "g.Lo": -1}));
}

#[test]
fn overflow_is_reported() {
    let limit = u64::MAX.to_string();
    for report in [record(&[("N", "counter", &limit)]), format!("{{\"g.N\": {limit}}}\n")] {
        assert_eq!(show(&report, "json").exits(0).stderr, "");
        assert_eq!(json(show(report.repeat(2), "json").says("overflow").says("`g.N`")), json!({"g.N": u64::MAX}));
    }
}

#[test]
fn the_order_of_files_does_not_matter() {
    let sandbox = Sandbox::new();
    let mut random = fastrand::Rng::with_seed(3);
    let mut names: Vec<_> = (0..60).map(|index| index.to_string()).collect();
    for name in &names {
        let (key, value) = (random.u8(..4), random.i64(-50..100));
        let report = match random.u8(..3) {
            0 => format!(r#"{{"g.N{key}": {value}, "time.p.wall": {}}}"#, random.f64()),
            1 => table(&format!("{value} g - Row {key}")),
            _ => record(&[(&format!("M{key}"), "max", &value.to_string())]),
        };
        sandbox.write(name, report);
    }
    let mut merged = || {
        random.shuffle(&mut names);
        let outcome =
            crate::support::Outcome::of(sandbox.command(&["show", "--format=record", "--read-as=llvm"]).args(&names));
        outcome.exits(0).prints("\"processes\": 60").says("read one format at a time").stdout
    };
    assert_eq!([merged(), merged()], [merged(), merged()]);
}

#[test]
fn a_build_without_statistics_is_no_data() {
    for name in ["inputs/release-empty.stats", "inputs/disabled.txt", "stats/empty.txt"] {
        super::refused(sample(name), "in: no data: ");
    }
    let partly = show(sample("inputs/disabled.txt") + &sample("stats/coro_elide.json"), "record");
    assert_eq!(json(partly.says("its counts are missing"))["processes"], 1);
}

#[test]
fn records_that_are_nearly_alike_each_count_as_what_they_say() {
    let first = record(&[("A", "counter", "1"), ("B", "max", "null")]);
    let alike = [
        record(&[("A", "counter", "20"), ("B", "max", "-3")]),
        record(&[("A", "counter", "300"), ("C", "max", "4")]),
        record(&[("A", "counter", "4000"), ("B", "max", "-9"), ("D", "counter", "5")]),
        first.replace("\"processes\": 1", "\"processes\": 7"),
    ];
    let all = first.clone() + &alike.concat();
    assert_eq!(json(show(&all, "json")), json!({"g.A": 4322, "g.B": -3, "g.C": 4, "g.D": 5}));
    show(&all, "table").prints("from 11 processes");
    super::refused(first.clone() + &first.replace("1}", "-1}"), "in:6: cannot read the record");
    super::refused(first.clone() + &first[..first.len() - 2], "truncated");
}

#[test]
fn a_case_that_was_running_stays_so_and_is_named() {
    let sandbox = Sandbox::new();
    for (name, unfinished, running) in [("1.json", 0, ""), ("2.json", 1, r#", "running": true"#)] {
        let case = |path| format!(r#"{{"path": {path}, "values": {{"g.N": 1}}{running}}}"#);
        let cases = [case(r#"["file"]"#), case(r#"["file", "f"]"#)].join(", ");
        let fields = format!(r#""unfinished": {unfinished}, "cases": [{cases}], "complete""#);
        sandbox.write(name, record(&[("N", "counter", "1")]).replace(r#""complete""#, &fields));
    }
    let show = |option| sandbox.run(&["show", "1.json", "2.json", option]).exits(0);
    show("--format=record").prints(r#"{"path": ["file", "f"], "values": {"g.N": 2}, "running": true}"#);
    show("--cases").prints("The work was in file > f.").prints("running, in f");
}
