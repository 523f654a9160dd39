//! Each test is an input.

use crate::collect::project::{Project, RUNTIME, STATISTICS};
use crate::support::Outcome;

fn suite(project: &Project, folds: u32, doctest: u32, more: &str) {
    let text = format!(
        "{STATISTICS}
        /// ```
        /// app::HITS.add({doctest});
        /// ```
        pub fn fold() {{ HITS.add({folds}); }}
        #[test] fn plain() {{ fold() }}
        #[test] fn threaded() {{ std::thread::spawn(fold).join().unwrap() }}
        #[test] #[should_panic] fn panics() {{ fold(); panic!() }}
        #[test] #[ignore] fn ignored() {{ fold() }}
        {more}"
    );
    project.write("src/lib.rs", &text);
}

fn project() -> Project {
    let project = Project::empty();
    project.package("", "app", &format!("{RUNTIME}\n[[test]]\nname = 'own'\nharness = false"));
    project.write("tests/own.rs", "fn main() { app::HITS.add(std::env::args().count().min(1) * 7); }");
    project.write("tests/outer.rs", "#[test] fn plain() { app::fold() }");
    suite(&project, 2, 100, "#[test] fn idle() {}");
    project
}

fn hits(outcome: Outcome) -> Vec<String> {
    let text = outcome.exits(0).stdout;
    let rows = text.lines().filter(|row| row.starts_with("t.HITS")).map(|row| row.split(',').collect::<Vec<_>>());
    rows.map(|row| format!("{}={}", row[11], row[7])).collect()
}

#[test]
fn tests_are_named_by_their_binary_with_any_number_of_threads() {
    let project = project();
    let all =
        ["app panics=2", "app plain=2", "app threaded=2", "app::(doctests)=100", "app::outer plain=2", "app::own=7"];
    for arguments in ["", "-- --test-threads 1"] {
        assert_eq!(hits(project.run(&format!("test --cases --format=csv {arguments}"))), all);
    }
    assert_eq!(
        hits(project.run("test --lib --cases --format=csv -- d --skip thread --include-ignored")),
        ["app ignored=2"]
    );
    suite(&project, 2, 100, "#[test] fn broken() { panic!(\"on purpose\") }");
    project.run("test --lib").exits(2).says("on purpose").says("test broken ... FAILED");
}

#[test]
fn no_test_hides_what_another_lost() {
    let project = project();
    project.run("test --save s.toml").exits(0);
    for (folds, doctest, more, expected) in [
        (2, 100, "#[test] fn renamed_idle() {}", None),
        (2, 100, "#[test] fn idle() {} #[test] fn added() { fold() }", None),
        (1, 100, "#[test] fn added() { HITS.add(50) }", Some("t.HITS@app%20plain=1")),
        (9, 99, "", Some("t.HITS@app::(doctests)=1")),
    ] {
        suite(&project, folds, doctest, more);
        project.run("test --against s.toml").exits(expected.is_some().into()).prints(expected.unwrap_or("Passed"));
    }
    // One that counted nothing was still seen.
    suite(&project, 2, 100, "#[test] fn idle() { fold() }");
    project.run("test --against s.toml --lower HITS").exits(1).prints("t.HITS@app%20idle=2");
    suite(&project, 2, 100, "");
    project.write("tests/outer.rs", "#[test] #[ignore] fn plain() { app::fold() }");
    project.run("test --against s.toml --lower HITS").exits(1).prints("*@app::outer%20plain");
}

#[test]
fn saving_some_tests_keeps_the_others_that_still_exist() {
    let project = project();
    project.run("test --save s.toml").exits(0);
    let saved = project.read("s.toml");
    for part in ["--lib", "--test outer", "-- plain", "--doc"] {
        project.run(&format!("test --save s.toml {part}")).exits(0);
        assert_eq!(project.read("s.toml"), saved, "{part}");
    }
    project.run("test --against s.toml --tests").exits(1).prints("Run the whole corpus");
    std::fs::remove_file(project.path("tests/outer.rs")).unwrap();
    project.run("test --save s.toml --lib").exits(0).says("gone: app::outer plain");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest_gives_the_same_names() {
    let project = project();
    let under_nextest = hits(project.run("exec --cases --format=csv -- cargo nextest run --lib --test outer"));
    assert_eq!(under_nextest, hits(project.run("test --cases --format=csv --lib --test outer")));
    assert_eq!(under_nextest.len(), 4);
}
