//! A timer that is being traced, against a span of `tracing-chrome`.

use stats_runtime::{Timer, report, statistic};
use tracing_subscriber::layer::SubscriberExt;

use crate::Result;
use crate::harness::Entrant;
use crate::harness::operation::{counted, print_race, repeat};

const CALLS: u64 = 400;
const MANY: u64 = 10_000_000;

#[statistic(group = "trace")]
static PASS: Timer;

pub fn run() -> Result {
    let scratch = tempfile::tempdir()?;
    report::trace(scratch.path().join("ours.json"));
    repeat(10_000, |_| drop(PASS.start()));
    let growth = memory_probe::growth_during(|| repeat(MANY, |_| drop(PASS.start())));
    println!("{MANY} spans grew resident memory by {growth} bytes.\n");

    report::trace(scratch.path().join("ours.json"));
    let (layer, _guard) = tracing_chrome::ChromeLayerBuilder::new().file(scratch.path().join("theirs.json")).build();
    let theirs = tracing::Dispatch::new(tracing_subscriber::registry().with(layer));
    let span = |_| drop(tracing::info_span!("pass").entered());
    print_race(
        "Span",
        &[
            counted("**`Timer`**, traced", CALLS, |_| drop(PASS.start()), || PASS.get().calls),
            Entrant::new("`tracing-chrome`", |workers, _| {
                Some(
                    workers.time(|| tracing::dispatcher::with_default(&theirs, || repeat(CALLS, span)))? / CALLS as f64,
                )
            }),
        ],
    )
}
