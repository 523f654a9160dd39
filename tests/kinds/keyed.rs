use serde_json::json;
use stats_runtime::{Key, Keyed, capture, statistic};

use crate::support::{if_on, when_on};
use crate::{assert_keys, assert_recorded, assert_rows, merged, totals_of};

const CAPACITY: usize = Keyed::<str>::CAPACITY;

#[statistic(group = "rules", name = "N", desc = "Fired")]
static RULES: Keyed<str>;

#[test]
fn variants_are_reported_by_name_whatever_their_discriminants() {
    #[derive(Key)]
    #[allow(non_camel_case_types)]
    enum Reason {
        TooCostly = 700,
        r#loop = -1,
        Never = 3,
    }
    #[statistic(group = "missed", desc = "Missed")]
    static N: Keyed<Reason>;

    N.inc(Reason::TooCostly);
    N.add(Reason::r#loop, 20);
    N.add(Reason::Never, -1);
    assert_eq!([Reason::TooCostly, Reason::r#loop, Reason::Never].map(|key| N.get(key)), when_on([1, 20, 0]));
    let stats = totals_of("missed");
    assert_keys(&stats, &[("missed.N.TooCostly", 1), ("missed.N.loop", 20)]);
    assert_eq!([stats.get("missed.N.Never"), stats.get("missed.N.Typo")], [if_on(0), None]);
    assert_rows(&stats, &[" 1 missed - Missed (TooCostly)", "20 missed - Missed (loop)"]);
    let value = json!({"keys": {"Never": 0, "TooCostly": 1, "loop": 20}, "overflow": 0});
    assert_recorded(&stats, "missed", "keyed", value);
}

#[test]
fn odd_keys_stay_intact() {
    let keys = ["", "\"x\\\"", "a\nb", "a.b", "é\u{1b}\0"];
    let ((), stats) = capture(|| keys.into_iter().zip(1..).for_each(|(key, count)| RULES.add(key, count)));
    assert_keys(
        &stats,
        &[("rules.N.", 1), ("rules.N.\"x\\\"", 2), ("rules.N.a\nb", 3), ("rules.N.a.b", 4), ("rules.N.é\u{1b}\0", 5)],
    );
    assert_rows(
        &stats,
        &[
            "1 rules - Fired ()",
            r#"2 rules - Fired ("x\")"#,
            r"3 rules - Fired (a\nb)",
            "4 rules - Fired (a.b)",
            r"5 rules - Fired (é\u{1b}\u{0})",
        ],
    );
    let keys: serde_json::Value = keys.into_iter().zip(1..).collect();
    assert_recorded(&stats, "rules", "keyed", json!({"keys": keys, "overflow": 0}));
}

#[test]
fn a_key_that_was_only_given_zero_is_recorded() {
    let (_, stats) = capture(|| (RULES.add("idle", 0), RULES.inc("fired")));
    assert_keys(&stats, &[("rules.N.fired", 1)]);
    assert_recorded(&stats, "rules", "keyed", json!({"keys": {"fired": 1, "idle": 0}, "overflow": 0}));
}

#[test]
fn keys_merge_and_subtract_one_by_one() {
    let (_, first) = capture(|| (RULES.add("a", 1), RULES.add("b", 2)));
    let (_, second) = capture(|| (RULES.add("b", 10), RULES.add("c", 20)));
    let both = merged(&first, &second);
    assert_keys(&both, &[("rules.N.a", 1), ("rules.N.b", 12), ("rules.N.c", 20)]);
    assert_keys(&both.since(&first), &[("rules.N.b", 10), ("rules.N.c", 20)]);
}

#[test]
fn past_the_cap_the_total_is_kept_and_the_statistic_is_noisy() {
    #[statistic(group = "cap")]
    static N: Keyed<str>;
    let is_noisy = || totals_of("cap").iter().next().map(|statistic| statistic.is_noisy());
    (0..CAPACITY).for_each(|key| N.inc(&key.to_string()));
    assert_eq!(is_noisy(), if_on(false));

    let (_, stats) = capture(|| (N.add("0", 2), N.add("late", 30), N.inc("later")));
    assert_keys(&stats, &[("cap.N.0", 2), ("cap.N.(other)", 31)]);
    assert_recorded(&stats, "cap", "keyed", json!({"keys": {"0": 2}, "overflow": 31}));
    assert_eq!((N.get("0"), N.get("late"), is_noisy()), when_on((3, 0, Some(true))));
    assert_eq!(totals_of("cap").value(&N).total(), when_on(CAPACITY as u64 + 33));
}

#[test]
fn a_key_spelled_like_the_overflow_key_stays_apart_in_the_record() {
    #[statistic(group = "other")]
    static N: Keyed<str>;
    N.inc("(other)");
    (1..CAPACITY).for_each(|key| N.inc(&key.to_string()));
    let (_, stats) = capture(|| (N.add("(other)", 2), N.add("late", 30)));
    assert_keys(&stats, &[("other.N.(other)", 32)]);
    assert_recorded(&stats, "other", "keyed", json!({"keys": {"(other)": 2}, "overflow": 30}));
}

#[test]
fn threads_that_race_past_the_cap_agree_on_the_keys() {
    #[statistic(group = "race")]
    static N: Keyed<str>;
    let count = || (0..CAPACITY + 100).for_each(|key| N.inc(&key.to_string()));
    std::thread::scope(|threads| (0..4).for_each(|_| drop(threads.spawn(count))));
    let counts = totals_of("race").value(&N);
    assert_eq!(counts.iter().map(|(_, count)| count).collect::<Vec<_>>(), when_on(vec![4; CAPACITY]));
    assert_eq!(counts.overflow(), when_on(400));
}
