//! Reports from a run that has not ended: at intervals, and when a signal is about to kill it.
//!
//! A signal handler can neither lock nor allocate, so a thread of our own writes these, through the ordinary writer.
//! It is started only on request. `signal` is the handler's side.

use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32};
use core::time::Duration;
use std::sync::{Condvar, Mutex};

use super::reporter::Occasion;
#[cfg(unix)]
use super::signal;
use crate::backend::live::atomic::AtomicU64;
use crate::backend::live::scope::uncounted;
use crate::backend::live::{files, sys};

/// How often the thread looks for a signal, since a handler has no safe way to wake it on every system.
const TICK: Duration = Duration::from_millis(10);

/// 0 for none.
static INTERVAL_NS: AtomicU64 = AtomicU64::new(0);
/// The process that the thread is in. The child of a fork has none until it starts its own.
static OWNER: AtomicU32 = AtomicU32::new(0);
static IS_STOPPING: AtomicBool = AtomicBool::new(false);
/// Wakes the thread early. Each leaks its own, since a fork may catch one in use. Parking would need a thread-local
/// with a destructor, which keeps a library from being unloaded.
static ALARM: AtomicPtr<Condvar> = AtomicPtr::new(core::ptr::null_mut());

pub struct Background {
    is_wanted: bool,
    thread: Option<sys::Thread>,
}

impl Background {
    pub const fn new() -> Self {
        Self { is_wanted: false, thread: None }
    }

    pub fn is_wanted(&self) -> bool {
        self.is_wanted
    }

    pub fn set_interval(&mut self, interval: Duration) {
        INTERVAL_NS.store(interval.as_nanos().try_into().unwrap_or(u64::MAX), Relaxed);
        self.is_wanted = true;
        self.start();
    }

    pub fn take_signals(&mut self) {
        #[cfg(unix)]
        {
            self.is_wanted = true;
            self.start();
            signal::take(is_running);
        }
        #[cfg(not(unix))]
        sys::warn(format_args!("this system has no signals to report on; RUST_STATS_INTERVAL works here"));
    }

    /// Does nothing unless the thread is wanted, and missing from this process.
    pub fn start(&mut self) {
        if self.is_wanted && !is_running() {
            #[cfg(unix)]
            signal::forget();
            ALARM.store(core::ptr::null_mut(), SeqCst);
            self.thread = sys::Thread::spawn(|| uncounted(work));
            match self.thread {
                Some(_) => OWNER.store(files::process_id(), SeqCst),
                None => sys::warn(format_args!("cannot start a thread, so there will be no report before exit")),
            }
        }
    }

    pub fn take_thread(&mut self) -> Option<sys::Thread> {
        self.thread.take().filter(|_| is_running())
    }
}

fn is_running() -> bool {
    OWNER.load(SeqCst) == files::process_id() && files::process_id() != 0
}

/// For exit, and for unloading, after which neither the thread nor the handler may run.
#[allow(unsafe_code)]
pub fn stop(thread: Option<sys::Thread>) {
    #[cfg(unix)]
    signal::give_back();
    if let Some(thread) = thread {
        IS_STOPPING.store(true, SeqCst);
        // SAFETY: it is null, or was leaked.
        unsafe { ALARM.load(SeqCst).as_ref() }.inspect(|alarm| alarm.notify_one());
        thread.join();
    }
}

fn work() {
    let (alarm, lock): (&Condvar, _) = (alloc::boxed::Box::leak(Condvar::new().into()), Mutex::new(()));
    ALARM.store(core::ptr::from_ref(alarm).cast_mut(), SeqCst);
    let mut last_ns = None;
    while !IS_STOPPING.load(SeqCst) {
        drop(lock.lock().map(|held| alarm.wait_timeout(held, TICK)));
        #[cfg(unix)]
        signal::serve(|| super::write_all(Occasion::Signal));
        let (interval_ns, now_ns) = (INTERVAL_NS.load(Relaxed), sys::nanoseconds());
        // A tick early, so that the record is never more than an interval old.
        if interval_ns != 0 && last_ns.is_none_or(|last| now_ns - last + TICK.as_nanos() as u64 >= interval_ns) {
            last_ns = Some(now_ns);
            super::write_all(Occasion::Interval);
        }
    }
}
