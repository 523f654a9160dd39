//! Where a report was found.

use super::claims::{Source, SourceKind};

#[derive(Clone, Copy, Default)]
pub struct Place<'a> {
    pub file: &'a str,
    pub line: u64,
    /// The folder that the records of one run's processes share.
    pub folder: &'a str,
}

impl Place<'_> {
    pub fn name(self) -> String {
        if self.line > 1 { format!("{}:{}", self.file, self.line) } else { self.file.into() }
    }

    pub fn source(self, kind: SourceKind) -> Source {
        let name = if let SourceKind::Processes = kind { self.folder.into() } else { self.name() };
        Source { name, kind }
    }
}
