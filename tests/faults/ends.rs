//! Awkward ends: no hang, the same exit status, and no half file.

use std::fs::{self, File};
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use stats_runtime::ENABLED;

use crate::support::{Program, Run, files_in, read, when_on};
use crate::{assert_counted, assert_remarks, awkward, lost, merge, merge_folder, record_files, recorded, steps};

/// Runs steps with a record going to standard error.
fn printing(program: &Program, list: &str) -> Command {
    let mut command = steps(program, list);
    command.env("RUST_STATS", "record");
    command
}

/// Checks that standard error is one warning that names `cause`, and returns what follows it.
#[track_caller]
fn after_warning<'a>(stderr: &'a str, cause: &str) -> &'a str {
    let (warning, rest) = stderr.split_once('\n').unwrap_or_default();
    assert_eq!(warning.starts_with("stats: ") && warning.contains(cause), ENABLED, "{stderr}");
    rest
}

/// Whatever has become of standard error, the exit code stands and the files are written.
#[track_caller]
fn assert_survives(list: &str, stderr: impl Into<Stdio>) {
    let program = awkward();
    let mut command = recorded(&program, &format!("die-of-broken-pipes {list} count remark=3 exit=3"));
    command.env("RUST_STATS", "1").env("RUST_REMARKS", "1").stderr(stderr).exits_with(3);
    assert_counted(&merge_folder(&program, 1), 1);
    assert_remarks(&program, 3);
}

#[test]
fn another_thread_holds_the_locks_of_both_streams() {
    let program = awkward();
    let mut command = printing(&program, "lock-streams count remark exit=3");
    let output = command.env("RUST_STATS_FILE", "-").env("RUST_REMARKS", "1").exits_with(3);
    assert_counted(&merge(&output.stdout, 1), 1);
    assert_eq!(output.stderr.matches("remark: ").count(), when_on(1));
}

#[test]
fn standard_error_is_closed() {
    assert_survives("close-stderr", Stdio::null());
}

#[test]
fn standard_error_is_a_full_device() {
    assert_survives("", File::options().write(true).open("/dev/full").unwrap());
}

#[test]
fn standard_error_is_a_broken_pipe() {
    assert_survives("", io::pipe().unwrap().1);
}

#[test]
fn standard_error_is_a_full_pipe_that_nobody_reads() {
    let (_reader, writer) = io::pipe().unwrap();
    assert_survives("fill-stderr", writer);
}

#[test]
fn a_file_that_took_the_number_of_standard_error_is_left_alone() {
    let program = awkward();
    printing(&program, "close-stderr open-as-stderr=data count remark").env("RUST_REMARKS", "1").succeeds();
    assert_eq!(read(program.file("data")), "");
}

#[test]
fn standard_error_may_be_redirected_or_kept_from_children() {
    let program = awkward();
    printing(&program, "redirect-stderr=log count").succeeds();
    assert_counted(&merge(&read(program.file("log")), 1), 1);
    assert_counted(&merge(&printing(&program, "close-stderr-on-exec count").succeeds().stderr, 1), 1);
}

#[test]
fn exit_comes_from_a_small_thread_while_others_read() {
    let program = awkward();
    recorded(&program, "count=2 remark stay-busy count=3 exit-in-thread=4").exits_with(4);
    assert_counted(&merge_folder(&program, 1), 5);
    assert_remarks(&program, 1);
}

#[test]
fn the_file_is_a_full_device() {
    let program = awkward();
    let output = printing(&program, "count exit=3").env("RUST_STATS_FILE", "/dev/full").exits_with(3);
    assert_counted(&merge(after_warning(&output.stderr, "/dev/full"), 1), 1);
}

#[test]
fn a_record_that_does_not_fit_is_lost() {
    let program = awkward();
    let output = recorded(&program, "limit-file-size=100 count exit=3").exits_with(3);
    assert_counted(&merge(after_warning(&output.stderr, "records"), 1), 1);
    assert_eq!((record_files(&program).len(), lost(&program)), (0, when_on(1)));
}

#[test]
fn what_does_not_fit_leaves_a_shared_file_as_it_was() {
    for (variable, step) in [("RUST_STATS_FILE", "count"), ("RUST_REMARKS_FILE", "remark=5")] {
        let program = awkward();
        fs::write(program.file("shared"), "earlier\n").unwrap();
        let mut command = steps(&program, &format!("limit-file-size=100 {step} exit=3"));
        let output = command.env(variable, "shared").exits_with(3);
        assert_eq!(after_warning(&output.stderr, "shared").len() > 100, ENABLED);
        assert_eq!(read(program.file("shared")), "earlier\n");
    }
}

#[test]
fn a_kill_in_the_middle_of_a_record_leaves_the_last_whole_one() {
    let program = awkward();
    let status = recorded(&program, "count flush count die-in-next-write").status().unwrap();
    assert_eq!(status.signal(), ENABLED.then_some(9));
    let (whole, partial): (Vec<_>, Vec<_>) =
        record_files(&program).into_iter().partition(|file| file.extension().is_some_and(|it| it == "json"));
    assert_counted(&merge(&whole.iter().map(read).collect::<String>(), 1), 1);
    assert_eq!(partial.len(), when_on(1));
}

#[test]
fn abort_signals_and_exec_write_only_what_was_flushed() {
    for (end, signal) in [("abort", Some(6)), ("terminate", Some(15)), ("exec", None)] {
        let program = awkward();
        let output = recorded(&program, &format!("count remark {end}")).env("RUST_STATS", "1").output().unwrap();
        assert_eq!((output.status.signal(), output.stderr.len()), (signal, 0));
        assert_eq!((record_files(&program).len(), lost(&program)), (0, when_on(1)));
        assert_remarks(&program, 0);

        let status = recorded(&program, &format!("count remark flush count remark {end}")).status().unwrap();
        assert_eq!(status.signal(), signal);
        assert_counted(&merge_folder(&program, 1), 1);
        assert_remarks(&program, 1);
    }
}

#[test]
fn relative_paths_outlast_a_change_of_directory() {
    let program = awkward();
    fs::create_dir(program.file("elsewhere")).unwrap();
    let mut command = recorded(&program, "change-dir=elsewhere count remark");
    command.env("RUST_STATS", "record").env("RUST_STATS_FILE", "report").succeeds();
    assert_counted(&merge_folder(&program, 1), 1);
    assert_counted(&merge(&fs::read_to_string(program.file("report")).unwrap_or_default(), 1), 1);
    assert_remarks(&program, 1);
    assert_eq!(files_in(program.file("elsewhere")).len(), 0);
}

#[test]
fn a_pending_cancellation_does_not_act_inside_the_library() {
    let program = awkward();
    // An interval of 0 gives a warning.
    recorded(&program, "cancel trace=t.json interval=0 count=3000 remark=3000 flush c-exit=3").exits_with(3);
    assert_counted(&merge_folder(&program, 1), 3000);
}
