//! The state of every output, and the flags that may be read without its lock.

use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::background::Background;
use super::environment;
use super::files::Destination;
use super::headroom::Headroom;
use super::reporter::Reporter;
use super::router::Router;
use crate::backend::live::bisection::Judge;
use crate::backend::live::cases::{self, Viewer};
use crate::backend::live::sys::{Lock, Rank};

pub struct Writer {
    pub reporter: Reporter,
    pub background: Background,
    pub router: Router,
    pub judge: Judge,
    pub headroom: Headroom,
    /// Where a bisection logs its attempts, if `cargo stats` has asked for that.
    pub journal: Option<Destination>,
}

/// Only the hooks lock this directly. All other code calls `setup::lock`, which sets the writer up first.
pub static WRITER: Lock<Writer> = Lock::new(
    Rank::Writer,
    Writer {
        reporter: Reporter::new(),
        background: Background::new(),
        router: Router::new(),
        judge: Judge::new(),
        headroom: Headroom::new(),
        journal: None,
    },
);
static HAS_READ_VARIABLES: AtomicBool = AtomicBool::new(false);
/// A copy of `Reporter::is_requested`.
static OWES_REPORT: AtomicBool = AtomicBool::new(false);

impl Writer {
    /// Applies the `RUST_STATS` variables, unless that has been done.
    pub fn read_variables(&mut self) {
        if !HAS_READ_VARIABLES.load(Relaxed) {
            self.journal = environment::read(&mut self.reporter, &mut self.background, &mut self.judge);
            self.publish();
            HAS_READ_VARIABLES.store(true, Release);
        }
    }

    /// Updates the flags that are read without the lock, and prepares for a report. Call it after any change to the reporter.
    pub fn publish(&mut self) {
        if self.reporter.is_requested() {
            self.headroom.reserve();
        }
        cases::set_viewer(Viewer::Record, self.reporter.wants_cases());
        OWES_REPORT.store(self.reporter.is_requested(), Relaxed);
    }
}

/// Whether the writer has been told to make a report.
#[inline]
pub fn owes_report() -> bool {
    OWES_REPORT.load(Relaxed)
}

/// As [`owes_report`], but it also works before the variables have been read.
///
/// It neither allocates nor locks, so an allocator may call it.
#[inline]
pub fn is_requested() -> bool {
    if HAS_READ_VARIABLES.load(Acquire) { owes_report() } else { environment::asks_for_report() }
}
