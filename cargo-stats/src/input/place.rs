//! Where a report was found.

use super::claims::{SourceKind, WorkSource};

#[derive(Clone, Copy, Default)]
pub struct ReportLocation<'a> {
    pub file: &'a str,
    pub line: u64,
    /// The folder that the records of one run's processes share.
    pub folder: &'a str,
}

impl ReportLocation<'_> {
    pub fn name(self) -> String {
        if self.line > 1 { format!("{}:{}", self.file, self.line) } else { self.file.into() }
    }

    pub fn source(self, kind: SourceKind) -> WorkSource {
        let name = if let SourceKind::Processes = kind { self.folder.into() } else { self.name() };
        WorkSource { name, kind }
    }
}
