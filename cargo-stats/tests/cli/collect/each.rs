//! `--each`, and remarks on both sides.

use serde_json::json;

use super::project::{Project, json};

/// Each line of an input is a function, in which each `x` is a hit while `LIMIT` allows. Two lines misbehave.
const PROGRAM: &str = r#"
    let path = std::env::args().nth(1).unwrap();
    for (line, text) in std::fs::read_to_string(&path).unwrap().lines().enumerate() {
        match text {
            "crash" => panic!("cannot go on"),
            "hang" => stats_runtime::case("stuck", || { HITS.add(40); loop { std::thread::park() } }),
            _ => stats_runtime::case(format_args!("f{line}"), || match text.len() {
                size @ ..LIMIT => HITS.add(size),
                size => stats_runtime::remark!(missed, pass: "p", name: "Large", loc: (&path, line + 1, 1), "{size} is too large"),
            }),
        }
    }"#;

fn project() -> Project {
    let project = Project::new(&PROGRAM.replace("LIMIT", "9"));
    for (name, text) in [("a.in", "x\nxx"), ("b.in", "x\nxxxxx\nxx"), ("sub/c d.in", "xxx")] {
        project.write(&format!("corpus/{name}"), text);
    }
    project
}

#[test]
fn the_gate_names_the_input_the_function_and_the_remark() {
    let project = project();
    project.commit();
    project.main(&PROGRAM.replace("LIMIT", "4"));
    let report = project.run("run --against HEAD --remarks --each corpus -- {}").exits(1).stdout;
    let row = report.lines().find(|line| line.starts_with("b.in")).unwrap_or_else(|| panic!("{report}"));
    let words = row.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(words, "b.in t.HITS 8 -> 3 (-62.5%) fails in f1; newly missed: 5 is too large");

    project.main(&PROGRAM.replace("LIMIT", "2"));
    assert!(
        project.command("run -- corpus/b.in").env("RUST_REMARKS_FILE", "r.opt.yaml").output().unwrap().status.success()
    );
    let source = project.run("remarks r.opt.yaml --source").exits(0).prints("xxxxx").prints("5 is too large").stdout;
    assert!(!source.contains("missing"), "{source}");
    std::fs::remove_file(project.path("corpus/b.in")).unwrap();
    project.run("remarks r.opt.yaml --source").exits(0).prints("missing").prints("5 is too large");
}

#[test]
fn shards_merge_to_the_record_of_one_run_in_any_order() {
    let project = project();
    project.run("run --each corpus --parallel 3 --save all.json -- {}").exits(0);
    project.run("run --each corpus/**/[ac]*.in --parallel 1 --save 1.json -- {}").exits(0);
    project.run("run --each ./corpus/b* --save 2.json -- {}").exits(0);
    assert!(project.read("all.json").contains(r#"{"path": ["sub/c d.in", "f0"], "values": {"t.HITS": 3}}"#));
    assert_eq!(project.run("show 2.json 1.json --format record").exits(0).stdout, project.read("all.json"));
}

#[test]
fn an_input_that_crashes_or_hangs_is_named_and_the_others_go_on() {
    let project = project();
    project.run("run --each corpus --save good.json -- {}").exits(0);
    project.write("corpus/a.in", "crash");
    project.write("corpus/b.in", "hang");
    let each = "--each corpus --timeout 2";
    let outcome = project.run(&format!("run {each} --save bad.json --format json -- {{}}")).exits(2);
    outcome.says("a.in: failed (exit status: 101)").says("| cannot go on").says("b.in: failed (timed out").prints("43");
    project.run("show bad.json --cases").exits(0).prints("stuck    timed out after 2 s");
    project.run("check good.json bad.json").exits(2).says("`a.in` fails only on the new side (exit status: 101)");
    project.run("check bad.json bad.json").exits(0).prints("fails on both sides");
    project.run("run --each corpus/a.in --ok-exit 0,101 -- {}").exits(0);
}

#[test]
fn mistakes_are_named_before_anything_is_built() {
    let project = project();
    project.run("run --each corpus").exits(2).says("--each needs {}");
    project.run("run --each corpus/*.ir -- {}").exits(2).says("no file matches");
    project.run("test --each corpus -- {}").exits(2).says("each test is an input");
}

#[test]
fn a_case_is_one_across_a_fork() {
    let project = Project::new(
        r#"unsafe extern "C" { safe fn fork() -> i32; safe fn wait(status: usize) -> i32; }
        stats_runtime::case("before", || HITS.add(1));
        stats_runtime::case("both", || { HITS.add(10); if fork() == 0 { HITS.add(100) } else { wait(0); } });"#,
    );
    let cases = json!([{"path": ["before"], "values": {"t.HITS": 1}}, {"path": ["both"], "values": {"t.HITS": 110}}]);
    assert_eq!(json(project.run("run --format record"))["cases"], cases);
}

#[test]
fn a_flush_is_not_the_end() {
    let project = Project::new(
        r#"HITS.add(5);
        stats_runtime::flush();
        HITS.add(2);
        if std::fs::exists("dies").unwrap() { std::process::abort() }"#,
    );
    project.run("run --save base.json").exits(0);
    let app = project.target().join("stats/debug/app");
    project.write(
        "job",
        &format!("'{}'; RUST_STATS_DIR= RUST_STATS=record RUST_STATS_FILE=stream '{0}'; true", app.display()),
    );
    project.run("exec --against base.json -- sh job").exits(0);
    assert_eq!(json(project.run("show stream --format json"))["t.HITS"], 7);
    project.write("dies", "");
    project.run("exec --against base.json --tolerance 50% -- sh job").exits(2).says("0 in the base, 1 in the new");
}

#[test]
fn a_limit_on_cpu_time_keeps_the_counts() {
    let project = Project::new("HITS.add(7); while std::env::args().len() > 1 {}");
    project.run("run").exits(0);
    let app = project.target().join("stats/debug/app");
    project.write("job", &format!("ulimit -c 0; ulimit -St 1; exec '{}' spin", app.display()));
    project.run("exec --each job --format json -- sh {}").exits(2).says("SIGXCPU").prints("\"t.HITS\": 7");
}

#[test]
fn another_run_does_not_replace_the_program_in_the_middle_of_a_corpus() {
    let program = r#"HITS.add(AMOUNT);
        if std::env::args().len() > 1 { std::fs::write("started", "").unwrap(); while !std::fs::exists("go").unwrap() {} }"#;
    let project = Project::without_runtime(&program.replace("AMOUNT", "1"));
    ["c/a", "c/b"].into_iter().for_each(|name| project.write(name, ""));
    let mut first = project.command("run --each c --parallel 1 --format json -- {}");
    std::thread::scope(|threads| {
        let first = threads.spawn(|| crate::support::Outcome::of(&mut first));
        while !project.path("started").exists() && !first.is_finished() {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        project.main(&program.replace("AMOUNT", "100"));
        let second = project.run("run --format json");
        project.write("go", "");
        assert_eq!([json(first.join().unwrap())["t.HITS"].take(), json(second)["t.HITS"].take()], [2, 100]);
    });
}
