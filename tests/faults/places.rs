//! Awkward places to count.

use stats_runtime::ENABLED;

use crate::support::{Package, Run, if_on, when_on};
use crate::{assert_counted, assert_group, assert_remarks, awkward, merge_folder, numbers, recorded, steps};

/// How many threads the steps that look for a leak start.
const THREADS: i128 = 200;

#[track_caller]
fn assert_steps_count(list: &str, times: i128, remarks: i128) {
    let program = awkward();
    recorded(&program, list).succeeds();
    assert_counted(&merge_folder(&program, 1), times);
    assert_remarks(&program, remarks as usize);
}

#[test]
fn in_the_global_allocator() {
    let program = awkward();
    let mut command = steps(&program, "allocate stop-counting-allocations to-dir=records");
    let [calls, active_calls] = numbers(&command.env("COUNT_ALLOCATIONS", "1").succeeds().stdout);
    assert!(calls > 800);
    assert_eq!(active_calls, 0);
    assert_counted(&merge_folder(&program, 1), calls);
}

#[test]
fn an_allocator_counts_the_same_whatever_the_variables_say() {
    let (plain, asked) = (awkward(), awkward());
    let list = "allocate stop-counting-allocations";
    let [calls, _] = numbers(&steps(&plain, list).env("COUNT_ALLOCATIONS", "1").succeeds().stdout);

    let output = recorded(&asked, list).env("COUNT_ALLOCATIONS", "1").env("RUST_STATS_FILTER", "a|b").succeeds();
    let [all_calls, active_calls] = numbers(&output.stdout);
    assert_eq!(active_calls, when_on(all_calls));
    assert_eq!(merge_folder(&asked, 1).get("main.COUNTER"), if_on(calls));
}

#[test]
fn no_output_changes_what_an_allocator_counts() {
    let counted = |variables: &[(&str, &str)]| {
        let program = awkward();
        let mut command = steps(&program, "work-on-request=2000 flush work-on-request stop-counting-allocations");
        command.env("COUNT_ALLOCATIONS", "1").envs([("RUST_STATS", "json"), ("RUST_STATS_FILE", "report")]);
        command.envs(variables.iter().copied()).succeeds();
        let reports = std::fs::read_to_string(program.file("report")).unwrap_or_default();
        reports.lines().filter(|line| !line.contains("_ns")).map(String::from).collect::<Vec<_>>()
    };
    let plain = counted(&[]);
    assert_eq!(plain.iter().any(|line| line.contains("main.GAUGE")), ENABLED);
    for variables in [
        &[("RUST_REMARKS_FILE", "remarks")][..],
        &[("RUST_REMARKS", "missed=a.*d")],
        &[("RUST_STATS_TRACE", "trace")],
        &[("RUST_STATS_DIR", "records"), ("RUST_STATS_INTERVAL", "10ms"), ("RUST_STATS_ON_SIGNAL", "1")],
        &[("RUST_STATS_ALLOW", "handler.COUNTER=0-2000"), ("__CARGO_STATS_JOURNAL", "journal")],
    ] {
        assert_eq!(counted(variables), plain, "{variables:?}");
    }
}

#[test]
fn an_allocator_may_count_through_reports_remarks_and_forks() {
    let program = awkward();
    recorded(&program, "lock-allocator-at-fork remark flush fork-while-busy=3 exit=3")
        .env("COUNT_ALLOCATIONS", "1")
        .exits_with(3);
    assert_eq!(merge_folder(&program, 4).get("main.MAX"), if_on(7));
    assert_remarks(&program, 4);
}

#[test]
fn start_up_allocates_nothing_when_no_variable_is_set() {
    let calls = |program| steps(&program, "stop-counting-allocations").env("COUNT_ALLOCATIONS", "1").succeeds().stdout;
    assert_eq!(calls(awkward()), calls(Package::new("awkward").enable_stats(false).build()));
}

#[test]
fn in_thread_local_destructors() {
    assert_steps_count("thread-local-destructors=0", THREADS, THREADS);
    assert_steps_count("thread-local-destructors=1", 2 * THREADS, THREADS);
}

#[test]
fn first_in_each_round_of_key_destructors() {
    for round in 1..=4 {
        assert_steps_count(&format!("count key-destructors={round}"), 1 + 2 * THREADS, THREADS);
    }
}

#[test]
fn again_in_each_round_of_key_destructors() {
    for round in 1..=4 {
        assert_steps_count(&format!("count key-destructors-after-count={round}"), 1 + 3 * THREADS, THREADS);
    }
}

#[test]
fn before_main() {
    let program = awkward();
    let output = recorded(&program, "count").env("COUNT_BEFORE_MAIN", "1").succeeds();
    assert_eq!(output.stdout, format!("{ENABLED} {:?}\n", if_on(1)));
    assert_counted(&merge_folder(&program, 1), 2);
    assert_remarks(&program, 1);
}

#[test]
fn after_main() {
    assert_steps_count("count-at-thread-end count-at-exit", 2, 2);
    assert_steps_count("count count-at-thread-end count-at-exit exit=0", 3, 2);
}

#[test]
fn in_the_last_exit_hook_and_in_a_destructor_of_the_program() {
    for place in ["COUNT_IN_EARLY_EXIT_HOOK", "COUNT_IN_DESTRUCTOR"] {
        let program = awkward();
        recorded(&program, "count").env(place, "1").succeeds();
        assert_counted(&merge_folder(&program, 1), 2);
        assert_remarks(&program, 1);
    }
}

#[test]
fn while_panicking() {
    let program = awkward();
    recorded(&program, "panic").exits_with(101);
    assert_counted(&merge_folder(&program, 1), 2);
    assert_remarks(&program, 1);
}

#[test]
fn in_a_signal_handler() {
    let program = awkward();
    let [counted, handled] = numbers(&recorded(&program, "signal-storm").succeeds().stdout);
    let totals = merge_folder(&program, 1);
    assert_counted(&totals, counted);
    assert_group(&totals, "handler", handled);
}

#[test]
fn in_a_signal_handler_that_interrupts_an_update_of_the_same_statistic() {
    let program = awkward();
    let [counted] = numbers(&recorded(&program, "signal-same").succeeds().stdout);
    assert_counted(&merge_folder(&program, 1), counted);
}

#[test]
fn in_a_signal_handler_on_a_thread_that_had_blocked_its_signal() {
    let program = awkward();
    let [handled] = numbers(&recorded(&program, "signal-after-unblocking").succeeds().stdout);
    assert_eq!(merge_folder(&program, 1).get("handler.COUNTER"), if_on(handled));
}

#[test]
fn a_signal_handlers_time_is_counted_once() {
    steps(&awkward(), "signal-timers").succeeds();
}

#[test]
fn in_a_signal_handler_that_interrupts_a_first_count() {
    let program = awkward();
    let [handled] = numbers(&recorded(&program, "signal-first-count").succeeds().stdout);
    assert_eq!(handled, 1 + when_on(THREADS));
    let totals = merge_folder(&program, 1);
    assert_counted(&totals, 1 + THREADS);
    assert_group(&totals, "handler", handled);
}

#[test]
fn in_a_signal_handler_that_interrupts_the_end_of_a_thread() {
    let program = awkward();
    let [handled] = numbers(&recorded(&program, "signal-thread-ends").succeeds().stdout);
    assert_eq!(merge_folder(&program, 1).get("handler.COUNTER"), if_on(handled));
}

#[test]
fn between_a_system_call_and_the_reading_of_its_error() {
    let program = awkward();
    for mut command in [steps(&program, "errno"), recorded(&program, "errno")] {
        assert_eq!(command.succeeds().stdout, "1234\n");
    }
}

#[test]
fn in_the_c_librarys_own_allocator() {
    assert_eq!(numbers(&steps(&awkward(), "count-in-calloc").succeeds().stdout), [when_on(1)]);
    // The library's own calls are not counted, even if it keeps cases.
    let program = awkward();
    for mut command in [steps(&program, "count-in-malloc"), recorded(&program, "count-in-malloc")] {
        let outcome = command.succeeds();
        assert_eq!((numbers(&outcome.stdout), &*outcome.stderr), ([when_on(20)], ""));
    }
}
