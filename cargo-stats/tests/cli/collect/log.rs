//! `cargo stats log`.

use super::project::Project;

/// A commit for each body of `main`, whose subject is `step` and its index.
fn history(bodies: &[&str]) -> Project {
    let project = Project::new("");
    for (index, body) in bodies.iter().enumerate() {
        project.main(body);
        project.commit();
        project.git(&format!("commit --amend --allow-empty --message=step{index}"));
    }
    project
}

#[test]
fn the_table_has_the_commits_that_moved_and_csv_has_all() {
    let project = history(&["HITS.add(9)", "HITS.add(9)", "broken", "HITS.add(7)", "HITS.add(3 + 4)", "HITS.add(8)"]);
    project.main("HITS.add(1000)");
    let before = project.git("status --short --branch");
    let table = project.run("log HEAD~5..HEAD").exits(0).prints("moved at 2 of 5 commits. 1 was skipped").stdout;
    let shown: Vec<_> = (0..6).filter(|step| table.contains(&format!("(step{step})"))).collect();
    assert_eq!(shown, [2, 3, 5], "{table}");
    assert!(
        table.contains("9 -> 7 (-22.2%)  fails: higher is better") && table.contains("7 -> 8 (+14.3%)  better"),
        "{table}"
    );
    assert_eq!(project.git("status --short --branch"), before);

    let csv = project.run("log --format csv --filter HITS HEAD~5 -q").exits(0).stdout;
    let values: Vec<_> = csv.lines().map(|row| row.split(',').nth(7).unwrap()).collect();
    assert_eq!(values, ["value", "9", "9", "", "7", "7", "8"]);
    project.run("log HEAD~1 --format html").exits(0).prints(r#"["line","#);
    project.run("log HEAD..HEAD~1").exits(2).says("write the older one first");
    project.run("log nowhere..HEAD").exits(2).says("git knows no such commit");
}

#[test]
fn bisecting_names_the_commit_or_the_stretch_that_does_not_build() {
    let bodies: Vec<_> = (0..16).map(|step| format!("HITS.add({})", if step < 11 { 20 } else { 15 })).collect();
    let project = history(&bodies.iter().map(|it| &**it).collect::<Vec<_>>());
    let outcome = project.run("log HEAD~15 --bisect").exits(1).prints("(step11), against").prints("20 -> 15");
    assert!(outcome.stderr.matches("note: running").count() <= 6, "{}", outcome.stderr);
    project.run("log HEAD~15 --bisect --tolerance 5").exits(0).prints("(step15), holds");
    drop(project);

    let project = history(&["HITS.add(2)", "HITS.add(2)", "broken", "panic!()", "HITS.add(1)", "broken"]);
    let outcome = project.run("log HEAD~5 --bisect").exits(1).prints("one of the 3 commits from");
    outcome.prints("(step2) to").prints("(step4), of which only the last");
    project.run("log HEAD~5..HEAD~2 --bisect").exits(2).says("(step3) could not be judged");
}

#[test]
fn a_commit_that_hurts_one_input_is_found_although_the_total_holds() {
    let body = |a, b| format!("HITS.add(if std::env::args().any(|it| it.ends_with('a')) {{ {a} }} else {{ {b} }})");
    let project = history(&[&body(5, 5), &body(6, 5), &body(9, 4), &body(9, 4)]);
    ["corpus/a", "corpus/b"].iter().for_each(|input| project.write(input, ""));
    project.run("log HEAD~3 --bisect --each corpus -- {}").exits(1).prints("(step2), against").prints("5 -> 4");
    project.run("log HEAD~3 --each corpus -- {}").exits(0).prints("fails: 1 case worse");
}
