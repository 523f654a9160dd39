//! LLVM's JSON: an object of `"group.name": number`. It is read by hand, for speed and to keep numbers exact.

use std::borrow::Cow;

use super::number;

/// A key, and its value in billionths.
pub type Member<'a> = (Cow<'a, str>, i128);

/// What is wrong, and how many bytes from the end of the text.
pub struct Flaw {
    pub remaining: usize,
    pub cause: &'static str,
}

/// Every member of the one object in `text`, in order. A key may be repeated.
pub fn members(text: &str) -> Result<Vec<Member<'_>>, Flaw> {
    let mut members = Vec::with_capacity(text.len() / 32);
    let mut rest = after(b'{', text).ok_or_else(|| flaw(text, "expected `{`"))?;
    if !rest.starts_with('}') {
        loop {
            let (key, tail) = string(rest).ok_or_else(|| flaw(rest, "expected a key in double quotes"))?;
            let tail = after(b':', tail).ok_or_else(|| flaw(tail, "expected `:` after the key"))?;
            let (value, tail) = number::leading(tail).ok_or_else(|| flaw(tail, "expected a number below 10^21"))?;
            members.push((key, value));
            match after(b',', tail) {
                Some(tail) => rest = tail,
                None => break rest = tail,
            }
        }
    }
    match after(b'}', rest) {
        Some("") => Ok(members),
        Some(extra) => Err(flaw(extra, "expected nothing after `}`")),
        None => Err(flaw(rest, "expected `,` or `}` after the number")),
    }
}

/// Whether every key has a group, as LLVM's do.
pub fn are_statistics(members: &[Member<'_>]) -> bool {
    members.iter().all(|(key, _)| memchr::memchr(b'.', key.as_bytes()).is_some())
}

fn flaw(rest: &str, cause: &'static str) -> Flaw {
    Flaw { remaining: rest.len(), cause }
}

/// What follows a punctuation mark, which may have spaces on both sides.
#[inline]
fn after(mark: u8, text: &str) -> Option<&str> {
    Some(text.trim_ascii_start().strip_prefix(char::from(mark))?.trim_ascii_start())
}

#[inline]
fn string(text: &str) -> Option<(Cow<'_, str>, &str)> {
    let inside = text.strip_prefix('"')?;
    let end = plain_length(inside.as_bytes());
    if *inside.as_bytes().get(end)? == b'"' {
        return Some((Cow::Borrowed(&inside[..end]), &inside[end + 1..]));
    }
    let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
    Some((Cow::Owned(strings.next()?.ok()?), &text[strings.byte_offset()..]))
}

/// How many bytes come before a quote, a backslash or a control character.
#[inline]
fn plain_length(bytes: &[u8]) -> usize {
    const EACH: u64 = u64::MAX / 0xff;
    // Sets the top bit of the first byte that is below `limit`, and of none before it.
    let below = |word: u64, limit: u64| word.wrapping_sub(EACH * limit) & !word & (EACH * 0x80);
    let mut length = 0;
    while let Some(chunk) = bytes[length..].first_chunk() {
        let word = u64::from_le_bytes(*chunk);
        let equal = |byte: u8| below(word ^ (EACH * u64::from(byte)), 1);
        match equal(b'"') | equal(b'\\') | below(word, 0x20) {
            0 => length += 8,
            found => return length + found.trailing_zeros() as usize / 8,
        }
    }
    length + bytes[length..].iter().take_while(|byte| !matches!(byte, b'"' | b'\\' | ..0x20)).count()
}
