use super::*;

fn check(base: &[Value], new: &[Value], flags: &[&str]) -> Outcome {
    compare(&sides(record(base), record(new)), "check", flags)
}

#[test]
fn a_failure_says_what_moved_where_and_how_to_accept_it() {
    let sandbox = sides(record(&[counter("N", 2).higher()]), record(&[counter("N", 1).higher()]));
    let outcome = compare(&sandbox, "check", &[]).exits(1).prints("To accept the change: cp new.json base.json\n");
    assert_eq!(lines(&outcome)[4], "p.N 2 -> 1 (-50.0%) fails: higher is better src/p.rs:7 About N");

    sandbox.write("my runs/1.json", record(&[counter("N", 1).higher()]).to_string());
    sandbox.run(&["check", "base.json", "my runs"]).exits(1).prints("show 'my runs' --save base.json");
    sandbox.line("show 'my runs' --save base.json").exits(0);
    sandbox.run(&["check", "base.json", "my runs"]).exits(0).prints("Passed: 1 judged statistic.");
}

#[test]
fn each_kind_is_judged_by_its_own_number() {
    // That number rises in each pair, while the others fall.
    let gauge = |level: i64, peak: i64| statistic("N", "gauge", json!({"level": level, "peak": peak}));
    for (low, high) in [
        (counter("N", 1), counter("N", 2)),
        (statistic("N", "max", json!(-2)), statistic("N", "max", json!(-1))),
        (statistic("N", "min", json!(-2)), statistic("N", "min", json!(0))),
        (gauge(5, 5), gauge(0, 6)),
        (ratio("N", 10, 100), ratio("N", 1, 2)),
        (histogram("N", &[1, 1, 1, 9]), histogram("N", &[0, 7, 7])),
        (timer("N", 1000), timer("N", 1001)),
        (keyed("N", json!({"a": 1})), keyed("N", json!({"a": 1, "b": 1}))),
    ] {
        let (low, high) = (record(&[low]), record(&[high]));
        let (up, down) = (sides(&low, &high), sides(&high, &low));
        for (sandbox, flag, code) in
            [(&up, "--higher", 0), (&up, "--lower", 1), (&down, "--higher", 1), (&down, "--lower", 0)]
        {
            compare(sandbox, "check", &[flag, r"^p\.N$"]).exits(code);
        }
    }
}

#[test]
fn each_key_is_judged_and_not_their_total() {
    let keys = |keys| [keyed("N", keys).higher()];
    check(&keys(json!({"a": 1, "b": 1})), &keys(json!({"b": 9})), &[]).exits(1).prints("p.N.a").prints("1 -> 0");
    check(&keys(json!({})), &keys(json!({})), &[]).exits(0);
    check(&keys(json!({})), &[counter("M", 1)], &[]).exits(1).prints("no longer declared");
}

#[test]
fn a_flat_key_singles_out_another_number() {
    let (base, new) = ([histogram("N", &[5, 5])], [histogram("N", &[1, 6])]);
    check(&base, &new, &["--lower", "N"]).exits(0);
    check(&base, &new, &["--lower", r"N\.max"]).exits(1).prints("5 -> 6");
}

#[test]
fn comparisons_are_exact() {
    let most = u64::MAX;
    check(&[counter("N", most).higher()], &[counter("N", most - 1).higher()], &[]).exits(1).prints("709,551,614");
    check(&[ratio("N", most - 1, most).higher()], &[ratio("N", most - 2, most - 1).higher()], &[]).exits(1);
    check(&[ratio("N", 1, 3).higher()], &[ratio("N", most / 3, most).higher()], &[]).exits(0);
}

#[test]
fn a_tolerance_includes_its_bound() {
    for (base, new, tolerance, code) in [
        (1000, 1003, "3", 0),
        (1000, 1004, "3", 1),
        (1000, 1007, "0.7%", 0),
        (1000, 1008, "0.7%", 1),
        (0, 1, "1000%", 1),
        (0, 1, "1", 0),
        (1, 1, "-1", 2),
        (1, 1, "1,5%", 2),
        (1, 1, "%", 2),
    ] {
        check(&[counter("N", base).lower()], &[counter("N", new).lower()], &["--tolerance", tolerance]).exits(code);
    }
    let max = |value: i64| [statistic("N", "max", json!(value)).lower()];
    check(&max(-100), &max(-90), &["--tolerance", "10%"]).exits(0);
    let hits = |part| [ratio("N", part, 10).higher()];
    check(&hits(8), &hits(7), &["--tolerance", "0.1"]).exits(0);
    check(&hits(8), &hits(6), &["--tolerance", "0.1"]).exits(1);
    check(&hits(8), &hits(0), &["--tolerance", "1"]).exits(0).says("from 100% to 0%");
}

#[test]
fn what_is_gone_fails_only_if_it_was_judged() {
    let kept = || counter("KEPT", 1).higher();
    check(&[kept(), counter("N", 0).lower()], &[kept()], &["--tolerance", "9"]).exits(1).prints("0 -> gone");
    check(&[kept(), counter("N", 5)], &[kept()], &[]).exits(0);
    check(&[kept()], &[kept(), counter("N", 5).lower()], &[]).exits(0);
    check(&[counter("N", 5).lower()], &[statistic("N", "max", json!(5))], &[]).exits(1).prints("is now a max");
    check(&[ratio("N", 1, 2).higher()], &[ratio("N", 0, 0).higher()], &[]).exits(1).prints("50% -> n/a");
    check(&[kept(), ratio("N", 0, 0).lower()], &[kept(), ratio("N", 1, 2).lower()], &[])
        .exits(0)
        .says("no data in the base");
}

#[test]
fn noise_is_passed_over_unless_named() {
    let side = |time| [counter("N", 1).higher(), timer("T", time).lower()];
    check(&side(1000), &side(2000), &[]).exits(0);
    check(&side(1000), &side(2000), &["--exact"]).exits(0);
    check(&side(1000), &side(2000), &["--lower", "T"]).exits(1).prints("1.00 µs -> 2.00 µs");
    check(&side(2000), &side(1000), &["--lower", "T", "--exact"]).exits(0);
}

#[test]
fn exact_judges_every_number_both_ways() {
    let exact = |base: &[Value], new: &[Value]| check(base, new, &["--exact"]);
    exact(&[counter("N", 1).higher()], &[counter("N", 2)]).exits(1).prints("must not change");
    exact(&[ratio("N", 1, 2)], &[ratio("N", 2, 4)]).exits(1).prints("p.N.whole");
    exact(&[histogram("N", &[1, 2, 4, 5])], &[histogram("N", &[1, 3, 3, 5])]).exits(1).prints("p.N.buckets");
    exact(&[counter("N", 1)], &[counter("N", 1), counter("M", 1)]).exits(1).prints("undeclared -> 1");
    exact(&[counter("N", 1)], &[counter("N", 1), counter("M", 0)]).exits(0);
    check(&[counter("N", 1)], &[counter("N", 2)], &["--exact", "--tolerance", "1"]).exits(0);
}

#[test]
fn it_exits_2_when_it_cannot_tell() {
    let one = || counter("N", 1);
    check(&[one()], &[one()], &[]).exits(2).says("nothing to judge");
    check(&[one()], &[one()], &["--higher", "typo"]).exits(2).says("--higher 'typo' matches no statistic");
    check(&[one()], &[one()], &["--higher", "N", "--lower", "p"]).exits(2).says("conflicting directions");
    check(&[one()], &[one().with("better", "conflict")], &[]).exits(2).says("conflicting directions");
    check(&[one().higher()], &[one().lower()], &["--lower", "N"]).exits(0);
    Sandbox::new().run(&["check", "-", "-"]).exits(2).says("only one side");
}

#[test]
fn an_unknown_kind_can_only_be_told_equal() {
    let sketch = |value: u64| [statistic("N", "sketch", json!([value])).higher()];
    check(&sketch(1), &sketch(1), &[]).exits(0);
    check(&sketch(1), &sketch(2), &[]).exits(2).says("unknown kind `sketch`");
    check(&sketch(1), &sketch(2), &["--exact"]).exits(1);
}

#[test]
fn a_key_that_llvm_leaves_out_counts_as_zero() {
    let (with, without) = ("{\n\t\"p.A\": 1,\n\t\"p.N\": 4\n}\n", "{\n\t\"p.A\": 1\n}\n");
    compare(&sides(with, without), "check", &["--higher", "N"]).exits(1).prints("4 -> absent");
    compare(&sides(with, without), "check", &["--lower", "N"]).exits(0).says("may have been renamed");
    compare(&sides(without, with), "check", &["--lower", "N"]).exits(1).prints("absent -> 4");
}

#[test]
fn a_record_is_compared_with_flat_json_by_flat_keys() {
    let all = [
        counter("ZERO", 0),
        statistic("UNSET", "max", json!(null)),
        statistic("LOW", "min", json!(-3)),
        statistic("HELD", "gauge", json!({"level": 0, "peak": 4})),
        ratio("HITS", 1, 2).higher(),
        histogram("SIZES", &[1, 2]),
        keyed("BY", json!({"a.b": 1, "unused": 0})),
        timer("TIME", 1000),
    ];
    let flat = show(&all, &["--format", "json"]).stdout;
    for sandbox in [sides(record(&all), &flat), sides(&flat, record(&all))] {
        compare(&sandbox, "check", &["--exact"]).exits(0);
        compare(&sandbox, "diff", &[]).prints("No change in 8 statistics.");
    }
    let worse = flat.replace("whole\": 2", "whole\": 4");
    compare(&sides(record(&all), worse), "check", &[]).exits(1).prints("50% -> 25%");
}

#[test]
fn it_warns_of_different_numbers_of_processes() {
    let one = record(&[counter("N", 1).higher()]);
    let [two, three] = [2, 3].map(|processes| one.clone().with("processes", processes));
    compare(&sides(two, three), "check", &[]).exits(0).says("2 in the base, 3 in the new");
    assert_eq!(compare(&sides(&one, &one), "check", &[]).stderr, "");
}
