//! Spells out zeros that LLVM's reports and keyed statistics leave out.

use stats_runtime::value::Value;

use super::{Dataset, Declaration, Json, Merger, Origin, read_value};

impl Dataset {
    /// Adds the numbers with these flat keys, as zeros. A key is skipped unless it could be one of a keyed statistic here,
    /// or of one of LLVM's reports here.
    pub fn add_zeros<'a>(&mut self, keys: impl IntoIterator<Item = &'a String>) {
        let llvm = self.totals.iter().map(|it| it.origin).find(|it| matches!(it, Origin::LlvmJson | Origin::LlvmText));
        let zero = |key: &String| {
            let mut keyed = self.totals.iter().filter(|it| matches!(it.value, Value::Keyed(_)));
            if let Some((it, name)) = keyed.find_map(|it| Some((it, key.strip_prefix(&it.key)?.strip_prefix('.')?))) {
                let keys = Json::object([(name, Json::Integer(0))]);
                let value = read_value("keyed", &Json::object([("keys", keys), ("overflow", Json::Integer(0))]))?;
                return Some((it.declaration.clone(), value));
            }
            let (group, name) = key.split_once('.').filter(|_| self.totals.iter().all(|it| it.key != *key))?;
            let [group, name, description] = [group, name, name].map(|text| text.to_owned().into());
            Some((Declaration { group, name, description, origin: llvm?, ..Declaration::default() }, Value::Counter(0)))
        };
        self.add_statistics(keys.into_iter().filter_map(zero).collect());
    }

    /// Merges values into the totals, and adds the statistics that are new.
    pub fn add_statistics(&mut self, entries: Vec<(Declaration<'_>, Value)>) {
        if entries.is_empty() {
            return;
        }
        // Only the totals go through the merger. Given the cases, it would mark each new statistic as undeclared in
        // every input.
        let mut merger = Merger::default();
        merger.add_dataset(self.with_totals_of(&Self::default()));
        for (declaration, value) in entries {
            merger.add(&declaration, value);
        }
        let widened = merger.finish().0;
        let columns: Vec<_> = self.totals.iter().map(|total| widened.column_of(total)).collect();
        for case in &mut self.cases {
            case.move_to(&columns);
        }
        self.totals = widened.totals;
    }
}
