//! A remark as LLVM's YAML.
//!
//! The bytes are LLVM's, except where its own tools or a YAML parser would refuse them or read other text.

use core::fmt::{self, Display, Write};

use crate::data::remark::RemarkKind;
use crate::data::remark::{Location, Remark};

/// Values start this far after their key does.
const VALUE_COLUMN: usize = 17;
/// A `{ … }` goes on to a new line once it is past this column.
const WRAP_COLUMN: usize = 70;

pub struct Yaml<'a>(pub &'a Remark);

impl Display for Yaml<'_> {
    #[cfg_attr(not(feature = "_live"), inline)]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(remark) = self;
        let tag = match remark.kind() {
            RemarkKind::Passed => "Passed",
            RemarkKind::Missed => "Missed",
            RemarkKind::Analysis => "Analysis",
        };
        writeln!(f, "--- !{tag}")?;
        field(f, "Pass", required(remark.pass()))?;
        field(f, "Name", required(remark.name()))?;
        if let Some(location) = remark.location() {
            field(f, "DebugLoc", Flow(location))?;
        }
        field(f, "Function", required(remark.function()))?;
        if let Some(hotness) = remark.hotness() {
            // LLVM's readers refuse more than 32 bits.
            field(f, "Hotness", hotness.min(u32::MAX.into()))?;
        }
        if remark.arguments().len() > 0 {
            f.write_str("Args:\n")?;
        }
        for (key, value) in remark.arguments() {
            f.write_str("  - ")?;
            if fits_block(value) {
                field(f, key, " |")?;
                value.lines().try_for_each(|line| writeln!(f, "      {line}"))?;
            } else {
                field(f, key, Scalar::new(value))?;
            }
        }
        f.write_str("...\n")
    }
}

/// LLVM's readers refuse an empty pass, name or function, and `opt-viewer.py` crashes on an empty file name.
#[cfg_attr(not(feature = "_live"), inline)]
fn required(text: &str) -> Scalar<'_> {
    Scalar::new(if text.is_empty() { "<unknown>" } else { text })
}

fn field(f: &mut fmt::Formatter<'_>, key: &str, value: impl Display) -> fmt::Result {
    let padding = (VALUE_COLUMN - 1).saturating_sub(key.len()).max(1);
    writeln!(f, "{}:{:padding$}{value}", Scalar::new(key), "")
}

/// A location as a flow mapping: `{ File: …, Line: …, Column: … }`.
struct Flow<'a>(&'a Location);

impl Display for Flow<'_> {
    #[cfg_attr(not(feature = "_live"), inline)]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(Location { file, line, column }) = self;
        let mut file = required(file);
        // Between braces a comma ends plain text, and some parsers refuse a lone dash before one.
        if file.style == Style::Plain && (file.text.contains(',') || file.text.ends_with(" -")) {
            file.style = Style::Single;
        }
        let indent = VALUE_COLUMN + "{ ".len();
        let mut at = indent;
        f.write_str("{ ")?;
        for item in
            [alloc::format!("File: {file}, "), alloc::format!("Line: {line}, "), alloc::format!("Column: {column} }}")]
        {
            if at > WRAP_COLUMN {
                write!(f, "\n{:indent$}", "")?;
                at = indent;
            }
            f.write_str(&item)?;
            at += item.len();
        }
        Ok(())
    }
}

/// LLVM writes any text with several line breaks as a block, but only text like this comes back from one unchanged.
#[cfg_attr(not(feature = "_live"), inline)]
fn fits_block(text: &str) -> bool {
    text.strip_suffix('\n').is_some_and(|lines| lines.contains('\n') && !lines.ends_with('\n'))
        && !text.starts_with([' ', '\n'])
        && text.chars().all(|character| character == '\n' || !needs_escape(character))
}

/// How a string is quoted.
#[derive(PartialEq)]
enum Style {
    Plain,
    Single,
    Double,
}

struct Scalar<'a> {
    text: &'a str,
    style: Style,
}

impl<'a> Scalar<'a> {
    #[cfg_attr(not(feature = "_live"), inline)]
    fn new(text: &'a str) -> Self {
        let is_word = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-^., ".contains(&byte));
        let style = if text.bytes().any(|byte| !byte.is_ascii() || byte.is_ascii_control() && byte != b'\t') {
            Style::Double
        } else if !is_word || text.starts_with([' ', '-', ',']) || text.ends_with(' ') || reads_as_other_type(text) {
            Style::Single
        } else {
            Style::Plain
        };
        Self { text, style }
    }
}

impl Display for Scalar<'_> {
    #[cfg_attr(not(feature = "_live"), inline)]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.style {
            Style::Plain => f.write_str(self.text),
            Style::Single => write!(f, "'{}'", self.text.replace('\'', "''")),
            Style::Double => {
                f.write_char('"')?;
                self.text.chars().try_for_each(|character| write_escaped(f, character))?;
                f.write_char('"')
            }
        }
    }
}

/// Whether the text, unquoted, would not be a string in YAML 1.2, or in 1.1, which `opt-viewer.py` uses.
#[cfg_attr(not(feature = "_live"), inline)]
fn reads_as_other_type(text: &str) -> bool {
    const WORDS: &str = "null Null NULL true True TRUE false False FALSE yes Yes YES no No NO on On ON off Off OFF \
                         .inf .Inf .INF .nan .NaN .NAN";
    text.is_empty() || text.len() <= 5 && WORDS.split(' ').any(|word| word == text) || is_number(text) || is_date(text)
}

#[cfg_attr(not(feature = "_live"), inline)]
fn is_number(text: &str) -> bool {
    if !text.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return false;
    }
    let in_radix = |(prefix, radix)| {
        let digits = text.strip_prefix(prefix).filter(|digits: &&str| !digits.is_empty());
        // Some parsers take a sign after the prefix.
        digits.is_some_and(|digits| digits.chars().all(|digit| matches!(digit, '_' | '-') || digit.is_digit(radix)))
    };
    [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().any(in_radix) || text.replace('_', "0").parse::<f64>().is_ok()
}

#[cfg_attr(not(feature = "_live"), inline)]
fn is_date(text: &str) -> bool {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    text.find('-') == Some(4) && text.split('-').count() == 3 && text.split('-').all(is_digits)
}

/// Control characters, line separators, and characters that are invisible or have no meaning.
#[cfg_attr(not(feature = "_live"), inline)]
fn needs_escape(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{a0}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}'
                | '\u{e000}'..='\u{f8ff}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' | '\u{e0000}'..
        )
}

#[cfg_attr(not(feature = "_live"), inline)]
fn write_escaped(f: &mut fmt::Formatter<'_>, character: char) -> fmt::Result {
    let short = match character {
        '"' | '\\' => character,
        _ if !needs_escape(character) => return f.write_char(character),
        '\0' => '0',
        '\x07' => 'a',
        '\x08' => 'b',
        '\t' => 't',
        '\n' => 'n',
        '\x0b' => 'v',
        '\x0c' => 'f',
        '\r' => 'r',
        '\x1b' => 'e',
        '\u{85}' => 'N',
        '\u{a0}' => '_',
        '\u{2028}' => 'L',
        '\u{2029}' => 'P',
        ..='\u{ff}' => return write!(f, "\\x{:02X}", u32::from(character)),
        '\u{100}'..='\u{ffff}' => return write!(f, "\\u{:04X}", u32::from(character)),
        _ => return write!(f, "\\U{:08X}", u32::from(character)),
    };
    write!(f, "\\{short}")
}
