//! Each argument is a step, `name` or `name=value`, and the steps run in order.

mod allocator;
mod destructors;
mod doomed;
mod forks;
mod interposed;
mod keys;
mod memory;
mod plugin;
mod signals;
mod start;
mod stats;
mod timers;

use std::fs::File;
use std::os::fd::{AsRawFd, IntoRawFd};
use std::os::unix::process::CommandExt;
use std::process::{self, Command};
use std::sync::Barrier;
use std::{env, io, mem, panic, thread};

use stats::{count, remark};

fn main() {
    for argument in env::args().skip(1) {
        let (step, value) = argument.split_once('=').unwrap_or((&argument, "1"));
        let number = || value.parse::<i32>().unwrap();
        match step {
            "count" => (0..number()).for_each(|_| count()),
            "remark" => (0..number()).for_each(|_| remark()),
            "work-on-request" => (0..number()).for_each(|_| stats::work_on_request()),
            "leave-timers-running" => timers::leave_running(),
            "time-batches" => timers::report_in_batches(),
            "time-batches-in-task" => {
                timers::around_waiting_task(|_| (stats_runtime::flush(), stats_runtime::reset()).0)
            }
            "fork-while-task-waits" => timers::fork_while_a_task_waits(),
            "keep-timing" => timers::keep_timing(),
            "fork-while-timing" => timers::fork_while_timing(),
            "cancel" => _ = unsafe { libc::pthread_cancel(libc::pthread_self()) },
            "c-exit" => unsafe { libc::exit(number()) },
            "keep-forking" => forks::keep_forking(),
            "plugin-once" => plugin::use_once(value),
            "count-in-calloc" => interposed::count_in_calloc(),
            "malloc-fork-hooks" => interposed::install_mallocs_fork_hooks(),
            "count-in-malloc" => interposed::count_in_malloc(),
            "fork-and-end-thread" => forks::and_end_the_thread(),
            "signal-thread-ends" => signals::interrupt_thread_ends(),
            "descriptors" => println!("{}", std::fs::read_dir("/proc/self/fd").unwrap().count()),
            "cross-timers" => timers::cross(),
            "cases" => (0..number()).for_each(|name| stats_runtime::case(name, || stats::main::COUNTER.inc())),
            "flush" => stats_runtime::flush(),
            "to-dir" => stats_runtime::report::to_dir(value),
            "allow" => println!("{}", if stats::main::COUNTER.allow() { "allowed" } else { "refused" }),
            "is-active" => println!("{}", stats_runtime::is_active()),
            "change-dir" => env::set_current_dir(value).unwrap(),
            "wait-for-input" => drop(io::read_to_string(io::stdin())),

            "allocate" => allocator::allocate_in_threads(),
            "stop-counting-allocations" => allocator::stop(),
            "lock-allocator-at-fork" => allocator::lock_at_fork(),
            "thread-local-destructors" => destructors::of_thread_locals(number()),
            "key-destructors" => destructors::of_keys(number(), 0),
            "key-destructors-after-count" => destructors::of_keys(number(), 1),
            "count-at-thread-end" => destructors::count_at_thread_end(),
            "count-at-exit" => start::count_at_exit(),
            "signal-timers" => signals::interrupt_timers(),
            "signal-after-unblocking" => signals::interrupt_after_unblocking(),
            "signal-same" => signals::share_statistics(),
            "signal-storm" => signals::storm(),
            "signal-first-count" => signals::interrupt_first_counts(),
            "errno" => interposed::print_errno_after_first_counts(),

            "limit-memory" => memory::limit(number()),
            "wait-without-memory" => memory::wait_without_any(number()),
            "count-without-pages" => memory::count_without_any(number(), false),
            "count-without-memory" => memory::count_without_any(number(), true),
            "exit-without-memory" => memory::exit_without_any(number()),
            "crowd" => memory::crowd(number()),

            "keys" => keys::count(number()),
            "fork-and-count-keys" => forks::fork(|| keys::count(number())),
            "signal-mapping-of-keys" => keys::interrupt_mapping(),
            "count-key-without-pages" => keys::count_without_pages(number()),

            "fork-in-new-thread" => thread::spawn({
                let times = number();
                move || forks::fork(|| (0..times).for_each(|_| count()))
            })
            .join()
            .unwrap(),
            "fork" => forks::fork(|| (0..number()).for_each(|_| count())),
            "fork-and-count-then-die" => forks::fork(|| {
                if value == "gauge" {
                    stats::main::GAUGE.add(1)
                } else {
                    stats::main::COUNTER.inc()
                }
                unsafe { libc::_exit(0) }
            }),
            "fork-and-exec" => assert!(unsafe { Command::new("true").pre_exec(|| Ok(())).status() }.unwrap().success()),
            "fork-while-busy" => forks::while_busy(number()),
            "fork-and-free" => forks::fork(|| stats::main::GAUGE.sub(number())),
            "lock-file" => lock_file(value),
            "fork-in-scope" => forks::in_scope(),
            "plugin" => plugin::load_and_unload(value),
            "plugin-until-exit" => plugin::keep(value),
            "stay-busy" => forks::stay_busy(),

            "close-all-and-open" => close_all_and_open(value),
            "lock-streams" => lock_streams(),
            "close-stderr" => assert_eq!(unsafe { libc::close(2) }, 0),
            "open-as-stderr" => assert_eq!(File::create(value).unwrap().into_raw_fd(), 2),
            "redirect-stderr" => assert_eq!(unsafe { libc::dup2(File::create(value).unwrap().as_raw_fd(), 2) }, 2),
            "close-stderr-on-exec" => assert_eq!(unsafe { libc::fcntl(2, libc::F_SETFD, libc::FD_CLOEXEC) }, 0),
            "fill-stderr" => fill_stderr(),
            "die-of-broken-pipes" => _ = unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) },
            "limit-file-size" => limit_file_size(number()),
            "die-in-next-write" => interposed::die_in_next_write(),

            "work-until-killed" => doomed::work(value),
            "handle-termination" => doomed::handle_termination(),
            "overflow-stack" => _ = doomed::overflow_stack(0),
            "threads" => println!("{}", doomed::live_threads()),
            "caught-signals" => println!("{}", doomed::caught_signals()),
            "fork-and-terminate" => doomed::fork_and_terminate(),
            "case" => stats_runtime::case(value, count),
            "named-scope" => stats_runtime::Scope::named(value).run(count),
            "on-signal" => stats_runtime::report::on_signal(),
            "trace" => stats_runtime::report::trace(value),
            "interval" => stats_runtime::report::interval(std::time::Duration::from_millis(number() as u64)),

            "exit" => process::exit(number()),
            "exit-in-thread" => exit_in_thread(number()),
            "panic" => count_while_panicking(),
            "abort" => process::abort(),
            "terminate" => _ = unsafe { libc::raise(libc::SIGTERM) },
            "exec" => panic!("{}", Command::new("true").exec()),
            _ => panic!("unknown step `{step}`"),
        }
    }
}

/// Kills a process that hangs.
fn start_watchdog() {
    unsafe { libc::alarm(60) };
}

/// As a daemon does. The file then has every number that the library may have had.
fn close_all_and_open(path: &str) {
    (3..256).for_each(|descriptor| _ = unsafe { libc::close(descriptor) });
    (3..16).for_each(|descriptor| assert_eq!(File::create(path).unwrap().into_raw_fd(), descriptor));
}

fn lock_streams() {
    static LOCKED: Barrier = Barrier::new(2);
    thread::spawn(|| {
        mem::forget((io::stdout().lock(), io::stderr().lock()));
        LOCKED.wait();
        loop {
            thread::park();
        }
    });
    LOCKED.wait();
}

/// Leaves a pipe full and blocking.
fn fill_stderr() {
    unsafe {
        libc::fcntl(2, libc::F_SETFL, libc::O_NONBLOCK);
        while libc::write(2, [b'.'; 512].as_ptr().cast(), 512) > 0 {}
        libc::fcntl(2, libc::F_SETFL, 0);
    }
}

fn lock_file(path: &str) {
    assert_eq!(unsafe { libc::lockf(File::create(path).unwrap().into_raw_fd(), libc::F_LOCK, 0) }, 0);
}

fn limit_file_size(bytes: i32) {
    let limit = libc::rlimit { rlim_cur: bytes as _, rlim_max: bytes as _ };
    assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_FSIZE, &limit) }, 0);
}

fn exit_in_thread(code: i32) {
    let small = thread::Builder::new().stack_size(64 * 1024);
    small.spawn(move || process::exit(code)).unwrap().join().unwrap()
}

/// Once in the hook, and once in a scope that is unwinding.
fn count_while_panicking() {
    panic::set_hook(Box::new(|_| count()));
    stats_runtime::Scope::new().run(|| {
        let _counts = destructors::CountsOnDrop;
        panic!();
    })
}
