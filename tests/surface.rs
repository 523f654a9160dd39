//! What the listing in `tests/api` cannot show: the items that a bound brings, and what depends on a kind's mode.

use std::panic::{RefUnwindSafe, UnwindSafe};

use stats_runtime::{Amount, Counter, Gauge, Histogram, Keyed, Kind, Max, Min, Ratio, Timer, TimerGuard, statistic};

/// Compiles, on and off, only if the auto traits are there.
const _: () = {
    const fn local<T: Unpin + UnwindSafe + RefUnwindSafe>() {}
    const fn shared<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>() {}
    local::<TimerGuard>();
    shared::<(Counter, Max, Min, Gauge, Ratio, Histogram, Timer, Keyed<str>, Keyed<std::rc::Rc<()>>)>();
};

/// Each name is also that of a private item, and the first two are num-traits' too.
trait Mine {
    const BLUEPRINT: u8 = 1;
    const SHAPE: u8 = 2;

    fn to_u64(&self) -> u8 {
        3
    }

    fn to_i64(&self) -> u8 {
        4
    }

    fn register(&self) -> u8 {
        5
    }

    fn meta(&self) -> u8 {
        6
    }
}

impl Mine for u32 {}
impl Mine for Counter {}

#[test]
fn an_amount_bound_brings_no_methods() {
    fn mine<T: Amount + Mine>(amount: T) -> [u8; 2] {
        [amount.to_u64(), amount.to_i64()]
    }
    assert_eq!(mine(9_u32), [3, 4]);
}

#[test]
fn a_kind_bound_brings_no_methods() {
    #[statistic]
    static N: Counter;

    fn mine<T: Kind + Mine>(statistic: &T) -> [u8; 4] {
        [T::BLUEPRINT, T::SHAPE, statistic.register(), statistic.meta()]
    }
    assert_eq!(mine(&N), [1, 2, 5, 6]);
}

#[test]
fn the_cap_on_keys_needs_no_mode() {
    assert_eq!(Keyed::<str>::CAPACITY, 65_536);
    #[cfg(feature = "always")]
    assert_eq!(stats_runtime::always::Keyed::<str>::CAPACITY, 65_536);
}
