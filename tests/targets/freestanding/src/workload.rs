use stats_runtime::inline::{attempt, count};
use stats_runtime::{ENABLED, Key, Statistics, Tally, remark, statistic};

#[derive(Clone, Copy, Key)]
enum Class {
    Integer,
    Float,
}

#[statistic(group = "regalloc")]
mod stats {
    use stats_runtime::{Counter, Gauge, Histogram, Keyed, Max, Min, Ratio, Timer};

    /// Number of spills
    pub static SPILLS: Counter;
    pub static BYTES: Counter;
    pub static SATURATED: Counter;
    pub static UNTOUCHED: Counter;
    pub static MOST: Max;
    pub static HIGHEST: Max;
    pub static LEAST: Min;
    pub static LIVE: Gauge;
    pub static HINTS: Ratio;
    pub static LENGTHS: Histogram;
    pub static TIME: Timer;
    pub static BY_CLASS: Keyed<super::Class>;
    pub static BY_NAME: Keyed<str>;
}
use stats::*;

#[derive(Default, Statistics)]
#[stats(group = "function")]
struct Function {
    blocks: u32,
    visits: Tally,
}

pub fn count() {
    let _timing = TIME.start();
    for length in 1..=100 {
        SPILLS.inc();
        MOST.update(length);
        LEAST.update(-length);
        HINTS.record(length % 4 == 0);
        LENGTHS.record(length);
    }
    // It carries between the halves of a word.
    stats_runtime::case("main", || BYTES.add(u32::MAX));
    stats_runtime::uncounted(|| SPILLS.add(0));
    SATURATED.add(u64::MAX / 2);
    HIGHEST.update(i64::MAX);
    LIVE.add(2);
    BY_CLASS.add(Class::Float, 5);
    BY_NAME.add("main", 6);
    if attempt!(COPIES, group = "regalloc", describe = "main") {
        count!(COPIES, 8, group = "regalloc");
    }

    let mut function = Function { blocks: 7, ..Function::default() };
    function.visits += 8;
    function.publish();
    #[cfg(not(feature = "std"))]
    function.dump();
    remark!(missed, pass: "regalloc", name: "Spill", function: "main", "spilled {count} values", count = 3);
}

/// For three or more rounds of `count`.
pub fn check(rounds: u64) {
    let rounds = if ENABLED { rounds } else { 0 };
    assert_eq!(SPILLS.get(), 100 * rounds);
    assert_eq!(BYTES.get(), u64::from(u32::MAX) * rounds);
    assert_eq!(SATURATED.get(), if ENABLED { u64::MAX } else { 0 });
    assert_eq!(UNTOUCHED.get(), 0);
    assert_eq!([MOST.get(), LEAST.get(), HIGHEST.get()], [100, -100, i64::MAX].map(|it| ENABLED.then_some(it)));
    assert_eq!((LIVE.get(), LIVE.peak()), (2 * rounds as i64, ENABLED.then_some(2 * rounds as i64)));
    assert_eq!((HINTS.get().part, HINTS.get().whole), (25 * rounds, 100 * rounds));
    assert_eq!(TIME.get().calls, rounds);
    assert_eq!((BY_CLASS.get(Class::Integer), BY_CLASS.get(Class::Float)), (0, 5 * rounds));
    // Without an allocator there is nowhere to keep a key.
    assert_eq!(BY_NAME.get("main"), if cfg!(feature = "alloc") { 6 * rounds } else { 0 });
    #[cfg(feature = "alloc")]
    check_snapshot(rounds.into());

    stats_runtime::reset();
    SPILLS.inc();
    assert_eq!((SPILLS.get(), HIGHEST.get()), (ENABLED.into(), None));
}

#[cfg(feature = "alloc")]
fn check_snapshot(rounds: i128) {
    use stats_runtime::Format;

    let all = stats_runtime::snapshot();
    for (key, each_round) in [
        ("regalloc.SPILLS", 100),
        ("regalloc.LENGTHS.count", 100),
        ("regalloc.LENGTHS.sum", 5050),
        ("regalloc.BY_CLASS.Float", 5),
        ("regalloc.BY_NAME.main", 6),
        ("regalloc.COPIES", 9),
        ("function.blocks", 7),
        ("function.visits", 8),
    ] {
        assert_eq!(all.get(key), ENABLED.then_some(each_round * rounds), "{key}");
    }
    let row = alloc::format!(" {} regalloc - Number of spills\n", 100 * rounds);
    assert_eq!(all.render(Format::Text).contains(&row), ENABLED);

    // Only start-up constructors can list what never counted.
    let is_complete = ENABLED && cfg!(unix);
    assert_eq!(all.get("regalloc.UNTOUCHED"), is_complete.then_some(0));
    if ENABLED {
        assert!(all.render(Format::Record).contains(&alloc::format!("\"complete\": {is_complete}")));
    }
}
