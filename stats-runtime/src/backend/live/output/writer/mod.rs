//! The state of every output, under one lock, with one hook for exit and one set for forks.
//!
//! Only the trace's buffer has a lock of its own, since a timer may end inside an allocator, which this one's holder calls.

mod background;
mod environment;
mod files;
mod filter;
mod folder;
mod libtest;
mod moment;
mod reporter;
pub mod router;
mod stream;
pub mod trace;

use alloc::boxed::Box;
use core::cell::Cell;
use core::mem::ManuallyDrop;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use self::background::Background;
use self::files::Destination;
pub use self::filter::RemarkFilter;
pub use self::reporter::Occasion;
use self::reporter::Reporter;
use self::router::Router;
use crate::backend::live::bisection::Judge;
use crate::backend::live::cases::{self, Viewer};
use crate::backend::live::count::{self, Muted, first_count};
use crate::backend::live::sys::{self, LockGuard, Lock, Rank, is_first_time};
use crate::backend::on::{ENABLED, REMARKS};

pub struct Writer {
    pub reporter: Reporter,
    pub background: Background,
    pub router: Router,
    pub judge: Judge,
    pub journal: Option<Destination>,
}

static WRITER: Lock<Writer> = Lock::new(
    Rank::Writer,
    Writer {
        reporter: Reporter::new(),
        background: Background::new(tick),
        router: Router::new(),
        judge: Judge::new(),
        journal: None,
    },
);
static HAS_READ_VARIABLES: AtomicBool = AtomicBool::new(false);
static IS_REQUESTED: AtomicBool = AtomicBool::new(false);

/// Reads the variables before `main`, while a relative path still means what the user meant.
pub fn start() {
    static HAS_STARTED: AtomicBool = AtomicBool::new(false);
    if REMARKS && is_first_time(&HAS_STARTED) {
        let _muted = Muted::new();
        drop(lock_at_start());
    }
}

pub fn from_env() {
    configure(Writer::read_variables);
}

/// It neither allocates nor locks, so an allocator may ask.
#[inline]
pub fn is_requested() -> bool {
    if HAS_READ_VARIABLES.load(Acquire) { IS_REQUESTED.load(Relaxed) } else { environment::asks_for_report() }
}

pub fn configure<T>(change: impl FnOnce(&mut Writer) -> T) -> Option<T> {
    let _muted = Muted::new();
    let mut writer = lock()?;
    let result = change(&mut writer);
    writer.publish();
    Some(result)
}

/// The caller must be muted.
pub fn lock() -> Option<LockGuard<'static, Writer>> {
    // Before a fork, hooks run from the newest to the oldest. An allocator's takes its lock, so ours must be newer, or
    // it would wait for a thread that holds our lock and is waiting to allocate.
    static HAS_NEWER_HOOK: AtomicBool = AtomicBool::new(false);
    if is_first_time(&HAS_NEWER_HOOK) {
        install_hooks();
        // An allocator may set itself up on its first call.
        drop(core::hint::black_box(Box::new(0_u8)));
        sys::at_fork(hold_writer, after_fork, after_fork);
    }
    lock_at_start()
}

fn lock_at_start() -> Option<LockGuard<'static, Writer>> {
    static HAS_BEEN_LOCKED: AtomicBool = AtomicBool::new(false);
    install_hooks();
    let mut writer = WRITER.lock()?;
    // Another constructor may ask for a report, or make a remark, before ours has run.
    if is_first_time(&HAS_BEEN_LOCKED) {
        if ENABLED {
            writer.read_variables();
        }
        if REMARKS {
            writer.router.read_variables();
        }
    }
    Some(writer)
}

fn install_hooks() {
    static HAS_HOOKS: AtomicBool = AtomicBool::new(false);
    if is_first_time(&HAS_HOOKS) {
        // The engine's lock is the innermost, so its hooks must be the oldest.
        count::start();
        sys::at_fork(hold_all, after_fork, in_child);
        sys::at_exit(at_exit);
    }
}

impl Writer {
    fn read_variables(&mut self) {
        if !HAS_READ_VARIABLES.load(Relaxed) {
            self.journal = environment::read(&mut self.reporter, &mut self.background, &mut self.judge);
            self.publish();
            HAS_READ_VARIABLES.store(true, Release);
        }
    }

    /// For those who ask without the lock.
    fn publish(&self) {
        cases::set_viewer(Viewer::Record, self.reporter.wants_cases());
        IS_REQUESTED.store(self.reporter.is_requested(), Relaxed);
    }
}

/// Writes all that has been asked for.
pub fn write(occasion: Occasion) {
    let _muted = Muted::new();
    // A program that asked for nothing should not meet even the allocation in `lock`.
    let mut writer = if IS_REQUESTED.load(Relaxed) { lock() } else { lock_at_start() };
    if let Some(writer) = writer.as_mut().filter(|_| REMARKS) {
        if occasion == Occasion::Exit { writer.router.stream.stop_buffering() } else { writer.router.stream.flush() }
    }
    if occasion == Occasion::Flush { trace::flush() } else { trace::finish() }
    if IS_REQUESTED.load(Relaxed) && writer.and_then(|mut writer| writer.reporter.write(occasion)).is_none() {
        // A report of zeros would pass for a true one.
        sys::warn(format_args!("no report, as a thread was stopped inside this library; call flush() sooner"));
    }
}

fn tick() {
    let _muted = Muted::new();
    sys::fatal::serve(|| write(Occasion::Death));
    if background::is_time_up() {
        write(Occasion::Death);
    } else if background::is_record_due() {
        // It is written outside the lock, which the program's remarks and attempts need meanwhile.
        if let Some(draft) = lock().and_then(|mut writer| writer.reporter.start_interim()) {
            let written = reporter::write_interim(&draft);
            if let Some(mut writer) = lock() {
                writer.reporter.finish_interim(draft, written);
            }
        }
        trace::flush();
    }
}

fn at_exit() {
    // Unwinding out of here would abort, and so change the exit status.
    let _ = std::panic::catch_unwind(|| write(Occasion::Exit));
    let _muted = Muted::new();
    let ticker = WRITER.lock().and_then(|mut writer| {
        // The command gives one setting to every process of a workload.
        if writer.journal.is_none() {
            writer.judge.finish();
        }
        writer.background.ticker.take()
    });
    sys::fatal::give_back();
    ticker.into_iter().for_each(sys::Ticker::stop);
}

std::thread_local! {
    static WRITER_ACROSS_FORK: ManuallyDrop<Cell<Option<LockGuard<'static, Writer>>>> = const { ManuallyDrop::new(Cell::new(None)) };
    static TRACE_ACROSS_FORK: ManuallyDrop<Cell<Option<trace::Held>>> = const { ManuallyDrop::new(Cell::new(None)) };
}

extern "C" fn hold_writer() {
    WRITER_ACROSS_FORK.with(|held| held.set(held.take().or_else(|| WRITER.lock())));
}

extern "C" fn hold_all() {
    hold_writer();
    TRACE_ACROSS_FORK.with(|held| held.set(trace::hold()));
}

extern "C" fn after_fork() {
    TRACE_ACROSS_FORK.with(|held| held.take());
    WRITER_ACROSS_FORK.with(|held| held.take());
}

/// What is in the buffers is the parent's to write.
extern "C" fn in_child() {
    TRACE_ACROSS_FORK.with(|held| held.take().map(trace::restart));
    WRITER_ACROSS_FORK.with(|held| held.take().map(|mut writer| writer.router.stream.discard()));
    first_count::wait(start_child);
}

/// It must not wait: the count may come from an allocator whose lock the holder of ours needs.
fn start_child() {
    let _muted = Muted::new();
    match WRITER.try_lock() {
        Some(mut writer) => sys::keeping_errno(|| {
            writer.reporter.mark();
            writer.background.start();
        }),
        None => first_count::wait(start_child),
    }
}
