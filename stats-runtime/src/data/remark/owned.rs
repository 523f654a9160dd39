//! A remark as plain data.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};

use super::draft::Draft;
use super::kind::RemarkKind;
use crate::data::value::one_line;

/// One remark. It displays as `remark: FILE:LINE:COLUMN: MESSAGE [-Rpass-missed=PASS]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Remark {
    kind: RemarkKind,
    pass: Cow<'static, str>,
    name: String,
    function: String,
    location: Option<Location>,
    hotness: Option<u64>,
    arguments: Vec<(Cow<'static, str>, String)>,
}

/// A place in the program being compiled.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Location {
    /// Its file.
    pub file: String,
    /// Its line, saturated.
    pub line: u32,
    /// Its column, saturated.
    pub column: u32,
}

impl Remark {
    /// `keep` borrows or copies a literal of the program.
    #[inline]
    pub(crate) fn new(
        kind: RemarkKind,
        pass: &'static str,
        draft: &Draft<'_>,
        keep: fn(&'static str) -> Cow<'static, str>,
    ) -> Self {
        let narrow = |number| u32::try_from(number).unwrap_or(u32::MAX);
        Self {
            kind,
            pass: keep(pass),
            name: text(draft.name),
            function: text(draft.function),
            location: draft.location.map(|(file, line, column)| Location {
                file: text(file),
                line: narrow(line),
                column: narrow(column),
            }),
            hotness: draft.hotness,
            arguments: draft.arguments.iter().map(|(key, value)| (keep(key), text(value))).collect(),
        }
    }

    /// What it reports.
    #[inline]
    #[must_use]
    pub fn kind(&self) -> RemarkKind {
        self.kind
    }

    /// The pass that made it.
    #[inline]
    #[must_use]
    pub fn pass(&self) -> &str {
        &self.pass
    }

    /// Which remark of the pass it is.
    #[inline]
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The function that it is about.
    #[inline]
    #[must_use]
    pub fn function(&self) -> &str {
        &self.function
    }

    /// The place that it is about.
    #[inline]
    #[must_use]
    pub fn location(&self) -> Option<&Location> {
        self.location.as_ref()
    }

    /// How often that place runs.
    #[inline]
    #[must_use]
    pub fn hotness(&self) -> Option<u64> {
        self.hotness
    }

    /// The whole message.
    #[inline]
    #[must_use]
    pub fn message(&self) -> String {
        self.arguments().map(|(_, value)| value).collect()
    }

    /// The pieces of the message in order: each value under its name, and literal text under `String`.
    #[inline]
    pub fn arguments(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.arguments.iter().map(|(key, value)| (&**key, &**value))
    }

    /// The first value with a name, as the message shows it.
    #[inline]
    #[must_use]
    pub fn argument(&self, name: &str) -> Option<&str> {
        self.arguments().find(|(key, _)| *key == name).map(|(_, value)| value)
    }
}

/// What a value writes, even if it then fails: `to_string` would panic, and only in a run that asks for remarks.
#[inline]
fn text(value: &dyn fmt::Display) -> String {
    let mut text = String::new();
    let _ = write!(text, "{value}");
    text
}

impl fmt::Display for Remark {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (file, line, column) = self.location().map_or(("<unknown>", 0, 0), |at| (&*at.file, at.line, at.column));
        let flag = match self.kind {
            RemarkKind::Passed => "-Rpass",
            RemarkKind::Missed => "-Rpass-missed",
            RemarkKind::Analysis => "-Rpass-analysis",
        };
        let message = self.message();
        let [file, message, pass] = [file, &message, self.pass()].map(one_line);
        write!(f, "remark: {file}:{line}:{column}: {message} [{flag}={pass}]")
    }
}
