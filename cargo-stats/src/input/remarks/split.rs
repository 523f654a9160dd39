//! Finds the records in a file, each from `--- !Kind` to `...`. What lies between them is taken for a log.

use std::io::{BufRead, Read};

use crate::dataset::remark::ParsedKind;
use crate::input::fault::ReadError;
use crate::input::text;

/// The limit on the size of a record, and of any line.
const MAX_MEBIBYTES: usize = 16;
const MAX_BYTES: usize = MAX_MEBIBYTES << 20;
const HEADER: &str = "--- !";
const END: &str = "...";
const CUT_SHORT: &str = "this remark has no closing `...`, so the file was cut short: write it again";

pub struct YamlDocument {
    pub kind: ParsedKind,
    /// The line number of its header.
    pub line: u64,
    /// The lines between the header and the end.
    pub body: String,
}

pub struct Records<R> {
    reader: R,
    buffer: String,
    line: u64,
    has_record: bool,
    first_other_line: Option<u64>,
}

/// What a log has put before a record's header, and so before each of its lines.
struct Margin {
    is_decorated: bool,
    indentation: String,
}

impl<R: BufRead> Records<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, buffer: String::new(), line: 0, has_record: false, first_other_line: None }
    }

    pub fn next(&mut self) -> Result<Option<YamlDocument>, ReadError> {
        let Some((kind, margin)) = self.header()? else { return Ok(None) };
        let mut record = YamlDocument { kind, line: self.line, body: String::with_capacity(1024) };
        while self.advance()? {
            let raw = self.buffer.trim_end_matches(['\n', '\r']);
            let line = if margin.is_decorated || raw.contains('\x1b') { text::clean(raw) } else { raw.into() };
            let line = line.strip_prefix(&margin.indentation).unwrap_or(&line);
            if line.trim_end() == END {
                // The parser would take one for the end of its input.
                if record.body.contains('\0') {
                    return Err(ReadError::at(record.line, "this remark holds a NUL byte, so the file is damaged"));
                }
                return Ok(Some(record));
            }
            if line.starts_with(HEADER) {
                break;
            }
            record.body.push_str(line);
            // LLVM leaves out a block's indentation, which YAML needs if the text itself starts with a space.
            if line.starts_with("  - ") && line.ends_with("  |") {
                record.body.push('2');
            }
            record.body.push('\n');
            if record.body.len() > MAX_BYTES {
                return Err(ReadError::at(
                    record.line,
                    format!("this remark is over the limit of {MAX_MEBIBYTES} MiB"),
                ));
            }
        }
        Err(ReadError::at(record.line, CUT_SHORT))
    }

    fn header(&mut self) -> Result<Option<(ParsedKind, Margin)>, ReadError> {
        while self.advance()? {
            let raw = self.buffer.trim_end_matches(['\n', '\r']);
            let line = if raw.starts_with(HEADER) && !raw.contains('\x1b') { raw.into() } else { text::clean(raw) };
            let content = line.trim();
            if let Some(tag) = content.strip_prefix(HEADER) {
                if tag.contains('\r') {
                    return Err(ReadError::at(self.line, "lines end in CR alone: convert them to LF or CRLF"));
                }
                let kind = ParsedKind::from_tag(tag).ok_or_else(|| {
                    ReadError::at(
                        self.line,
                        format!("`!{:.40}` is not a kind of remark", tag.escape_debug().to_string()),
                    )
                })?;
                let indentation = line[..line.len() - line.trim_start().len()].to_owned();
                self.has_record = true;
                return Ok(Some((kind, Margin { is_decorated: line != raw, indentation })));
            }
            match content {
                "" => {}
                END => return Err(ReadError::at(self.line, "a remark ends here, but its `--- !Kind` line is missing")),
                _ if !self.buffer.ends_with('\n') && HEADER.starts_with(content) => {
                    return Err(ReadError::at(self.line, CUT_SHORT));
                }
                _ if self.line == 1 && content.starts_with("RMRK") => {
                    return Err(ReadError::at(
                        1,
                        "these remarks are binary: run `llvm-remarkutil bitstream2yaml` first",
                    ));
                }
                _ => self.first_other_line = self.first_other_line.or(Some(self.line)),
            }
        }
        // A compiler with nothing to remark on writes an empty file.
        match self.first_other_line {
            Some(line) if !self.has_record => Err(ReadError::at(
                line,
                "not remarks: no line is like `--- !Passed`. \
                 Save them with RUST_REMARKS_FILE, or with clang's -fsave-optimization-record",
            )),
            _ => Ok(None),
        }
    }

    /// Reads a line into the buffer. False at the end of the file.
    fn advance(&mut self) -> Result<bool, ReadError> {
        self.buffer.clear();
        self.line += 1;
        match (&mut self.reader).take(MAX_BYTES as u64 + 1).read_line(&mut self.buffer) {
            Ok(length @ ..=MAX_BYTES) => Ok(length > 0),
            Ok(_) => Err(ReadError::at(self.line, format!("this line is over the limit of {MAX_MEBIBYTES} MiB"))),
            Err(error) => Err(ReadError::at(self.line, error.to_string())),
        }
    }
}
