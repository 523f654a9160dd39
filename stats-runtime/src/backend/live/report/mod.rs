//! The report at exit: what was asked for, and when it is written.

mod background;
mod cargo;
mod environment;
mod folder;
mod reporter;
#[cfg(unix)]
mod signal;

use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::time::Duration;
use std::path::Path;

use super::audience::{self, Viewer};
use super::fork::ForkHooks;
use super::scope::uncounted;
use super::sys::{self, Lock, Rank};
use super::{first_count, is_first_time, trace as tracer};
use crate::format::Format;
use reporter::{Occasion, Reporter};

static REPORTER: Lock<Reporter> = Lock::new(Rank::Report, Reporter::new());
static FORK_HOOKS: ForkHooks = ForkHooks::new(before_fork, after_fork, in_child);
static ENVIRONMENT_READ: AtomicBool = AtomicBool::new(false);
static REQUESTED: AtomicBool = AtomicBool::new(false);

/// Reads the environment, once. When statistics are on, that happens before `main`, while a relative path still
/// means what the user meant.
pub fn from_env() {
    if !ENVIRONMENT_READ.load(Acquire) {
        with_reporter(read_environment);
    }
}

fn read_environment(reporter: &mut Reporter) {
    if !ENVIRONMENT_READ.load(Relaxed) {
        uncounted(|| environment::read(reporter));
        publish(reporter);
        ENVIRONMENT_READ.store(true, Release);
    }
}

/// It neither allocates nor locks, so an allocator may ask.
#[inline]
pub fn is_requested() -> bool {
    if ENVIRONMENT_READ.load(Acquire) { REQUESTED.load(Relaxed) } else { environment::asks_for_report() }
}

pub fn print(format: Format) {
    configure(|reporter| reporter.format = Some(format));
}

pub fn to_file(path: &Path) {
    configure(|reporter| reporter.set_file(path));
}

pub fn to_dir(path: &Path) {
    configure(|reporter| reporter.set_dir(path));
}

pub fn filter(pattern: &str) {
    configure(|reporter| reporter.set_filter("the statistics filter", pattern));
}

pub fn case(name: &str) {
    configure(|_| super::counting::cases::name_process(name));
}

pub fn allow(setting: &str) {
    if crate::backend::on::ENABLED {
        from_env();
        super::counting::attempts::set(setting);
    }
}

pub fn trace(path: &Path) {
    configure(|_| tracer::start(path));
}

pub fn trace_threshold(threshold: Duration) {
    configure(|_| tracer::set_threshold(threshold.as_nanos().try_into().unwrap_or(u64::MAX)));
}

pub fn interval(interval: Duration) {
    configure(|reporter| reporter.set_interval("the interval", interval));
}

pub fn on_signal() {
    configure(|reporter| reporter.background.take_signals());
}

pub fn flush() {
    write(Occasion::Flush);
}

/// For the background thread. On other occasions, remarks are written by their own hooks.
fn write_all(occasion: Occasion) {
    write(occasion);
    if occasion == Occasion::Signal {
        crate::backend::remarks::flush();
    }
}

fn write(occasion: Occasion) {
    if crate::backend::on::ENABLED {
        from_env();
    }
    if REQUESTED.load(Relaxed) {
        FORK_HOOKS.renew();
        match REPORTER.lock().filter(|_| super::counting::is_readable()) {
            Some(mut reporter) => reporter.write(super::counting::totals(), occasion),
            // A report of zeros would pass for a true one.
            None => {
                sys::warn(format_args!("no report, as a reader of the totals was interrupted; call flush() sooner"))
            }
        }
    }
    tracer::flush();
}

fn configure(change: impl FnOnce(&mut Reporter)) {
    FORK_HOOKS.renew();
    with_reporter(change);
}

fn with_reporter(change: impl FnOnce(&mut Reporter)) {
    FORK_HOOKS.install();
    let Some(mut reporter) = REPORTER.lock() else { return };
    if crate::backend::on::ENABLED {
        // Another constructor may ask for a report before ours has run.
        read_environment(&mut reporter);
    }
    change(&mut reporter);
    publish(&reporter);
}

fn publish(reporter: &Reporter) {
    audience::set(Viewer::Record, reporter.folder.is_some() || reporter.format == Some(Format::Record));
    REQUESTED.store(reporter.is_requested(), Relaxed);
    static HAS_HOOK: AtomicBool = AtomicBool::new(false);
    if (reporter.is_requested() || reporter.background.is_wanted() || tracer::is_on()) && is_first_time(&HAS_HOOK) {
        sys::at_exit(at_exit);
    }
}

extern "C" fn at_exit() {
    // Unwinding out of here would abort, and so change the exit status.
    let _ = std::panic::catch_unwind(|| write(Occasion::Exit));
    let thread = REPORTER.lock().and_then(|mut reporter| reporter.background.take_thread());
    background::stop(thread);
}

extern "C" fn before_fork() {
    REPORTER.hold_for_fork();
}

extern "C" fn after_fork() {
    REPORTER.release_after_fork();
}

extern "C" fn in_child() {
    after_fork();
    first_count::wait(start_child);
}

/// It must not wait: the count may come from an allocator whose lock the holder of ours needs.
fn start_child() {
    match REPORTER.try_lock() {
        Some(mut reporter) => sys::keeping_errno(|| {
            reporter.folder.iter_mut().for_each(folder::Folder::mark);
            reporter.background.start();
        }),
        None => first_count::wait(start_child),
    }
}
