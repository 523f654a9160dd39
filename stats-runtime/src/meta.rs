//! What a declaration says about a statistic.

/// Which way a statistic should move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Better {
    /// A drop is a regression.
    Higher,
    /// A rise is a regression.
    Lower,
}

/// What a statistic measures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Unit {
    /// A plain count.
    #[default]
    Count,
    /// A size in bytes.
    Bytes,
}

/// The constant part of a statistic.
#[doc(hidden)]
pub struct Meta {
    pub group: &'static str,
    pub name: &'static str,
    pub description: Description,
    pub better: Option<Better>,
    pub noisy: bool,
    pub unit: Unit,
    pub module: &'static str,
    pub file: &'static str,
    pub line: u32,
}

#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum Description {
    /// From `desc = …`.
    Given(&'static str),
    /// A doc comment, which may be empty or have several lines and paragraphs.
    Doc(&'static str),
}

/// Checks, at compile time, a name that is not a literal.
#[track_caller]
pub const fn checked_name(name: &'static str) -> &'static str {
    assert!(!name.is_empty(), "a statistic's name cannot be empty");
    let mut rest = name.as_bytes();
    while let [byte, tail @ ..] = rest {
        assert!(*byte != b'.', "a statistic's name cannot contain `.`: move the prefix to `group`, or use `_`");
        rest = tail;
    }
    name
}
