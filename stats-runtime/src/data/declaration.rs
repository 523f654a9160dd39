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
    /// A time in nanoseconds.
    Nanoseconds,
}

/// The constant part of a statistic.
#[doc(hidden)]
pub struct Meta {
    pub(crate) group: &'static str,
    pub(crate) name: &'static str,
    /// The text of `desc = …`, or else the whole doc comment, which may be empty or have several paragraphs.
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
    Nanoseconds = b't',
    /// The description is from `desc = …`, so it is used whole.
    Described = b'd',
}

/// The fields of [`Meta::packed`].
pub struct Unpacked {
    flags: &'static str,
    #[allow(dead_code, reason = "only a live build with `std` reads it")]
    pub module: &'static str,
    pub crate_name: &'static str,
    pub line: u32,
    pub file: &'static str,
}

impl Meta {
    pub(crate) fn unpack(&self) -> Unpacked {
        let (flags, rest) = split_at_first(self.packed, b' ');
        let (module, rest) = split_at_first(rest, b' ');
        let (line, file) = split_at_first(rest, b' ');
        Unpacked {
            flags,
            module,
            crate_name: split_at_first(module, b':').0,
            line: line.parse().unwrap_or_default(),
            file,
        }
    }
}

impl Unpacked {
    pub fn has(&self, flag: Flag) -> bool {
        self.flags.bytes().any(|letter| letter == flag as u8)
    }
}

/// On text this short, `split_once` takes several times as long.
fn split_at_first(text: &str, separator: u8) -> (&str, &str) {
    text.bytes().position(|byte| byte == separator).map_or((text, ""), |at| (&text[..at], &text[at + 1..]))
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
