//! The arguments that a test binary is given.

use std::env;
use std::ffi::OsString;

/// libtest's options that take a value.
const VALUED: [&str; 7] = ["--skip", "--test-threads", "--format", "--color", "--logfile", "--shuffle-seed", "-Z"];

/// libtest's arguments, each with its value.
#[derive(Default)]
pub struct LibtestArguments(Vec<(String, Option<String>)>);

impl LibtestArguments {
    pub fn new(arguments: &[OsString]) -> Self {
        let mut words = arguments.iter().map(|word| word.to_string_lossy().into_owned());
        let pairs = std::iter::from_fn(|| {
            let word = words.next()?;
            Some(match word.split_once('=').filter(|(name, _)| VALUED.contains(name)) {
                Some((name, value)) => (name.into(), Some(value.into())),
                None if VALUED.contains(&&*word) => (word, words.next()),
                None => (word, None),
            })
        });
        Self(pairs.collect())
    }

    pub fn has(&self, names: &[&str]) -> bool {
        self.0.iter().any(|(name, _)| names.contains(&&**name))
    }

    pub fn words(&self, keep: fn(&str) -> bool) -> impl Iterator<Item = &String> {
        self.0.iter().filter(move |(name, _)| keep(name)).flat_map(|(name, value)| [name].into_iter().chain(value))
    }

    /// Whether `--format` asks for JSON or JUnit. Those have a field for each test's output, and break if the test
    /// prints directly.
    pub fn has_format_for_tools(&self) -> bool {
        self.0.iter().any(|(name, value)| name == "--format" && !matches!(value.as_deref(), Some("pretty" | "terse")))
    }

    /// Whether some word narrows which tests run.
    pub fn has_filter(&self) -> bool {
        self.0.iter().any(|(name, _)| !name.starts_with('-')) || self.has(&["--skip", "--ignored"])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn threads(&self) -> Option<usize> {
        let given = self.0.iter().find(|(name, _)| name == "--test-threads").and_then(|(_, value)| value.clone());
        given.or(env::var("RUST_TEST_THREADS").ok())?.parse().ok()
    }
}
