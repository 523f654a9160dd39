//! How the values of one key merge, in the formats that do not say.

use std::sync::LazyLock;

use regex::Regex;

const HEADING: &str = "Reading LLVM's formats and plain numbers";

#[derive(clap::Args, Clone, Default)]
#[group(id = "merges")]
pub struct Merges {
    /// Merge the keys that match by keeping the largest value
    #[arg(long, value_name = "REGEX", help_heading = HEADING)]
    max: Vec<Regex>,
    /// Merge the keys that match by keeping the smallest value
    #[arg(long, value_name = "REGEX", help_heading = HEADING)]
    min: Vec<Regex>,
    /// Add up the keys that match, even if a name suggests a maximum, or two files may hold the same work
    #[arg(long, value_name = "REGEX", help_heading = HEADING)]
    sum: Vec<Regex>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Merge {
    Max,
    Min,
    Sum,
}

impl Merges {
    /// What the flags say of a key. `--max` and `--min` come first, so that `--sum .` stands for all the rest.
    pub fn stated(&self, key: &str) -> Option<Merge> {
        let flags = [(&self.max, Merge::Max), (&self.min, Merge::Min), (&self.sum, Merge::Sum)];
        flags.into_iter().find(|(patterns, _)| patterns.iter().any(|it| it.is_match(key))).map(|(_, merge)| merge)
    }

    /// The flags, to be typed again.
    pub fn words(&self) -> Vec<String> {
        let flags = [("--max", &self.max), ("--min", &self.min), ("--sum", &self.sum)];
        flags.into_iter().flat_map(|(flag, all)| all.iter().flat_map(move |it| [flag.into(), it.to_string()])).collect()
    }
}

static MAXIMUM: LazyLock<Regex> = LazyLock::new(|| word(&["Max", "Maximum", "Peak", "Largest", "Longest"]));
static MINIMUM: LazyLock<Regex> = LazyLock::new(|| word(&["Min", "Minimum", "Smallest", "Shortest"]));
/// As in `maxrss`. A name that merely starts with `min` is too often another word, such as `minified`.
static RUN_TOGETHER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("(?i)(^|[^a-z])(max|peak)").expect("the pattern is valid"));

/// Matches one of these capitalized words, in prose or in any style of name.
fn word(words: &[&str]) -> Regex {
    let any = words.join("|");
    let lower = any.to_lowercase();
    let upper = any.to_uppercase();
    Regex::new(&format!("({any})([^a-z]|$)|(^|[^A-Za-z])(({lower})([^a-z]|$)|({upper})([^A-Z]|$))"))
        .expect("the pattern is valid")
}

/// The extreme that a name suggests, as `MaxPartitionsPerAlloca` does.
pub fn suggested_by(name: &str) -> Option<Merge> {
    // Such as `NumMaxBlockCountReached`. After a dot comes a part, as in a histogram's `NumUses.max`.
    let is_count = ["Num", "NUM_"].iter().any(|prefix| name.starts_with(prefix)) && !name.contains(['.', ' ']);
    if is_count {
        None
    } else if MAXIMUM.is_match(name) || RUN_TOGETHER.is_match(name) && !name.to_lowercase().contains("maximi") {
        Some(Merge::Max)
    } else {
        MINIMUM.is_match(name).then_some(Merge::Min)
    }
}
