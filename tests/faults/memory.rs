//! Little address space: counts are kept or said to be missing, and the program keeps its share.

use crate::support::{Run, if_on, read, when_on};
use crate::{assert_counted, awkward, merge_folder, record_files, recorded};

#[test]
fn two_thousand_threads_with_scopes_fit_in_a_gigabyte() {
    let program = awkward();
    recorded(&program, "limit-memory=950000 crowd=2000").succeeds();
    assert_counted(&merge_folder(&program, 1), 4000);
}

#[test]
fn counts_are_kept_while_no_table_can_be_mapped() {
    let program = awkward();
    let output =
        recorded(&program, "stop-counting-allocations count-without-pages=100 limit-memory=1000 count").succeeds();
    assert_eq!((merge_folder(&program, 1).get("main.COUNTER"), &*output.stderr), (if_on(101), ""));
}

#[test]
fn a_program_that_has_run_out_of_memory_keeps_its_exit_status() {
    let program = awkward();
    recorded(&program, "count=3 exit-without-memory=0").exits_with(20);
    assert_counted(&merge_folder(&program, 1), 3);
    let output = recorded(&program, "count exit-without-memory=-3000").exits_with(20);
    assert_eq!(output.stderr.matches("no report, as there is no memory").count(), when_on(1));
}

#[test]
fn an_interim_record_waits_until_there_is_memory() {
    let program = awkward();
    let mut command = recorded(&program, "count=3 wait-without-memory=1200");
    command.env("RUST_STATS_INTERVAL", "1s").env("MALLOC_ARENA_MAX", "1").succeeds();
    assert_counted(&merge_folder(&program, 1), 3);
}

#[test]
fn counts_that_cannot_be_kept_mark_the_record() {
    let program = awkward();
    let output = recorded(&program, "stop-counting-allocations count-without-memory=100 exit=3").exits_with(3);
    assert_eq!(output.stderr.matches("stats: some counts are missing").count(), when_on(1));
    assert_eq!(
        record_files(&program).iter().filter(|file| read(file).contains("\"dropped\": true")).count(),
        when_on(1)
    );
}
