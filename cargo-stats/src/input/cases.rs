//! The `cases` of a record, parsed one at a time: there may be a million.

use std::fmt;

use serde::Deserializer;
use serde::de::{self, SeqAccess, Visitor};

use crate::dataset::{Case, CaseKeys, Json, MOST_RUNS};

/// The position of each value is the index of its statistic in the record.
pub fn read(array: &str, keys: &CaseKeys) -> serde_json::Result<Vec<Case>> {
    serde_json::Deserializer::from_str(array).deserialize_seq(CasesVisitor(keys))
}

struct CasesVisitor<'a>(&'a CaseKeys);

impl<'de> Visitor<'de> for CasesVisitor<'_> {
    type Value = Vec<Case>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array of cases")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut written: A) -> Result<Self::Value, A::Error> {
        let mut cases = Vec::new();
        while let Some(case) = written.next_element::<Json<'_>>()? {
            let case = self.0.read(&case).map_err(de::Error::custom)?;
            if case.runs.len() > MOST_RUNS {
                return Err(de::Error::custom(format_args!("a case has more than {MOST_RUNS} `runs`")));
            }
            cases.push(case);
        }
        Ok(cases)
    }
}
