//! `fork`, with other threads at work.

use std::hint::black_box;
use std::sync::Barrier;
use std::thread;

use stats_runtime::Scope;

use crate::stats::{count, remark};

/// Runs `work` in a child, which then exits normally, and waits for it.
pub fn fork(work: impl FnOnce()) {
    let child = unsafe { libc::fork() };
    assert!(child >= 0);
    if child == 0 {
        crate::start_watchdog();
        work();
        unsafe { libc::exit(0) };
    }
    let mut status = -1;
    unsafe { libc::waitpid(child, &mut status, 0) };
    assert_eq!(status, 0, "the child's status");
}

/// Starts threads that take each of the library's locks until the process ends.
pub fn stay_busy() {
    static STARTED: Barrier = Barrier::new(2);
    let jobs: [fn(); 3] = [
        || drop(black_box((stats_runtime::snapshot(), stats_runtime::capture(|| ())))),
        stats_runtime::flush,
        || drop(stats_runtime::capture_remarks(|| black_box(String::from("no remark")))),
    ];
    for job in jobs {
        thread::spawn(move || {
            job();
            STARTED.wait();
            loop {
                job();
                // The locks are not fair.
                thread::yield_now();
            }
        });
        STARTED.wait();
    }
}

/// Each child counts twice, once in a new thread, and makes a remark.
pub fn while_busy(children: i32) {
    stay_busy();
    for _ in 0..children {
        fork(|| {
            black_box(stats_runtime::capture(count));
            thread::spawn(count).join().unwrap();
            remark();
        });
    }
}

/// Two threads count once in a scope, and then the child does. Prints the scope in the child, then in the parent.
pub fn in_scope() {
    let (scope, step) = (Scope::new(), Barrier::new(2));
    let print = || println!("{:?}", scope.snapshot().get("main.COUNTER"));
    thread::scope(|threads| {
        threads.spawn(|| {
            scope.run(count);
            step.wait();
            step.wait();
        });
        step.wait();
        scope.run(|| {
            count();
            fork(|| {
                count();
                print();
            });
        });
        step.wait();
    });
    print();
}

/// The child counts, and ends as its only thread returns.
pub fn and_end_the_thread() {
    let work = || match unsafe { libc::fork() } {
        0 => {
            crate::start_watchdog();
            count();
        }
        child => {
            let mut status = -1;
            unsafe { libc::waitpid(child, &mut status, 0) };
            assert_eq!(status, 0);
        }
    };
    std::thread::spawn(work).join().unwrap();
}

/// Starts a thread that forks until the process ends. Its children end at once.
pub fn keep_forking() {
    thread::spawn(|| {
        loop {
            match unsafe { libc::fork() } {
                0 => unsafe { libc::_exit(0) },
                child => unsafe { libc::waitpid(child, std::ptr::null_mut(), 0) },
            };
        }
    });
    thread::sleep(std::time::Duration::from_millis(2));
}
