//! Splits Rust source into tokens. Any text is accepted: what is not Rust becomes `Invalid`.

/// What sort of token it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Keywords and raw identifiers too.
    Identifier,
    /// One character: `->` is two tokens.
    Punctuation,
    Comment,
    Number,
    String,
    Char,
    Lifetime,
    /// A stray character, or a comment or literal that never ends.
    Invalid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
}

/// An iterator over the tokens of a text. It skips white space.
pub struct Tokenizer<'a> {
    source: &'a str,
    position: usize,
}

impl<'a> Iterator for Tokenizer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        self.skip_while(char::is_whitespace);
        let start = self.position;
        let class = match self.bump()? {
            '/' if self.eat('/') => self.line_comment(),
            '/' if self.eat('*') => self.block_comment(),
            '"' => self.string(),
            '\'' => self.char_or_lifetime(),
            '0'..='9' => self.number(start),
            first if starts_identifier(first) => self.word(start),
            '\\' | '`' => Class::Invalid,
            first if first.is_ascii_punctuation() => Class::Punctuation,
            _ => Class::Invalid,
        };
        let text = self.since(start);
        Some(Token { class, text })
    }
}

impl<'a> Tokenizer<'a> {
    pub fn new(source: &'a str) -> Self {
        let source = source.strip_prefix('\u{feff}').unwrap_or(source);
        Self { source, position: 0 }
    }

    fn line_comment(&mut self) -> Class {
        self.position += self.rest().lines().next().map_or(0, str::len);
        Class::Comment
    }

    fn block_comment(&mut self) -> Class {
        let mut depth = 1_usize;
        while depth > 0 {
            match self.bump() {
                Some('/') if self.eat('*') => depth += 1,
                Some('*') if self.eat('/') => depth -= 1,
                Some(_) => {}
                None => return Class::Invalid,
            }
        }
        Class::Comment
    }

    /// An identifier, or the literal that it turns out to be the prefix of.
    fn word(&mut self, start: usize) -> Class {
        self.skip_while(continues_identifier);
        match self.since(start) {
            "b" if self.eat('\'') => self.char(),
            "b" | "c" if self.eat('"') => self.string(),
            "r" if self.eat_raw_identifier() => Class::Identifier,
            "r" | "br" | "cr" if self.rest().starts_with(['#', '"']) => self.raw_string(),
            _ => Class::Identifier,
        }
    }

    /// Takes the `#name` of `r#name`.
    fn eat_raw_identifier(&mut self) -> bool {
        let name = self.rest().strip_prefix('#');
        let found = name.is_some_and(|name| name.starts_with(starts_identifier));
        if found {
            self.bump();
            self.skip_while(continues_identifier);
        }
        found
    }

    fn string(&mut self) -> Class {
        loop {
            match self.bump() {
                Some('"') => return Class::String,
                Some('\\') => _ = self.bump(),
                Some(_) => {}
                None => return Class::Invalid,
            }
        }
    }

    fn raw_string(&mut self) -> Class {
        let start = self.position;
        self.skip_while(|c| c == '#');
        let hashes = self.since(start);
        if !self.eat('"') {
            return Class::Invalid;
        }
        while let Some(next) = self.bump() {
            if next == '"' && self.rest().starts_with(hashes) {
                self.position += hashes.len();
                return Class::String;
            }
        }
        Class::Invalid
    }

    /// Only the closing quote tells `'a'` from `'a`.
    fn char_or_lifetime(&mut self) -> Class {
        let mut ahead = self.rest().chars();
        if !ahead.next().is_some_and(starts_identifier) || ahead.next() == Some('\'') {
            return self.char();
        }
        if !(self.eat('r') && self.eat_raw_identifier()) {
            self.skip_while(continues_identifier);
        }
        Class::Lifetime
    }

    /// Gives up at the end of the line, so that a stray quote does not swallow the file.
    fn char(&mut self) -> Class {
        loop {
            self.skip_while(|c| !matches!(c, '\'' | '\\' | '\n'));
            if self.eat('\'') {
                return Class::Char;
            }
            if !self.eat('\\') {
                return Class::Invalid;
            }
            self.bump();
        }
    }

    /// Digits, radix prefix, exponent and type suffix are all identifier characters.
    fn number(&mut self, start: usize) -> Class {
        self.skip_while(continues_identifier);
        if self.since(start).starts_with("0x") {
            return Class::Number; // `0x1e+2` is a sum
        }
        // The dot in `1..2` and `1.max(2)` is not a fraction.
        let after_dot = self.rest().strip_prefix('.');
        if after_dot.is_some_and(|rest| !rest.starts_with(|c| c == '.' || starts_identifier(c))) {
            self.bump();
            self.skip_while(continues_identifier);
        }
        // The last letter of `1usize+2` is not an exponent.
        let mantissa = self.since(start).strip_suffix(['e', 'E']);
        let in_exponent = mantissa.is_some_and(|digits| !digits.ends_with(char::is_alphabetic));
        if in_exponent && (self.eat('+') || self.eat('-')) {
            self.skip_while(continues_identifier);
        }
        Class::Number
    }

    fn rest(&self) -> &'a str {
        &self.source[self.position..]
    }

    fn since(&self, start: usize) -> &'a str {
        &self.source[start..self.position]
    }

    /// Nearly all source is ASCII, which needs no decoding.
    #[inline]
    fn peek(&self) -> Option<char> {
        match *self.source.as_bytes().get(self.position)? {
            byte if byte.is_ascii() => Some(byte.into()),
            _ => self.rest().chars().next(),
        }
    }

    fn bump_if(&mut self, wanted: impl Fn(char) -> bool) -> Option<char> {
        let next = self.peek().filter(|&next| wanted(next))?;
        self.position += next.len_utf8();
        Some(next)
    }

    fn bump(&mut self) -> Option<char> {
        self.bump_if(|_| true)
    }

    fn eat(&mut self, expected: char) -> bool {
        self.bump_if(|next| next == expected).is_some()
    }

    fn skip_while(&mut self, wanted: impl Fn(char) -> bool) {
        while self.bump_if(&wanted).is_some() {}
    }
}

// Letters and digits of any script: close to Unicode's XID classes, without their tables.
fn starts_identifier(c: char) -> bool {
    c == '_' || c.is_alphabetic()
}

fn continues_identifier(c: char) -> bool {
    c == '_' || c.is_alphanumeric()
}
