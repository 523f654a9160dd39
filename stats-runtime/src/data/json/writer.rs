//! The one place that spells JSON: its punctuation, its escapes and its numbers.

use core::fmt::{self, Display, Write};

use crate::data::value::text::is_unprintable;

/// Writes one JSON value piece by piece, on one line unless told otherwise.
///
/// It neither allocates nor buffers, so a signal handler may use it. After an error it writes nothing more, and
/// [`finish`](Self::finish) returns that error.
pub struct JsonWriter<'a> {
    out: &'a mut dyn Write,
    result: fmt::Result,
    /// A value was the last thing written, so the next key or value needs a comma.
    is_after_value: bool,
}

impl<'a> JsonWriter<'a> {
    #[inline]
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { out, result: Ok(()), is_after_value: false }
    }

    #[inline]
    pub fn finish(&self) -> fmt::Result {
        self.result
    }

    /// Starts a member of an object. Its value must come next.
    pub fn key(&mut self, key: impl Display) -> &mut Self {
        self.quoted(&key).colon()
    }

    pub fn text(&mut self, text: impl Display) {
        self.quoted(&text);
    }

    /// One copy serves every field, which keeps a program small.
    #[cfg_attr(not(feature = "_live"), inline)]
    #[cfg_attr(feature = "_live", inline(never))]
    fn quoted(&mut self, text: &dyn Display) -> &mut Self {
        self.open('"');
        self.write(|out| write!(Escaper(out), "{text}"));
        self.close('"');
        self
    }

    /// As [`text`](Self::text), without the cost of formatting.
    #[cfg_attr(not(feature = "_live"), inline)]
    pub fn str(&mut self, text: &str) -> &mut Self {
        self.open('"');
        self.write(|out| Escaper(out).write_str(text));
        self.close('"');
        self
    }

    /// Makes a key of the string that was just written.
    #[cfg_attr(not(feature = "_live"), inline)]
    pub fn colon(&mut self) -> &mut Self {
        self.verbatim(": ");
        self.is_after_value = false;
        self
    }

    /// Most parsers would round an integer that needs more than 64 bits, so such a one becomes a string.
    pub fn integer(&mut self, integer: impl Into<i128>) {
        let integer = integer.into();
        match (u64::try_from(integer), i64::try_from(integer)) {
            (Ok(unsigned), _) => self.value(|out| write_digits(out, unsigned)),
            (_, Ok(negative)) => self.raw(negative),
            _ => self.text(integer),
        }
    }

    /// Writes something that already displays as JSON, such as a `bool`.
    pub fn raw(&mut self, json: impl Display) {
        self.value(|out| write!(out, "{json}"));
    }

    pub fn object(&mut self, members: impl FnOnce(&mut Self)) {
        self.open('{');
        members(self);
        self.close('}');
    }

    pub fn array(&mut self, items: impl FnOnce(&mut Self)) {
        self.open('[');
        items(self);
        self.close(']');
    }

    /// Puts the next key or value on a new line. `start` is the line break and the indentation.
    #[cfg_attr(not(feature = "_live"), inline)]
    pub fn line(&mut self, start: &str) -> &mut Self {
        if core::mem::take(&mut self.is_after_value) {
            self.write(|out| out.write_char(','));
        }
        self.verbatim(start);
        self
    }

    /// Writes text with no comma and no escapes, such as the line break before a closing bracket.
    #[cfg_attr(not(feature = "_live"), inline)]
    pub fn verbatim(&mut self, text: &str) {
        self.write(|out| out.write_str(text));
    }

    #[cfg_attr(not(feature = "_live"), inline)]
    fn open(&mut self, opening: char) {
        self.value(|out| out.write_char(opening));
        self.is_after_value = false;
    }

    #[cfg_attr(not(feature = "_live"), inline)]
    fn close(&mut self, closing: char) {
        self.write(|out| out.write_char(closing));
        self.is_after_value = true;
    }

    fn value(&mut self, write: impl FnOnce(&mut dyn Write) -> fmt::Result) {
        if core::mem::replace(&mut self.is_after_value, true) {
            self.verbatim(", ");
        }
        self.write(write);
    }

    fn write(&mut self, write: impl FnOnce(&mut dyn Write) -> fmt::Result) {
        self.result = self.result.and_then(|()| write(self.out));
    }
}

/// Most counts have three digits or fewer, and `Display` takes several times as long over those.
#[inline]
pub fn write_digits(out: &mut (impl Write + ?Sized), number: u64) -> fmt::Result {
    let digit = |digit: u64| char::from(b'0' + digit as u8);
    match number {
        ..10 => out.write_char(digit(number)),
        10..100 => out.write_char(digit(number / 10)).and_then(|()| out.write_char(digit(number % 10))),
        100..1000 => {
            [number / 100, number / 10 % 10, number % 10].into_iter().try_for_each(|it| out.write_char(digit(it)))
        }
        _ => write!(out, "{number}"),
    }
}

/// Which bytes need no escape. Names are short, and for those a table is twice as quick as comparisons.
const IS_PLAIN: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], b' ');
    while byte <= b'~' {
        table[byte as usize] = byte != b'"' && byte != b'\\';
        byte += 1;
    }
    table
};

/// Passes text on as the inside of a JSON string.
struct Escaper<'a>(&'a mut dyn Write);

impl Write for Escaper<'_> {
    #[cfg_attr(not(feature = "_live"), inline)]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if text.bytes().fold(true, |all, byte| all & IS_PLAIN[usize::from(byte)]) {
            return self.0.write_str(text);
        }
        text.chars().try_for_each(|character| match character {
            '"' => self.0.write_str("\\\""),
            '\\' => self.0.write_str("\\\\"),
            '\n' => self.0.write_str("\\n"),
            '\r' => self.0.write_str("\\r"),
            '\t' => self.0.write_str("\\t"),
            _ if is_unprintable(character) => write!(self.0, "\\u{:04x}", u32::from(character)),
            _ => self.0.write_char(character),
        })
    }
}
