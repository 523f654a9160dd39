//! A global allocator that needs setting up, may not be reentered, and counts if `COUNT_ALLOCATIONS` is set.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread;

use crate::stats::{count, main::COUNTER};

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

static IS_READY: AtomicBool = AtomicBool::new(false);
static IS_COUNTING: AtomicBool = AtomicBool::new(false);
static TAKES_LOCK: AtomicBool = AtomicBool::new(false);
static IS_LOCKED: AtomicBool = AtomicBool::new(false);
static CALLS: AtomicU64 = AtomicU64::new(0);
static ACTIVE_CALLS: AtomicU64 = AtomicU64::new(0);

struct Allocator;

unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        enter();
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        enter();
        unsafe { System.dealloc(memory, layout) }
    }
}

fn enter() {
    thread_local!(static IS_INSIDE: Cell<bool> = const { Cell::new(false) });
    if !IS_READY.load(SeqCst) || IS_INSIDE.replace(true) {
        std::process::abort();
    }
    let takes_lock = TAKES_LOCK.load(SeqCst);
    if takes_lock {
        lock();
    }
    if IS_COUNTING.load(SeqCst) {
        CALLS.fetch_add(1, SeqCst);
        ACTIVE_CALLS.fetch_add(stats_runtime::is_active().into(), SeqCst);
        count();
        black_box(COUNTER.get());
    }
    if takes_lock {
        unlock();
    }
    IS_INSIDE.set(false);
}

extern "C" fn lock() {
    while IS_LOCKED.swap(true, SeqCst) {
        thread::yield_now();
    }
}

extern "C" fn unlock() {
    IS_LOCKED.store(false, SeqCst);
}

pub fn set_up(counts: bool) {
    IS_COUNTING.store(counts, SeqCst);
    IS_READY.store(true, SeqCst);
}

/// From now on it has a lock, and holds it across `fork`, as jemalloc does.
pub fn lock_at_fork() {
    extern "C" fn lock_and_let_others_wait() {
        lock();
        thread::sleep(std::time::Duration::from_millis(5));
    }
    TAKES_LOCK.store(true, SeqCst);
    unsafe { libc::pthread_atfork(Some(lock_and_let_others_wait), Some(unlock), Some(unlock)) };
}

pub fn allocate_in_threads() {
    let allocate = || (0..100).for_each(|number| drop(black_box(Box::new(number))));
    for thread in [(); 4].map(|()| thread::spawn(allocate)) {
        thread.join().unwrap();
    }
}

/// Prints how many calls there were, and in how many `is_active` was true.
pub fn stop() {
    IS_COUNTING.store(false, SeqCst);
    println!("{} {}", CALLS.load(SeqCst), ACTIVE_CALLS.load(SeqCst));
}
