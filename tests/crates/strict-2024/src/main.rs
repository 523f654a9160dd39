//! Every form of the attribute, under the lints of a strict crate.
#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, rust_2018_idioms, unused_qualifications, unused_results)]
#![deny(clippy::all, clippy::pedantic)]

mod remarks;

use stats_runtime::{assert_stats, capture, statistic, Counter, Key, ENABLED};

// Used by an option and nowhere else.
const DEBUG_TYPE: &str = "strict";

/// Number of runs
#[statistic(group = DEBUG_TYPE, better = higher)]
pub static RUNS: Counter;

// Registration uses it when on, so it must not be dead code when off.
#[statistic]
static UNUSED: Counter;

/// Extremes
#[statistic(group = super::DEBUG_TYPE, unit = bytes)]
pub mod sizes {
    use stats_runtime::{statistic, Max, Min};

    /// Largest size
    pub static LARGEST: Max;
    /// Smallest size
    #[statistic(name = "Smallest", noisy)]
    pub static SMALLEST: Min;
}

/// Why a call stays
#[derive(Clone, Copy, Debug, Key)]
pub enum Reason {
    /// It calls itself
    Recursive,
    /// It is left out of this build
    #[cfg(any())]
    Absent,
    /// It is no longer given
    #[deprecated]
    Retired,
}

/// The other kinds
#[statistic(group = "strict-kinds")]
pub mod kinds {
    use stats_runtime::{Gauge, Histogram, Keyed, Ratio, Timer};

    /// Bytes held
    pub static HELD: Gauge;
    /// Cache hits
    pub static HITS: Ratio;
    /// Block sizes
    pub static SIZES: Histogram;
    /// Time in the pass
    pub static TIME: Timer;
    /// Calls not inlined
    pub static MISSED: Keyed<super::Reason>;
    /// Rules fired
    pub static RULES: Keyed<str>;
}

fn update_the_other_kinds() {
    // Its time would differ from one report to the next.
    stats_runtime::uncounted(|| drop(kinds::TIME.start()));
    kinds::HELD.add(2);
    kinds::HITS.record(true);
    kinds::SIZES.record(3);
    kinds::MISSED.inc(Reason::Recursive);
    kinds::RULES.inc("fold");
}

macro_rules! counter {
    ($name:ident) => {
        #[statistic(group = DEBUG_TYPE)]
        static $name: Counter;
    };
}

stats_runtime::count_allocations!(std::alloc::System = std::alloc::System);

#[stats_runtime::rewrite(describe = word)]
fn stem(word: &str) -> Option<&str> {
    word.strip_suffix('s')
}

/// Before edition 2024, the borrow is dropped after the body's variables, and must still come before the arguments.
#[stats_runtime::rewrite]
#[allow(dead_code, clippy::needless_pass_by_value)]
fn pop(words: std::cell::RefCell<Vec<u8>>, (_first, _): (u8, u8)) -> Option<u8> {
    words.borrow_mut().pop()
}

#[stats_runtime::rewrite(describe = format_args!("{only_described} {:?} {part}", letters.peek()))]
#[allow(dead_code)]
fn next(
    only_described: u8,
    (part, _): (u8, u8),
    mut letters: std::iter::Peekable<std::str::Chars<'_>>,
) -> Option<char> {
    letters.next()
}

#[stats_runtime::rewrite]
#[forbid(unused_mut)]
#[allow(dead_code)]
fn is_one(number: u8) -> bool {
    number == 1
}

#[stats_runtime::rewrite]
#[allow(dead_code)]
fn never_returns() -> bool {
    std::process::abort()
}

#[stats_runtime::rewrite]
#[track_caller]
fn clear(word: &mut String) {
    if word.is_empty() {
        return;
    }
    word.clear();
    stats_runtime::fired();
}

fn count_in_place(word: &str) {
    use stats_runtime::inline::{attempt, count};

    // Used by the macros and nowhere else.
    let (length, upper) = (word.len(), word.to_uppercase());
    match word {
        "" => count!(INLINE, group = DEBUG_TYPE),
        _ if attempt!(INLINE, group = DEBUG_TYPE, describe = upper) => count!(INLINE, length, group = DEBUG_TYPE),
        _ => {}
    }
}

fn main() {
    #[statistic(group = DEBUG_TYPE, desc = "Declared in a function")]
    static LOCAL: Counter;
    counter!(FROM_MACRO);

    // Used by lazy updates and nowhere else.
    let text = String::from("four");
    RUNS.inc();
    count_in_place("four");
    LOCAL.add_with(|| text.len());
    FROM_MACRO.add(true);
    sizes::LARGEST.update(9_u8);
    sizes::SMALLEST.update_with(|| text.len());
    remarks::explain("main", 3, 0.5, 6);
    clear(&mut stem("a").unwrap_or_default().into());

    let ((), stats) = capture(update_the_other_kinds);
    if ENABLED {
        assert_stats!(stats, kinds::SIZES.max == text.len() - 1, kinds::MISSED[Reason::Recursive] == 1, RUNS < 1);
    }
}
