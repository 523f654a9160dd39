//! Whether a capture's cost depends on how many statistics are declared, and whether captures or resets leak.

use crate::Result;
use crate::harness::{Entrant, Probe, Table, Workers, race};

pub fn run() -> Result {
    let workers = Workers::new(1)?;
    let (few, many) = (Probe::start("declared-100", &workers)?, Probe::start("declared-10000", &workers)?);
    let entrants = [("100", &few), ("10,000", &many)].map(|(name, probe)| {
        Entrant::new(name, |_, _| Some(probe.borrow_mut().ask("time").expect("the probe failed")))
    });
    let outcomes = race(&entrants, &workers)?;
    let mut table = Table::new("Counters declared", entrants.iter().map(|entrant| entrant.name));
    table.column("Nanoseconds per capture", outcomes.iter().map(|outcome| outcome.cell(&outcomes[0])));
    println!("A capture that touches five counters.\n\n{table}");

    if !cfg!(target_os = "linux") {
        println!("Memory is not measured: it is read from Linux's /proc.\n");
        return Ok(());
    }
    let requests = ["captures", "resets"];
    let growth = requests.iter().map(|request| Ok(few.borrow_mut().ask(request)?.to_string()));
    let mut table = Table::new("A million", requests);
    table.column("Growth of resident memory, in bytes", growth.collect::<Result<Vec<_>>>()?);
    println!("With 100 counters declared.\n\n{table}");
    Ok(())
}
