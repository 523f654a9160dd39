//! The `cases` of a record, one at a time: there may be a million.

use std::fmt;

use serde::Deserializer;
use serde::de::{self, SeqAccess, Visitor};

use crate::dataset::{Case, CaseKeys, Cell, Json, Merger};

/// `columns` has the merger's column for each of the record's statistics.
pub fn read(array: &str, keys: &CaseKeys, columns: &[usize], merger: &mut Merger) -> serde_json::Result<()> {
    serde_json::Deserializer::from_str(array).deserialize_seq(Cases { keys, columns, merger })
}

struct Cases<'a> {
    keys: &'a CaseKeys,
    columns: &'a [usize],
    merger: &'a mut Merger,
}

impl<'de> Visitor<'de> for Cases<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array of cases")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut cases: A) -> Result<(), A::Error> {
        let mut cells = Vec::new();
        while let Some(case) = cases.next_element::<Json<'_>>()? {
            let read = self.keys.read(&case, |index, value| cells.push((self.columns[index], Cell::new(value))));
            let read = read.map_err(de::Error::custom)?;
            // A new list has no room to spare.
            let cells = Vec::from_iter(cells.drain(..));
            self.merger.add_case(Case { path: read.path, cells, failure: read.failure, is_running: read.is_running });
        }
        Ok(())
    }
}
