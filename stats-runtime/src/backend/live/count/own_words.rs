//! Without `std`, each static has its words beside it.

use super::atomic::{AtomicU8, AtomicU64};

#[doc(hidden)]
#[macro_export]
macro_rules! __stats_slots {
    ($kind:ty) => {{
        type __StatsSlots = [$crate::__private::Word; <$kind as $crate::__private::Declare>::BLUEPRINT.width()];
        static __STATS_WORDS: __StatsSlots = $crate::__private::Slots::zeroed();
        $crate::__private::Slots::new(&__STATS_WORDS)
    }};
}

pub type Word = AtomicU64;

pub struct Slots {
    pub(super) words: &'static [Word],
    /// An extreme holds its rank plus one. For the highest rank that does not fit, so it sets its bit here.
    pub(super) topped: AtomicU8,
}

impl Slots {
    pub const fn zeroed<const WIDTH: usize>() -> [Word; WIDTH] {
        [const { Word::new(0) }; WIDTH]
    }

    pub const fn new(words: &'static [Word]) -> Self {
        Self { words, topped: AtomicU8::new(0) }
    }
}
