use crate::backend::Switched;
use crate::backend::storage::{Mode, Readout, Storage, WordRow};
use crate::data::amount::Amount;
use crate::data::value::Fraction;

const PART: usize = 0;
const WHOLE: usize = 1;

/// A part of a whole, such as hits among lookups. Both are kept, so that ratios merge correctly.
///
/// ```
/// use stats_runtime::{Ratio, statistic};
///
/// /// Lookups that hit the cache
/// #[statistic(group = "cache", better = higher)]
/// static HITS: Ratio;
///
/// assert_eq!(HITS.get().to_string(), "n/a");
/// HITS.record(true);
/// HITS.add(2, 3);
/// assert_eq!(HITS.get().quotient(), stats_runtime::ENABLED.then_some(0.75));
/// ```
#[repr(transparent)]
pub struct Ratio<M: Mode = Switched>(M::Storage);

kind!(Ratio => Ratio(Fraction), width: 2, extremes: 0);

impl<M: Mode> Ratio<M> {
    /// Adds one to the whole, and to the part if it was a hit.
    #[inline]
    pub fn record(&self, hit: bool) {
        let row = self.0.row();
        row.inc(WHOLE);
        row.add(PART, hit.into());
    }

    /// Adds to both. A negative amount adds nothing.
    #[inline]
    pub fn add(&self, part: impl Amount, whole: impl Amount) {
        let row = self.0.row();
        row.add(WHOLE, whole.to_u64());
        row.add(PART, part.to_u64());
    }

    /// The totals over all threads.
    #[must_use]
    pub fn get(&self) -> Fraction {
        self.0.read(Self::interpret)
    }

    fn interpret(words: &dyn Readout) -> Fraction {
        Fraction { part: words.sum(PART), whole: words.sum(WHOLE) }
    }
}
