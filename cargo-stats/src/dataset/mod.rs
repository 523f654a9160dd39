//! What every input makes and every analysis reads. No other module uses the runtime's hidden interface.

mod merger;
pub mod number;
pub mod remark;
mod statistic;

use stats_runtime::value::Value;
use stats_runtime::{__tooling as tooling, Format, Snapshot};
pub use tooling::{Coverage, Decimal, Declaration, Direction, Origin, Record, WrittenValue, kind, printable};

pub use self::merger::Merger;
pub use self::statistic::{Part, Statistic};

#[derive(Debug, Default, PartialEq)]
pub struct Dataset {
    /// By group and name.
    pub totals: Vec<Statistic>,
    pub coverage: Coverage,
}

impl Dataset {
    /// Entries with one group, name and kind are merged.
    pub fn new(entries: Vec<(Declaration<'static>, Value)>, coverage: Coverage) -> Self {
        let snapshot = tooling::snapshot(entries, coverage);
        Self { totals: snapshot.iter().map(|total| Statistic::new(total, coverage)).collect(), coverage }
    }

    pub fn has_declarations(&self) -> bool {
        self.totals.iter().any(|total| total.origin == Origin::Declared)
    }

    /// Whether some keys end in a description and others in a name, so that one statistic may have two.
    pub fn mixes_keys(&self) -> bool {
        !self.is_keyed_by_description() && self.totals.iter().any(|total| total.origin == Origin::LlvmText)
    }

    pub fn is_keyed_by_description(&self) -> bool {
        self.totals.iter().all(|total| total.origin == Origin::LlvmText)
    }

    /// A record of the statistics that `keep` selects.
    pub fn record(&self, keep: impl Fn(&Statistic) -> bool) -> String {
        let mut totals = self.totals.iter();
        self.snapshot().filter(|_| totals.next().is_some_and(&keep)).render(Format::Record)
    }

    /// One of LLVM's reports, with the flat keys that `keep` selects.
    pub fn report(&self, format: Format, keep: impl Fn(&str) -> bool) -> String {
        tooling::render(&self.snapshot(), format, &keep)
    }

    fn snapshot(&self) -> Snapshot {
        let entries = self.totals.iter().map(|total| (total.declaration.clone(), total.value.clone()));
        tooling::snapshot(entries.collect(), self.coverage)
    }
}
