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
    let project = Project::for_library();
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
        project
            .run("test --full --against s.toml")
            .exits(expected.is_some().into())
            .prints(expected.unwrap_or("Passed"));
    }
    // One that counted nothing was still seen.
    suite(&project, 2, 100, "#[test] fn idle() { fold() }");
    project.run("test --full --against s.toml --lower HITS").exits(1).prints("t.HITS@app%20idle=2");
    suite(&project, 2, 100, "");
    project.write("tests/outer.rs", "#[test] #[ignore] fn plain() { app::fold() }");
    project.run("test --full --against s.toml --lower HITS").exits(1).prints("*@app::outer%20plain");
}

#[test]
fn saving_some_tests_keeps_the_others_that_still_exist() {
    let project = project();
    project.write(
        "src/bin/tool.rs",
        "fn main() {} #[test] fn plain() { app::fold() } #[test] fn threaded() { app::fold() }",
    );
    project.run("test --save s.toml").exits(0);
    let saved = project.read("s.toml");
    for part in ["--lib", "--test outer", "-- plain", "--doc"] {
        project.run(&format!("test --save s.toml {part}")).exits(0);
        assert_eq!(project.read("s.toml"), saved, "{part}");
    }
    project.run("test --against s.toml --tests").exits(0).prints("not selected: 1 test of the base");
    project.run("test --against s.toml --lib --bins").exits(0).prints("not selected: 3 tests of the base");
    std::fs::remove_file(project.path("tests/outer.rs")).unwrap();
    project.run("test --save s.toml --lib").exits(0).says("gone: app::outer plain");
}

#[test]
fn a_filter_judges_the_tests_that_it_selects_and_says_how_many_it_did_not() {
    let project = project();
    project.run("test --save s.toml").exits(0);
    project.run("test --against s.toml -- plain").exits(0).prints("not selected: 5 tests of the base");
    suite(&project, 1, 100, "#[test] fn idle() {}");
    project.run("test --full --against s.toml -- plain").exits(1).prints("t.HITS@app%20plain=1");
    // The manifest is a part of the change, so what it leaves out is gone.
    suite(&project, 2, 100, "#[test] fn idle() {}");
    project.package("", "app", &format!("{RUNTIME}\n[[test]]\nname = 'own'\nharness = false\ntest = false"));
    project.run("test --against s.toml").exits(1).prints("1 input is gone");
}

#[test]
fn saving_without_a_feature_or_the_ignored_tests_keeps_them() {
    let project = Project::for_library();
    project.package("", "app", &format!("{RUNTIME}\n[features]\nslow = []"));
    suite(&project, 2, 100, "#[cfg(feature = \"slow\")] #[test] fn slow() { fold() }");
    project.run("test --lib --features slow --save s.toml -- --include-ignored").exits(0);
    let saved = project.read("s.toml");
    assert!(saved.contains("app slow") && saved.contains("app ignored"), "{saved}");
    for flags in ["--features slow", ""] {
        project.run(&format!("test --lib {flags} --save s.toml")).exits(0);
        assert_eq!(project.read("s.toml"), saved, "{flags}");
    }
    project
        .run("test --lib --against s.toml")
        .exits(1)
        .prints("some may exist only in that build")
        .prints("--features slow");
    project.run("test --lib --features slow --against s.toml").exits(1).prints("--include-ignored");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest_gives_the_same_names() {
    let project = project();
    let under_nextest = hits(project.run("exec --cases --format=csv -- cargo nextest run --lib --test outer"));
    assert_eq!(under_nextest, hits(project.run("test --cases --format=csv --lib --test outer")));
    assert_eq!(under_nextest.len(), 4);
}

#[test]
fn a_test_that_writes_plain_numbers_is_an_input_too() {
    let project = Project::empty();
    project.package("", "app", "");
    let write_suite = |file: &str, [a, b]: [&str; 2]| {
        let write = format!("std::fs::write(std::env::var(\"RUST_STATS_DIR\").unwrap() + \"/{file}\", text).unwrap()");
        let tests = format!("#[test] fn a() {{ write({a:?}) }} #[test] fn b() {{ write({b:?}) }}");
        project.write("src/lib.rs", &format!("#[cfg(test)] fn write(text: &str) {{ {write} }} {tests}"));
    };
    for (file, layout, line) in
        [("o.json", "{\"hits\":N}", "hits@app%20a=9"), ("o.csv", "name,hits\nf,N\ng,5", "hits@app%20a%20>%20f=9")]
    {
        let [ten, one, nineteen] = ["10", "1", "19"].map(|number| layout.replace('N', number));
        let baseline = format!("{file}.toml");
        write_suite(file, [&ten, &ten]);
        project.run(&format!("test --higher hits --save {baseline}")).exits(0);
        let saved = project.read(&baseline);
        project.run(&format!("test --higher hits --save {baseline} -- b")).exits(0);
        assert_eq!(project.read(&baseline), saved);
        project.run(&format!("test --higher hits --against {baseline}")).exits(0);
        write_suite(file, [&one, &nineteen]);
        project.run(&format!("test --higher hits --full --against {baseline}")).exits(1).prints(line);
    }
}

#[test]
fn a_part_of_the_doctests_or_of_a_binary_never_stands_for_the_whole() {
    let project = project();
    let library = |folds| {
        let doctest = |name, hits| format!("/// ```\n/// app::HITS.add({hits});\n/// ```\npub fn {name}() {{}}\n");
        [STATISTICS.into(), doctest("fold", folds), doctest("other", 5)].join("\n")
    };
    project.write("src/lib.rs", &library(5));
    project.write("tests/outer.rs", "#[test] fn fold() { app::HITS.inc() }");
    project.write(
        "tests/own.rs",
        "fn main() { app::HITS.add(if std::env::args().any(|it| it == \"fold\") { 1 } else { 7 }); }",
    );
    project.run("test --save s.toml").exits(0);
    let whole = project.read("s.toml");
    project.run("test --against s.toml -- fold").exits(0).prints("Not judged, as they were not selected: 2 tests");
    project.run("test --against s.toml --doc fold").exits(2).says("nothing to judge");
    project.run("test --save s.toml -- fold").exits(0);
    assert_eq!(project.read("s.toml"), whole);
}

#[test]
fn an_ignored_test_is_not_renamed_to_a_new_one_with_its_counts() {
    let project = project();
    suite(&project, 2, 100, "#[test] fn old() { HITS.add(33) }");
    project.commit();
    suite(&project, 2, 100, "#[test] #[ignore] fn old() { HITS.add(1) } #[test] fn new() { HITS.add(33) }");
    project.run("test --lib --against HEAD").exits(1).prints("1 input is gone");
}

#[test]
fn a_test_whose_binary_starts_to_link_the_library_is_not_new() {
    let project = project();
    project.write("tests/outer.rs", "#[test] fn plain() {}");
    let flags = "test --lib --test outer --lower HITS";
    for file in ["s.toml", "s.json"] {
        project.run(&format!("{flags} --save {file}")).exits(0);
        project.run(&format!("{flags} --against {file}")).exits(0);
    }
    project.write("tests/outer.rs", "#[test] fn plain() { app::fold() }");
    for file in ["s.toml", "s.json"] {
        project.run(&format!("{flags} --against {file}")).exits(1).prints("app::outer plain");
    }
}

#[test]
fn a_missing_shard_is_missed_even_if_its_tests_counted_nothing() {
    let project = project();
    project.run("test --lib --save s.toml -- plain idle").exits(0);
    project.run("test --lib --save shards/1.json -- plain").exits(0);
    for new in ["shards", "shards/1.json"] {
        project.run(&format!("check s.toml {new}")).exits(1).prints("1 input is gone");
    }
    project.run("test --lib --save shards/2.json -- idle").exits(0);
    project.run("check s.toml shards").exits(0);
}
