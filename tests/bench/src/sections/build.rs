//! What statistics cost before the first count: build time, binary size and start-up.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use crate::Result;
use crate::harness::package::Package;
use crate::harness::program::add_columns;
use crate::harness::{Entrant, Table, Workers, race};

const ROUNDS: usize = 5;
const MANY: usize = 5000;
const FEW: usize = 10;
const IN_A_MODULE: usize = 100;
const IN_A_FUNCTION: usize = 10;

const WITH_THISERROR: &str = r#"
    #[derive(Debug, thiserror::Error)]
    enum Error { #[error("no input")] Missing, #[error("{0} is too long")] TooLong(usize) }
    fn main() { println!("{} {}", Error::Missing, Error::TooLong(7)); }
"#;

/// A way to count.
struct Way {
    name: &'static str,
    /// Of the runtime, if it uses that.
    features: Option<&'static str>,
}

const PLAIN: Way = Way { name: "plain `AtomicU64`", features: None };
const OFF: Way = Way { name: "**stats-runtime**, off", features: Some("") };
const ON: Way = Way { name: "**stats-runtime**, on", features: Some("'enable-stats'") };

impl Way {
    /// Each counter has a doc comment, and is updated in one place, under a condition.
    fn source(&self, counters: usize) -> Result<String> {
        let (imports, attribute, kind, update) = match self.features {
            Some(_) => ("stats_runtime::{Counter, statistic}", "#[statistic(group = \"pass\")]", "Counter", "inc()"),
            None => ("std::sync::atomic::*", "", "AtomicU64 = AtomicU64::new(0)", "fetch_add(1, Ordering::Relaxed)"),
        };
        let (mut source, mut calls) = (String::new(), String::new());
        let numbers: Vec<usize> = (0..counters).collect();
        for (module, numbers) in numbers.chunks(IN_A_MODULE).enumerate() {
            writeln!(source, "mod m{module} {{ use {imports};")?;
            for number in numbers {
                writeln!(source, "/// Number of rewrites by rule {number}\n{attribute} static S{number}: {kind};")?;
            }
            for (function, numbers) in numbers.chunks(IN_A_FUNCTION).enumerate() {
                writeln!(source, "#[inline(never)] pub fn f{function}(rules: usize) {{")?;
                for (bit, number) in numbers.iter().enumerate() {
                    writeln!(source, "if rules >> {bit} & 1 == 1 {{ S{number}.{update}; }}")?;
                }
                writeln!(source, "}}")?;
                writeln!(calls, "m{module}::f{function}(rules);")?;
            }
            writeln!(source, "}}")?;
        }
        Ok(format!("{source} fn main() {{ let rules = std::env::args().count() - 1; {calls} }}"))
    }

    fn package(&self, parent: &Path, counters: usize) -> Result<Package> {
        let runtime = concat!(env!("CARGO_MANIFEST_DIR"), "/../../stats-runtime");
        let dependency = |features| format!("stats-runtime = {{ path = '{runtime}', features = [{features}] }}");
        let folder = format!("{}-{counters}", self.name.replace(|letter: char| !letter.is_alphabetic(), ""));
        Package::new(parent, &folder, &self.features.map(dependency).unwrap_or_default(), &self.source(counters)?)
    }
}

pub fn run() -> Result {
    let scratch = tempfile::tempdir()?;
    let ways = [PLAIN, OFF, ON];
    let packages = |counters| ways.iter().map(|way| way.package(scratch.path(), counters)).collect::<Result<Vec<_>>>();
    let (few, many) = (packages(FEW)?, packages(MANY)?);

    let thiserror = Package::new(scratch.path(), "thiserror", "thiserror = '2'", WITH_THISERROR)?;
    let cold = |_| Ok([thiserror.build_cold()?, few[1].build_cold()?, few[2].build_cold()?]);
    let mut table = Table::new("A cold build with", ["thiserror", OFF.name, ON.name]);
    add_columns(&mut table, &(0..ROUNDS).map(cold).collect::<Result<Vec<_>>>()?);
    println!("{table}");

    for profile in ["dev", "release"] {
        let round = |_| Ok([many[0].rebuild(profile)?, many[1].rebuild(profile)?, many[2].rebuild(profile)?]);
        let mut table = Table::new(&format!("{MANY} counters, {profile} profile"), ways.iter().map(|way| way.name));
        // The first round builds the dependencies.
        add_columns(&mut table, &(0..=ROUNDS).map(round).collect::<Result<Vec<_>>>()?[1..]);
        println!("{table}");
    }

    let mut table = Table::new("Stripped release binary", ways.iter().map(|way| way.name));
    for (counters, packages) in [(FEW, &few), (MANY, &many)] {
        let size = |package: &Package| {
            package.cargo(&["build", "--release"])?;
            Ok((fs::metadata(package.release_binary())?.len() / 1000).to_string())
        };
        table.column(format!("KB, {counters} counters"), packages.iter().map(size).collect::<Result<Vec<_>>>()?);
        let outcomes = race(&packages.iter().map(start_up).collect::<Vec<_>>(), &Workers::new(1)?)?;
        table.column("Milliseconds to run", outcomes.iter().map(|outcome| outcome.cell(&outcomes[0])));
    }
    println!("{table}");
    Ok(())
}

/// A run with no argument counts nothing.
fn start_up(package: &Package) -> Entrant<'_> {
    Entrant::new("start-up", |_, _| {
        let start = Instant::now();
        assert!(Command::new(package.release_binary()).status().is_ok_and(|status| status.success()));
        Some(start.elapsed().as_secs_f64() * 1000.0)
    })
}
