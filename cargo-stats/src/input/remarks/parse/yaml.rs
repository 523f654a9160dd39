//! Any YAML that holds a remark. No tree is built: nothing recurses, and no alias is expanded.

use std::str::Chars;

use yaml_rust2::parser::{Event, Parser};

use crate::dataset::remark::{Argument, ParsedKind, ParsedLocation, ParsedRemark};
use crate::input::fault::ReadError;
use crate::input::remarks::split::YamlDocument;

/// For fields that a later LLVM may add. Today's go three deep.
const MAX_DEPTH: usize = 32;

type Result<T> = std::result::Result<T, ReadError>;

pub fn remark(record: &YamlDocument) -> Result<ParsedRemark<'static>> {
    YamlEvents { parser: Parser::new_from_str(&record.body), header: record.line, line: record.line }
        .remark(record.kind)
}

struct YamlEvents<'a> {
    parser: Parser<Chars<'a>>,
    /// The line of the file that comes before the parser's first.
    header: u64,
    /// The line of the last event.
    line: u64,
}

impl YamlEvents<'_> {
    fn remark(mut self, kind: ParsedKind) -> Result<ParsedRemark<'static>> {
        let opening = [self.next()?, self.next()?];
        if opening[1] != Event::DocumentStart || !matches!(self.next()?, Event::MappingStart(..)) {
            return Err(ReadError::at(self.header, "the remark has no fields"));
        }
        let mut pass = None;
        let mut name = None;
        let mut function = None;
        let mut location = None;
        let mut hotness = None;
        let mut arguments = None;
        while let Some(key) = self.key()? {
            let line = self.line;
            let is_repeated = match &*key {
                "Pass" => pass.replace(self.identifier(&key)?).is_some(),
                "Name" => name.replace(self.identifier(&key)?).is_some(),
                "Function" => function.replace(self.text(&key)?).is_some(),
                "DebugLoc" => location.replace(self.location()?).is_some(),
                "Hotness" => hotness.replace(self.number(&key)?).is_some(),
                "Args" => arguments.replace(self.arguments()?).is_some(),
                _ => self.skip().map(|()| false)?,
            };
            if is_repeated {
                return Err(ReadError::at(line, format!("a second `{key}`: was the remark before it cut short?")));
            }
        }
        if [self.next()?, self.next()?] != [Event::DocumentEnd, Event::StreamEnd] {
            return Err(self.fault("expected `...`, the end of the remark"));
        }
        let require = |field: Option<String>, key| {
            field.map(Into::into).ok_or_else(|| ReadError::at(self.header, format!("the remark has no `{key}`")))
        };
        Ok(ParsedRemark {
            kind,
            pass: require(pass, "Pass")?,
            name: require(name, "Name")?,
            function: require(function, "Function")?,
            location,
            hotness,
            arguments: arguments.unwrap_or_default(),
        })
    }

    fn location(&mut self) -> Result<ParsedLocation> {
        const SHAPE: &str = "`DebugLoc` must have `File`, `Line` and `Column`";
        let Event::MappingStart(..) = self.next()? else { return Err(self.fault(SHAPE)) };
        let mut file = None;
        let mut line = None;
        let mut column = None;
        while let Some(key) = self.key()? {
            match &*key {
                "File" => file = Some(self.text(&key)?),
                "Line" => line = Some(self.number(&key)?),
                "Column" => column = Some(self.number(&key)?),
                // LLVM does not quote `a,b.c`, so YAML takes `b.c` for a key with no value.
                _ => match (self.text(&key)?.is_empty(), &mut file) {
                    (true, Some(file)) => file.extend([",", &key]),
                    _ => continue,
                },
            }
        }
        match (file, line, column) {
            (Some(file), Some(line), Some(column)) => Ok(ParsedLocation { file, line, column }),
            _ => Err(self.fault(SHAPE)),
        }
    }

    fn arguments(&mut self) -> Result<Vec<Argument<'static>>> {
        const SHAPE: &str = "`Args` must be a list of `- key: value`";
        let Event::SequenceStart(..) = self.next()? else { return Err(self.fault(SHAPE)) };
        let mut arguments = Vec::with_capacity(16);
        loop {
            match self.next()? {
                Event::SequenceEnd => return Ok(arguments),
                Event::MappingStart(..) => {}
                _ => return Err(self.fault(SHAPE)),
            }
            while let Some(key) = self.key()? {
                if key == "DebugLoc" {
                    self.skip()?;
                } else {
                    let value = self.text(&key)?;
                    arguments.push(Argument { key: key.into(), value: value.into() });
                }
            }
        }
    }

    /// `None` at the end of the mapping.
    fn key(&mut self) -> Result<Option<String>> {
        match self.next()? {
            Event::Scalar(key, ..) => Ok(Some(key)),
            Event::MappingEnd => Ok(None),
            _ => Err(self.fault("a key must be text")),
        }
    }

    fn text(&mut self, key: &str) -> Result<String> {
        match self.next()? {
            Event::Scalar(text, ..) => Ok(text),
            _ => Err(self.fault(format!("`{key:.40}` must be text"))),
        }
    }

    /// Text copied from a web page is padded with no-break spaces, which YAML keeps.
    fn identifier(&mut self, key: &str) -> Result<String> {
        let text = self.text(key)?;
        Ok(if text.trim().len() == text.len() { text } else { text.trim().into() })
    }

    fn number(&mut self, key: &str) -> Result<u64> {
        let text = self.text(key)?;
        text.parse().map_err(|_| self.fault(format!("`{key}` must be a whole number below 2^64, not `{text:.40}`")))
    }

    fn skip(&mut self) -> Result<()> {
        let mut depth = 0;
        loop {
            match self.next()? {
                Event::MappingStart(..) | Event::SequenceStart(..) => depth += 1,
                Event::MappingEnd | Event::SequenceEnd => depth -= 1,
                _ => {}
            }
            match depth {
                0 => return Ok(()),
                1..=MAX_DEPTH => {}
                _ => return Err(self.fault(format!("a field nests more than {MAX_DEPTH} deep"))),
            }
        }
    }

    fn next(&mut self) -> Result<Event> {
        let (event, mark) = self.parser.next_token().map_err(|error| {
            ReadError::at(self.header + error.marker().line() as u64, format!("bad YAML: {}", error.info()))
        })?;
        self.line = self.header + mark.line() as u64;
        match event {
            Event::Alias(_) => Err(self.fault("YAML aliases are not read: write the value out")),
            event => Ok(event),
        }
    }

    fn fault(&self, cause: impl Into<String>) -> ReadError {
        ReadError::at(self.line, cause)
    }
}
