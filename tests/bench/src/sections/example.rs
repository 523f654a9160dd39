//! `examples/lexer` as a whole program, built off and on.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use super::lexer::source_folders;
use crate::Result;
use crate::harness::{Entrant, Table, Workers, process, race};

/// Large, and pinned by `Cargo.lock`.
const INPUT_CRATES: [&str; 4] = ["libc", "rayon", "serde_json", "tracing-subscriber"];

fn build(features: &str, copy: PathBuf) -> Result<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let options = ["build", "--release", "--example=lexer", "--target-dir=target", "--features", features];
    process::output_of(Command::new(env!("CARGO")).args(options).current_dir(&root))?;
    std::fs::copy(root.join("target/release/examples/lexer"), &copy)?;
    Ok(copy)
}

pub fn run() -> Result {
    let (scratch, input) = (tempfile::tempdir()?, source_folders(&INPUT_CRATES)?);
    let (off, on) = (build("", scratch.path().join("off"))?, build("enable-stats", scratch.path().join("on"))?);
    let tokenize = |program: &Path| process::output_of(Command::new(program).args(&input));
    let expected = tokenize(&off)?;
    let entrants = [("off", &off), ("on", &on)].map(|(name, program)| {
        Entrant::new(name, |_, _| {
            let start = Instant::now();
            assert_eq!(tokenize(program).expect("the lexer failed"), expected);
            Some(start.elapsed().as_secs_f64() * 1000.0)
        })
    });
    let outcomes = race(&entrants, &Workers::new(1)?)?;
    let mut table = Table::new("Statistics", entrants.iter().map(|entrant| entrant.name));
    table.column("Milliseconds", outcomes.iter().map(|outcome| outcome.overhead_cell(&outcomes[0])));
    println!("{expected}\n{table}");
    Ok(())
}
