//! Looking up, merging and subtracting. `tests/kinds` does so for the other kinds.

use stats_runtime::{Counter, Min, Snapshot, capture, statistic};

use crate::support::{if_on, when_on};
use crate::{DEEPEST, WORK};

fn captured(work: u64, depth: i64) -> Snapshot {
    let update = || {
        WORK.add(work);
        DEEPEST.update(depth);
    };
    capture(update).1
}

#[test]
fn a_handle_finds_its_own_kind_under_a_shared_name() {
    #[statistic(group = "shared", name = "N")]
    static COUNT: Counter;
    #[statistic(group = "shared", name = "N")]
    static LEAST: Min;
    let (_, stats) = capture(|| (COUNT.add(5), LEAST.update(-7)));
    assert_eq!((stats.value(&COUNT), stats.value(&LEAST)), when_on((5, Some(-7))));
    assert_eq!(["shared.N.counter", "shared.N.min", "shared.N"].map(|key| stats.get(key)), [if_on(5), if_on(-7), None]);
}

#[test]
fn what_never_fired_is_zero_or_has_no_data() {
    let ((), idle) = capture(|| ());
    assert_eq!(["scope.WORK", "scope.DEEPEST", "scope.UNKNOWN"].map(|key| idle.get(key)), [if_on(0), None, None]);
    let absent = captured(1, 1).filter(|_| false);
    assert_eq!((absent.value(&WORK), absent.value(&DEEPEST), absent.get("scope.WORK")), (0, None, None));
}

#[test]
fn merge_adds_sums_keeps_extremes_and_saturates() {
    let mut all = Snapshot::default();
    all.merge(&captured(2, 9));
    all.merge(&captured(3, 4));
    assert_eq!((all.value(&WORK), all.value(&DEEPEST)), when_on((5, Some(9))));
    all.merge(&stats_runtime::uncounted(|| captured(u64::MAX, 0)));
    assert_eq!(all.value(&WORK), when_on(u64::MAX));
}

#[test]
fn merge_keeps_what_only_one_side_has() {
    let mut all = captured(2, 9).filter(|statistic| statistic.name() == "WORK");
    all.merge(&captured(3, 4).filter(|statistic| statistic.name() == "DEEPEST"));
    assert_eq!((all.value(&WORK), all.value(&DEEPEST), all.iter().len()), when_on((2, Some(4), 2)));
}

#[test]
fn since_subtracts_sums_and_drops_extremes() {
    let (earlier, later) = (captured(2, 4), captured(5, 9));
    let difference = later.since(&earlier);
    assert_eq!((difference.value(&WORK), difference.value(&DEEPEST)), (when_on(3), None));
    assert_eq!(earlier.since(&later).value(&WORK), 0);
}
