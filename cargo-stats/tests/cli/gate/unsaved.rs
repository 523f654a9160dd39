//! A run that could not be saved leaves `FILE.new`, which keeps the gate from passing.

use super::files::{exec, process, sandbox, saved};

#[test]
fn a_file_that_a_later_run_could_not_replace_is_not_passed() {
    let run = saved(&[("a", &[("FOLDS", 5)])]);
    let sandbox = sandbox(&[("base.json", &run), ("shards/1.json", &run), ("shards/1.json.new", "")]);
    sandbox.line("check base.json shards").exits(2).says("is in shards/1.json.new");
    sandbox.line("check shards base.json").exits(2);
    sandbox.line("check shards/1.json base.json").exits(0);
    sandbox.line("show shards --save all.json").exits(2).says("is in shards/1.json.new");
    sandbox.line("show base.json --save shards/1.json").exits(0).says("shards/1.json.new is removed");
    sandbox.line("check base.json shards").exits(0);
}

#[test]
fn a_run_that_cannot_be_saved_marks_the_old_file_as_outdated() {
    let good = format!("echo '{}' > $RUST_STATS_DIR/a.json", process(&[("SPILLS", 5)]));
    for (shard, flags) in [("s.toml", "--each c"), ("s.json", "--each c"), ("s.json", "")] {
        for broken in ["exit 1", "true", "echo '{,}' > $RUST_STATS_DIR/a.json", "kill $PPID; sleep 9"] {
            let sandbox = sandbox(&[("c/a", &good)]);
            let input = if flags.is_empty() { "c/a" } else { "{}" };
            let save = |file: &str| sandbox.line(&format!("exec {flags} --save {file} -- sh {input}"));
            save("base.json").exits(0);
            save(shard).exits(0);
            let saved = sandbox.read(shard);
            sandbox.write("c/a", broken);
            assert_ne!(save(shard).code, Some(0));
            assert_eq!(sandbox.read(shard), saved);
            sandbox.line(&format!("check base.json {shard}")).exits(2).says("a later run could not replace it");
            sandbox.write("c/a", &good);
            save(shard).exits(0);
            sandbox.line(&format!("check base.json {shard}")).exits(0);
        }
    }
}

#[test]
fn so_does_a_command_line_that_is_refused() {
    let sandbox = sandbox(&[("c/a", &process(&[("SPILLS", 5)]))]);
    exec(&sandbox, "--each c --save base.json").exits(0);
    for refused in [
        "exec --tolerance x --save s.json -- true",
        "exec --save=s.json --no-such-flag -- true",
        "run --workload missing --save s.json",
        "show missing.json --save s.json",
    ] {
        exec(&sandbox, "--each c --save s.json").exits(0);
        sandbox.line("exec --save s.json --help").exits(0);
        sandbox.line("show s.json missing.json --save s.json").exits(2);
        sandbox.line("check base.json s.json").exits(0);
        sandbox.line(refused).exits(2);
        sandbox.line("check base.json s.json").exits(2).says("a later run could not replace it");
    }
}

#[test]
fn a_shard_that_was_not_saved_is_missed_on_either_side_and_through_links() {
    let sandbox = sandbox(&[("c/a", &process(&[("SPILLS", 5)])), ("c/b", &process(&[("SPILLS", 6)]))]);
    exec(&sandbox, "--each c --save whole.json").exits(0);
    exec(&sandbox, "--each c/a --save shards/a.json").exits(0);
    exec(&sandbox, "--each c/b --tolerance x --save shards/b.json").exits(2);
    for line in ["check shards whole.json", "show shards --save s.toml", "show shards --format record"] {
        sandbox.line(line).exits(2).says("b.json.new: a run could not be saved");
    }
    exec(&sandbox, "--each c/b --save shards/b.json").exits(0);
    sandbox.line("check shards whole.json").exits(0);

    std::os::unix::fs::symlink("whole.json", sandbox.path().join("link.json")).unwrap();
    exec(&sandbox, "--tolerance x --save whole.json").exits(2);
    sandbox.line("check shards link.json").exits(2).says("a later run could not replace it");
}
