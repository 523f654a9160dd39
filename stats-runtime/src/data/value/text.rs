//! Users' text on its way out. Every format asks here which characters must not be written as they are.

use alloc::borrow::Cow;
use alloc::string::String;

/// Whether the character could start a line, drive a terminal, or reorder the text around it.
#[inline]
pub fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text, with each unprintable character as Rust would escape it.
#[inline]
#[must_use]
pub fn printable(text: &str) -> Cow<'_, str> {
    escape(text, is_unprintable)
}

/// As [`printable`], but tabs stay, as they do in LLVM's lines.
#[inline]
pub fn one_line(text: &str) -> Cow<'_, str> {
    escape(text, |character| character != '\t' && is_unprintable(character))
}

#[cfg_attr(not(feature = "_live"), inline)]
fn escape(text: &str, is_escaped: fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(is_escaped) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::new();
    for character in text.chars() {
        if is_escaped(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    Cow::Owned(escaped)
}
