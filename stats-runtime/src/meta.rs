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
    pub(crate) group: &'static str,
    pub(crate) name: &'static str,
    /// From `desc = …`; or a doc comment, which may be empty or have several lines and paragraphs.
    pub(crate) description: &'static str,
    /// `FLAGS MODULE LINE FILE`: one string is much less to compile, and to relocate at start-up, than six fields.
    pub(crate) packed: &'static str,
}

/// An option that the macro packs as a letter.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Flag {
    Higher = b'h',
    Lower = b'l',
    Noisy = b'n',
    Bytes = b'b',
    /// The description is not a doc comment.
    Described = b'd',
}

impl Meta {
    pub(crate) fn has(&self, flag: Flag) -> bool {
        self.field(0).as_bytes().contains(&(flag as u8))
    }

    pub(crate) fn crate_name(&self) -> &'static str {
        self.field(1).split("::").next().unwrap_or_default()
    }

    pub(crate) fn line(&self) -> u32 {
        self.field(2).parse().unwrap_or_default()
    }

    pub(crate) fn file(&self) -> &'static str {
        self.field(3)
    }

    fn field(&self, index: usize) -> &'static str {
        self.packed.splitn(4, ' ').nth(index).unwrap_or_default()
    }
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
