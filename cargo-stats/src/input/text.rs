//! Text as people save it: in any Unicode encoding, and with what terminals and CI logs add to each line.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;
use regex::Regex;

use super::{committed, files};

/// Opens a file, `REV:PATH`, or standard input for `-`, as UTF-8. A byte order mark may choose another encoding, and what is not
/// valid becomes U+FFFD.
pub fn open(path: &Path) -> Result<impl BufRead + Send + use<>> {
    let bytes: Box<dyn Read + Send> = if files::is_standard_input(path) {
        Box::new(io::stdin())
    } else if let Some((revision, file)) = committed::split(path) {
        Box::new(committed::open(revision, file)?)
    } else {
        Box::new(File::open(path).with_context(|| files::name(path))?)
    };
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(Some(encoding_rs::UTF_8)).bom_override(true);
    Ok(BufReader::new(decoder.build_with_buffer(bytes, vec![0; 32 << 10])?))
}

/// A remark may name any path, so only a plain file of a sane size is read.
pub fn read_source(path: &Path) -> io::Result<String> {
    if !path.metadata().map(|it| it.is_file() && it.len() <= super::fault::MAX_BYTES as u64)? {
        return Err(io::Error::other("it is not a plain file of up to 64 MiB"));
    }
    io::read_to_string(open(path).map_err(io::Error::other)?)
}

static TIMESTAMP: LazyLock<Regex> = LazyLock::new(|| {
    let time = r"(?:\d{4}-\d\d-\d\d[T\x20])? \d\d:\d\d:\d\d (?:[.,]\d+)? (?:Z|[+-]\d\d:?\d\d)?";
    let pattern = format!(
        r"(?x) ^ (?:
            (?:[^\t]+\t[^\t]+\t\u{{feff}}?)? {time} (?:\x20\d\d[OE])?  # `gh run view` adds the job, GitLab the stream
            | \[ {time} \]
            | \#\d+\x20\d+\.\d+                                        # docker build
        ) (?:[\x20\t]|$)"
    );
    Regex::new(&pattern.replace(r"\d", "[0-9]")).expect("the pattern is valid")
});

/// A line without its ending, colour codes and CI timestamp. Its own indentation stays.
pub fn clean(line: &str) -> Cow<'_, str> {
    // Joined files have a byte order mark at each seam.
    let line = line.trim_end_matches(['\n', '\r']).trim_start_matches('\u{feff}');
    if line.contains('\x1b') {
        Cow::Owned(without_timestamp(&anstream::adapter::strip_str(line).to_string()).into())
    } else {
        Cow::Borrowed(without_timestamp(line))
    }
}

/// True only if [`clean`] would change none of these lines, as in JSON that no log has held.
pub fn is_clean(lines: &str) -> bool {
    let bytes = lines.as_bytes();
    let is_plain_start = |byte: u8| (byte == b' ') | (byte == b'\t') | (byte == b'{') | (byte == b'}');
    // With no early exit, this takes many bytes at a time.
    let pairs = bytes.iter().zip(bytes.get(1..).unwrap_or_default());
    let starts_plainly = pairs.fold(true, |all, (before, byte)| all & ((*before != b'\n') | is_plain_start(*byte)));
    starts_plainly
        && bytes.first().is_none_or(|first| is_plain_start(*first))
        && memchr::memchr2(b'\r', 0x1b, bytes).is_none()
}

fn without_timestamp(line: &str) -> &str {
    if line.starts_with([' ', '\t']) {
        return line;
    }
    TIMESTAMP.find(line).map_or(line, |timestamp| &line[timestamp.end()..])
}
