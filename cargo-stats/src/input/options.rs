//! The flags that say how to read files.

use anyhow::{Result, ensure};
use regex::Regex;

use super::merges::Merges;

#[derive(clap::Args, Clone, Default)]
#[group(id = "input")]
pub struct ReadOptions {
    /// Treat each file of statistics as one input, named by its path; with REGEX, named by the first capture group
    #[arg(long, value_name = "REGEX", require_equals = true, value_parser = with_group)]
    pub by_file: Option<Option<Regex>>,
    #[command(flatten)]
    pub merges: Merges,
    /// How to read a flat JSON object with dotted keys
    #[arg(long, value_name = "FORMAT")]
    pub read_as: Option<Dialect>,
    /// The folder is the one that a workload was given, so all that it has is from one run, and meant for us.
    #[arg(skip)]
    pub is_workloads: bool,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
pub enum Dialect {
    /// LLVM's report, in which a key that is left out is zero
    Llvm,
    /// Plain numbers, in which a key that is left out is missing
    Plain,
}

impl ReadOptions {
    /// The flags, to be typed again.
    pub fn words(&self) -> Vec<String> {
        let by_file =
            self.by_file.iter().map(|it| it.as_ref().map_or("--by-file".into(), |it| format!("--by-file={it}")));
        let read_as = self.read_as.map(|dialect| match dialect {
            Dialect::Llvm => "--read-as=llvm".into(),
            Dialect::Plain => "--read-as=plain".into(),
        });
        self.merges.words().into_iter().chain(by_file).chain(read_as).collect()
    }
}

fn with_group(text: &str) -> Result<Regex> {
    let pattern = Regex::new(text)?;
    ensure!(pattern.captures_len() > 1, "put the part that names the input in parentheses");
    Ok(pattern)
}
