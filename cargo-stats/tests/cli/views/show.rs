use super::*;

#[test]
fn each_kind_has_its_units() {
    let outcome = show(
        &[
            counter("BYTES", 1_572_864).with("unit", "bytes"),
            counter("COUNT", 1_234_567),
            ratio("HITS", 1, 8),
            keyed("KEYS", json!({"a": 1, "b": 3, "c": 0})),
            statistic("LATER", "sketch", json!([1])),
            histogram("SIZES", &[1, 1, 2, 4]),
            timer("TIME", 2_500_000),
            counter("ZERO", 0),
        ],
        &[],
    );
    assert_eq!(
        lines(&outcome.exits(0))[1..],
        [
            "7 statistics from 1 process. 1 other never fired: see --unhit.",
            "",
            "Statistic Value Description",
            "p",
            "BYTES 1.50 MiB About BYTES",
            "COUNT 1,234,567 About COUNT",
            "HITS 12.5% About HITS (1 of 8)",
            "KEYS 4 About KEYS (total)",
            "KEYS.b 3 75.0% ██████",
            "KEYS.a 1 25.0% ██",
            "LATER n/a About LATER (this version cannot show the kind `sketch`)",
            "SIZES 8 About SIZES (sum of 4 values)",
            "",
            "Histograms",
            "Statistic Count Min Median p90 p99 Max Shape",
            "p",
            "SIZES 4 1 1 4 4 4 █▄·▄",
            "",
            "Time",
            "Timer Self Share Calls Total Description",
            "p.TIME 900 ns 100.0% ████████ 2 2.50 ms About TIME",
        ]
    );
}

#[test]
fn a_histogram_may_span_every_integer() {
    show(&[histogram("N", &[i64::MIN, 0, i64::MAX])], &[]).exits(0).prints("█·······█······█");
}

#[test]
fn unhit_lists_statistics_and_keys_with_their_places() {
    let all = [counter("A", 0), keyed("B", json!({"No": 0, "Yes": 1})), statistic("C", "max", json!(0))];
    assert_eq!(lines(&show(&all, &["--unhit"]))[5..], ["A src/p.rs:7 About A", "B.No src/p.rs:7 About B"]);
    show(&all, &["--unhit", "--format", "json"]).exits(2).says("--format record");
    Sandbox::new().run_with_input(&["show", "-", "--unhit"], r#"{"p.A": 1}"#).exits(0).says("more may be unhit");
}

#[test]
fn a_zero_in_a_report_of_llvm_is_shown() {
    let show = |line: &[&str]| Sandbox::new().run_with_input(line, r#"{"time.a.sys": 0.0, "time.a.wall": 1.25e-3}"#);
    assert_eq!(lines(&show(&["show", "-"]))[5..], ["a.sys 0", "a.wall 0.001250"]);
    assert_eq!(lines(&show(&["show", "-", "--unhit"]))[1..], ["0 of 2 statistics never fired in 1 process."]);
    assert_eq!(lines(&show(&["show", "-", "--unhit", "--format", "csv"])).len(), 1);
}

#[test]
fn a_filter_selects_in_every_format() {
    let all = [counter("KEPT", 1), counter("DROPPED", 2)];
    for format in ["table", "text", "json", "record", "csv", "markdown", "html"] {
        let outcome = show(&all, &["--filter", r"^p\.K", "--format", format]).exits(0).prints("KEPT");
        assert!(!outcome.stdout.contains("DROPPED"), "{outcome:?}");
    }
    show(&all, &["--filter", "typo"]).exits(0).says("matches no statistic");
}

#[test]
fn many_keys_are_folded_until_a_filter_asks() {
    let all = [keyed("N", (1..=30).map(|count| (format!("k{count}"), count)).collect())];
    assert_eq!(lines(&show(&all, &[])).last().unwrap(), "N.… 55 10 more keys: --filter shows them");
    show(&all, &["--filter", "N"]).prints("N.k1 ");
}

#[test]
fn a_record_does_not_depend_on_the_order_of_its_inputs() {
    let moved = counter("N", 2).with("line", 9);
    let sandbox =
        sides(record(&[counter("N", 1), keyed("K", json!({"b": 1}))]), record(&[keyed("K", json!({"a": 1})), moved]));
    let saved = compare(&sandbox, "show", &["--format", "record"]).exits(0).stdout;
    assert_eq!(sandbox.run(&["show", "new.json", "base.json", "--format", "record"]).stdout, saved);
    assert_eq!(sandbox.run_with_input(&["show", "-", "--format", "record"], &saved).stdout, saved);
}

#[test]
fn timers_go_by_self_time_and_nanoseconds_read_as_time() {
    let timer =
        |name, self_ns| super::statistic(name, "timer", json!({"calls": 3, "total_ns": 9000, "self_ns": self_ns}));
    let rules = keyed("RULES", json!({"commute": 2_500_000})).with("unit", "nanoseconds");
    let lines = lines(&show(&[timer("A", 2000), timer("B", 6000), rules], &[]).exits(0).prints("2.50 ms"));
    let timers: Vec<_> = lines
        .iter()
        .filter(|line| line.starts_with("p."))
        .map(|line| line.replace(['█', '▋', '▊', '▌', '▍'], ""))
        .collect();
    assert_eq!(timers, ["p.B 6.00 µs 75.0%  3 9.00 µs About B", "p.A 2.00 µs 25.0%  3 9.00 µs About A"]);
}
