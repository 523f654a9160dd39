//! Reads the cases of a record. A value's key says which statistic it belongs to, and so how to read it.

use alloc::borrow::Cow;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde::de::{Deserialize, Deserializer};

use super::read::{self, Field};
use crate::data::json::Json;
use crate::data::snapshot::{Case, Declaration};
use crate::data::value::Value;

/// One element of `cases`, as it is written.
#[doc(hidden)]
pub struct WrittenCase<'a>(Json<'a>);

impl<'de> Deserialize<'de> for WrittenCase<'de> {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Json::deserialize(deserializer).map(Self)
    }
}

/// Finds the statistic that a case's key names.
#[doc(hidden)]
pub struct CaseKeys {
    /// The keys, with and without the kind, in order. Each has the statistic's index and its kind.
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

    /// Gives `visit` each value, with the index of its statistic. Returns the rest of the case.
    #[inline]
    pub fn read(&self, case: &WrittenCase<'_>, mut visit: impl FnMut(usize, Value)) -> Result<Case, String> {
        let case = Field { name: "cases", json: Some(&case.0) };
        let text = |field: Field<'_, '_>| field.text().map(Cow::to_string);
        let path: Vec<_> = case.get("path")?.items()?.map(text).collect::<Result<_, _>>()?;
        let name = path.last().ok_or("a case's `path` is empty")?.escape_debug();
        let mut next = 0;
        for (key, json) in case.get("values")?.fields()? {
            // Keys are written in order, so the next is seldom far.
            let near = (next..self.keys.len().min(next + 4)).find(|at| self.keys[*at].0 == **key);
            let found = near.or_else(|| self.keys.binary_search_by(|(known, _)| (**known).cmp(key)).ok());
            next = found
                .ok_or_else(|| format!("the case `{name}` has `{}`, which is no statistic", key.escape_debug()))?;
            let (index, kind) = &self.keys[next].1;
            let value = read::value(kind, Field { name: key, json: Some(json) });
            visit(*index, value.map_err(|cause| format!("in the case `{name}`, {cause}"))?);
        }
        let failure = case.get("failed")?.optional(text)?;
        let is_running = case.get("running")?.optional(Field::bool)? == Some(true);
        Ok(Case { path, values: Vec::new(), failure, is_running })
    }
}
