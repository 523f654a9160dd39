//! Workloads that Cargo builds.

use crate::collect::project::Project;

const READING: &str =
    r#"let n: u64 = std::fs::read_to_string(std::env::args().nth(1).unwrap()).unwrap().parse().unwrap();"#;

fn project(keys: &str) -> Project {
    let project = Project::new(&format!("{READING} HITS.add(n);"));
    project.write(".config/stats.toml", &format!("[workload.corpus]\neach = ['corpus']\nargs = ['{{}}']\n{keys}"));
    project.write("corpus/a", "10");
    project.write("corpus/b", "20");
    project
}

#[test]
fn with_a_baseline_since_builds_nothing_more() {
    let project = project("baseline = 'stats.toml'");
    project.run("save").exits(0);
    project.commit();
    project.main(&format!("{READING} HITS.add(n.min(15));"));
    project.run("save").exits(0);
    let outcome =
        project.run("check --since HEAD").exits(0).prints("at a cost: t.HITS got worse").prints("src/main.rs:3");
    assert!(!outcome.stderr.contains("Compiling") && outcome.stderr.matches("Finished").count() == 1, "{outcome:?}");
}

#[test]
fn a_rule_for_instructions_need_not_match_if_they_are_turned_off() {
    let project = project("baseline = 'stats.toml'\ninstructions = true\n[[rule]]\npattern = 'INSTRUCTIONS'\nmax = 1");
    project.run("save --no-instructions").exits(0);
    project.run("check --no-instructions").exits(0).prints("The instructions were not counted");
    project.run("check stats.toml stats.toml --rules .config/stats.toml").exits(2).says("It needs --instructions");
}

#[test]
fn with_no_baseline_it_is_judged_against_a_revision() {
    let project = project("cargo = ['--quiet']");
    project.commit();
    project.git("tag start");
    project.run("check -q").exits(0).prints("The base is HEAD");
    project.run("save").exits(2).says("no workload has a baseline");
    project.main(&format!("{READING} HITS.add(n.min(15));"));
    project.run("check").exits(1).prints("\nStats-Accept: t.HITS@b=5\n");

    project.git("mv corpus/a corpus/renamed");
    assert!(!project.run("check --since start --accept t.HITS").exits(0).stdout.contains("Loosened"));
    project.git("mv corpus/renamed set-aside");
    project.run("check --since start --accept t.HITS").exits(0).prints("1 input was removed: corpus/a.");
    project.git("rm --force set-aside");
    project.write(".git/message", "Fire less\n\nStats-Accept: t.HITS@b=5");
    project.git("commit --all --file=.git/message");
    let summary = project.run("check --since start").exits(0).prints("at a cost").prints("20 -> 15 (-25.0%)  accepted");
    summary.prints("Loosened: 1 input was removed: corpus/a.");
    project.run("log start --workload corpus").exits(0).prints("worse, and accepted");
    project.run("worth --of t.HITS --workload corpus").exits(2).says("no rewrite fired");
}

#[test]
fn a_base_that_lacks_a_new_feature_of_the_workload_is_let_off_only_on_request() {
    let project = project("");
    project.commit();
    project.write("Cargo.toml", &(project.read("Cargo.toml") + "[features]\nfast = []"));
    project.write(".config/stats.toml", &(project.read(".config/stats.toml") + "cargo = ['--features=fast']"));
    project.run("check").exits(2).says("pass --allow-empty-base");
    project.run("check --allow-empty-base").exits(0).prints("does not build");

    project.main(r#"assert!(std::env::args().any(|it| it == "old")); HITS.inc();"#);
    project.write(".config/stats.toml", "[workload.whole]\nargs = ['old']");
    project.commit();
    project.main("HITS.inc();");
    project.write(".config/stats.toml", "[workload.whole]\nargs = ['new']");
    project.run("check").exits(2).says("pass --allow-empty-base");
    project.run("check --allow-empty-base").exits(0).prints("nothing was judged");
}

#[test]
fn a_test_that_the_file_leaves_out_is_gone() {
    let project = Project::new("} #[test] fn one() { HITS.add(1) } #[test] fn two() { HITS.add(2)");
    let file = "[workload.tests]\ncommand = 'test'\nbaseline = 'stats.toml'\n";
    project.write(".config/stats.toml", file);
    project.run("save").exits(0);
    project.run("check --workload tests -- one").exits(0).prints("not selected: 1 test");
    project.write(".config/stats.toml", &format!("{file}args = ['one']"));
    project.run("check").exits(1).prints("1 input is gone");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs Valgrind"]
fn instructions_are_judged_against_a_revision_beside_the_baseline() {
    let project = project("baseline = 'stats.toml'\ninstructions = true\ncargo = ['--release']");
    project.run("save").exits(0);
    project.commit();
    project
        .run("check --since HEAD")
        .exits(0)
        .prints("No judged statistic moved. It is within its tolerance for speed");
    let spin = "#[inline(never)] fn spin(n: u64) { (0..n).for_each(|it| _ = std::hint::black_box(it)) }";
    project.main(&format!("{READING} {spin} HITS.add(n.min(15)); if n == 20 {{ spin(100_000) }}"));
    project.run("save").exits(0);
    let failure =
        project.run("check --since HEAD").exits(1).prints("It is slower").prints("fails, saved").prints("::spin +");
    failure.prints("To accept the slowdown").prints("Stats-Accept: cpu.INSTRUCTIONS@b=");
    project.run("check --since HEAD --accept cpu.INSTRUCTIONS").exits(0).prints("t.HITS got worse; it is slower.");
    project.run("check --no-instructions").exits(0).prints("The instructions were not counted");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs Valgrind"]
fn with_runs_of_both_revisions_no_change_pays_for_an_earlier_one() {
    let project = project("baseline = 'stats.toml'\ninstructions = true\ntolerance = '20%'");
    let fire = |times: &str| project.main(&format!("{READING} HITS.add({times});"));
    project.run("save").exits(0);
    project.commit();
    fire("n.min(19)");
    project.run("check --since HEAD").exits(0).prints("20 -> 19 (-5.0%)  tolerated");
    project.commit();
    project.run("check --since HEAD").exits(0).prints("No judged statistic moved.");

    fire("n");
    project.run("check --since HEAD").exits(0).prints("1 statistic got better").prints("29 -> 30");
    fire("n.min(12)");
    project.run("save").exits(0);
    let summary = project.run("check --since HEAD").exits(0).prints("at a cost").prints("19 -> 12 (-36.8%)  saved");
    summary.prints("it moves by: t.HITS 30 -> 22");
}

#[test]
fn a_printed_line_accepts_no_loss_in_another_workload() {
    let main = |one: u32, two: u32| {
        format!(r#"HITS.add(if std::env::args().any(|it| it == "one") {{ {one} }} else {{ {two} }});"#)
    };
    let project = Project::new(&main(10, 10));
    project.write(".config/stats.toml", "[workload.one]\nargs = ['one']\n[workload.two]\nargs = ['two']\n");
    project.commit();
    project.main(&main(5, 10));
    project.run("check").exits(1).prints("\nStats-Accept: t.HITS#one=5\n");
    project.run("check --accept t.HITS#one=5").exits(0);
    project.main(&main(5, 5));
    project.run("check --accept t.HITS#one=5").exits(1).prints("\nStats-Accept: t.HITS#two=5\n");
    project.run("check --accept t.HITS=5").exits(0);
}

#[test]
#[cfg(unix)]
fn each_workload_gets_the_same_standard_input() {
    let sandbox = crate::support::Sandbox::new();
    let workload = |name| {
        let command = "command = 'exec'\nargs = ['sh', '-c', 'cat > $RUST_STATS_DIR/out.json']";
        format!("[workload.{name}]\n{command}\nexact = true\nbaseline = '{name}.toml'\n")
    };
    sandbox.write(".config/stats.toml", workload("one") + &workload("two"));
    sandbox.run_with_input(&["save"], r#"{"size": 7}"#).exits(0);
    assert_eq!(sandbox.read("one.toml"), sandbox.read("two.toml"));
}
