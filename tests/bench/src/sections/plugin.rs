//! The same updates in an executable, and in a shared library that it loads.

use libloading::Library;

use crate::Result;
use crate::harness::{Entrant, Table, Workers, process, race};

const UPDATES: u64 = 40_000;

type Update = extern "C" fn(u64);
type Total = extern "C" fn() -> u64;

fn entrant(name: &'static str, update: Update, total: Total) -> Entrant<'static> {
    Entrant::new(name, move |workers, _| {
        let before = total();
        let nanos = workers.time(|| update(UPDATES));
        assert_eq!(total() - before, UPDATES, "{name} miscounted");
        Some(nanos? / UPDATES as f64)
    })
}

pub fn run() -> Result {
    let path = process::build(process::cargo("build").args(["--release", "--package=plugin"]), "libplugin.so")?;
    // SAFETY: it is our own library. It is never unloaded, so its functions stay valid.
    let library = Box::leak(Box::new(unsafe { Library::new(path) }?));
    let shapes: [(&str, &str, Update); 2] = [
        ("Eight in turn", "eight_in_turn", plugin::eight_in_turn),
        ("Alone in a function", "alone_in_a_function", plugin::alone_in_a_function),
    ];

    let names = ["an executable", "a `cdylib`"];
    let (mut table, workers) = (Table::new("Counting in", names), Workers::new(1)?);
    for (shape, symbol, linked) in shapes {
        // SAFETY: those are the functions' types.
        let (loaded, total) = unsafe { (*library.get(symbol.as_bytes())?, *library.get(b"total")?) };
        let outcomes = race(&[entrant(names[0], linked, plugin::total), entrant(names[1], loaded, total)], &workers)?;
        table.column(shape, outcomes.iter().map(|outcome| outcome.cell(&outcomes[0])));
    }
    println!("Nanoseconds per update, and the multiple of the first row's time.\n\n{table}");
    Ok(())
}
