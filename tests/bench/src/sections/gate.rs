//! How `cargo stats check` scales with keys, cases and the statistics that moved.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::Result;
use crate::harness::Table;
use crate::harness::program::{self, measure};

const ROUNDS: usize = 5;

/// The path of a case, and the numbers of the keys or counters that it touches.
type Case = (Vec<String>, Vec<usize>);

struct Shape {
    name: &'static str,
    /// One keyed statistic, rather than a counter for each number.
    is_keyed: bool,
    sizes: [usize; 2],
    cases: fn(usize) -> Vec<Case>,
}

const SHAPES: [Shape; 4] = [
    Shape {
        name: "inputs, with five keys of their own",
        is_keyed: true,
        sizes: [3_000, 30_000],
        cases: |size| (0..size).map(|at| (vec![format!("{at:06}")], (5 * at..5 * at + 5).collect())).collect(),
    },
    Shape {
        name: "counters that moved in one case",
        is_keyed: false,
        sizes: [5_000, 50_000],
        cases: |size| vec![(vec!["one".into()], (0..size).collect())],
    },
    Shape { name: "functions, with five of 1,000 keys", is_keyed: true, sizes: [3_000, 30_000], cases: functions },
    Shape {
        name: "such functions inside one input",
        is_keyed: true,
        sizes: [3_000, 30_000],
        cases: |size| {
            let inner = functions(size).into_iter().map(|(path, keys)| ([vec!["one".into()], path].concat(), keys));
            [(vec!["one".into()], functions(size).into_iter().flat_map(|case| case.1).collect())]
                .into_iter()
                .chain(inner)
                .collect()
        },
    },
];

fn functions(size: usize) -> Vec<Case> {
    (0..size).map(|at| (vec![format!("{at:06}")], (0..5).map(|key| (at * 7 + key * 131) % 1000).collect())).collect()
}

/// Each touch counts `amount`.
fn record(shape: &Shape, size: usize, amount: usize) -> String {
    let values = |touched: &mut dyn Iterator<Item = &usize>| -> Vec<(String, &str, String)> {
        let mut sums = BTreeMap::<_, usize>::new();
        touched.for_each(|number| *sums.entry(format!("N{number:06}")).or_default() += amount);
        if !shape.is_keyed {
            return sums.into_iter().map(|(name, sum)| (name, "counter", sum.to_string())).collect();
        }
        vec![("K".into(), "keyed", format!(r#"{{"keys": {sums:?}, "overflow": 0}}"#))]
    };
    let cases = (shape.cases)(size);
    let totals = values(&mut cases.iter().filter(|case| case.0.len() == 1).flat_map(|case| &case.1));
    let statistics = totals.iter().map(|(name, kind, value)| {
        format!(r#"{{"group": "p", "name": "{name}", "kind": "{kind}", "value": {value}, "better": "higher", "file": "p.rs"}}"#)
    });
    let cases = cases.iter().map(|(path, touched)| {
        let members: Vec<_> =
            values(&mut touched.iter()).iter().map(|it| format!(r#""p.{}": {}"#, it.0, it.2)).collect();
        format!(r#"{{"path": {path:?}, "values": {{{}}}}}"#, members.join(", "))
    });
    let [statistics, cases] = [statistics.collect::<Vec<_>>(), cases.collect()].map(|lines| lines.join(",\n"));
    let head = "{\n  \"format\": \"stats-record\",\n\"version\": 1, \"processes\": 1, \"complete\": true";
    format!("{head}, \"statistics\": [{statistics}], \"cases\": [{cases}]\n}}\n")
}

pub fn run() -> Result {
    let (tool, scratch) = (program::build_cargo_stats()?, tempfile::tempdir()?);
    for shape in &SHAPES {
        let file = |size: usize, amount: usize| scratch.path().join(format!("{size}-{amount}.json"));
        for (size, amount) in shape.sizes.into_iter().flat_map(|size| [(size, 1), (size, 2)]) {
            fs::write(file(size, amount), record(shape, size, amount))?;
        }
        let check = |size| measure(|time| time.arg(&tool).arg("check").args([file(size, 1), file(size, 2)]));
        let rounds =
            (0..ROUNDS).map(|_| Ok([check(shape.sizes[0])?, check(shape.sizes[1])?])).collect::<Result<Vec<_>>>()?;
        let mut table = Table::new(&format!("Number of {}", shape.name), shape.sizes.map(|size| size.to_string()));
        program::add_columns(&mut table, &rounds);
        println!("{table}");
    }
    baselines(&tool, scratch.path())
}

/// Two baselines in which every number differs.
fn baselines(tool: &Path, scratch: &Path) -> Result {
    const SIZES: [usize; 2] = [10_000, 100_000];
    const COUNTERS: usize = 105;
    const FIRED: usize = 30;
    let file = |size: usize, amount: usize| scratch.join(format!("{size}-{amount}.toml"));
    for (size, amount) in SIZES.into_iter().flat_map(|size| [(size, 1), (size, 2)]) {
        let mut text = String::from("version = 1\n[statistics]\n");
        text.extend(
            (0..COUNTERS).map(|it| format!("\"minify.RULE_{it}\" = {{ kind = \"counter\", better = \"higher\" }}\n")),
        );
        for input in 0..size {
            text += &format!("\n[input.\"{input:06}.js\"]\n");
            text.extend(
                (0..FIRED).map(|it| format!("\"minify.RULE_{}\" = {}\n", (input + it) % COUNTERS, amount + it)),
            );
        }
        fs::write(file(size, amount), text)?;
    }
    let check = |size| measure(|time| time.arg(tool).arg("check").args([file(size, 1), file(size, 2)]));
    let rounds = (0..ROUNDS).map(|_| Ok([check(SIZES[0])?, check(SIZES[1])?])).collect::<Result<Vec<_>>>()?;
    let heading = format!("Number of inputs in a baseline, with {FIRED} of {COUNTERS} counters");
    let mut table = Table::new(&heading, SIZES.map(|size| size.to_string()));
    program::add_columns(&mut table, &rounds);
    println!("{table}");
    Ok(())
}
