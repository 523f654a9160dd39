//! Runs that a signal ends.

use std::hint::black_box;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::{mem, ptr, thread};

use crate::stats::{count, main::COUNTER, remark};

/// Counts once, unless it is `parked`, and says that it is ready. Then it spends its time where a signal is least welcome.
pub fn work(place: &str) -> ! {
    if place != "parked" {
        count();
    }
    if place == "threads" {
        thread::spawn(|| {
            loop {
                drop(stats_runtime::capture(|| COUNTER.inc()))
            }
        });
    }
    println!("ready");
    loop {
        match place {
            "allocator" => drop(black_box(vec![0_u8; 5000])),
            "locks" | "threads" => {
                (0..3).for_each(|name| stats_runtime::case(name, || COUNTER.inc()));
                black_box(COUNTER.get());
                remark();
            }
            "fork" => match unsafe { libc::fork() } {
                0 => unsafe { libc::_exit(0) },
                child => _ = unsafe { libc::waitpid(child, ptr::null_mut(), 0) },
            },
            "idle" | "parked" => thread::park(),
            _ => panic!("unknown place `{place}`"),
        }
    }
}

/// As signal-hook does, it passes the signal on to the handler that it has replaced.
pub fn handle_termination() {
    static PREVIOUS: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn handle(signal: i32) {
        if PREVIOUS.load(SeqCst) > libc::SIG_IGN {
            unsafe { mem::transmute::<usize, extern "C" fn(i32)>(PREVIOUS.load(SeqCst))(signal) };
        }
    }
    PREVIOUS.store(unsafe { libc::signal(libc::SIGTERM, handle as extern "C" fn(i32) as usize) }, SeqCst);
}

#[allow(unconditional_recursion)]
pub fn overflow_stack(depth: u64) -> u64 {
    black_box(overflow_stack(black_box([depth + 1; 64])[0])) + 1
}

/// Of the four that end a run.
pub fn caught_signals() -> usize {
    let is_caught = |signal: &i32| unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(*signal, ptr::null(), &mut action);
        action.sa_sigaction > libc::SIG_IGN
    };
    [libc::SIGINT, libc::SIGTERM, libc::SIGXCPU, libc::SIGABRT].into_iter().filter(is_caught).count()
}

pub fn fork_and_terminate() {
    let (child, mut status) = (unsafe { libc::fork() }, 0);
    if child == 0 {
        count();
        unsafe { libc::raise(libc::SIGTERM) };
    }
    unsafe { libc::waitpid(child, &mut status, 0) };
    assert_eq!(libc::WTERMSIG(status), libc::SIGTERM);
}

/// The kernel lists a thread for a moment after it has been joined, but flags it as exiting before that.
pub fn live_threads() -> usize {
    let flags = |task: std::fs::DirEntry| {
        let stat = std::fs::read_to_string(task.path().join("stat")).ok()?;
        stat.rsplit_once(") ")?.1.split(' ').nth(6)?.parse::<i32>().ok()
    };
    let tasks = std::fs::read_dir("/proc/self/task").unwrap().flatten();
    tasks.filter_map(flags).filter(|flags| flags & libc::PF_EXITING == 0).count()
}
