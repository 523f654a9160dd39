//! Reads the cases of a record. A value's key says which statistic it belongs to, and so how to read it.

use alloc::borrow::Cow;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::Display;

use super::field::Field;
use super::statistic;
use crate::data::json::Json;
use crate::data::snapshot::{Case, CaseValue, Declaration, Input};
use crate::data::value::Value;

/// Finds the statistic that a case's key names.
#[doc(hidden)]
pub struct CaseKeys {
    /// Each statistic's key, with and without its kind, in order; then its index in the record, and its kind.
    keys: Vec<(String, (usize, String))>,
}

impl CaseKeys {
    pub fn new(statistics: &[(Declaration<'_>, Value)]) -> Self {
        let mut keys = BTreeMap::new();
        for (index, (Declaration { group, name, .. }, value)) in statistics.iter().enumerate() {
            keys.insert(format!("{group}.{name}.{}", value.kind()), (index, value.kind().to_string()));
            keys.entry(format!("{group}.{name}")).or_insert((index, value.kind().to_string()));
        }
        Self { keys: keys.into_iter().collect() }
    }

    /// The position of each value is the index of its statistic in the record, and they are in no order.
    #[inline]
    pub fn read(&self, case: &Json<'_>) -> Result<Case, String> {
        let case = Field::new("cases", case);
        let text = |field: Field<'_, '_>| field.text().map(Cow::to_string);
        let path: Vec<_> = case.get("path")?.items()?.map(text).collect::<Result<_, _>>()?;
        let name = path.last().ok_or("a case's `path` is empty")?.escape_debug();
        let values = self.values(case.get("values")?, &name)?;
        let runs = case.get("runs")?.optional(|runs| runs.items()?.map(|run| self.values(run, &name)).collect())?;
        let failure = case.get("failed")?.optional(text)?;
        let is_running = case.get("running")?.is_set()?;
        let input = |it: Field<'_, '_>| {
            let processes = it.get("processes")?.integer()?;
            let lost = it.get("lost")?.integer()?;
            let count = |name| it.get(name)?.optional(|count| count.integer()).map(Option::unwrap_or_default);
            let (is_test, is_summary) = (it.get("test")?.is_set()?, it.get("summary")?.is_set()?);
            Ok(Input { processes, lost, plain: count("plain")?, llvm: count("llvm")?, is_test, is_summary })
        };
        let index = |key: Field<'_, '_>| Ok(self.keys[self.find(key.text()?, &name)?].1.0);
        let undeclared = case.get("undeclared")?.optional(|keys| keys.items()?.map(index).collect())?;
        Ok(Case {
            path,
            values,
            runs: runs.unwrap_or_default(),
            undeclared: undeclared.unwrap_or_default(),
            input: case.get("input")?.optional(input)?,
            failure,
            is_running,
        })
    }

    #[inline]
    fn values(&self, written: Field<'_, '_>, name: &impl Display) -> Result<Vec<(usize, CaseValue)>, String> {
        let written = written.fields()?;
        let mut values = Vec::with_capacity(written.len());
        let mut next = 0;
        for (key, json) in written {
            // Keys are written in order, so the next is seldom far.
            let near = (next..self.keys.len().min(next + 4)).find(|at| self.keys[*at].0 == **key);
            next = near.map_or_else(|| self.find(key, name), Ok)?;
            let (index, kind) = &self.keys[next].1;
            let value = statistic::value(kind, Field::new(key, json));
            values.push((*index, CaseValue::new(value.map_err(|cause| format!("in the case `{name}`, {cause}"))?)));
        }
        Ok(values)
    }

    #[inline]
    fn find(&self, key: &str, name: &impl Display) -> Result<usize, String> {
        let found = self.keys.binary_search_by(|(known, _)| (**known).cmp(key));
        found.map_err(|_| format!("the case `{name}` has `{}`, which is no statistic", key.escape_debug()))
    }
}
