//! Finding, running, ending and saving the inputs of a corpus, with shell scripts for programs.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::{fs, thread, time};

use crate::support::{Outcome, Sandbox};

fn counts(cost: u64) -> String {
    format!("echo '{{\"p.COST\": {cost}}}' > \"$RUST_STATS_DIR/1.json\"\n")
}

fn each(sandbox: &Sandbox, flags: &str) -> Outcome {
    sandbox.run(&format!("exec {flags} -- sh {{}}").split(' ').collect::<Vec<_>>())
}

fn read(sandbox: &Sandbox, name: &str) -> String {
    fs::read_to_string(sandbox.path().join(name)).unwrap()
}

#[test]
fn links_to_folders_are_followed_and_odd_names_do_no_harm() {
    let sandbox = Sandbox::new();
    sandbox.write("c/a.in", counts(1));
    sandbox.write("elsewhere/b.in", counts(10));
    symlink("../elsewhere", sandbox.path().join("c/link")).unwrap();
    symlink(".", sandbox.path().join("c/loop")).unwrap();
    for pattern in ["c", "c/**/*.in"] {
        each(&sandbox, &format!("--each {pattern} --format json")).exits(0).prints(": 11\n");
    }
    // Some file systems refuse such a name.
    let _ = fs::write(sandbox.path().join("c").join(OsStr::from_bytes(b"\xff.txt")), "");
    each(&sandbox, "--each c/*.in --format json").exits(0).prints(": 1\n");
}

#[test]
fn saving_never_makes_a_file_worse() {
    let sandbox = Sandbox::new();
    ["a", "b"].into_iter().for_each(|name| _ = sandbox.write(&format!("c/{name}"), counts(1)));
    each(&sandbox, "--each c --save f.json").exits(0);
    let good = read(&sandbox, "f.json");
    for worse in ["exit 1".into(), "true".into(), counts(1) + ": > $RUST_STATS_DIR/.2.started"] {
        sandbox.write("c/b", &worse);
        each(&sandbox, "--each c --save f.json").says("is saved as f.json.new");
        assert!(read(&sandbox, "f.json") == good && read(&sandbox, "f.json.new") != good, "{worse}");
    }
    sandbox.write("c/b", counts(1));
    sandbox.write("c/new", "exit 1");
    each(&sandbox, "--each c --save f.json").exits(2);
    assert!(read(&sandbox, "f.json").contains("failed"));
}

#[test]
fn losses_within_the_tolerance_do_not_add_up() {
    let sandbox = Sandbox::new();
    sandbox.write("c/a", counts(1000));
    each(&sandbox, "--each c --save f.json").exits(0);
    for (cost, code, saved) in [(1008, 0, 1000), (1016, 1, 1000), (990, 0, 990)] {
        sandbox.write("c/a", counts(cost));
        each(&sandbox, "--each c --against f.json --save f.json --lower COST --tolerance 1%").exits(code);
        assert!(read(&sandbox, "f.json").contains(&format!("\"value\": {saved},")));
    }
}

#[test]
fn a_fix_of_the_only_input_leaves_nothing_to_judge() {
    let sandbox = Sandbox::new();
    sandbox.write("c/a", "exit 1");
    each(&sandbox, "--each c --save f.json").exits(2);
    sandbox.write("c/a", counts(1));
    each(&sandbox, "--each c --against f.json --lower COST").exits(2).prints("fixed; in the base");
}

/// Whether a process is still running a while after it was told to end.
fn survives(process: &str) -> bool {
    let is_running = || {
        let state = Command::new("ps").args(["-o", "stat=", "-p", process.trim()]).output().unwrap().stdout;
        !state.is_empty() && !state.trim_ascii().starts_with(b"Z")
    };
    (0..500).all(|_| is_running() && (thread::sleep(time::Duration::from_millis(10)), true).1)
}

#[test]
fn a_timeout_ends_orphans_too_and_changes_no_limit() {
    let sandbox = Sandbox::new();
    sandbox.write("c/a", "ulimit -n > before; (trap '' TERM; sleep 600 & echo $! > orphan); sleep 600");
    sandbox.write("c/b", "ulimit -n > after");
    let mut limited = Command::new("sh");
    limited.args([
        "-c",
        "ulimit -Sn 200; exec \"$0\" exec --each c --parallel 1 --timeout 1 -- sh {}",
        env!("CARGO_BIN_EXE_cargo-stats"),
    ]);
    Outcome::of(limited.current_dir(sandbox.path())).exits(2);
    assert!(!survives(&read(&sandbox, "orphan")));
    assert_eq!([read(&sandbox, "before"), read(&sandbox, "after")], ["200\n"; 2]);
}

#[test]
fn a_signal_from_the_terminal_ends_the_workload_and_then_the_command_unless_it_was_ignored() {
    let (name, number) = ("HUP", 1);
    for is_ignored in [false, true] {
        let sandbox = Sandbox::new();
        sandbox.write("job", format!("{}echo $$; until [ -e stop ]; do sleep 0.05; done", counts(1)));
        let line = format!(
            "{} exec \"$0\" exec -- sh job",
            if is_ignored { format!("trap '' {name};") } else { String::new() }
        );
        let mut shell = Command::new("sh");
        crate::support::restore_signals(&mut shell);
        shell.args(["-c", &line, env!("CARGO_BIN_EXE_cargo-stats")]).current_dir(sandbox.path());
        let mut command = shell.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(command.stderr.take().unwrap()).lines();
        let workload = lines.next().unwrap().unwrap();
        Outcome::of(Command::new("sh").args(["-c", &format!("kill -{name} {}", command.id())])).exits(0);
        if is_ignored {
            sandbox.write("stop", "");
        }
        let status = command.wait().unwrap();
        assert_eq!((status.signal(), status.success()), ((!is_ignored).then_some(number), is_ignored));
        assert!(!survives(&workload));
    }
}
