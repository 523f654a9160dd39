//! `inline::count!` and `inline::attempt!`.
#![deny(warnings)]

mod support;

use std::cell::Cell;
use std::fmt::Display;

use stats_runtime::inline::{attempt, count};
use stats_runtime::{Better, Counter, ENABLED, Unit, capture, snapshot, statistic};
use support::{counts_of, if_on, when_on};

#[test]
fn they_stand_in_an_arm_a_guard_and_a_closure() {
    let seen = counts_of(|| {
        let mut words = vec![String::new(), "cats".into(), "dog".into(), "dog".into()];
        for word in &mut words {
            match word {
                empty if empty.is_empty() => count!(EMPTY),
                plural if plural.ends_with('s') && attempt!(STEMMED, describe = plural) => _ = plural.pop(),
                other => count!(KEPT_BYTES, other.len(),),
            }
        }
        words.dedup_by(|word, last| word == last && attempt!(MERGED));
        words.iter().for_each(|_| count!(WORDS));
        assert_eq!(words, ["", "cat", "dog"]);
    });
    assert_eq!(seen, when_on("EMPTY=1 KEPT_BYTES=6 MERGED=1 STEMMED=1 WORDS=3"));
}

#[test]
fn every_instance_of_a_generic_function_shares_one_counter() {
    fn visit<T: Display, const N: usize>(items: [T; N]) -> bool {
        count!(GENERIC_BYTES, size_of::<T>() * N);
        attempt!(GENERIC_CALLS, describe = items[0])
    }
    let seen = counts_of(|| assert!(visit([1_u8, 2]) && visit(['a'])));
    assert_eq!(seen, when_on("GENERIC_BYTES=6 GENERIC_CALLS=2"));
}

#[test]
fn an_amount_is_evaluated_once_when_on_and_a_description_not_at_all() {
    let calls = Cell::new(0);
    let call = || calls.replace(calls.get() + 1);
    count!(LAZY_AMOUNT, call());
    assert!(attempt!(LAZY_DESCRIPTION, describe = call()));
    assert_eq!(calls.get(), when_on(1));
}

#[test]
fn a_description_is_borrowed_and_may_borrow_a_temporary() {
    let text = String::from("kept");
    assert!(attempt!(BORROWED, describe = text) && attempt!(BORROWED, describe = text[1..]));
    assert!(attempt!(BORROWED, describe = format_args!("{}", text.to_uppercase())));
    assert_eq!(text, "kept");
}

#[test]
fn any_expression_is_an_amount() {
    const LIMIT: u8 = 7;
    fn parsed(text: &str) -> Option<()> {
        count!(QUESTION, text.parse::<u8>().ok()?);
        Some(())
    }
    macro_rules! forwarded {
        ($name:ident, $amount:expr) => {
            count!($name, $amount, group = "forwarded")
        };
    }
    let (name, noisy, order) = (2, 3, 1.cmp(&2));
    let seen = counts_of(|| {
        count!(LIMIT, LIMIT,, better = lower);
        count!(COMPARED, name == 2);
        count!(KEY_AS_VARIABLE, name);
        count!(FLAG, 1, noisy);
        count!(FLAG_AS_VARIABLE, noisy as u64);
        count!(PATTERN, if let std::cmp::Ordering::Less = order { 4 } else { 0 }, better = lower);
        count!(TURBOFISH, size_of::<Result<u8, u8>>());
        count!(r#type, attempt!(NESTED));
        forwarded!(FORWARDED, name + 3);
        assert_eq!(parsed("9"), Some(()));
    });
    let expected = "FORWARDED=5 COMPARED=1 FLAG=1 FLAG_AS_VARIABLE=3 KEY_AS_VARIABLE=2 LIMIT=7 NESTED=1 PATTERN=4 \
                    QUESTION=9 TURBOFISH=2 type=1";
    assert_eq!(seen, when_on(expected));
}

#[test]
fn a_place_that_never_ran_is_listed_with_its_options() {
    const GROUP: &str = "unhit";
    if std::hint::black_box(false) {
        count!(BYTES, 1, group = GROUP, name = "Bytes", desc = "Bytes written", better = lower, unit = bytes, noisy);
    }
    let line = line!() - 2;
    let all = snapshot();
    assert_eq!(all.get("unhit.Bytes"), if_on(0));
    let listed = all.iter().find(|statistic| statistic.key() == "unhit.Bytes");
    let options = listed.map(|it| (it.description(), it.better(), it.unit(), it.is_noisy()));
    assert_eq!(options, if_on(("Bytes written", Some(Better::Lower), Unit::Bytes, true)));
    assert_eq!(listed.map(|it| (it.file(), it.line())), if_on((file!(), line)));
}

#[test]
fn places_with_one_key_are_one_statistic_with_the_options_of_all() {
    #[statistic(group = "shared", noisy)]
    static MERGED: Counter;
    mod elsewhere {
        pub fn merge() -> bool {
            stats_runtime::inline::attempt!(MERGED, group = "shared", better = higher)
        }
    }
    let ((), stats) = capture(|| {
        count!(MERGED, 10, group = "shared", desc = "Rules merged");
        assert!(attempt!(MERGED, group = "shared") && elsewhere::merge());
        MERGED.add(100);
    });
    assert_eq!(stats.get("shared.MERGED"), if_on(112));
    let listed: Vec<_> = stats.iter().filter(|statistic| statistic.group() == "shared").collect();
    let options: Vec<_> = listed.iter().map(|it| (it.description(), it.better(), it.is_noisy())).collect();
    assert_eq!(options, when_on(vec![("Rules merged", Some(Better::Higher), true)]));
}

#[test]
fn options_that_disagree_are_settled_whatever_their_order() {
    count!(ONE_WAY, group = "torn", better = higher, desc = "A", unit = bytes);
    count!(ONE_WAY, group = "torn", better = lower, desc = "B", unit = nanoseconds);
    count!(OTHER_WAY, group = "torn", better = lower, desc = "B", unit = nanoseconds);
    count!(OTHER_WAY, group = "torn", better = higher, desc = "A", unit = bytes);
    let all = snapshot().filter(|statistic| statistic.group() == "torn");
    let listed: Vec<_> = all.iter().collect();
    let options: Vec<_> = listed.iter().map(|it| (it.description(), it.better(), it.unit())).collect();
    assert_eq!(options, when_on(vec![("A", None, Unit::Nanoseconds); 2]));
    assert_eq!(all.render(stats_runtime::Format::Record).contains("\"conflict\""), ENABLED);
}

#[test]
fn one_name_in_two_modules_is_two_statistics_unless_they_share_a_group() {
    mod other {
        pub fn visit() {
            stats_runtime::inline::count!(APART, 2);
        }
    }
    let ((), stats) = capture(|| {
        count!(APART);
        other::visit();
    });
    assert_eq!([stats.get("inline.APART"), stats.get("inline::other.APART")], [if_on(1), if_on(2)]);
}

/// If the root had a `count!` or an `attempt!`, the two globs would make these names ambiguous.
mod globs {
    use own::*;
    use stats_runtime::*;

    mod own {
        macro_rules! one {
            () => {
                1
            };
        }
        pub(crate) use {one as attempt, one as count};
    }

    #[inline]
    pub fn sum() -> u8 {
        inline::count!(BY_PATH);
        count!() + attempt!()
    }
}

#[test]
fn a_glob_of_the_root_brings_neither_macro() {
    assert_eq!(counts_of(|| assert_eq!(globs::sum(), 2)), when_on("BY_PATH=1"));
}
