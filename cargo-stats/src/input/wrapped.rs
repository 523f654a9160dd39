//! Recognizes a report that a logger has wrapped in text of its own. It cannot be read, and must not be passed over.

use std::sync::LazyLock;

use regex::Regex;

const PREFIXED: &str = "this report's lines have a prefix, so it is not read; remove that, as `cut` or `sed` can";

const QUOTED: &str = "this report is quoted inside another format, so it is not read; take it out, as `jq -j .log` \
    does for Docker's logs";

/// The title of LLVM's text, the first field of a record, or a row of LLVM's JSON, after something else.
static PREFIXED_REPORT: LazyLock<Regex> = LazyLock::new(|| {
    any_of([
        r"\.\.\. Statistics Collected \.\.\.",
        r#""format": ?"stats-record""#,
        r#"(?:\s|#011)"[^"\s]+\.[^"]+": -?[0-9][0-9.e+-]*,?$"#,
    ])
});

/// The same three within a quoted string. Quotes are escaped by a backslash, by doubling or as in XML.
static QUOTED_REPORT: LazyLock<Regex> = LazyLock::new(|| {
    let quote = r#"(?:\\+"|""|&quot;|&#34;)"#;
    any_of([
        r"\.\.\. Statistics Collected \.\.\.",
        &format!("{quote}format{quote}: ?{quote}stats-record"),
        &format!(r#"(?:\t|\\t|\\u0009|&#x?9;|^){quote}[^"\s]+\.[^"]+?{quote}: -?[0-9]"#),
    ])
});

/// Why a line is not read, if it is a part of a report with something before it.
pub fn prefixed(line: &str) -> Option<&'static str> {
    PREFIXED_REPORT.is_match(line).then_some(PREFIXED)
}

/// Why some text is not read, if a string in it has a part of a report.
pub fn quoted(text: &str) -> Option<&'static str> {
    QUOTED_REPORT.is_match(text).then_some(QUOTED)
}

fn any_of(patterns: [&str; 3]) -> Regex {
    Regex::new(&patterns.join("|")).expect("the pattern is valid")
}
