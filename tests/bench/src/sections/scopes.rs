//! Making, entering and leaving scopes, against a span of `tracing` on its `Registry`.

use std::hint::black_box;

use stats_runtime::{Counter, Scope, capture, statistic};

use crate::Result;
use crate::harness::Entrant;
use crate::harness::operation::{counted, print_race, repeat};

const RUNS: u64 = 2000;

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
    static REGISTRY: tracing::subscriber::DefaultGuard = tracing::dispatcher::set_default(&SHARED);
}

static SHARED: std::sync::LazyLock<tracing::Dispatch> =
    std::sync::LazyLock::new(|| tracing_subscriber::registry().into());

fn five() {
    [&STEPS, &stats::SECOND, &stats::THIRD, &stats::FOURTH, &stats::FIFTH].into_iter().for_each(Counter::inc);
}

pub fn run() -> Result {
    let (shared, steps) = (Scope::new(), || STEPS.get());
    print_race(
        "Operation",
        &[
            Entrant::new("a `tracing` span: made, entered and left", |workers, _| {
                let span = |_| tracing::info_span!("function").in_scope(|| STEPS.inc());
                let nanos = workers.time(|| {
                    REGISTRY.with(|_| assert!(!tracing::info_span!("function").is_disabled()));
                    repeat(RUNS, span);
                });
                Some(nanos? / RUNS as f64)
            }),
            counted("a `Scope`: made, entered and left", RUNS, |_| Scope::new().run(|| STEPS.inc()), steps),
            counted("`capture` of one counter", RUNS, |_| drop(black_box(capture(|| STEPS.inc()))), steps),
            counted("`capture` of five", RUNS, |_| drop(black_box(capture(five))), steps),
            counted("`run` in the same scope again", RUNS, |_| shared.run(|| STEPS.inc()), steps),
            counted(
                "`run` in two scopes in turn",
                RUNS,
                |step| PAIR.with(|it| it[step as usize % 2].run(|| STEPS.inc())),
                steps,
            ),
        ],
    )
}
