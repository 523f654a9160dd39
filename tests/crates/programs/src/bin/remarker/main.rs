//! Each argument is one step: `name` or `name=value`.

mod sinks;
mod threads;

use stats_runtime::{Counter, RemarkKind, Statistics, Tally, remark, remarks, remarks_enabled, statistic};

/// Number of runs of the passes
#[statistic(group = "app")]
static RUNS: Counter;

#[derive(Default, Statistics)]
#[stats(group = "cost")]
struct Cost {
    #[stats(name = "Cost")]
    cost: i32,
    visits: Tally,
}

fn main() {
    for step in std::env::args().skip(1) {
        let (name, value) = step.split_once('=').unwrap_or((&step, ""));
        match name {
            "print" => remarks::print(value),
            "to-file" => remarks::to_file(value),
            "to-dir" => stats_runtime::report::to_dir(value),
            "sink" => remarks::to_sink(value, sinks::Notes),
            "remarking-sink" => remarks::to_sink("1", sinks::remarking),
            "panicking-sink" => remarks::to_sink("1", sinks::panicking),
            "passes" => passes(),
            "catch-passes" => println!("panicked: {}", std::panic::catch_unwind(passes).is_err()),
            "capture-passes" => println!("captured: {}", stats_runtime::capture_remarks(passes).1.len()),
            "say" => say(value),
            "traced" => traced(),
            "enabled" => println!("{}", remarks_enabled(RemarkKind::Missed, value)),
            "threads" => threads::finish(value.parse().unwrap()),
            "endless-threads" => threads::leave_running(value.parse().unwrap()),
            "other-thread-captures" => threads::leave_capturing(),
            "print-cost" => cost().print(),
            "dump-cost" => cost().dump(),
            "publish-cost" => cost().publish(),
            "pid" => println!("{}", std::process::id()),
            "cd" => std::env::set_current_dir(value).unwrap(),
            "flush" => stats_runtime::flush(),
            "exit" => std::process::exit(value.parse().unwrap()),
            "panic" => panic!("as asked"),
            "show" => print!("{}", std::fs::read_to_string(value).unwrap_or_default()),
            _ => panic!("unknown step `{step}`"),
        }
    }
}

fn passes() {
    RUNS.inc();
    remark!(passed, pass: "inline", name: "Inlined", function: "main", loc: ("a.c", 1, 2), "inlined {f}", f = "g");
    remark!(missed, pass: "inline", name: "TooCostly", function: "main", loc: ("a.c", 3, 4), "cost {n}", n = 400);
    remark!(missed, pass: "licm", name: "Clobbered", function: "sum", hotness: 9, "not hoisted");
    remark!(analysis, pass: "size", name: "Size", function: "sum", "{n} instructions", n = 12);
}

/// Puts one text in every place that takes any.
fn say(text: &str) {
    remark!(missed, pass: "say", name: text, function: text, loc: (text, 1, 1), hotness: u64::MAX, "{text}");
}

/// Shows each part that is evaluated.
fn traced() {
    let trace = |part| {
        print!("{part} ");
        1
    };
    remark!(
        missed, pass: "traced", name: trace("name"), function: trace("function"), loc: (trace("loc"), 1, 1),
        hotness: trace("hotness"), "{value} {value}", value = trace("value"),
    );
}

fn cost() -> Cost {
    let mut cost = Cost { cost: 7, ..Cost::default() };
    cost.visits += 3;
    cost
}
