//! A remark that nobody asked for, against logging that nobody asked for; and the memory that a stream of them takes.

use stats_runtime::{Remark, remark, remarks};
use tracing_subscriber::filter::LevelFilter;
use tracing_subscriber::prelude::*;

use crate::Result;
use crate::harness::operation::{print_race, repeat};
use crate::harness::{Entrant, barrier, process};

const CALLS: u64 = 40_000;

fn never_evaluated() -> u64 {
    panic!("a disabled call evaluated its argument")
}

fn disabled(name: &'static str, call: impl Fn(u64) + Copy + Sync + 'static) -> Entrant<'static> {
    // A call is so small that, with fewer in the loop, the loop's alignment would decide the race.
    macro_rules! calls {
        ($group:ident, $($step:literal)*) => {{ $(call($group + $step); barrier();)* }};
    }
    Entrant::new(name, move |workers, _| {
        let nanos = workers.time(|| {
            repeat(
                CALLS / 8,
                #[inline(always)]
                |group| calls!(group, 0 1 2 3 4 5 6 7),
            )
        });
        Some(nanos? / CALLS as f64)
    })
}

pub fn run() -> Result {
    // Each library is listening, but to something else.
    remarks::to_sink("missed=vectorize", |_: &Remark| {});
    log::set_max_level(log::LevelFilter::Info);
    tracing_subscriber::registry().with(LevelFilter::INFO).try_init()?;
    let entrants = [
        disabled(
            "**`remark!`**",
            #[inline(always)]
            |step| {
                remark!(missed, pass: "inline", name: "TooCostly", function: "f", "{step} costs {cost}",
                    cost = never_evaluated());
            },
        ),
        disabled(
            "`log::debug!`",
            #[inline(always)]
            |step| log::debug!("{step} costs {}", never_evaluated()),
        ),
        disabled(
            "`tracing::debug!`",
            #[inline(always)]
            |step| tracing::debug!("{step} costs {}", never_evaluated()),
        ),
    ];
    print_race("Filtered out", &entrants)?;

    if cfg!(target_os = "linux") {
        let folder = tempfile::tempdir()?;
        let mut probe = process::cargo("run");
        probe.args(["--release", "--quiet", "--package=memory-probe", "--bin=remarks"]);
        let growth = process::output_of(probe.arg(folder.path().join("remarks.yaml")))?;
        println!("A million remarks written to a file grew resident memory by {} bytes.\n", growth.trim());
    }
    Ok(())
}
