//! How snapshots grow with the number of statistics, and whether threads that have ended leave a cost behind.

use crate::Result;
use crate::harness::{Entrant, Probe, Table, Workers, median, race};

const SIZES: [(&str, &str); 2] = [("10,000", "declared-10000"), ("100,000", "declared-100000")];
const PROCESSES: usize = 21;
const LATER_SNAPSHOTS: usize = 11;

pub fn run() -> Result {
    if !cfg!(target_os = "linux") {
        println!("Not measured: resident memory is read from Linux's /proc.\n");
        return Ok(());
    }
    let workers = Workers::new(1)?;
    snapshots(&workers)?;
    threads(&workers)
}

fn snapshots(workers: &Workers) -> Result {
    let round = |_| Ok([first_and_later(SIZES[0].1, workers)?, first_and_later(SIZES[1].1, workers)?]);
    let rounds = (0..PROCESSES).map(round).collect::<Result<Vec<_>>>()?;
    let mut table = Table::new("Counters", SIZES.map(|(name, _)| name));
    for (column, heading) in ["First snapshot", "Later ones"].into_iter().enumerate() {
        let cell = |size: usize| {
            let nanos = median(rounds.iter().map(|round| round[size][column]).collect());
            let ratio = median(rounds.iter().map(|round| round[size][column] / round[0][column]).collect());
            format!("{:.2} ({ratio:.1}x)", nanos / 1e6)
        };
        table.column(heading, (0..SIZES.len()).map(cell));
        // These samples are long enough for other processes to interrupt most of them on a busy machine.
        let fastest = |size: usize| rounds.iter().map(|round| round[size][column]).fold(f64::INFINITY, f64::min);
        table.column("Fastest", (0..SIZES.len()).map(|size| format!("{:.2}", fastest(size) / 1e6)));
    }
    println!("Milliseconds per snapshot, with every counter touched.\n\n{table}");
    Ok(())
}

/// In a new process, since only its first snapshot sorts the declarations.
fn first_and_later(binary: &str, workers: &Workers) -> Result<[f64; 2]> {
    let mut probe = Probe::start(binary, workers)?.into_inner();
    let first = probe.ask("snapshot")?;
    let later = (0..LATER_SNAPSHOTS).map(|_| probe.ask("snapshot")).collect::<Result<_>>()?;
    Ok([first, median(later)])
}

fn threads(workers: &Workers) -> Result {
    let start = || Probe::start("declared-100", workers);
    let (fresh, crowded, churned) = (start()?, start()?, start()?);
    crowded.borrow_mut().ask("crowd")?;
    let growth = churned.borrow_mut().ask("threads")?;

    let probes = [("None", &fresh), ("1,000, all at once", &crowded), ("100,000, one after another", &churned)];
    let entrants = probes.map(|(name, probe)| {
        Entrant::new(name, |_, _| Some(probe.borrow_mut().ask("read").expect("the probe failed")))
    });
    let outcomes = race(&entrants, workers)?;
    let mut table = Table::new("Threads that have come and gone", entrants.iter().map(|entrant| entrant.name));
    table.column("Nanoseconds per `get()`", outcomes.iter().map(|outcome| outcome.cell(&outcomes[0])));
    println!("{table}\nOver the 100,000 threads, resident memory grew by {growth} bytes.\n");
    Ok(())
}
