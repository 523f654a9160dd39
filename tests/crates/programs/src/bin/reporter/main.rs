//! Each argument is a step, `name` or `name=value`, and the steps run in order.

use std::sync::mpsc;
use std::{env, io, process, thread};

use stats_runtime::{Counter, Format, Max, report, statistic};

/// Number of steps
#[statistic(group = "app")]
static STEPS: Counter;

/// Largest size
#[statistic(group = "size", better = lower, unit = bytes, noisy)]
static LARGEST: Max;

fn main() {
    for argument in env::args().skip(1) {
        let (step, value) = argument.split_once('=').unwrap_or((&argument, ""));
        match step {
            "count" => count(),
            "count-in-live-thread" => in_live_thread(count),
            "lock-stderr-in-live-thread" => in_live_thread(|| std::mem::forget(io::stderr().lock())),
            "library" => library::work(),
            "print" => report::print(format(value)),
            "to-file" => report::to_file(value),
            "to-dir" => report::to_dir(value),
            "filter" => report::filter(value),
            "allow" => report::allow(value),
            "attempts" => println!("{}", String::from_iter((0..value.parse().unwrap()).map(|_: u8| attempt()))),
            "attempts-in-case" => stats_runtime::case(value, || println!("{}{}", attempt(), attempt())),
            "case" => report::case(value),
            "count-in-case" => stats_runtime::case(value, count),
            "cases" => (0..value.parse().unwrap()).for_each(|name: u32| stats_runtime::case(name, count)),
            "cases-through-helper" => phase("outer", || {
                let _for_workers = stats_runtime::Scope::current();
                phase("inner", count);
            }),
            "flush" => stats_runtime::flush(),
            "reset" => stats_runtime::reset(),
            "set-active" => stats_runtime::set_active(value.parse().unwrap()),
            "is-active" => println!("{}", stats_runtime::is_active()),
            "enabled" => println!("{}", stats_runtime::ENABLED),
            "get" => println!("{:?}", stats_runtime::snapshot().get(value)),
            "say" => eprintln!("{value}"),
            "exit" => process::exit(value.parse().unwrap()),
            "exit-in-thread" => thread::scope(|scope| {
                scope.spawn(|| process::exit(value.parse().unwrap()));
            }),
            "panic" => panic!("asked to panic"),
            _ => panic!("unknown step `{step}`"),
        }
    }
}

fn count() {
    STEPS.inc();
    LARGEST.update(40);
}

fn phase(name: &str, work: impl FnOnce()) {
    stats_runtime::case(name, work);
}

fn attempt() -> char {
    if STEPS.allow_with(|| -> u8 { process::exit(9) }) { '1' } else { '0' }
}

fn format(name: &str) -> Format {
    match name {
        "text" => Format::Text,
        "json" => Format::Json,
        "record" => Format::Record,
        _ => panic!("unknown format `{name}`"),
    }
}

/// Runs `work` on a thread that is still alive when the process ends.
fn in_live_thread(work: fn()) {
    let (done, wait) = mpsc::channel();
    thread::spawn(move || {
        work();
        done.send(()).unwrap();
        loop {
            thread::park();
        }
    });
    wait.recv().unwrap();
}
