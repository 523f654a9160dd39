use super::*;

#[test]
fn the_largest_changes_come_first_within_their_groups() {
    let side = |[small, large, other]: [u64; 3]| {
        let other = counter("C", other).with("group", "a");
        record(&[counter("A", small).higher(), counter("B", large).lower(), other, counter("SAME", 1)])
    };
    let outcome = compare(&sides(side([10_000, 10, 4]), side([11_000, 20, 2])), "diff", &[]).exits(0);
    assert_eq!(
        lines(&outcome)[1..],
        [
            "3 of 4 statistics changed: 1 worse, 1 better.",
            "",
            "Statistic Base New Change Percent Verdict Description",
            "p",
            "B 10 20 +10 +100.0% ████████ worse About B",
            "A 10,000 11,000 +1,000 +10.0% ▉ better About A",
            "a",
            "C 4 2 -2 -50.0% ████ About C",
        ]
    );
}

#[test]
fn new_gone_and_zero_are_told_apart() {
    let base = record(&[counter("GONE", 3), counter("TO", 3), counter("FROM", 0)]);
    let sandbox = sides(base, record(&[counter("NEW", 4), counter("TO", 0), counter("FROM", 3)]));
    assert_eq!(
        lines(&compare(&sandbox, "diff", &[]))[5..],
        [
            "FROM 0 3 +3 About FROM",
            "GONE 3 - gone About GONE",
            "NEW - 4 new About NEW",
            "TO 3 0 -3 -100.0% ████████ About TO"
        ]
    );
    assert_eq!(
        compare(&sandbox, "diff", &["--format", "csv", "--filter", "GONE|TO"]).stdout,
        "key,group,name,part,kind,unit,noisy,base,new,change,percent,status,verdict,description\n\
         p.GONE,p,GONE,,counter,count,false,3,,,,gone,,About GONE\n\
         p.TO,p,TO,,counter,count,false,3,0,-3,-100,changed,,About TO\n"
    );
    let llvm = sides(r#"{"p.A": 1, "p.B": 1}"#, r#"{"p.B": 1, "p.C": 1}"#);
    compare(&llvm, "diff", &[]).prints("gone, or 0").prints("new, or was 0");
}

#[test]
fn a_text_report_and_json_are_not_compared() {
    let both = [counter("N", 1)];
    let [text, json] = ["text", "json"].map(|format| show(&both, &["--format", format]).stdout);
    let saved = Sandbox::new().run_with_input(&["show", "-", "--format", "record"], &text).stdout;
    for command in ["diff", "check"] {
        compare(&sides(&text, &json), command, &[]).exits(2).says("the base comes from a text report");
        compare(&sides(record(&both), &saved), command, &[]).exits(2).says("`group.description`");
    }
    compare(&sides(&saved, &text), "check", &["--exact"]).exits(0);
}
