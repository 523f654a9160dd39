use crate::backend::Switched;
use crate::backend::storage::{Mode, Readout, Storage};
use crate::data::amount::Amount;
use crate::data::value::Level;

/// A level that goes up and down, and its peak: an `i64` that starts at 0, and saturates.
///
/// A peak needs one order for all updates, so a gauge is a single shared atomic, and slower than the other kinds when
/// threads contend for it. It belongs to the program: scopes do not have it, and it moves in `uncounted` too.
///
/// ```
/// use stats_runtime::{Gauge, statistic};
///
/// /// Bytes of live IR
/// #[statistic(group = "arena", unit = bytes)]
/// static LIVE_BYTES: Gauge;
///
/// LIVE_BYTES.add(4096);
/// LIVE_BYTES.sub(1024);
/// if stats_runtime::ENABLED {
///     assert_eq!((LIVE_BYTES.get(), LIVE_BYTES.peak()), (3072, Some(4096)));
/// }
/// ```
#[repr(transparent)]
pub struct Gauge<M: Mode = Switched>(M::Storage);

kind!(Gauge => Gauge(Level), width: 0, extremes: 0);

impl<M: Mode> Gauge<M> {
    /// Replaces the level.
    #[inline]
    pub fn set(&self, level: impl Amount) {
        self.0.move_level(|_| level.to_i64());
    }

    /// Raises the level, or lowers it by a negative amount.
    #[inline]
    pub fn add(&self, amount: impl Amount) {
        self.0.move_level(|level| level.saturating_add(amount.to_i64()));
    }

    /// Lowers the level, or raises it by a negative amount.
    #[inline]
    pub fn sub(&self, amount: impl Amount) {
        self.0.move_level(|level| level.saturating_sub(amount.to_i64()));
    }

    /// The level, or 0 when off.
    #[must_use]
    pub fn get(&self) -> i64 {
        self.0.read(|state| state.level()).map_or(0, |(level, _)| level)
    }

    /// The highest level since the last [`reset`](crate::reset): `None` until updated, and when off.
    #[must_use]
    pub fn peak(&self) -> Option<i64> {
        self.0.read(Self::interpret).peak
    }

    fn interpret(state: &dyn Readout) -> Level {
        state.level().map(|(level, peak)| Level { current: level.into(), peak: Some(peak) }).unwrap_or_default()
    }
}
