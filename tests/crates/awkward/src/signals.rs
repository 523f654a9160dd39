//! A signal handler that counts.

use std::hint::black_box;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::{ptr, thread};

use crate::interposed::SIGNAL_IN_NEXT_MADVISE;
use crate::stats::{count, handler};

static HANDLED: AtomicU64 = AtomicU64::new(0);

extern "C" fn handle(_: libc::c_int) {
    handler::count();
    black_box(stats_runtime::is_active());
    HANDLED.fetch_add(1, SeqCst);
}

fn install() {
    // A new run-time key allocates, so it is first seen outside the handler.
    handle(0);
    unsafe { libc::signal(libc::SIGUSR1, handle as *const () as _) };
}

/// Interrupts a thread that counts, reads, allocates, makes remarks and changes scope. Prints how often each side counted.
pub fn storm() {
    static IS_OVER: AtomicBool = AtomicBool::new(false);
    install();
    let target = unsafe { libc::pthread_self() };
    let sender = thread::spawn(move || {
        while HANDLED.load(SeqCst) < 2000 {
            unsafe {
                libc::pthread_kill(target, libc::SIGUSR1);
                libc::nanosleep(&libc::timespec { tv_sec: 0, tv_nsec: 1000 }, ptr::null_mut());
            }
        }
        IS_OVER.store(true, SeqCst);
    });
    let mut counted = 0;
    while !IS_OVER.load(SeqCst) {
        count();
        black_box((stats_runtime::capture(count), stats_runtime::snapshot()));
        stats_runtime::case(counted % 7, crate::stats::remark);
        counted += 2;
    }
    sender.join().unwrap();
    println!("{counted} {}", HANDLED.load(SeqCst));
}

/// Interrupts updates of the statistics that the handler updates too. Prints how often they were updated in all.
pub fn share_statistics() {
    extern "C" fn count_too(_: libc::c_int) {
        count();
        HANDLED.fetch_add(1, SeqCst);
    }
    count_too(0);
    unsafe { libc::signal(libc::SIGALRM, count_too as *const () as _) };
    every(100);
    let mut counted = 0;
    while HANDLED.load(SeqCst) < 5000 {
        // The first update in a scope takes another path.
        stats_runtime::Scope::new().run(|| (0..3).for_each(|_| count()));
        counted += 3;
    }
    every(0);
    // Scopes this deep take turns in one layer, and an outer scope must still get the handler's counts.
    let before = HANDLED.load(SeqCst);
    let ((), outer) = stats_runtime::capture(|| {
        every(100);
        while HANDLED.load(SeqCst) < 7000 {
            nest(20);
        }
        every(0);
    });
    let handled = if stats_runtime::ENABLED { HANDLED.load(SeqCst) - before } else { 0 };
    assert_eq!(outer.value(&crate::stats::main::COUNTER), handled);
    println!("{}", counted + HANDLED.load(SeqCst));
}

/// Asks for `SIGALRM` at an interval in microseconds, or for no more if that is 0.
fn every(tv_usec: libc::suseconds_t) {
    let time = libc::timeval { tv_sec: 0, tv_usec };
    let timer = libc::itimerval { it_interval: time, it_value: time };
    unsafe { libc::setitimer(libc::ITIMER_REAL, &timer, ptr::null_mut()) };
}

fn nest(depth: u32) {
    if depth > 0 {
        stats_runtime::Scope::new().run(|| nest(depth - 1));
    }
}

/// Prints how often the handler counted.
pub fn interrupt_first_counts() {
    install();
    count();
    crate::destructors::in_many_threads(|| {
        SIGNAL_IN_NEXT_MADVISE.set(Some(libc::SIGUSR1));
        count();
    });
    println!("{}", HANDLED.load(SeqCst));
}

/// Keeps signalling each thread until it has ended. Prints how often the handler counted.
pub fn interrupt_thread_ends() {
    use std::os::unix::thread::JoinHandleExt;
    extern "C" fn count_once(_: libc::c_int) {
        handler::COUNTER.inc();
        HANDLED.fetch_add(1, SeqCst);
    }
    // The first count makes room for the later ones, which may not allocate.
    thread::spawn(|| (count(), count_once(0))).join().unwrap();
    unsafe { libc::signal(libc::SIGUSR1, count_once as *const () as _) };
    for _ in 0..300 {
        let thread = thread::spawn(count);
        while !thread.is_finished() {}
        (0..200).for_each(|_| _ = unsafe { libc::pthread_kill(thread.as_pthread_t(), libc::SIGUSR1) });
        thread.join().unwrap();
    }
    println!("{}", HANDLED.load(SeqCst));
}

/// Interrupts short timers with a handler that has timers too. All of them run inside one call of `main.TIMER`.
pub fn interrupt_timers() {
    use crate::stats::main;
    extern "C" fn time(_: libc::c_int) {
        let _outer = handler::TIMER.start();
        let _shared = main::TIMER.start();
        let _inner = handler::TIMER.start();
        HANDLED.fetch_add(1, SeqCst);
    }
    unsafe { libc::signal(libc::SIGALRM, time as *const () as _) };
    let whole = main::TIMER.start();
    every(500);
    while HANDLED.load(SeqCst) < 1000 {
        drop(main::TIMER.start());
    }
    every(0);
    drop(whole);
    let [main, handler] = [main::TIMER.get(), handler::TIMER.get()];
    assert_eq!(main.self_ns + handler.self_ns, main.total_ns);
    assert_eq!(handler.calls, if stats_runtime::ENABLED { 2 * HANDLED.load(SeqCst) } else { 0 });
}

/// A thread that began with the signal blocked is later interrupted inside the library's own work.
pub fn interrupt_after_unblocking() {
    struct Raises;
    impl std::fmt::Display for Raises {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            unsafe { libc::raise(libc::SIGUSR1) };
            f.write_str("name")
        }
    }
    install();
    let mask = |how| unsafe {
        let mut set = std::mem::zeroed();
        libc::sigaddset(&mut set, libc::SIGUSR1);
        libc::pthread_sigmask(how, &set, ptr::null_mut());
    };
    let work = move || {
        mask(libc::SIG_BLOCK);
        stats_runtime::case("blocked", || ());
        mask(libc::SIG_UNBLOCK);
        stats_runtime::case(Raises, || ());
    };
    thread::spawn(work).join().unwrap();
    println!("{}", HANDLED.load(SeqCst));
}
