//! Stand-ins for some functions of the C library, to make something happen in the middle of the runtime's work.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::{io, thread};

use crate::stats::{count, handler};

thread_local! {
    /// The runtime calls `madvise` while it makes a thread's table.
    pub static SIGNAL_IN_NEXT_MADVISE: Cell<Option<c_int>> = const { Cell::new(None) };
    static COUNTS_IN_CALLOC: Cell<bool> = const { Cell::new(false) };
    static IS_FORKING: Cell<bool> = const { Cell::new(false) };
    static DIES_IN_WRITE: Cell<bool> = const { Cell::new(false) };
}

/// It fails, as under a kernel without huge pages.
#[unsafe(no_mangle)]
unsafe extern "C" fn madvise(_: *mut c_void, _: usize, _: c_int) -> c_int {
    unsafe {
        if let Some(signal) = SIGNAL_IN_NEXT_MADVISE.take() {
            libc::raise(signal);
        }
        *libc::__errno_location() = libc::EINVAL;
    }
    -1
}

#[unsafe(no_mangle)]
unsafe extern "C" fn write(descriptor: c_int, bytes: *const c_void, length: usize) -> isize {
    unsafe {
        if DIES_IN_WRITE.get() {
            libc::syscall(libc::SYS_write, descriptor, bytes, length / 2);
            libc::raise(libc::SIGKILL);
        }
        libc::syscall(libc::SYS_write, descriptor, bytes, length) as isize
    }
}

#[cfg(target_env = "gnu")]
#[unsafe(no_mangle)]
unsafe extern "C" fn calloc(count: usize, size: usize) -> *mut c_void {
    unsafe extern "C" {
        fn __libc_calloc(count: usize, size: usize) -> *mut c_void;
    }
    if COUNTS_IN_CALLOC.get() {
        handler::NAMES.inc("calloc");
    }
    unsafe { __libc_calloc(count, size) }
}

/// Prints the count after one call by the program.
pub fn count_in_calloc() {
    COUNTS_IN_CALLOC.set(true);
    let opaque: unsafe extern "C" fn(usize, usize) -> *mut c_void = std::hint::black_box(libc::calloc);
    unsafe { opaque(1, 1) };
    COUNTS_IN_CALLOC.set(false);
    println!("{}", handler::NAMES.get("calloc"));
}

static COUNTS_IN_MALLOC: AtomicBool = AtomicBool::new(false);

#[cfg(target_env = "gnu")]
#[unsafe(no_mangle)]
unsafe extern "C" fn malloc(size: usize) -> *mut c_void {
    unsafe extern "C" {
        fn __libc_malloc(size: usize) -> *mut c_void;
    }
    if COUNTS_IN_MALLOC.load(Relaxed) {
        handler::NAMES.inc("malloc");
    }
    if IS_FORKING.get() {
        std::process::abort();
    }
    unsafe { __libc_malloc(size) }
}

/// As a `malloc` that locks itself during a fork does. A call between these hooks would wait for ever, and here aborts.
pub fn install_mallocs_fork_hooks() {
    extern "C" fn set<const VALUE: bool>() {
        IS_FORKING.set(VALUE);
    }
    unsafe { libc::pthread_atfork(Some(set::<true>), Some(set::<false>), Some(set::<false>)) };
}

/// Prints the count after 20 threads have each called `malloc` once, in a new case.
pub fn count_in_malloc() {
    for name in 0..20 {
        let work = move || {
            let opaque: unsafe extern "C" fn(usize) -> *mut c_void = std::hint::black_box(libc::malloc);
            COUNTS_IN_MALLOC.store(true, Relaxed);
            stats_runtime::case(name, || unsafe { opaque(1) });
        };
        // The thread ends while it is still counting.
        thread::spawn(work).join().unwrap();
        COUNTS_IN_MALLOC.store(false, Relaxed);
    }
    println!("{}", handler::NAMES.get("malloc"));
}

pub fn die_in_next_write() {
    DIES_IN_WRITE.set(true);
}

pub fn print_errno_after_first_counts() {
    let first_counts = || {
        unsafe { *libc::__errno_location() = 1234 };
        count();
        stats_runtime::Scope::new().run(count);
        (0..3000).for_each(|_| crate::stats::remark());
        io::Error::last_os_error().raw_os_error().unwrap()
    };
    println!("{}", thread::spawn(first_counts).join().unwrap());
}
