//! When to report on a run that has not ended: at intervals, at a fatal signal, and when `cargo stats` says that time
//! is up.
//!
//! A background thread, the *ticker*, checks for each of these. It is started only if one is asked for.

use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicU32};
use core::time::Duration;
use std::path::PathBuf;
use std::sync::OnceLock;

use crate::backend::live::atomic::AtomicU64;
use crate::backend::live::count;
use crate::backend::live::sys::{self, TICK, Ticker, warn};

/// The time between interim records, or 0 if none are wanted.
static INTERVAL_NS: AtomicU64 = AtomicU64::new(0);
/// The file that appears when time is up.
static TIME_IS_UP: OnceLock<PathBuf> = OnceLock::new();
static WATCHES_CPU_TIME: AtomicBool = AtomicBool::new(false);

pub struct Background {
    /// What the ticker calls. `setup` gives it before anything can ask for a ticker.
    pub tick: Option<fn()>,
    is_wanted: bool,
    pub ticker: Option<Ticker>,
}

impl Background {
    pub const fn new() -> Self {
        Self { tick: None, is_wanted: false, ticker: None }
    }

    /// `source` names where the interval came from, for a warning.
    pub fn set_interval(&mut self, source: &str, interval: Duration, has_folder: bool) {
        if !has_folder {
            warn(format_args!(
                "{source} needs a folder to write in; set RUST_STATS_DIR, or call `report::to_dir` first"
            ));
        } else if interval.is_zero() {
            warn(format_args!("{source} should be above zero; ignoring it"));
        } else {
            INTERVAL_NS.store(interval.as_nanos().try_into().unwrap_or(u64::MAX), Relaxed);
            self.request();
        }
    }

    pub fn watch_for_timeout(&mut self, time_is_up: PathBuf) {
        let _ = TIME_IS_UP.set(time_is_up);
        self.request();
    }

    /// Asks for a record shortly before the process reaches its limit on CPU time. A handler for `SIGXCPU` would change
    /// what the program sees, so the ticker watches the clock instead.
    pub fn watch_cpu_time(&mut self) {
        WATCHES_CPU_TIME.store(true, Relaxed);
        if sys::cpu_time_left().is_some() {
            self.request();
        }
    }

    pub fn report_on_signals(&mut self) {
        if sys::fatal::take(count::is_busy) {
            self.request();
        } else {
            warn(format_args!("this system has no signals to report on; RUST_STATS_INTERVAL works here"));
        }
    }

    fn request(&mut self) {
        self.is_wanted = true;
        self.start();
    }

    /// Starts the ticker if it is wanted and this process has none, as the child of a fork does not.
    pub fn start(&mut self) {
        if self.is_wanted && !self.ticker.as_ref().is_some_and(Ticker::is_running) {
            self.ticker = self.tick.and_then(Ticker::start);
            if self.ticker.is_none() {
                warn(format_args!("cannot start a thread, so there will be no report before exit"));
            }
        }
    }
}

/// Whether `cargo stats` has said that time is up. It returns true only once in each process.
pub fn is_time_up() -> bool {
    static SEEN_BY: AtomicU32 = AtomicU32::new(0);
    TIME_IS_UP.get().is_some_and(|file| file.exists()) && SEEN_BY.swap(sys::process_id(), Relaxed) != sys::process_id()
}

/// Whether to write an interim record. That is due once in each interval, and near a limit on CPU time.
///
/// It is due one tick early, so that the record on disk is never older than the interval.
pub fn is_record_due() -> bool {
    static LAST_NS: AtomicU64 = AtomicU64::new(0);
    let interval_ns = INTERVAL_NS.load(Relaxed);
    let last_ns = LAST_NS.load(Relaxed);
    let now_ns = sys::nanoseconds();
    let is_due = interval_ns != 0 && (last_ns == 0 || now_ns - last_ns + TICK.as_nanos() as u64 >= interval_ns);
    if is_due {
        LAST_NS.store(now_ns, Relaxed);
    }
    is_due || is_near_cpu_limit()
}

fn is_near_cpu_limit() -> bool {
    /// Enough for several busy threads to run for several ticks.
    const NEAR: Duration = Duration::from_millis(300);
    static LEFT_AT_RECORD_NS: AtomicU64 = AtomicU64::new(u64::MAX);
    if !WATCHES_CPU_TIME.load(Relaxed) {
        return false;
    }
    let Some(left) = sys::cpu_time_left().filter(|left| *left < NEAR) else { return false };
    // Writing a record uses CPU time too, so the next is due only once the time left has halved.
    let left_ns = left.as_nanos() as u64;
    let has_halved = left_ns < LEFT_AT_RECORD_NS.load(Relaxed) / 2;
    if has_halved {
        LEFT_AT_RECORD_NS.store(left_ns, Relaxed);
    }
    has_halved
}
