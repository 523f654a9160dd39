use core::fmt;
use core::marker::PhantomData;

use crate::backend::Switched;
use crate::backend::storage::{Lap, Mode, Readout, Storage, WordRow};
use crate::data::value::Timing;

/// How often something ran, and for how much wall-clock time. Timers are always noisy.
///
/// *Self* time leaves out the timers that were nested in this one on the same thread. *Total* time includes them, and
/// counts a recursive call once. A call is nested in another if it starts later and ends sooner, in the same
/// [wrapped future](crate::Scope::wrap) if any. Without `std` or a clock, a timer counts calls only.
///
/// ```
/// use stats_runtime::{Timer, statistic};
///
/// /// Time spent in type checking
/// #[statistic(group = "typeck")]
/// static TYPECK: Timer;
///
/// fn check() {
///     let _timer = TYPECK.start();
///     // …
/// }
///
/// check();
/// assert_eq!(TYPECK.get().calls, u64::from(stats_runtime::ENABLED));
/// ```
#[repr(transparent)]
pub struct Timer<M: Mode = Switched>(M::Storage);

kind!(Timer => Timer(Timing), width: 3, extremes: 0);

impl<M: Mode> Timer<M> {
    /// Starts one call. It is counted when the guard is dropped, in the scope that is current then.
    #[inline]
    pub fn start(&self) -> TimerGuard<M> {
        TimerGuard { stopwatch: self.0.start(), this_thread: PhantomData }
    }

    /// The totals of the finished calls, over all threads. A report also has those that are still running.
    #[must_use]
    pub fn get(&self) -> Timing {
        self.0.read(Self::interpret)
    }

    fn interpret(words: &dyn Readout) -> Timing {
        Timing { calls: words.sum(Lap::CALLS), total_ns: words.sum(Lap::TOTAL), self_ns: words.sum(Lap::SELF) }
    }
}

/// A running call of a [`Timer`]. It is not `Send`, since nesting is tracked for each thread.
#[must_use = "the timer stops when this is dropped: bind it, as in `let _timer = …`"]
pub struct TimerGuard<M: Mode = Switched> {
    stopwatch: <M::Storage as Storage>::Stopwatch,
    this_thread: PhantomData<*const ()>,
}

impl<M: Mode> Drop for TimerGuard<M> {
    #[inline]
    fn drop(&mut self) {
        M::Storage::stop(&self.stopwatch, |storage, lap| {
            let row = storage.row();
            for (word, amount) in lap.words() {
                row.add(word, amount);
            }
        });
    }
}

impl<M: Mode> fmt::Debug for TimerGuard<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TimerGuard").finish_non_exhaustive()
    }
}
