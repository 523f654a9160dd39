//! Scopes and wrapped futures that end early, or outlive their handles.

use stats_runtime::Scope;

use crate::support::when_on;
use crate::{WORK, work_in};

#[test]
fn a_cancelled_future_runs_its_destructors_in_its_scope() {
    struct CountsOnDrop;
    impl Drop for CountsOnDrop {
        fn drop(&mut self) {
            WORK.inc();
        }
    }
    let (scope, elsewhere, counts) = (Scope::new(), Scope::new(), CountsOnDrop);
    let future = scope.wrap(async move {
        let _held = counts;
        std::future::pending::<()>().await;
    });
    elsewhere.run(|| drop(future));
    assert_eq!([&scope, &elsewhere].map(work_in), when_on([1, 0]));
}

/// At this length, quadratic time would take hours, and a recursive destructor would overflow the stack.
#[test]
fn a_long_chain_of_scopes_counts_in_those_that_are_left() {
    const LENGTH: u64 = 200_000;
    let first = Scope::new();
    let mut last = first.clone();
    for _ in 0..LENGTH {
        last = last.run(|| {
            WORK.inc();
            Scope::new()
        });
    }
    assert_eq!([&first, &last].map(work_in), when_on([LENGTH, 0]));
}
