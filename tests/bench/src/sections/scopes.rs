//! Making, entering and leaving scopes, against a span of `tracing` on its `Registry`.

use std::hint::black_box;

use stats_runtime::{Counter, Scope, capture, case, set_active, statistic};

use crate::Result;
use crate::harness::Entrant;
use crate::harness::operation::{counted, print_race, repeat};

const RUNS: u64 = 2000;
/// A sample of a few microseconds counts as started together only when something has slowed it down.
const QUICK_RUNS: u64 = 20 * RUNS;

#[statistic(group = "scopes")]
mod stats {
    use super::Counter;

    pub static STEPS: Counter;
    pub static SECOND: Counter;
    pub static THIRD: Counter;
    pub static FOURTH: Counter;
    pub static FIFTH: Counter;
}
use stats::STEPS;

thread_local! {
    static PAIR: [Scope; 2] = [Scope::new(), Scope::new()];
}

static NAMES: std::sync::LazyLock<Vec<String>> =
    std::sync::LazyLock::new(|| (0..1000).map(|number| format!("function_{number}")).collect());

fn watched(entrant: Entrant<'_>) -> Entrant<'_> {
    Entrant::new(entrant.name, move |workers, round| {
        set_active(true);
        let nanos = (entrant.sample)(workers, round);
        set_active(false);
        nanos
    })
}

fn five() {
    [&STEPS, &stats::SECOND, &stats::THIRD, &stats::FOURTH, &stats::FIFTH].into_iter().for_each(Counter::inc);
}

pub fn run() -> Result {
    let (shared, steps) = (Scope::new(), || STEPS.get());
    // It must not outlive this section, or it would turn on the logging that another section needs off.
    let registry = tracing::Dispatch::new(tracing_subscriber::registry());
    print_race(
        "Operation",
        &[
            Entrant::new("a `tracing` span: made, entered and left", |workers, _| {
                let span = |_| tracing::info_span!("function").in_scope(|| STEPS.inc());
                let nanos = workers.time(|| {
                    let _default = tracing::dispatcher::set_default(&registry);
                    assert!(!tracing::info_span!("function").is_disabled());
                    repeat(RUNS, span);
                });
                Some(nanos? / RUNS as f64)
            }),
            counted("a `Scope`: made, entered and left", RUNS, |_| Scope::new().run(|| STEPS.inc()), steps),
            counted("`capture` of one counter", RUNS, |_| drop(black_box(capture(|| STEPS.inc()))), steps),
            counted("`capture` of five", RUNS, |_| drop(black_box(capture(five))), steps),
            watched(counted(
                "a kept `case` of five, of 1,000 names",
                RUNS,
                |step| case(NAMES[step as usize % 1000].as_str(), five),
                steps,
            )),
            counted("a `case` of one that no one will see", QUICK_RUNS, |step| case(step, || STEPS.inc()), steps),
            counted("`run` in the same scope again", QUICK_RUNS, |_| shared.run(|| STEPS.inc()), steps),
            counted(
                "`run` in two scopes in turn",
                RUNS,
                |step| PAIR.with(|it| it[step as usize % 2].run(|| STEPS.inc())),
                steps,
            ),
        ],
    )
}
