//! SIGKILL and Ctrl-Z, sent to the command's process group while the workload has a group of its own.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;

use crate::support::{Outcome, Sandbox};

/// Starts a child, names both processes in `$1.pids`, and succeeds once the pipe `$1.go` has been opened and closed.
const SCRIPT: &str = r#"
    mkfifo "$1.go"
    cat "$1.go" &
    echo $$ $! > "$1.partial" && mv "$1.partial" "$1.pids"
    wait
    echo '{"done": 1}' > "$RUST_STATS_DIR/done.json"
"#;

/// The options, and the inputs that then run at once.
const WAYS_TO_RUN: [(&str, &[&str]); 2] =
    [("--timeout 600 -- sh script a", &["a"]), ("--each a --each b --parallel 2 -- sh script {}", &["a", "b"])];

/// The command in a group of its own, as a shell starts it.
struct Job {
    command: Child,
    sandbox: Sandbox,
}

impl Job {
    fn start(script: &str, options: &str) -> Self {
        let sandbox = Sandbox::new();
        for (name, text) in [("script", script), ("a", ""), ("b", "")] {
            sandbox.write(name, text);
        }
        Self::start_in(sandbox, options)
    }

    fn start_in(sandbox: Sandbox, options: &str) -> Self {
        let mut command = sandbox.command(&["exec"]);
        // A command that is killed leaves its temporary folder behind.
        command.args(options.split(' ')).env("TMPDIR", sandbox.path()).process_group(0);
        Self { command: command.stdin(Stdio::null()).stdout(Stdio::null()).spawn().unwrap(), sandbox }
    }

    fn pid(&self) -> Pid {
        Pid::from_raw(self.command.id().cast_signed())
    }

    fn signal(&self, signal: Signal) {
        killpg(self.pid(), signal).unwrap();
    }

    /// Waits until the inputs have started.
    fn processes(&self, inputs: &[&str]) -> Vec<Pid> {
        let mut processes = Vec::new();
        for file in inputs.iter().map(|input| format!("{input}.pids")) {
            wait_until(|| self.sandbox.path().join(&file).exists());
            processes.extend(self.sandbox.read(&file).split_whitespace().map(|id| Pid::from_raw(id.parse().unwrap())));
        }
        processes
    }

    fn stop(&self, processes: &[Pid]) {
        self.signal(Signal::SIGTSTP);
        wait_until(|| is_stopped(&self.pid()) && processes.iter().all(is_stopped));
    }

    fn finish(&mut self, inputs: &[&str]) {
        for input in inputs {
            self.sandbox.write(&format!("{input}.go"), "");
        }
        assert!(self.command.wait().unwrap().success());
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        let _ = self.command.kill();
        let _ = self.command.wait();
    }
}

/// As `ps` has it. Empty if there is no such process.
fn state(process: &Pid) -> String {
    Outcome::of(Command::new("ps").args(["-o", "stat=", "-p", &process.to_string()])).stdout.trim().into()
}

fn is_stopped(process: &Pid) -> bool {
    state(process).starts_with('T')
}

/// In a container, nothing may reap an orphan.
fn has_ended(process: &Pid) -> bool {
    matches!(state(process).chars().next(), None | Some('Z'))
}

#[track_caller]
fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        sleep(Duration::from_millis(5));
    }
}

#[test]
fn sigkill_ends_the_whole_workload_even_if_it_is_stubborn_or_stopped() {
    for (options, inputs) in WAYS_TO_RUN {
        for stops_first in [false, true] {
            let job = Job::start(&format!("trap '' TERM HUP; {SCRIPT}"), options);
            let processes = job.processes(inputs);
            if stops_first {
                job.stop(&processes);
            }
            job.signal(Signal::SIGKILL);
            wait_until(|| processes.iter().all(has_ended));
        }
    }
}

#[test]
fn sigkill_spares_what_a_finished_input_left_running() {
    let script = format!(r#"if [ "$1" = ./a ]; then sleep 600 & echo $! > a.pids; exit; fi; trap '' TERM; {SCRIPT}"#);
    let job = Job::start(&script, "--each a --each b --parallel 1 -- sh script {}");
    let (running, left) = (job.processes(&["b"]), job.processes(&["a"])[0]);
    job.signal(Signal::SIGKILL);
    wait_until(|| running.iter().all(has_ended));
    assert!(!has_ended(&left));
    kill(left, Signal::SIGKILL).unwrap();
}

#[test]
fn ctrl_z_stops_the_whole_workload_until_it_is_continued() {
    for (options, inputs) in WAYS_TO_RUN {
        let mut job = Job::start(SCRIPT, options);
        let processes = job.processes(inputs);
        for _ in 0..2 {
            job.stop(&processes);
            job.signal(Signal::SIGCONT);
            wait_until(|| !processes.iter().any(is_stopped));
        }
        job.finish(inputs);
    }
}

#[test]
fn time_spent_stopped_does_not_count_against_the_timeout() {
    let mut job = Job::start(SCRIPT, "--timeout 5 -- sh script a");
    job.stop(&job.processes(&["a"]));
    sleep(Duration::from_secs(6));
    job.signal(Signal::SIGCONT);
    // Let the command look at its clock.
    sleep(Duration::from_millis(100));
    assert!(job.command.try_wait().unwrap().is_none());
    job.finish(&["a"]);
}

#[test]
fn ctrl_z_may_come_just_as_an_input_starts() {
    let sandbox = Sandbox::new();
    sandbox.write("script", r#": > started.pids; echo '{"done": 1}' > "$RUST_STATS_DIR/done.json""#);
    for number in 0..1000 {
        sandbox.write(&format!("corpus/{number}"), "");
    }
    // Given a whole path, std starts a program in the way that can be caught halfway.
    let mut job = Job::start_in(sandbox, "--each corpus --parallel 4 -- /bin/sh script {}");
    job.processes(&["started"]);
    // Once the command has ended, some systems refuse the signal.
    while killpg(job.pid(), Signal::SIGTSTP).is_ok() && !has_ended(&job.pid()) {
        wait_until(|| is_stopped(&job.pid()) || has_ended(&job.pid()));
        let _ = killpg(job.pid(), Signal::SIGCONT);
        sleep(Duration::from_millis(5));
    }
    job.finish(&[]);
}
