//! `cargo stats log`.

use super::project::Project;
use crate::support::seeds;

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

/// `EARLY` and `LATE` are declared once they have a value, and `EARLY` gets its direction when `has_direction` is set.
fn program(early: u32, has_direction: bool, late: Option<u32>) -> String {
    let declare = |name: &str, options: &str, count: u32| {
        format!(
            "#[stats_runtime::statistic(group = \"t\" {options})] static {name}: stats_runtime::Counter; {name}.add({count});"
        )
    };
    let late = late.map(|count| declare("LATE", ", better = higher", count)).unwrap_or_default();
    declare("EARLY", if has_direction { ", better = higher" } else { "" }, early) + &late
}

#[test]
fn bisecting_agrees_with_the_plain_log_on_random_histories() {
    for seed in seeds(6) {
        let (mut random, project) = (fastrand::Rng::with_seed(seed), history(&[&program(9, false, None)]));
        project.git("branch --move main");
        let (guilty, declares, appears) = (random.usize(2..7), random.usize(1..8), random.usize(1..3));
        let (hurts_late, broken) =
            (seed % 2 == 1 && guilty > appears, (1..7).find(|it| *it > guilty || *it + 2 < guilty));
        project.git("switch --create work");
        for step in 1..8 {
            let count = |is_hurt: bool| if is_hurt && step >= guilty { 5 } else { 9 };
            let body = program(count(!hurts_late), step >= declares, (step >= appears).then(|| count(hurts_late)));
            let is_merge = random.bool();
            if is_merge {
                project.git(&format!("switch --create side{step}"));
            }
            project.main(if Some(step) == broken { "broken" } else { &body });
            project
                .git(&format!("commit --all --allow-empty --message={}{step}", if is_merge { "side" } else { "step" }));
            if is_merge {
                project.git("switch work");
                project.git(&format!("merge --no-ff --message=step{step} side{step}"));
            }
        }
        project.git("switch main");
        project.main(&program(100, true, None));
        project.git("commit --all --message=ahead");

        let table = project.run("log main..work").exits(0).stdout;
        let before_failure = table.split_once("fails: ").unwrap().0;
        assert!(
            before_failure.rsplit("(step").next().unwrap().starts_with(&guilty.to_string()),
            "seed {seed}: {table}"
        );
        project.run("log main..work --bisect").exits(1).prints(&format!("(step{guilty}), against"));
    }
}

#[test]
fn a_line_that_accepts_any_loss_excuses_no_other_commit() {
    let project = history(&["HITS.add(5)", "HITS.add(4)"]);
    project.write("message", "Trade it\n\nStats-Accept: t.HITS");
    project.git("commit --amend --file=message");
    project.run("log HEAD~1 --bisect").exits(0);
    project.main("HITS.add(1)");
    project.commit();
    project.run("log HEAD~2 --bisect").exits(1).prints("4 -> 1");
}

#[test]
fn bisecting_passes_over_a_loss_that_was_undone() {
    let step = |step| program(if step == 4 { 5 } else { 9 }, true, Some(if step < 7 { 9 } else { 5 }));
    let project = history(&(0..9).map(step).collect::<Vec<_>>().iter().map(|it| &**it).collect::<Vec<_>>());
    project.run("log HEAD~8 --bisect").exits(1).prints("(step7), against").prints("LATE");
    drop(project);

    // The same statistic, but in another input.
    let body = |a, b| format!("HITS.add(if std::env::args().any(|it| it.ends_with('a')) {{ {a} }} else {{ {b} }})");
    let project = history(&[&body(5, 5), &body(5, 5), &body(4, 5), &body(5, 5), &body(5, 4)]);
    ["corpus/a", "corpus/b"].iter().for_each(|input| project.write(input, ""));
    project.run("log HEAD~4 --bisect --each corpus -- {}").exits(1).prints("(step4), against");
}

#[test]
fn a_line_for_any_loss_neither_outlives_its_revert_nor_revives_an_undone_loss() {
    let project = history(&[&program(9, true, Some(9)), &program(9, true, Some(5)), &program(5, true, Some(5))]);
    project.write(".git/message", "step2\n\nStats-Accept: t.EARLY");
    project.git("commit --amend --file=.git/message");
    let commit = |step: u32, early| {
        project.main(&program(early, true, Some(9)));
        project.git(&format!("commit --all --message=step{step}"));
    };
    commit(3, 5);
    project.run("log HEAD~3 --bisect").exits(0);

    project.git("reset --hard HEAD^");
    project.git("revert --no-edit HEAD");
    commit(4, 9);
    commit(5, 6);
    project.run("log HEAD~5 --bisect").exits(1).prints("(step5), against");
}

#[test]
fn bisecting_compares_an_input_that_was_fixed_with_its_first_value() {
    let body =
        |b: &str| format!(r#"HITS.add(if std::env::args().any(|it| it.ends_with("/b")) {{ {b} }} else {{ 1 }})"#);
    let project = history(&[&body("panic!()"), &body("9"), &body("4 + 5"), &body("3"), &body("1 + 2")]);
    project.write("corpus/a", "");
    project.write("corpus/b", "");
    project.run("log HEAD~4 --bisect --each corpus -- {}").exits(1).prints("(step3)").prints("9 -> 3");
    project.run("log HEAD~4..HEAD~2 --bisect --each corpus -- {}").exits(0);
}
