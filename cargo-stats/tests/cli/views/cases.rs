use serde_json::{Value, json};

use super::{Declare, compare, counter, lines, record, sides, timer};
use crate::support::Sandbox;

/// Each case has a path, split at `/`, and its `COST` and `SPILLS`. Lower is better for the first.
fn corpus(cases: &[(&str, u64, u64)]) -> Value {
    let outermost = || cases.iter().filter(|case| !case.0.contains('/'));
    let totals = [
        counter("COST", outermost().map(|case| case.1).sum()).lower(),
        counter("SPILLS", outermost().map(|case| case.2).sum()),
        timer("TIME", 1000 + outermost().map(|case| case.1).sum::<u64>()),
    ];
    let cases = cases.iter().map(|(path, cost, spills)| {
        json!({"path": path.split('/').collect::<Vec<_>>(), "values": {"p.COST": cost, "p.SPILLS": spills}})
    });
    record(&totals).with("cases", cases.collect::<Value>())
}

fn hidden_regression() -> Sandbox {
    sides(
        corpus(&[("a", 1000, 0), ("b", 100, 1), ("b/f", 60, 0), ("b/g", 40, 1), ("c", 5, 0), ("d", 0, 0)]),
        corpus(&[("a", 500, 0), ("b", 150, 3), ("b/f", 61, 0), ("b/g", 89, 3), ("c", 5, 0), ("d", 0, 0)]),
    )
}

#[test]
fn the_cases_of_one_failing_statistic_are_in_order_of_harm() {
    let sandbox = sides(
        corpus(&[("a", 9000, 0), ("b", 3000, 0), ("c", 1, 0)]),
        corpus(&[("a", 9900, 0), ("b", 3800, 0), ("c", 3, 0)]),
    );
    let page = compare(&sandbox, "check", &["--format=markdown"]).exits(1).stdout;
    assert!(["(+26.7%)", "(+10.0%)", "(+200.0%)"].map(|text| page.find(text).unwrap()).is_sorted(), "{page}");
}

#[test]
fn the_verdict_leads_and_the_worst_cases_follow() {
    let sandbox = sides(
        corpus(&[("a", 1000, 50), ("b", 100, 50), ("c", 1, 50)]),
        corpus(&[("a", 500, 1), ("b", 224, 112), ("c", 3, 50)]),
    );
    let table = compare(&sandbox, "check", &["--lower", "SPILLS"]).exits(1);
    let rows = lines(&table);
    assert!(rows[0].starts_with("Failed") && !table.stdout.contains("p.TIME"), "{table:?}");
    assert!(rows[4].starts_with("b p.SPILLS 50 -> 112 (+124.0%); p.COST 100 -> 224 (+124.0%) fails"), "{table:?}");
    assert!(rows[5].starts_with("c p.COST 1 -> 3 (+200.0%) fails") && rows[6].is_empty(), "{table:?}");
    let page = compare(&sandbox, "check", &["--lower", "SPILLS", "--format=markdown"]).exits(1).stdout;
    let order = ["### Failed", "| Input |", "112 (+124.0%)", "| Statistic |", "To accept"];
    assert!(order.map(|text| page.find(text).unwrap()).is_sorted(), "{page}");
    compare(&sandbox, "check", &["--filter", "."]).exits(1).prints("not judged  ");
}

#[test]
fn a_mean_is_left_out_if_it_would_not_tell_of_the_cases_that_moved() {
    let sandbox = sides(corpus(&[("a", 1, 0), ("b", 2, 0)]), corpus(&[("a", 0, 0), ("b", 2, 0)]));
    assert!(!compare(&sandbox, "diff", &["--cases"]).exits(0).prints("3 -> 2").stdout.contains("geometric"));
}

#[test]
fn a_case_that_is_worse_fails_although_the_total_is_better() {
    let sandbox = hidden_regression();
    compare(&sandbox, "check", &[]).exits(1).prints("1 case worse; lower is better").prints("in g; with p.SPILLS +2");
    let outcome = compare(&sandbox, "diff", &["--cases"]).exits(0);
    let headline = "p.COST 1,105 -> 655 (-40.7%) 1 case better, 1 worse, 2 the same; \
                    geometric mean -9.1%, leaving out 1 with a zero";
    for line in [headline, "worse b 100 -> 150 (+50.0%) g p.SPILLS +2"] {
        assert!(lines(&outcome).contains(&line.into()), "{line}\n{}", outcome.stdout);
    }
    for (flags, code) in [
        (["--case-tolerance", "off"], 0),
        (["--case-tolerance", "50%"], 0),
        (["--case-tolerance", "49"], 1),
        (["--tolerance", "50"], 0),
        (["--case", "^a$"], 0),
        (["--filter", "SPILLS"], 1),
    ] {
        compare(&sandbox, "check", &flags).exits(code);
    }
    sandbox.write("rules.toml", "[[rule]]\npattern = 'COST'\ncase_tolerance = 50\n");
    compare(&sandbox, "check", &["--rules", "rules.toml"]).exits(0);
}

#[test]
fn a_case_on_one_side_is_left_out_of_both_totals_and_fails_if_it_is_gone() {
    let (one, two) = (corpus(&[("a", 5, 0)]), corpus(&[("a", 5, 0), ("b", 9, 0)]));
    compare(&sides(&one, &two), "check", &[]).exits(0).prints("b      new");
    compare(&sides(&one, &two), "check", &["--exact"]).exits(1).prints("1 input is new");
    compare(&sides(&two, &one), "check", &[]).exits(1).prints("Failed: 1 input is gone");
}

#[test]
fn the_gate_says_when_it_cannot_see_the_cases() {
    let (cases, totals) = (corpus(&[("a", 5, 0)]), corpus(&[("a", 5, 0)]).with("cases", json!([])));
    compare(&sides(&totals, &cases), "check", &[]).exits(0).says("only the new side has cases");
    let sandbox = sides(&cases, cases.clone().with("dropped_cases", true));
    compare(&sandbox, "check", &[]).exits(2).says("more cases than it could keep");
    compare(&sandbox, "check", &["--case-tolerance", "off"]).exits(0);
    compare(&sandbox, "diff", &["--case", "z"]).exits(2).says("matches no case");
}

#[test]
fn cases_are_ranked_and_exported() {
    let sandbox = hidden_regression();
    let ranked = lines(&sandbox.run(&["show", "new.json", "--cases", "--filter", "COST"]).exits(0));
    let names: Vec<_> = ranked.iter().filter_map(|line| line.split_once(' ')).map(|it| it.0).collect();
    assert!(names.ends_with(&["Case", "a", "b", "c", "d"]), "{ranked:?}");
    let csv = compare(&sandbox, "diff", &["--cases", "--format", "csv", "--filter", "COST"]).exits(0).stdout;
    assert!(
        csv.contains(",case,depth\n") && csv.contains(",40,89,49,122.5,changed,worse,About COST,b > g,2\n"),
        "{csv}"
    );
}

#[test]
fn files_become_cases_under_their_folder() {
    let sandbox = Sandbox::new();
    for (file, inlined) in [("base/a", 5), ("base/sub/b", 5), ("new/a", 9), ("new/sub/b", 4)] {
        sandbox.write(&format!("{file}.stats"), format!("{{\"inline.NumInlined\": {inlined}}}"));
    }
    sandbox.run(&["check", "base", "new", "--higher", "Inlined"]).exits(0);
    sandbox.run(&["check", "base", "new", "--higher", "Inlined", "--by-file"]).exits(1).prints("sub/b.stats");
}

#[test]
#[ignore = "it takes several seconds"]
fn a_record_with_cases_may_be_larger_than_any_other_report() {
    let (sandbox, name) = (Sandbox::new(), "x".repeat(1 << 20));
    let cases = (0..70).map(|at| format!(r#"{{"path": ["{at}{name}"], "values": {{"p.COST": 1}}}}"#));
    let head = r#"{"format": "stats-record", "version": 1, "processes": 1, "complete": true, "statistics":"#;
    let text = format!("{head} [{}], \"cases\": [{}]}}", counter("COST", 70), cases.collect::<Vec<_>>().join(",\n"));
    sandbox.write("large.json", text);
    sandbox.run(&["show", "large.json"]).exits(0).prints("with 70 cases");
}
