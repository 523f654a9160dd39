//! The cost of counting every token of real code, in `examples/lexer`.

use std::path::{Path, PathBuf};

use crate::counters::{self, COUNTERS, Counters, NoCounting, Totals, Visitor};
use crate::harness::{Entrant, Table, Workers, process, race};
use crate::summary::Summary;
use crate::tokenizer::{Class, Token};
use crate::{Result, lexer_stats, sources};

/// Their source is the input: it is real, at hand, and pinned by `Cargo.lock`.
const INPUT_CRATES: [&str; 4] = ["fast-telemetry", "metrics", "metriken", "prometheus"];

/// A round takes whole files until it has this much.
const BATCH_BYTES: usize = 64 * 1024;

/// In the order of their discriminants.
const CLASSES: [Class; COUNTERS] = [
    Class::Identifier,
    Class::Punctuation,
    Class::Comment,
    Class::Number,
    Class::String,
    Class::Char,
    Class::Lifetime,
    Class::Invalid,
];

/// One round's input, and the right answers for it.
struct Batch {
    source: String,
    summary: Summary,
    counts: Totals,
}

impl Batch {
    fn new(source: String) -> Self {
        let mut counts = Totals::default();
        let summary = Summary::of(&source, |token| counts[token.class as usize] += 1);
        Self { source, summary, counts }
    }

    /// Nanoseconds per token, when each thread tokenizes the whole batch and then flushes.
    fn time(&self, workers: &Workers, observe: impl Fn(Token) + Copy + Sync, flush: impl Fn() + Sync) -> Option<f64> {
        let nanos = workers.time(|| {
            assert_eq!(Summary::of(&self.source, observe), self.summary);
            flush();
        })?;
        Some(nanos / self.summary.tokens as f64)
    }
}

struct Input(Vec<Batch>);

impl Input {
    fn load() -> Result<Self> {
        let (mut batches, mut source) = (Vec::new(), String::new());
        for path in sources::find(&source_folders(&INPUT_CRATES)?)? {
            source += &sources::read(&path)?;
            if source.len() >= BATCH_BYTES {
                batches.push(Batch::new(std::mem::take(&mut source)));
            }
        }
        if batches.is_empty() {
            return Err(format!("found too little source in {INPUT_CRATES:?}").into());
        }
        Ok(Self(batches))
    }

    fn batch(&self, round: usize) -> &Batch {
        &self.0[round % self.0.len()]
    }

    fn uncounted(&self) -> Entrant<'_> {
        Entrant::new(NoCounting::NAME, |workers, round| self.batch(round).time(workers, |_| {}, || {}))
    }

    fn as_in_the_example(&self) -> Entrant<'_> {
        const NAME: &str = "**stats-runtime**, with the example's `Max` too";
        Entrant::new(NAME, |workers, round| {
            let batch = self.batch(round);
            let total = |index: usize| lexer_stats::counter_of(CLASSES[index]).get();
            let run = || batch.time(workers, lexer_stats::count, || {});
            counters::verified(NAME, total, (batch.counts, workers.threads()), run)
        })
    }
}

impl<'a> Visitor for &'a Input {
    type Output = Entrant<'a>;

    fn visit<C: Counters>(&self, counters: C) -> Self::Output {
        let input = *self;
        Entrant::new(C::NAME, move |workers, round| {
            let batch = input.batch(round);
            let total = |index| counters.total(index);
            // Inlined, as a direct call would be, or larger updates also pay to copy the token.
            let run = || {
                batch.time(
                    workers,
                    #[inline(always)]
                    |token| counters.inc(token.class as usize),
                    || counters.flush(),
                )
            };
            counters::verified(C::NAME, total, (batch.counts, workers.threads()), run)
        })
    }
}

pub fn source_folders(crates: &[&str]) -> Result<Vec<PathBuf>> {
    let options = ["--format-version=1", "--filter-platform=host-tuple"];
    let metadata = process::output_of(process::cargo("metadata").args(options))?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
    let folder_of = |name: &str| {
        let packages = metadata["packages"].as_array()?;
        let package = packages.iter().find(|package| package["name"] == name)?;
        Some(Path::new(package["manifest_path"].as_str()?).with_file_name("src"))
    };
    let missing = |name| format!("`cargo metadata` does not list {name}").into();
    crates.iter().map(|name| folder_of(name).ok_or_else(|| missing(name))).collect()
}

pub fn run() -> Result {
    let input = Input::load()?;
    let mut entrants = vec![input.uncounted(), input.as_in_the_example()];
    entrants.extend(counters::visit_all(&&input));

    let mut table = Table::new("Counter", entrants.iter().map(|entrant| entrant.name));
    for workers in Workers::one_and_two()? {
        let outcomes = race(&entrants, &workers)?;
        table.column(workers.label(), outcomes.iter().map(|outcome| outcome.overhead_cell(&outcomes[0])));
    }
    let tokens: u64 = input.0.iter().map(|batch| batch.summary.tokens).sum();
    println!("Nanoseconds per token over {tokens} tokens, and the time that counting adds.\n");
    println!("{table}");
    Ok(())
}
