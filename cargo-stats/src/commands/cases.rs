//! The flags that choose cases, which several commands share.

use anyhow::{Result, ensure};
use regex::Regex;

use crate::dataset::Dataset;

#[derive(clap::Args, Clone, Default)]
#[group(id = "selection")]
pub struct Selection {
    /// Keep only the cases whose name matches, and total them
    #[arg(long, value_name = "REGEX")]
    pub case: Option<Regex>,
}

impl Selection {
    pub fn apply(&self, sides: &mut [&mut Dataset]) -> Result<()> {
        let Some(pattern) = &self.case else { return Ok(()) };
        sides.iter().try_for_each(|side| require_cases(side, "--case"))?;
        sides.iter_mut().for_each(|side| side.select_cases(pattern));
        ensure!(
            sides.iter().any(|side| !side.cases.is_empty()),
            "--case '{pattern}' matches no case; `show --cases` lists them"
        );
        Ok(())
    }
}

pub fn require_cases(dataset: &Dataset, flag: &str) -> Result<()> {
    ensure!(
        !dataset.cases.is_empty(),
        "{flag} needs cases, and the input has none: use `case` in the program, --each to run it, or --by-file to read it"
    );
    Ok(())
}
