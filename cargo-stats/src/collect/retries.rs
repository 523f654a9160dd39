//! Counts a test once, however often nextest tried it. `exchange` describes how a file's name says which try wrote it.

use std::collections::HashMap;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::dataset::{exchange, printable};
use crate::input::files::{self, Links};

/// One try of one test.
struct Try {
    test: u64,
    number: u32,
}

impl Try {
    /// `None` unless `file` is a record or a marker that the runtime wrote under this command.
    fn of(file: &Path) -> Option<Self> {
        let suffix = Path::new(file.file_stem()?).extension()?.to_str()?;
        let (test, number) = suffix.split_once(exchange::BEFORE_TRY_NUMBER)?;
        Some(Self {
            test: u64::from_str_radix(test, 16).ok().filter(|_| test.len() == 16)?,
            number: number.parse().ok()?,
        })
    }
}

/// Removes the records and markers of every try but the last of each test. `records` is the workload's folder.
pub fn keep_last_tries(records: &Path) -> Result<()> {
    let mut of_known_try = Vec::new();
    let mut of_unknown_try = Vec::new();
    let mut last_tries = HashMap::<u64, u32>::new();
    // Remarks are not read from this folder, and what cannot be listed is reported when the folder is read.
    let is_counted = |file: &Path| !file.to_string_lossy().ends_with(".opt.yaml");
    for found in files::walk(&[records.to_owned()], Links::Skip, &is_counted).flatten() {
        match Try::of(&found.path) {
            Some(tried) => {
                let last = last_tries.entry(tried.test).or_default();
                *last = tried.number.max(*last);
                of_known_try.push((tried, found.path));
            }
            None => of_unknown_try.push(found.case_name()),
        }
    }
    let was_any_retried = last_tries.values().any(|last| *last > 1);
    if was_any_retried && let Some(name) = of_unknown_try.iter().min() {
        bail!(
            "$RUST_STATS_DIR/{}: nextest retried a test, and this file does not say which attempt wrote it, so work \
             might count twice; run again, or give nextest --retries 0",
            printable(name)
        );
    }
    for (tried, file) in of_known_try {
        // A process that outlived its try may have just removed its own marker.
        if tried.number < last_tries[&tried.test]
            && let Err(error) = fs::remove_file(&file)
            && error.kind() != ErrorKind::NotFound
        {
            return Err(error).with_context(|| format!("{}: cannot remove an earlier attempt's file", file.display()));
        }
    }
    Ok(())
}
