//! `RUST_STATS_ON_SIGNAL` and `RUST_STATS_INTERVAL`.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use stats_runtime::ENABLED;

use crate::support::{Record, Run, files_in, read, when_on};
use crate::{assert_counted, assert_remarks, awkward, merge, merge_folder, record_files, recorded, steps};

const SIGNALS: [i32; 4] = [2, 6, 15, 24];
const ON_SIGNAL: &str = "RUST_STATS_ON_SIGNAL";

/// Returns once it has counted.
pub fn start(command: &mut Command) -> Child {
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    child
}

pub fn kill(mut child: Child, signal: i32) {
    unsafe extern "C" {
        safe fn kill(process: u32, signal: i32) -> i32;
    }
    assert_eq!((kill(child.id(), signal), child.wait().unwrap().signal()), (0, Some(signal)));
}

#[test]
fn a_signal_gives_one_unfinished_report_and_the_same_ending() {
    let program = awkward();
    for (index, signal) in SIGNALS.into_iter().enumerate() {
        let twin = if index % 2 == 0 { "on-signal" } else { "" };
        let mut command = recorded(&program, &format!("{twin} count=2 remark work-until-killed=idle"));
        command.envs([
            (ON_SIGNAL, if twin.is_empty() { "1" } else { "" }),
            ("RUST_STATS", "record"),
            ("RUST_STATS_FILE", "report"),
        ]);
        kill(start(&mut command), signal);
    }
    assert_counted(&merge_folder(&program, 4), 12);
    assert_counted(&merge(&fs::read_to_string(program.file("report")).unwrap_or_default(), 4), 12);
    assert!(record_files(&program).iter().all(|file| Record::parse(&read(file)).0["unfinished"] == 1));
    assert_remarks(&program, 4);
}

#[test]
fn an_abort_is_reported_even_from_a_full_stack_and_so_is_a_killed_child() {
    for (ending, signal, records) in
        [("abort", Some(6), 1), ("overflow-stack", Some(6), 1), ("fork-and-terminate", None, 2)]
    {
        let program = awkward();
        let output = recorded(&program, &format!("count {ending}")).env(ON_SIGNAL, "1").output().unwrap();
        assert_eq!((output.status.signal(), output.status.success()), (signal, signal.is_none()), "{ending}");
        assert_counted(&merge_folder(&program, records), records as i128);
    }
}

#[test]
fn the_programs_own_handler_is_left_alone_and_nothing_is_taken_unasked() {
    for list in
        ["handle-termination on-signal count terminate count", "on-signal handle-termination count terminate count"]
    {
        let program = awkward();
        recorded(&program, list).succeeds();
        assert_counted(&merge_folder(&program, 1), 2);
    }
    let program = awkward();
    assert_eq!(recorded(&program, "count threads caught-signals").succeeds().stdout, "1\n0\n");
    let asked = recorded(&program, "threads caught-signals").env(ON_SIGNAL, "1").succeeds().stdout;
    assert_eq!(asked, if ENABLED { "2\n4\n" } else { "1\n0\n" });
}

/// Returns how many runs gave up their report. The program's watchdog would turn a hang into another signal.
fn kill_at_random(list: &str, runs: u64) -> usize {
    let program = awkward();
    let some = |first: u64| {
        for seed in (first..runs).step_by(8) {
            let mut random = fastrand::Rng::with_seed(seed);
            let child = start(recorded(&program, list).env(ON_SIGNAL, "1").env("RUST_REMARKS_FILE", "/dev/null"));
            thread::sleep(Duration::from_micros(random.u64(..3000)));
            kill(child, random.choice(SIGNALS).unwrap());
        }
    };
    thread::scope(|threads| (0..8).for_each(|first| drop(threads.spawn(move || some(first)))));
    let records = record_files(&program)
        .into_iter()
        .filter(|file| file.extension().is_some_and(|it| it == "json"))
        .collect::<Vec<_>>();
    assert!(records.iter().all(|file| Record::parse(&read(file)).statistic("main", "MAX")["value"] == 7));
    when_on(runs as usize) - records.len()
}

fn kill_everywhere(runs: u64) {
    for place in ["locks", "threads"] {
        assert_eq!(kill_at_random(&format!("work-until-killed={place}"), runs), 0, "{place}");
    }
    // The C library's own locks, or the allocator's, may be in the way.
    for list in ["work-until-killed=allocator", "work-until-killed=fork"] {
        assert!(kill_at_random(list, runs) <= runs as usize / 10, "{list}");
    }
    kill_at_random("lock-allocator-at-fork work-until-killed=allocator", runs / 5);
}

#[test]
fn a_signal_at_any_moment_ends_the_process() {
    kill_everywhere(40);
}

#[test]
#[ignore = "it takes a minute"]
fn so_do_thousands() {
    kill_everywhere(800);
}

#[test]
fn a_record_is_kept_up_to_date_until_the_end() {
    let program = awkward();
    let child = start(recorded(&program, "count=4 work-until-killed=idle").env("RUST_STATS_INTERVAL", "0.02s"));
    let is_current = |file: &std::path::PathBuf| fs::read_to_string(file).is_ok_and(|it| it.contains(r#""calls": 5"#));
    let is_written =
        || files_in(program.file("records")).iter().any(|it| it.extension().unwrap() == "json" && is_current(it));
    assert!(
        !ENABLED
            || (0..6000).any(|_| is_written() || {
                thread::sleep(Duration::from_millis(10));
                false
            })
    );
    kill(child, 9);
    let whole: String =
        record_files(&program).iter().filter(|it| it.extension().unwrap() == "json").map(read).collect();
    assert_counted(&merge(&whole, 1), 5);
    assert_eq!(whole.contains(r#""unfinished": 1"#), ENABLED);

    let program = awkward();
    recorded(&program, "interval=1 count=30000").succeeds();
    assert!(record_files(&program).iter().all(|file| !read(file).contains("unfinished")));
    assert_counted(&merge_folder(&program, 1), 30000);
}

#[test]
fn a_bad_setting_gives_one_warning_and_the_run_goes_on() {
    let program = awkward();
    for (name, value, cause) in [
        ("RUST_STATS_INTERVAL", "soon", "a time such as 2s"),
        ("RUST_STATS_INTERVAL", "-1s", "a time such as 2s"),
        ("RUST_STATS_INTERVAL", "2s", "set RUST_STATS_DIR"),
        ("RUST_STATS_TRACE_THRESHOLD", "ms", "a time such as 2s"),
        (ON_SIGNAL, "yes", "0 or 1"),
        ("RUST_STATS_TRACE", "missing/trace", "`missing/trace`"),
        ("RUST_STATS_TRACE", "/dev/full", "`/dev/full`"),
    ] {
        let said = steps(&program, "count=5000 exit=3").env(name, value).exits_with(3).stderr;
        assert_eq!((said.lines().count(), said.contains(cause)), (when_on(1), ENABLED), "{said}");
    }
}

#[test]
fn our_thread_does_not_keep_a_process_alive() {
    let program = awkward();
    recorded(&program, "fork-and-end-thread").env("RUST_STATS_INTERVAL", "1h").succeeds();
    assert_counted(&merge_folder(&program, 2), 1);
}
