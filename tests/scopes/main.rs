//! A scope holds the counts of one unit of work, wherever it runs.

#[path = "../support/mod.rs"]
mod support;

mod assertion;
mod cases;
mod guards;
mod lifetimes;
mod nesting;
mod parallel;
mod snapshots;

use std::panic::{AssertUnwindSafe, catch_unwind};

use stats_runtime::{Counter, Max, Scope, statistic};

/// Work done
#[statistic(group = "scope")]
static WORK: Counter;
/// Deepest level
#[statistic(group = "scope")]
static DEEPEST: Max;

fn work_in(scope: &Scope) -> u64 {
    scope.snapshot().value(&WORK)
}

/// `None` if `work` does not panic.
fn panic_message(work: impl FnOnce()) -> Option<String> {
    let payload = catch_unwind(AssertUnwindSafe(work)).err()?;
    Some(
        payload
            .downcast_ref::<&str>()
            .map_or_else(|| payload.downcast_ref::<String>().unwrap().clone(), |text| (*text).into()),
    )
}
