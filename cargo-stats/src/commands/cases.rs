//! The flags that choose cases, which several commands share.

use anyhow::{Result, ensure};
use regex::Regex;

use crate::dataset::{Dataset, no_case_matches};

#[derive(clap::Args, Clone, Default)]
#[group(id = "selection")]
pub struct Selection {
    /// Keep only the cases whose name matches, and total them
    #[arg(long, value_name = "REGEX")]
    pub case: Option<Regex>,
}

impl Selection {
    pub fn apply(&self, dataset: &mut Dataset) -> Result<()> {
        let Some(pattern) = &self.case else { return Ok(()) };
        dataset.require_cases("--case")?;
        dataset.select_cases(pattern);
        ensure!(!dataset.cases.is_empty(), "{}", no_case_matches(pattern));
        Ok(())
    }
}
