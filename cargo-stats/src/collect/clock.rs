//! A clock for time limits, which stands still while Ctrl-Z has stopped this command and its workloads.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// It is locked throughout a pause, so a thread that wakes first cannot read the clock before the pause is taken off.
static PAUSED_FOR: Mutex<Duration> = Mutex::new(Duration::ZERO);

/// A reading of the clock.
#[derive(Clone, Copy)]
pub struct ClockTime(Instant);

impl ClockTime {
    pub fn now() -> Self {
        let paused_for = PAUSED_FOR.lock().unwrap_or_else(PoisonError::into_inner);
        Self(Instant::now() - *paused_for)
    }

    pub fn elapsed(self) -> Duration {
        Self::now().0 - self.0
    }
}

#[cfg(unix)]
pub fn pause_during(work: impl FnOnce()) {
    let mut paused_for = PAUSED_FOR.lock().unwrap_or_else(PoisonError::into_inner);
    let start = Instant::now();
    work();
    *paused_for += start.elapsed();
}
