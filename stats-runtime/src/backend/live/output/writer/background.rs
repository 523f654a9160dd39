//! When to report on a run that has not ended: at intervals, at a fatal signal, and when the command says that time is up.
//!
//! A ticker looks for each of these. It is started only on request.

use core::sync::atomic::{AtomicBool, AtomicU32};
use core::sync::atomic::Ordering::Relaxed;
use core::time::Duration;
use std::path::PathBuf;
use std::sync::OnceLock;

use crate::backend::live::atomic::AtomicU64;
use crate::backend::live::count;
use crate::backend::live::sys::{self, TICK, Ticker, warn};

/// 0 for none.
static INTERVAL_NS: AtomicU64 = AtomicU64::new(0);
/// The file that appears when time is up.
static TIME_IS_UP: OnceLock<PathBuf> = OnceLock::new();
static WATCHES_CPU_TIME: AtomicBool = AtomicBool::new(false);

pub struct Background {
    tick: fn(),
    is_wanted: bool,
    pub ticker: Option<Ticker>,
}

impl Background {
    pub const fn new(tick: fn()) -> Self {
        Self { tick, is_wanted: false, ticker: None }
    }

    /// `source` names where the interval came from.
    pub fn set_interval(&mut self, source: &str, interval: Duration, has_folder: bool) {
        if !has_folder {
            warn(format_args!("{source} needs a folder to write in; set RUST_STATS_DIR, or call `report::to_dir` first"));
        } else if interval.is_zero() {
            warn(format_args!("{source} should be above zero; ignoring it"));
        } else {
            INTERVAL_NS.store(interval.as_nanos().try_into().unwrap_or(u64::MAX), Relaxed);
            self.request();
        }
    }

    pub fn look_for(&mut self, time_is_up: PathBuf) {
        let _ = TIME_IS_UP.set(time_is_up);
        self.request();
    }

    /// A handler for the limit's signal would change what the program sees, so the ticker looks at the clock instead.
    pub fn watch_cpu_time(&mut self) {
        WATCHES_CPU_TIME.store(true, Relaxed);
        if sys::cpu_time_left().is_some() {
            self.request();
        }
    }

    pub fn take_signals(&mut self) {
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

    /// Does nothing unless the ticker is wanted, and missing from this process.
    pub fn start(&mut self) {
        if self.is_wanted && !self.ticker.as_ref().is_some_and(Ticker::is_running) {
            self.ticker = Ticker::start(self.tick);
            if self.ticker.is_none() {
                warn(format_args!("cannot start a thread, so there will be no report before exit"));
            }
        }
    }
}

/// True once in each process.
pub fn is_time_up() -> bool {
    static SEEN_BY: AtomicU32 = AtomicU32::new(0);
    TIME_IS_UP.get().is_some_and(|file| file.exists()) && SEEN_BY.swap(sys::process_id(), Relaxed) != sys::process_id()
}

/// True once in each interval, a tick early so that the record is never older than that; and near a limit on CPU time.
pub fn is_record_due() -> bool {
    static LAST_NS: AtomicU64 = AtomicU64::new(0);
    let (interval_ns, last_ns, now_ns) = (INTERVAL_NS.load(Relaxed), LAST_NS.load(Relaxed), sys::nanoseconds());
    let is_due = interval_ns != 0 && (last_ns == 0 || now_ns - last_ns + TICK.as_nanos() as u64 >= interval_ns);
    is_due.then(|| LAST_NS.store(now_ns, Relaxed)).is_some() || is_near_cpu_limit()
}

fn is_near_cpu_limit() -> bool {
    /// Several ticks of several threads.
    const NEAR: Duration = Duration::from_millis(300);
    static LEFT_AT_RECORD_NS: AtomicU64 = AtomicU64::new(u64::MAX);
    let left = WATCHES_CPU_TIME.load(Relaxed).then(sys::cpu_time_left).flatten().filter(|left| *left < NEAR);
    // Each record takes some of what is left, so there is one only each time that has halved.
    let left_ns = left.map(|left| left.as_nanos() as u64).filter(|left| *left < LEFT_AT_RECORD_NS.load(Relaxed) / 2);
    left_ns.inspect(|left| LEFT_AT_RECORD_NS.store(*left, Relaxed)).is_some()
}
