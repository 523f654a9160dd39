//! A file in a folder is passed over if it cannot be read as statistics. It may still have a number that is judged.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;

use super::outline::outline;
use super::plain::{csv, json};
use super::text;

const MOST_BYTES: u64 = 1 << 20;

/// The keys under which the file's start seems to have numbers, as JSON or as a table.
pub fn keys(path: &Path) -> BTreeSet<String> {
    let mut bytes = Vec::new();
    let _ = text::open(path).map(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
    let text = String::from_utf8_lossy(&bytes);
    let text = text.trim_start();
    match outline(text) {
        Ok((_, length)) if text.starts_with(['{', '[']) => json::keys_with_digits(&text[..length]),
        _ if csv::is_start_of_one(text) => csv::headings(text),
        _ => BTreeSet::new(),
    }
}
