//! One remark, as read from a file.

use std::borrow::Cow;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, clap::ValueEnum)]
pub enum ParsedKind {
    /// An optimization fired
    Passed,
    /// It did not, whether or not the source demanded it
    Missed,
    /// What an analysis found
    Analysis,
}

impl ParsedKind {
    pub const ALL: [Self; 3] = [Self::Passed, Self::Missed, Self::Analysis];

    pub fn from_tag(tag: &str) -> Option<Self> {
        match tag {
            "Passed" => Some(Self::Passed),
            "Missed" | "Failure" => Some(Self::Missed),
            "Analysis" | "AnalysisFPCommute" | "AnalysisAliasing" => Some(Self::Analysis),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Missed => "missed",
            Self::Analysis => "analysis",
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct ParsedRemark<'a> {
    pub kind: ParsedKind,
    pub pass: Cow<'a, str>,
    pub name: Cow<'a, str>,
    pub function: Cow<'a, str>,
    pub location: Option<ParsedLocation>,
    pub hotness: Option<u64>,
    pub arguments: Vec<Argument<'a>>,
}

impl ParsedRemark<'_> {
    pub fn message(&self) -> String {
        self.arguments.iter().map(|argument| &*argument.value).collect()
    }

    /// The message, with `{key}` in place of each value that varies from place to place.
    pub fn template(&self) -> String {
        let mut template = String::with_capacity(128);
        for argument in &self.arguments {
            match argument.role() {
                ArgumentRole::Wording => template.push_str(&argument.value),
                ArgumentRole::Figure | ArgumentRole::Subject => template.extend(["{", &argument.key, "}"]),
            }
        }
        template
    }
}

/// Collects what a command needs from the remarks. The result must not depend on their order.
pub trait Accumulator: Default + Send {
    fn add(&mut self, remark: ParsedRemark<'_>);
    fn merge(self, other: Self) -> Self;
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ParsedLocation {
    pub file: String,
    pub line: u64,
    pub column: u64,
}

impl fmt::Display for ParsedLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A piece of the message.
#[derive(Debug, PartialEq)]
pub struct Argument<'a> {
    pub key: Cow<'a, str>,
    pub value: Cow<'a, str>,
}

#[derive(PartialEq, Eq)]
pub enum ArgumentRole {
    /// Says what happened, or why: literal text, a reason or a flag.
    Wording,
    /// A cost, a size, a line.
    Figure,
    /// What it happened to: a callee, a type, an instruction.
    Subject,
}

impl Argument<'_> {
    pub fn role(&self) -> ArgumentRole {
        let Self { key, value } = self;
        let starts_with_digit = || value.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit());
        if key == "String" || key.eq_ignore_ascii_case("reason") || matches!(&**value, "true" | "false") {
            ArgumentRole::Wording
        } else if starts_with_digit() && value.parse::<f64>().is_ok() {
            ArgumentRole::Figure
        } else {
            ArgumentRole::Subject
        }
    }
}
