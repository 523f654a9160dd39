//! Finds the `Stats-Accept` trailers of a commit's message.
//!
//! Git reads trailers only in the last paragraph, but a squash leaves them anywhere, indented or as items of a list.
//! So we gather them into one paragraph, and let Git parse and unfold that.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::git::{git, output, with_input};

pub const TOKEN: &str = "Stats-Accept";
/// Below this, the message that Git gives a hook has the diff of `git commit --verbose`.
const SCISSORS: &str = "------------------------ >8 ------------------------";

/// The start of any trailer, after the indentation and bullets that a squash may have added.
static TRAILER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^([\s*-]*)[A-Za-z0-9][A-Za-z0-9-]*[ \t]*:").expect("the pattern is valid"));

/// The value of each `Stats-Accept` trailer, unfolded onto one line.
pub fn values(message: &str) -> Result<Vec<String>> {
    if !may_be_in(message) {
        return Ok(Vec::new());
    }
    let mut parser = git(Path::new("."));
    // The verdict must not depend on how someone has configured Git.
    parser.args(["-c", "trailer.separators=:", "interpret-trailers", "--parse", "--no-divider"]);
    let trailers = output(with_input(&mut parser, &format!("Subject\n\n{}", gather(message)))?)?;
    Ok(trailers.lines().filter_map(value_of).map(|value| value.trim().into()).collect())
}

/// A quick test, which saves starting Git for most messages.
pub fn may_be_in(message: &str) -> bool {
    message.as_bytes().windows(TOKEN.len()).any(|word| word.eq_ignore_ascii_case(TOKEN.as_bytes()))
}

/// What follows the colon, if this line is one of our trailers.
pub fn value_of(line: &str) -> Option<&str> {
    let (token, value) = line.split_once(':')?;
    token.trim().eq_ignore_ascii_case(TOKEN).then_some(value)
}

/// The lines that Git would keep of a message that it has given to a hook.
pub(super) fn without_comments(message: &str) -> impl Iterator<Item = &str> {
    message.lines().take_while(|line| !line.ends_with(SCISSORS)).filter(|line| !line.starts_with('#'))
}

/// Our trailers at the left margin, each followed by the lines that continue it.
fn gather(message: &str) -> String {
    /// The trailer that the next line may continue.
    struct Open {
        indent: usize,
        /// Where its token starts, which is after any bullet.
        column: usize,
        is_ours: bool,
    }
    let mut paragraph = String::new();
    let mut open = None::<Open>;
    for line in without_comments(message) {
        let text = line.trim();
        let indent = line.len() - line.trim_start().len();
        let column = TRAILER.captures(line).map(|found| found[1].len());
        let continued = open.as_ref().filter(|open| match column {
            Some(column) => column == indent && indent > open.column,
            // A wrapped `=AMOUNT` or `@CASE` continues the trailer even without indentation, since losing it would
            // accept more.
            None => !text.is_empty() && indent > open.indent || text.starts_with(['=', '@']),
        });
        let (margin, text) = match (continued, column) {
            (Some(_), _) => (" ", text),
            (None, Some(column)) => {
                open = Some(Open { indent, column, is_ours: value_of(&line[column..]).is_some() });
                ("", &line[column..])
            }
            (None, None) => {
                open = None;
                continue;
            }
        };
        if open.as_ref().is_some_and(|open| open.is_ours) {
            paragraph.extend([margin, text, "\n"]);
        }
    }
    paragraph
}
