//! Reads one line, a token at a time.

use std::str::FromStr;

use super::{Error, Position};

pub struct Tokens<'a> {
    /// Never starts with white space.
    rest: &'a str,
    at: Position,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, line: usize) -> Self {
        let code = text.split_once(';').map_or(text, |(code, _comment)| code);
        let mut tokens = Self { rest: code.trim_end(), at: Position { line, column: 1 } };
        tokens.advance(0);
        tokens
    }

    /// Where the next token starts.
    pub fn at(&self) -> Position {
        self.at
    }

    /// A word, a name with its `%` or `@`, a number, `..` or one other character. Empty at the end of the line.
    pub fn peek(&self) -> &'a str {
        let Some(first) = self.rest.chars().next() else { return "" };
        let tail = &self.rest[first.len_utf8()..];
        let after = match first {
            '-' | '0'..='9' => tail.trim_start_matches(|c: char| c.is_ascii_digit()),
            '%' | '@' | 'a'..='z' | 'A'..='Z' => {
                tail.trim_start_matches(|c: char| c.is_alphanumeric() || matches!(c, '_' | '.'))
            }
            '.' => tail.strip_prefix('.').unwrap_or(tail),
            _ => tail,
        };
        &self.rest[..self.rest.len() - after.len()]
    }

    pub fn take(&mut self) -> &'a str {
        let token = self.peek();
        self.advance(token.len());
        token
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        if found {
            self.take();
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Result<(), Error> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&describe(token))) }
    }

    /// A name, without its `%` or `@`.
    pub fn name(&mut self, sigil: char) -> Result<String, Error> {
        let name = self.peek().strip_prefix(sigil).filter(|name| !name.is_empty());
        let name = name.ok_or_else(|| self.expected(&format!("a name such as `{sigil}x`")))?;
        self.take();
        Ok(name.into())
    }

    pub fn number<T: FromStr>(&mut self, wanted: &str, allowed: impl FnOnce(&T) -> bool) -> Result<T, Error> {
        let number = self.peek().parse().ok().filter(allowed).ok_or_else(|| self.expected(wanted))?;
        self.take();
        Ok(number)
    }

    /// `(ITEM, ITEM)`
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        self.expect("(")?;
        let mut items = Vec::new();
        while !self.eat(")") {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected("`,` or `)`"));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn expected(&self, wanted: &str) -> Error {
        self.at.error(format!("expected {wanted}, found {}", describe(self.peek())))
    }

    fn advance(&mut self, bytes: usize) {
        let rest = self.rest[bytes..].trim_start();
        self.at.column += self.rest[..self.rest.len() - rest.len()].chars().count();
        self.rest = rest;
    }
}

fn describe(token: &str) -> String {
    if token.is_empty() { "the end of the line".into() } else { format!("`{}`", token.escape_debug()) }
}
