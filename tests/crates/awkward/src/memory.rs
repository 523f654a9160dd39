//! Counting with little address space.

use std::sync::Barrier;
use std::{fs, thread};

use crate::stats::{count, main::COUNTER};

/// Allows this many more kilobytes than are in use.
pub fn limit(kilobytes: i32) {
    let pages: u64 = fs::read_to_string("/proc/self/statm").unwrap().split(' ').next().unwrap().parse().unwrap();
    let bytes =
        (pages * unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64).saturating_add_signed(kilobytes as i64 * 1000);
    let limit = libc::rlimit { rlim_cur: bytes as _, rlim_max: libc::RLIM_INFINITY };
    assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) }, 0);
}

pub fn lift_limit() {
    let limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) }, 0);
}

fn fill_heap() {
    while !std::hint::black_box(unsafe { libc::malloc(1) }).is_null() {}
}

/// Exits when nothing can be allocated. If `kilobytes` is negative, giving back that much does not help.
pub fn exit_without_any(kilobytes: i32) {
    limit(kilobytes);
    fill_heap();
    std::process::exit(20);
}

/// Nothing can be allocated for a while, on any thread. That begins just after the first interim record, so not during one.
pub fn wait_without_any(milliseconds: i32) {
    let files = || fs::read_dir(std::env::var("RUST_STATS_DIR").unwrap()).unwrap().map(|it| it.unwrap().path());
    while stats_runtime::ENABLED && !files().any(|file| file.extension().is_some_and(|it| it == "json")) {
        thread::yield_now();
    }
    thread::sleep(std::time::Duration::from_millis(100));
    limit(0);
    fill_heap();
    thread::sleep(std::time::Duration::from_millis(milliseconds as u64));
    lift_limit();
}

/// Nothing can be mapped. With `is_heap_full`, nothing can be allocated either.
pub fn count_without_any(times: i32, is_heap_full: bool) {
    limit(0);
    if is_heap_full {
        // Scopes come from the library's own heap. They may leave room for one sum, but not for those of every kind.
        (0..2000).for_each(|_| std::mem::forget(stats_runtime::Scope::new()));
        count();
    }
    (0..times).for_each(|_| COUNTER.inc());
    lift_limit();
}

/// All are alive at once, and each has counted in a scope and outside it.
pub fn crowd(threads: i32) {
    // Each of glibc's arenas would take 64 MB.
    unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    let all_counted = Barrier::new(threads as usize);
    thread::scope(|scope| {
        for _ in 0..threads {
            let work = || {
                count();
                stats_runtime::Scope::new().run(count);
                all_counted.wait();
            };
            thread::Builder::new()
                .stack_size(64 << 10)
                .spawn_scoped(scope, work)
                .unwrap_or_else(|_| std::process::abort());
        }
    });
}
