//! Reads the record format with a JSON parser that is not the library's.

use std::path::Path;

use serde_json::Value;

/// One parsed record.
#[derive(Debug)]
pub struct Record(pub Value);

impl Record {
    /// Fails the test unless `text` is exactly one record.
    #[track_caller]
    pub fn parse(text: &str) -> Self {
        Self(serde_json::from_str(text).unwrap_or_else(|error| panic!("{error} in:\n{text}")))
    }

    /// The records that `RUST_STATS_DIR` left. Fails the test if the folder holds anything else.
    pub fn all_in(folder: impl AsRef<Path>) -> Vec<Self> {
        let parse = |path: &Path| {
            assert_eq!(path.extension(), Some("json".as_ref()), "{path:?}");
            Self::parse(&super::read(path))
        };
        super::files_in(folder).iter().map(|path| parse(path)).collect()
    }

    /// The entry of one statistic, which must be there.
    #[track_caller]
    pub fn statistic(&self, group: &str, name: &str) -> &Value {
        let mut statistics = self.0["statistics"].as_array().unwrap().iter();
        let found = statistics.find(|entry| entry["group"] == group && entry["name"] == name);
        found.unwrap_or_else(|| panic!("no {group}.{name} in {}", self.0))
    }
}
