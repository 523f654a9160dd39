//! Updating and reading `Counter`, `Max` and `Min` on one thread.

mod support;

use std::cell::Cell;

use stats_runtime::{Counter, Max, Min, snapshot, statistic};
use support::{if_on, when_on};

#[test]
fn an_amount_is_any_integer_or_a_bool() {
    #[statistic]
    static SUM: Counter;
    #[statistic]
    static HIGH: Max;
    #[statistic]
    static LOW: Min;

    macro_rules! update_by_each {
        ($($amount:expr),*) => {$(
            SUM.add($amount);
            HIGH.update($amount);
            LOW.update($amount);
        )*};
    }
    update_by_each!(2_u8, 3_u16, 4_u32, 5_u64, 6_usize, 7_i8, 8_i16, 9_i32, 10_i64, 11_isize, 12, true, false);
    assert_eq!(SUM.get(), when_on((1..=12).sum::<u64>()));
    assert_eq!((LOW.get(), HIGH.get()), (if_on(0), if_on(12)));
}

#[test]
fn a_negative_amount_adds_nothing() {
    #[statistic]
    static GROWS: Counter;
    GROWS.add(5);
    GROWS.add(-1);
    GROWS.add(i64::MIN);
    GROWS.add_with(|| -3_i8);
    assert_eq!(GROWS.get(), when_on(5));
}

#[test]
fn a_counter_saturates_at_the_top_of_u64() {
    #[statistic]
    static FULL: Counter;
    FULL.add(u64::MAX - 1);
    assert_eq!(FULL.get(), when_on(u64::MAX - 1));
    FULL.add(5);
    assert_eq!(FULL.get(), when_on(u64::MAX));
    FULL.inc();
    assert_eq!(FULL.get(), when_on(u64::MAX));
    std::thread::spawn(|| FULL.add(5)).join().unwrap();
    assert_eq!(snapshot().get("update.FULL"), if_on(u64::MAX.into()));
}

#[test]
fn extrema_saturate_to_i64() {
    #[statistic]
    static HUGE_MAX: Max;
    #[statistic]
    static HUGE_MIN: Min;
    HUGE_MAX.update(u64::MAX);
    HUGE_MIN.update(u64::MAX);
    assert_eq!(HUGE_MAX.get(), if_on(i64::MAX));
    assert_eq!(HUGE_MIN.get(), if_on(i64::MAX));
}

#[test]
fn extrema_follow_every_value_of_i64() {
    #[statistic]
    static RISING: Max;
    #[statistic]
    static FALLING: Min;
    assert_eq!((RISING.get(), FALLING.get()), (None, None));

    // The first value of each is the one that could be mistaken for "no data".
    let rising = [i64::MIN, i64::MIN + 1, -1, 0, 1, i64::MAX - 1, i64::MAX];
    for (high, low) in rising.into_iter().zip(rising.into_iter().rev()) {
        for value in [high, i64::MIN] {
            RISING.update(value);
            assert_eq!(RISING.get(), if_on(high));
        }
        for value in [low, i64::MAX] {
            FALLING.update(value);
            assert_eq!(FALLING.get(), if_on(low));
        }
    }
}

#[test]
fn a_snapshot_tells_zero_from_no_data() {
    #[statistic]
    static IDLE: Counter;
    #[statistic]
    static EMPTY: Max;
    #[statistic]
    static ZERO: Max;

    ZERO.update(0);
    let all = snapshot();
    assert_eq!(all.get("update.IDLE"), if_on(0));
    assert_eq!(all.get("update.ZERO"), if_on(0));
    assert_eq!(all.get("update.EMPTY"), None);
    assert_eq!(all.get("update.UNDECLARED"), None);
    assert_eq!((IDLE.get(), EMPTY.get()), (0, None));
}

#[test]
fn lazy_amounts_run_only_when_on_and_plain_ones_always() {
    #[statistic]
    static LAZY_SUM: Counter;
    #[statistic]
    static LAZY_MAX: Max;
    #[statistic]
    static LAZY_MIN: Min;
    let calls = Cell::new(0);
    let seven = || {
        calls.set(calls.get() + 1);
        7_usize
    };

    LAZY_SUM.add_with(seven);
    LAZY_MAX.update_with(seven);
    LAZY_MIN.update_with(seven);
    assert_eq!(calls.take(), when_on(3));
    assert_eq!(LAZY_SUM.get(), when_on(7));
    assert_eq!((LAZY_MAX.get(), LAZY_MIN.get()), (if_on(7), if_on(7)));

    LAZY_SUM.add(seven());
    assert_eq!(calls.get(), 1);
}

#[test]
fn a_lazy_amount_may_count_too() {
    #[statistic]
    static NESTED: Counter;
    NESTED.add_with(|| {
        NESTED.add(10);
        1
    });
    assert_eq!(NESTED.get(), when_on(11));
}

#[test]
fn a_counter_can_be_chosen_at_run_time() {
    #[statistic]
    static BEFORE: Counter;
    #[statistic]
    static AFTER: Counter;
    // No `'static` here: any reference will do.
    fn count(counter: &Counter) {
        counter.inc();
    }

    for after in [true, false, true] {
        count(if after { &AFTER } else { &BEFORE });
    }
    static TABLE: [&Counter; 2] = [&BEFORE, &AFTER];
    assert_eq!(TABLE.map(Counter::get), when_on([1, 2]));
}

/// A thread's slot holds 63 bits, and then starts again.
#[test]
fn no_count_is_lost_where_a_slot_fills_up() {
    #[statistic]
    static BY_ONES: Counter;
    #[statistic]
    static BY_TWOS: Counter;

    let start = i64::MAX.unsigned_abs() - 3;
    BY_ONES.add(start);
    BY_TWOS.add(start);
    for step in 1..=8 {
        BY_ONES.inc();
        BY_TWOS.add(2);
        assert_eq!((BY_ONES.get(), BY_TWOS.get()), (when_on(start + step), when_on(start + 2 * step)));
    }
}

/// A first `inc` leaves a mark in memory that other first updates read.
#[test]
fn first_updates_do_not_disturb_each_other() {
    #[statistic]
    static FIRST: Counter;
    #[statistic]
    static SECOND: Counter;
    #[statistic]
    static LARGEST: Max;

    FIRST.inc();
    // This thread has its own slots now, and a new one has not.
    std::thread::spawn(|| LARGEST.update(5)).join().unwrap();
    SECOND.add(3);
    stats_runtime::uncounted(|| FIRST.inc());
    for amount in [7, 1_u64 << 63] {
        std::thread::spawn(move || FIRST.add(amount)).join().unwrap();
    }
    assert_eq!((FIRST.get(), SECOND.get(), LARGEST.get()), (when_on(8 + (1 << 63)), when_on(3), if_on(5)));
}
