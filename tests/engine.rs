//! Each path of the counting engine that frees or shares memory, with so little work that Miri can run it.

use std::thread;

use stats_runtime::{Counter, ENABLED, Histogram, Keyed, Max, Scope, Timer, capture, case, rewrite, statistic};

fn when_on(count: u64) -> u64 {
    if ENABLED { count } else { 0 }
}

#[test]
fn a_thread_that_ends_leaves_its_counts_while_another_reads() {
    #[statistic]
    static CALLS: Counter;
    #[statistic]
    static LARGEST: Max;

    let workers = [3, 4].map(|amount| thread::spawn(move || (CALLS.add(amount), LARGEST.update(amount))));
    assert!(CALLS.get() <= 7);
    workers.into_iter().for_each(|worker| _ = worker.join().unwrap());
    assert_eq!((CALLS.get(), LARGEST.get()), (when_on(7), ENABLED.then_some(4)));
}

#[test]
fn an_account_is_freed_by_whoever_holds_it_last() {
    #[statistic]
    static STEPS: Counter;

    let outer = Scope::new();
    let inner = outer.run(|| Scope::new().run(Scope::current));
    // The thread's layer has the last hold on the inner scope, and gives it up when the thread ends.
    thread::spawn(move || inner.run(|| STEPS.inc())).join().unwrap();
    assert_eq!(outer.take().value(&STEPS), when_on(1));
    assert_eq!(outer.snapshot().value(&STEPS), 0);
}

#[test]
fn scopes_nest_deeper_than_the_layers() {
    #[statistic]
    static LEVELS: Counter;

    fn descend(depth: u32) {
        LEVELS.inc();
        if depth > 1 {
            case("level", || Scope::new().run(|| descend(depth - 1)));
        }
    }
    let ((), counted) = thread::spawn(|| capture(|| descend(18))).join().unwrap();
    assert_eq!(counted.value(&LEVELS), when_on(18));
}

#[test]
fn late_keys_are_mapped_and_unmapped() {
    #[statistic]
    static NAMES: Keyed<str>;

    thread::spawn(|| capture(|| (0..1030).for_each(|number| NAMES.inc(&number.to_string())))).join().unwrap();
    assert_eq!([NAMES.get("0"), NAMES.get("1029")], [when_on(1); 2]);
}

#[test]
fn wide_kinds_and_rewrites_count_in_a_scope() {
    #[statistic]
    static SIZES: Histogram;
    #[statistic]
    static TIME: Timer;

    #[rewrite(group = "engine")]
    fn halve(number: u32) -> Option<u32> {
        (number & 1 == 0).then_some(number / 2)
    }

    let (halves, counted) = capture(|| {
        let _timer = TIME.start();
        SIZES.record(i64::MAX);
        [halve(4), halve(5)]
    });
    assert_eq!(halves, [Some(2), None]);
    assert_eq!(counted.value(&SIZES).count(), when_on(1));
    assert_eq!(counted.value(&TIME).calls, when_on(1));
}
