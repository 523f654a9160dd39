//! Where an update counts, on one thread.

use stats_runtime::{Counter, ENABLED, Scope, capture, is_active, statistic, uncounted};

use crate::support::{if_on, when_on};
use crate::{DEEPEST, WORK, panic_message, work_in};

#[test]
fn the_work_runs_and_returns_its_result_on_and_off() {
    assert_eq!([capture(|| 1).0, Scope::new().run(|| 2), uncounted(|| 3)], [1, 2, 3]);
}

#[test]
fn an_update_counts_once_in_its_scope_each_ancestor_and_the_totals() {
    #[statistic(group = "ancestors")]
    static OWN: Counter;
    let root = Scope::new();
    let (child, sibling) = root.run(|| (Scope::new(), Scope::default()));
    let grandchild = child.run(Scope::new);

    OWN.add(1);
    root.run(|| OWN.add(10));
    sibling.run(|| OWN.add(100));
    root.run(|| child.run(|| child.run(|| OWN.add(1000))));
    grandchild.run(|| OWN.add(10_000));

    let counts = [&root, &sibling, &child, &grandchild].map(|scope| scope.snapshot().value(&OWN));
    assert_eq!(counts, when_on([11_110, 100, 11_000, 10_000]));
    assert_eq!(OWN.get(), when_on(11_111));
}

#[test]
fn run_replaces_the_scope_instead_of_nesting_in_it() {
    let (first, second) = (Scope::new(), Scope::new());
    first.run(|| {
        WORK.add(1);
        second.run(|| WORK.add(10));
        WORK.add(100);
    });
    assert_eq!([&first, &second].map(work_in), when_on([101, 10]));
}

#[test]
fn enter_lasts_until_its_guard_is_dropped() {
    let scope = Scope::new();
    let guard = scope.enter();
    WORK.add(1);
    assert_eq!((work_in(&scope), is_active()), (when_on(1), ENABLED));
    drop(guard);
    WORK.add(10);
    assert_eq!(work_in(&scope), when_on(1));
}

#[test]
fn current_is_the_scope_the_totals_or_nowhere() {
    #[statistic(group = "current")]
    static OWN: Counter;
    let scope = Scope::new();
    let (totals, same, nowhere) = (Scope::current(), scope.run(Scope::current), uncounted(Scope::current));
    scope.run(|| {
        totals.run(|| OWN.add(1));
        nowhere.run(|| OWN.add(10));
    });
    same.run(|| OWN.add(100));
    let counts = [&scope, &same, &totals, &nowhere].map(|scope| scope.snapshot().value(&OWN));
    assert_eq!(counts, when_on([100, 100, 101, 0]));
}

#[test]
fn take_empties_one_scope_alone() {
    let parent = Scope::new();
    let scope = parent.run(Scope::new);
    let child = scope.run(Scope::new);
    child.run(|| WORK.add(1));
    scope.run(|| {
        WORK.add(10);
        DEEPEST.update(9);
        let taken = scope.take();
        assert_eq!((taken.value(&WORK), taken.value(&DEEPEST)), when_on((11, Some(9))));
        WORK.add(100);
        DEEPEST.update(2);
    });
    assert_eq!([&parent, &scope, &child].map(work_in), when_on([111, 100, 1]));
    assert_eq!([&parent, &scope].map(|scope| scope.snapshot().value(&DEEPEST)), [if_on(9), if_on(2)]);
}

#[test]
fn counts_pass_through_an_ancestor_that_was_dropped() {
    let root = Scope::new();
    let grandchild = root.run(Scope::new).run(Scope::new);
    grandchild.run(|| WORK.add(3));
    drop(grandchild);
    assert_eq!(work_in(&root), when_on(3));
}

#[test]
fn a_long_line_of_descendants_is_counted_and_dropped() {
    let root = Scope::new();
    let last = (0..500).fold(root.clone(), |parent, _| parent.run(|| (WORK.inc(), Scope::new()).1));
    assert_eq!([&root, &last].map(work_in), when_on([500, 0]));
    drop(last);
    assert_eq!(work_in(&root), when_on(500));
}

#[test]
fn a_maximum_is_the_scopes_own() {
    let ((lower, idle), outer) = capture(|| {
        DEEPEST.update(9);
        (capture(|| DEEPEST.update(-2)).1, capture(|| ()).1)
    });
    assert_eq!([outer, lower, idle].map(|stats| stats.value(&DEEPEST)), [if_on(9), if_on(-2), None]);
}

#[test]
fn a_panic_restores_the_scope_and_keeps_the_counts() {
    let (outer, inner) = (Scope::new(), Scope::new());
    let fail = |amount: u32| {
        WORK.add(amount);
        panic!("failed");
    };
    outer.run(|| {
        panic_message(|| inner.run(|| fail(1))).unwrap();
        panic_message(|| drop(capture(|| fail(10)))).unwrap();
        panic_message(|| uncounted(|| fail(100))).unwrap();
        WORK.add(1000);
    });
    assert_eq!([&inner, &outer].map(work_in), when_on([1, 1010]));
}

#[test]
fn uncounted_reaches_neither_the_scope_nor_the_totals() {
    #[statistic(group = "uncounted")]
    static OWN: Counter;
    let (inner, outer) = capture(|| {
        let ((), inner) = uncounted(|| {
            uncounted(|| OWN.add(1));
            OWN.add(10);
            capture(|| OWN.add(100))
        });
        OWN.add(1000);
        inner
    });
    assert_eq!([inner.value(&OWN), outer.value(&OWN), OWN.get()], when_on([100, 1000, 1000]));
}

#[test]
fn leaked_and_misordered_guards_end_with_the_enclosing_run() {
    let (outer, first, second) = (Scope::new(), Scope::new(), Scope::new());
    outer.run(|| {
        Scope::new().run(|| {
            let guards = (first.enter(), second.enter());
            WORK.add(1);
            drop(guards);
            let short_lived = Scope::new();
            std::mem::forget(short_lived.enter());
            drop(short_lived);
            uncounted(|| WORK.add(100));
        });
        WORK.add(10);
    });
    assert_eq!([&outer, &first, &second].map(work_in), when_on([10, 0, 1]));
}
