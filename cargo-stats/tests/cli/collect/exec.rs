use serde_json::json;

use super::project::{Project, json};
use super::run::busy_build;

#[test]
fn a_build_inside_the_command_is_switched_on_and_not_counted() {
    let project = busy_build();
    let outcome = project.run_around_cargo("exec --format json -- cargo run");
    assert_eq!(json(outcome.says("Compiling app")), json!({"t.HITS": 1, "t.DEPTH": 1}));
}

#[cfg(unix)]
#[test]
fn reports_from_llvm_are_collected_and_gated() {
    let project = Project::empty();
    project
        .write("tool", r#"for n; do echo "{\"a.NumHits\": $n, \"a.MaxSize\": $n}" > "$RUST_STATS_DIR/$n.stats"; done"#);
    let outcome = project.run("exec --max Max --save base.json --format json -- sh tool 2 3");
    assert_eq!(json(outcome), json!({"a.NumHits": 5, "a.MaxSize": 3}));
    let gate = "exec --max Max --against base.json --higher Hits -- sh tool";
    project.run(&format!("{gate} 1 4")).exits(0);
    project
        .run(&format!("{gate} 1 3"))
        .exits(1)
        .prints("cargo stats exec --max Max '--higher=Hits' --save base.json -- sh tool 1 3");
}

#[cfg(target_os = "linux")]
#[test]
fn a_pipe_in_the_arguments_is_given_to_one_run_only() {
    use std::process::Command;

    use crate::support::{Outcome, Sandbox};

    let sandbox = Sandbox::new();
    sandbox.write("tool", r#"echo "{\"BYTES\": $(wc -c < $2)}" > "$RUST_STATS_DIR/a.json""#);
    for name in ["input", "inputs/a", "inputs/b"] {
        sandbox.write(name, "abc");
    }
    let exec = |flags: &str, arguments: &str| {
        let script = format!("{} exec {flags} -- sh tool {arguments}", env!("CARGO_BIN_EXE_cargo-stats"));
        Outcome::of(Command::new("bash").args(["-c", &script]).current_dir(sandbox.path()))
    };
    assert_eq!(json(exec("--format json", "a <(cat input)")), json!({".BYTES": 3}));
    exec("--each inputs", "{} <(cat input)").exits(2).says("Only one run can read that");
    let script = format!("env IN=<(cat input) {} exec --each inputs -- true {{}}", env!("CARGO_BIN_EXE_cargo-stats"));
    Outcome::of(Command::new("bash").args(["-c", &script]).current_dir(sandbox.path()))
        .exits(2)
        .says("Only one run can read that");
    exec("--each inputs", "{} input >(cat)").exits(0);
    exec("--each inputs", "{} /dev/fd/7 7<input").exits(0);
    // A descriptor that nothing names matters only if the program reads it.
    for descriptor in ["7<input", "7< <(cat input)"] {
        sandbox.write("tool", r#"echo '{"BYTES": 1}' > "$RUST_STATS_DIR/a.json"; [ -z "$2" ] || cat <&7"#);
        exec("--each inputs", &format!("{{}} reads {descriptor}")).exits(2).says("reads /dev/fd/7");
        exec("", &format!("a reads {descriptor}")).exits(0);
    }
    exec("--each inputs", "{} 7<input").exits(0);
    exec("--each inputs", "{} 7<<<text").exits(0);
}

#[test]
fn mistakes_are_named() {
    let project = Project::empty();
    project.run("exec -- no-such-program").exits(2).says("cannot start `no-such-program`");
    project.run("exec --save a.json -- cargo --version").exits(2).says("recorded no statistics");
    assert!(!project.path("a.json").exists());
    project.run("exec --against HEAD -- cargo --version").exits(2).says("only `run` and `test`");
    project.run("run").exits(2).says("no Cargo.toml");
    project.package("", "app", "");
    project.write("src/main.rs", "");
    project.commit();
    project.run("run --exact").exits(2).says("add --against");
    project.run("run --against HEAD --format json").exits(2).says("add --save");
    project.run("run --against HEAD --rules missing.toml").exits(2).says("missing.toml");
}
