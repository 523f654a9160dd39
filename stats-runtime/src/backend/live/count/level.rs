//! The state of a gauge, which all threads share.

use super::atomic::Ordering::SeqCst;
use super::atomic::{AtomicBool, AtomicI64};

pub struct GaugeState {
    level: AtomicI64,
    peak: AtomicI64,
    moved: AtomicBool,
}

impl GaugeState {
    pub const fn new() -> Self {
        Self { level: AtomicI64::new(0), peak: AtomicI64::new(i64::MIN), moved: AtomicBool::new(false) }
    }

    #[inline]
    pub fn change(&self, change: impl Fn(i64) -> i64) {
        let (Ok(before) | Err(before)) = self.level.fetch_update(SeqCst, SeqCst, |level| Some(change(level)));
        let level = change(before);
        if level > self.peak.load(SeqCst) {
            self.peak.fetch_max(level, SeqCst);
        }
        if !self.moved.load(SeqCst) {
            self.moved.store(true, SeqCst);
            #[cfg(feature = "std")]
            super::first_count::note();
        }
    }

    pub fn read(&self) -> Option<(i64, i64)> {
        self.moved.load(SeqCst).then(|| {
            // The thread that moved the level may not have reached the peak yet.
            let level = self.level.load(SeqCst);
            (level, self.peak.load(SeqCst).max(level))
        })
    }

    /// Lowers the peak to the current level. It takes two steps, so that a peak which another thread sets meanwhile is
    /// not overwritten.
    pub fn restart_peak(&self) {
        if self.moved.load(SeqCst) {
            self.peak.store(i64::MIN, SeqCst);
            self.peak.fetch_max(self.level.load(SeqCst), SeqCst);
        }
    }

    /// For a process with one thread.
    #[cfg(feature = "std")]
    pub fn clear(&self) {
        if self.moved.load(SeqCst) {
            self.moved.store(false, SeqCst);
            self.level.store(0, SeqCst);
            self.peak.store(i64::MIN, SeqCst);
        }
    }
}
