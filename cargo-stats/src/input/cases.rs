//! The `cases` of a record, one at a time: there may be a million.

use std::fmt;

use serde::Deserializer;
use serde::de::{self, SeqAccess, Visitor};

use crate::dataset::{CaseKeys, Json, MOST_RUNS, Merger};

/// `columns` has the merger's column for each of the record's statistics. Returns whether there was a case.
pub fn read(array: &str, keys: &CaseKeys, columns: &[Option<usize>], merger: &mut Merger) -> serde_json::Result<bool> {
    serde_json::Deserializer::from_str(array).deserialize_seq(Cases { keys, columns, merger })
}

struct Cases<'a> {
    keys: &'a CaseKeys,
    columns: &'a [Option<usize>],
    merger: &'a mut Merger,
}

impl<'de> Visitor<'de> for Cases<'_> {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array of cases")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut cases: A) -> Result<bool, A::Error> {
        let mut has_any = false;
        while let Some(case) = cases.next_element::<Json<'_>>()? {
            let mut case = self.keys.read(&case).map_err(de::Error::custom)?;
            if case.runs.len() > MOST_RUNS {
                return Err(de::Error::custom(format_args!("a case has more than {MOST_RUNS} `runs`")));
            }
            case.move_to(self.columns);
            self.merger.add_case(case);
            has_any = true;
        }
        Ok(has_any)
    }
}
