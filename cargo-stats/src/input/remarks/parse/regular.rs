//! A shortcut for the layout that LLVM writes. Whatever else it meets, right or wrong, it leaves to the YAML parser.

use std::borrow::Cow;

use crate::dataset::remark::{Argument, ParsedLocation, ParsedRemark};
use crate::input::remarks::split::YamlDocument;

/// YAML limits the length of a key.
const MAX_KEY: usize = 128;
/// A wrapped line must be indented further than its key.
const CONTINUATION: &str = "\n        ";

pub fn remark(record: &YamlDocument) -> Option<ParsedRemark<'_>> {
    let mut rest = Rest(&record.body);
    let pass = rest.field("Pass:", Rest::identifier)?;
    let name = rest.field("Name:", Rest::identifier)?;
    let location = rest.optional_field("DebugLoc:", Rest::location)?;
    let function = rest.field("Function:", Rest::text)?;
    let hotness = rest.optional_field("Hotness:", Rest::number)?;
    let mut arguments = Vec::new();
    if !rest.0.is_empty() {
        rest.expect("Args:\n")?;
        arguments.reserve(16);
        while !rest.0.is_empty() || arguments.is_empty() {
            arguments.push(rest.argument()?);
        }
    }
    let location = location.map(|(file, line, column)| ParsedLocation { file: file.into(), line, column });
    Some(ParsedRemark { kind: record.kind, pass, name, function, location, hotness, arguments })
}

/// The text that is still to be read.
struct Rest<'a>(&'a str);

impl<'a> Rest<'a> {
    fn argument(&mut self) -> Option<Argument<'a>> {
        self.expect("  - ")?;
        let key = self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if key.is_empty() || key.len() > MAX_KEY || key == "DebugLoc" {
            return None;
        }
        let value = self.field(":", Self::text)?;
        self.optional_field("    DebugLoc:", Self::location)?;
        Some(Argument { key: key.into(), value })
    }

    fn field<T>(&mut self, key: &str, value: impl Fn(&mut Self) -> Option<T>) -> Option<T> {
        self.expect(key)?;
        self.expect(" ")?;
        self.take_while(|byte| byte == b' ');
        let value = value(self)?;
        self.expect("\n")?;
        Some(value)
    }

    fn optional_field<T>(&mut self, key: &str, value: impl Fn(&mut Self) -> Option<T>) -> Option<Option<T>> {
        if self.0.starts_with(key) { self.field(key, value).map(Some) } else { Some(None) }
    }

    fn location(&mut self) -> Option<(Cow<'a, str>, u64, u64)> {
        self.expect("{ File: ")?;
        let file = self.scalar(is_word)?;
        let line = self.coordinate("Line: ")?;
        let column = self.coordinate("Column: ")?;
        self.expect(" }")?;
        Some((file, line, column))
    }

    fn coordinate(&mut self, key: &str) -> Option<u64> {
        self.expect(", ")?;
        if self.expect(CONTINUATION).is_some() {
            self.take_while(|byte| byte == b' ');
        }
        self.expect(key)?;
        self.number()
    }

    fn number(&mut self) -> Option<u64> {
        self.take_while(|byte| byte.is_ascii_digit()).parse().ok()
    }

    fn identifier(&mut self) -> Option<Cow<'a, str>> {
        self.scalar(is_word).filter(|text| text.trim() == text)
    }

    fn text(&mut self) -> Option<Cow<'a, str>> {
        self.scalar(|byte| is_word(byte) || matches!(byte, b' ' | b','))
    }

    fn scalar(&mut self, is_plain: impl Fn(u8) -> bool) -> Option<Cow<'a, str>> {
        match self.0.as_bytes().first()? {
            b'\'' => self.single_quoted(),
            b'"' => self.double_quoted(),
            _ => self.plain(is_plain),
        }
    }

    fn plain(&mut self, is_plain: impl Fn(u8) -> bool) -> Option<Cow<'a, str>> {
        let text = self.take_while(is_plain);
        let starts_well = text.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '_');
        (starts_well && !text.ends_with(' ')).then_some(text.into())
    }

    fn single_quoted(&mut self) -> Option<Cow<'a, str>> {
        let is_literal = |byte| is_printable(byte) && byte != b'\'';
        self.expect("'")?;
        let mut text = Cow::from(self.take_while(is_literal));
        while self.expect("''").is_some() {
            text.to_mut().extend(["'", self.take_while(is_literal)]);
        }
        self.expect("'").map(|()| text)
    }

    fn double_quoted(&mut self) -> Option<Cow<'a, str>> {
        let is_literal = |byte| is_printable(byte) && !matches!(byte, b'"' | b'\\');
        self.expect("\"")?;
        let mut text = Cow::from(self.take_while(is_literal));
        while self.expect("\\n").is_some() {
            text.to_mut().extend(["\n", self.take_while(is_literal)]);
        }
        self.expect("\"").map(|()| text)
    }

    fn expect(&mut self, text: &str) -> Option<()> {
        self.0 = self.0.strip_prefix(text)?;
        Some(())
    }

    /// `is_wanted` accepts only ASCII, so that no character is split.
    fn take_while(&mut self, is_wanted: impl Fn(u8) -> bool) -> &'a str {
        let taken;
        (taken, self.0) = self.0.split_at(self.0.bytes().position(|byte| !is_wanted(byte)).unwrap_or(self.0.len()));
        taken
    }
}

fn is_word(byte: u8) -> bool {
    static IS_WORD: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0_u8;
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
            byte += 1;
        }
        table
    };
    IS_WORD[usize::from(byte)]
}

fn is_printable(byte: u8) -> bool {
    matches!(byte, b' '..=b'~')
}
