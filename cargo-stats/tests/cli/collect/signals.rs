//! SIGTERM, as a CI job gets it.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use super::project::Project;
use crate::support::Outcome;

#[test]
fn sigterm_ends_the_whole_workload_and_leaves_no_folder() {
    let project = Project::empty();
    for stubborn in ["", "trap '' TERM;"] {
        project.write("job", &format!("{stubborn} sleep 600 & echo $RUST_STATS_DIR; wait"));
        let mut child = project.command("exec -- sh job").stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        let records = lines.next().unwrap();
        assert!(std::fs::exists(&records).unwrap());
        Outcome::of(Command::new("sh").arg("-c").arg(format!("kill {}", child.id()))).exits(0);

        // The pipe ends only when `sleep` has.
        assert!(lines.collect::<String>().contains("interrupted"));
        assert_eq!(child.wait().unwrap().code(), Some(2));
        assert!(!std::fs::exists(&records).unwrap());
    }
}

#[test]
fn a_long_run_is_watched_and_its_unfinished_record_counts_as_lost() {
    use std::io::{BufRead, BufReader};
    use std::process::Command;

    let project = Project::new(
        "HITS.inc(); while std::env::args().len() > 1 && !std::fs::exists(\"stop\").unwrap() { HITS.inc() }",
    );
    project.run("run --save base.json").exits(0);
    let mut program = Command::new(project.target().join("stats/debug/app"));
    program.arg("on").current_dir(project.path("")).envs([("RUST_STATS_DIR", "out"), ("RUST_STATS_INTERVAL", "50ms")]);
    let mut start = || {
        let mut watcher =
            project.command("show --watch out").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let lines = BufReader::new(watcher.stdout.take().unwrap()).lines().map(Result::unwrap);
        (program.spawn().unwrap(), watcher, lines)
    };
    let (mut program, mut watcher, mut lines) = start();
    assert!(
        lines.any(|line| line.starts_with("1 process is unfinished")) && lines.any(|line| line.contains("Per second"))
    );

    project.run("check base.json out").exits(2).says("0 in the base, 1 in the new");
    project.run("check base.json out --allow-lost").exits(0);
    project.write("stop", "");
    assert!(lines.count() > 0 && program.wait().unwrap().success() && watcher.wait().unwrap().success());
    project.run("check base.json out").exits(0);

    std::fs::remove_file(project.path("stop")).unwrap();
    std::fs::remove_dir_all(project.path("out")).unwrap();
    let (mut program, mut watcher, mut lines) = start();
    assert!(lines.any(|line| line.contains("Per second")));
    program.kill().unwrap();
    assert!(lines.count() > 0 && !program.wait().unwrap().success() && watcher.wait().unwrap().success());
}
