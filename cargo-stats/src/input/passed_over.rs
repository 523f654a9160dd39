//! A file in a folder is passed over if it cannot be read as statistics. It may still have a number that is judged.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;

use super::outline::outline;
use super::plain::{csv, json};
use super::text;

/// How much is read of a log. JSON is read to its end.
const START_BYTES: u64 = 1 << 20;

/// The keys under which the file's start seems to have numbers, as JSON or as a table.
pub fn keys(path: &Path) -> BTreeSet<String> {
    let Ok(mut file) = text::open(path) else { return BTreeSet::new() };
    let mut bytes = Vec::new();
    let _ = file.by_ref().take(START_BYTES).read_to_end(&mut bytes);
    if outline(String::from_utf8_lossy(&bytes).trim_start()).is_err_and(|error| error.is_eof()) {
        let _ = file.read_to_end(&mut bytes);
    }
    let text = String::from_utf8_lossy(&bytes);
    let text = text.trim_start();
    match outline(text) {
        Ok((_, length)) if text.starts_with(['{', '[']) => json::keys_with_digits(&text[..length]),
        _ if csv::is_start_of_one(text) => csv::headings(text),
        _ => BTreeSet::new(),
    }
}
