use serde_json::json;

use super::project::{Project, RUNTIME, STATISTICS, entry, json};
use crate::support::Outcome;

#[test]
fn reaches_a_transitive_runtime_and_changes_no_file() {
    let project = Project::for_library();
    project.package("", "app", "library = { path = 'library' }");
    project.write("src/main.rs", "fn main() { library::hit(); println!(\"output\"); }");
    project.package("library", "library", RUNTIME);
    project.write("library/src/lib.rs", &format!("{STATISTICS} pub fn hit() {{ HITS.inc(); }}"));
    project.commit();

    let mut command = project.command("run --locked --format json");
    command.envs([
        ("RUST_STATS", "1"),
        ("RUST_STATS_FILTER", "none"),
        ("RUST_STATS_FILE", "a"),
        ("RUST_STATS_DIR", "b"),
    ]);
    assert_eq!(json(Outcome::of(&mut command).says("output\n")), json!({"t.HITS": 1}));
    // A `cargo stats` that was itself built with statistics on leaves its own, empty record in `b`.
    assert_eq!(project.git("status --porcelain --ignored").replace("?? b/\n", ""), "");
    assert!(!project.run("show b").stdout.contains("HITS"));
}

#[test]
fn a_runtime_without_std_is_named_as_a_cause_of_no_records() {
    let project = Project::for_library();
    project.package("", "app", "library = { path = 'library' }");
    project.write("src/main.rs", "fn main() { library::HITS.inc(); }");
    let runtime = RUNTIME.replace(" }", ", default-features = false }");
    project.package("library", "library", &format!("{runtime}\n[features]\nstd = ['stats-runtime/std']"));
    project.write("library/src/lib.rs", &format!("#![no_std] {STATISTICS}"));

    project.run("run").exits(2).says("turn on its `std` feature");
    assert_eq!(json(project.run("run --features library/std --format json")), json!({"t.HITS": 1}));
}

#[test]
fn our_flags_mix_with_cargos_and_stop_at_the_dashes() {
    let project = Project::new("HITS.inc(); println!(\"{:?}\", std::env::args().skip(1).collect::<Vec<_>>());");
    project
        .run("run --bin app --save=a.json -q --format json -- --save b --")
        .exits(0)
        .says(r#"["--save", "b", "--"]"#);
    assert_eq!(entry(&project.read("a.json"), "HITS")["value"], 1);
    project.run("run --bin app --help").exits(0).prints("--against");
    project.run("run --no-such-flag").exits(2).says("--no-such-flag");
}

/// Each kind of process counts in a decimal place of its own.
pub fn busy_build() -> Project {
    let project = Project::for_library();
    let library = "library = { path = 'library' }";
    project.package("", "app", &format!("{library}\nmacros = {{ path = 'macros' }}\n[build-dependencies]\n{library}"));
    project.package("library", "library", RUNTIME);
    project.write(
        "library/src/lib.rs",
        &format!("{STATISTICS} pub fn hit(n: u32) {{ HITS.add(n); DEPTH.update(n); stats_runtime::flush(); }}"),
    );
    project.package("macros", "macros", "library = { path = '../library' }\n[lib]\nproc-macro = true");
    project.write(
        "macros/src/lib.rs",
        "use proc_macro::TokenStream as T; #[proc_macro] pub fn count(t: T) -> T { library::hit(10_000); t }",
    );
    project.write(
        "build.rs",
        "fn main() { library::hit(100_000); println!(\"cargo::rerun-if-changed=build.rs\");
        if std::env::args().len() == 1 {
            std::process::Command::new(std::env::current_exe().unwrap()).arg(\"child\").status().unwrap(); } }",
    );
    project.write("src/main.rs", "fn main() { macros::count!(); library::hit(1); }");
    project
}

#[test]
fn tests_doctests_and_children_count_and_the_build_does_not() {
    let project = busy_build();
    project.write("src/lib.rs", "//! ```\n//! macros::count!(); library::hit(10);\n//! ```\nmacros::count!();");
    project.write(
        "tests/child.rs",
        "#[test] fn spawns() { library::hit(100); std::process::Command::new(env!(\"CARGO_BIN_EXE_app\")).status().unwrap(); }",
    );
    assert_eq!(json(project.run("test --format json").says("Compiling app")), json!({"t.HITS": 111, "t.DEPTH": 100}));
}

#[test]
fn cold_and_warm_builds_save_the_same_record() {
    let project = busy_build();
    project.run("run --save cold.json").exits(0).says("Compiling app");
    assert!(!project.run("run --save warm.json").exits(0).stderr.contains("Compiling"));
    assert_eq!(project.read("cold.json"), project.read("warm.json"));
    assert_eq!(entry(&project.read("cold.json"), "HITS")["value"], 1);
}

#[test]
fn a_failed_or_killed_workload_saves_nothing() {
    let project = Project::new(
        "HITS.inc(); stats_runtime::flush();
        match std::env::args().nth(1).as_deref() { Some(\"fail\") => std::process::exit(1), Some(_) => std::process::abort(), None => {} }",
    );
    project.run("run --save base.json").exits(0);
    for end in ["fail", "abort"] {
        let outcome = project.run(&format!("run --save new.json --against base.json -- {end}"));
        assert_eq!(outcome.exits(2).says("nothing was saved").stdout, "");
        assert!(!project.path("new.json").exists());
    }
}

#[test]
fn the_accepting_command_works_and_a_failure_keeps_the_baseline() {
    let project = Project::new("HITS.add(std::env::args().len() - 1);");
    project.run("run --save base.json -- a b").exits(0);
    let accept = "run --save base.json --bin app -- a";
    project.run("run --bin app --against base.json --save ./base.json -- a").exits(1).prints(accept);
    assert_eq!(entry(&project.read("base.json"), "HITS")["value"], 2);
    project.run(accept).exits(0);
    project.run("run --against base.json --save base.json -- a b c").exits(0);
    assert_eq!(entry(&project.read("base.json"), "HITS")["value"], 3);
}

#[test]
fn another_checkout_saves_the_same_file() {
    let save = || {
        let mut project = Project::for_library();
        project.package("outside", "outside", RUNTIME);
        project.write("outside/src/lib.rs", STATISTICS);
        project.folder = "app";
        project.package("", "app", &format!("{RUNTIME}\noutside = {{ path = '../outside' }}"));
        let declare = |name| format!("#[stats_runtime::statistic] static {name}: stats_runtime::Counter;");
        let write = "std::fs::write(std::env::var(\"OUT_DIR\").unwrap() + \"/made.rs\"";
        project.write("build.rs", &format!("fn main() {{ {write}, {:?}).unwrap(); }}", declare("MADE")));
        let main = "include!(concat!(env!(\"OUT_DIR\"), \"/made.rs\")); fn main() { outside::HITS.inc(); MADE.inc(); OWN.inc(); }";
        project.write("src/main.rs", &(declare("OWN") + main));
        project.run("run --save saved.json").exits(0);
        project.read("saved.json")
    };
    let record = save();
    assert_eq!(record, save());
    for (name, file) in [("OWN", "src/main.rs"), ("HITS", "[outside]/src/lib.rs"), ("MADE", "[OUT_DIR]/made.rs")] {
        assert_eq!(entry(&record, name)["file"], file);
    }
}

#[cfg(unix)]
#[test]
fn the_users_runner_and_target_folder_are_used() {
    let project = Project::new("HITS.add(std::env::var(\"AMOUNT\").unwrap().len());");
    let target = project.target();
    let config = format!("build.target-dir = {target:?}\ntarget.'cfg(all())'.runner = 'env AMOUNT=abc'");
    project.write(".cargo/config.toml", &config);
    let outcome = Outcome::of(project.command("run --format json").env_remove("CARGO_TARGET_DIR"));
    assert_eq!(json(outcome.says(&format!("{}/stats/debug/app", target.display()))), json!({"t.HITS": 3}));
}

#[test]
fn a_child_that_is_killed_passes_no_gate() {
    let project = Project::new(
        r#"match std::env::args().nth(1).as_deref() {
            Some("child") => { HITS.inc(); if std::env::args().len() > 2 { std::process::abort() } }
            fate => for arguments in [vec!["child"], ["child"].into_iter().chain(fate).collect()] {
                std::process::Command::new(std::env::current_exe().unwrap()).args(arguments).status().unwrap();
            }
        }"#,
    );
    project.run("run --save base.json").exits(0);
    project.run("run --against base.json --lower HITS -- die").exits(2).says("0 in the base, 1 in the new");
    project.run("run --against base.json --lower HITS --allow-lost -- die").exits(0).says("processes were lost");
}

#[test]
fn no_program_of_an_earlier_build_is_left_for_this_one_to_start() {
    let project = Project::new(
        r#"HITS.add(std::env::current_exe().unwrap().with_file_name("worker").exists()); DEPTH.update(1);"#,
    );
    project.write("src/bin/worker.rs", &format!("{} fn main() {{ HITS.inc() }}", super::project::STATISTICS));
    project.run("run --bin app --save cold.json").exits(0);
    project.run("run --bin worker").exits(0);
    project.run("run --bin app --against cold.json --exact").exits(0);
}
