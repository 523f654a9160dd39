//! Remarks by the line of source that they are about.

use std::collections::BTreeMap;

use crate::dataset::remark::{Accumulator, ParsedKind, ParsedRemark};
use crate::dataset::symbol::Symbols;
use crate::input::remarks::AcrossFiles;

/// A remark at one place.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Note {
    pub line: u64,
    pub column: u64,
    pub kind: ParsedKind,
    pub pass: String,
    pub message: String,
}

#[derive(Default)]
pub struct Places {
    /// How often each was made, by file.
    pub files: BTreeMap<String, BTreeMap<Note, u64>>,
    /// How many had no location.
    pub nowhere: u64,
    symbols: Symbols,
}

impl AcrossFiles for Places {}

impl Accumulator for Places {
    fn add(&mut self, mut remark: ParsedRemark<'_>) {
        self.symbols.rename(&mut remark);
        let message = Some(remark.message()).filter(|it| !it.is_empty()).unwrap_or_else(|| remark.name.to_string());
        let Some(at) = remark.location else { return self.nowhere += 1 };
        let note = Note { line: at.line, column: at.column, kind: remark.kind, pass: remark.pass.into(), message };
        *self.files.entry(at.file).or_default().entry(note).or_default() += 1;
    }

    fn merge(mut self, other: Self) -> Self {
        self.nowhere += other.nowhere;
        for (file, notes) in other.files {
            let known = self.files.entry(file).or_default();
            for (note, count) in notes {
                *known.entry(note).or_default() += count;
            }
        }
        self
    }
}
