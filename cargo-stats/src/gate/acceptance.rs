//! A loss that someone has agreed to: `KEY[@CASE][#WORKLOAD][=AMOUNT]`, from `--accept` or a commit's message.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, anyhow};
use percent_encoding::{percent_decode_str, percent_encode_byte};

use super::Tolerance;
use super::pairing::Change;
use crate::dataset::{composed, file_of, printable};
use crate::revision::trailers::{self, TOKEN};

#[derive(Clone)]
pub struct Acceptance {
    /// `None` is written `*`. It accepts that inputs are gone or new, but no change in any number.
    pub key: Option<String>,
    pub case: Option<String>,
    /// The workload that the line names after `#`. A line that names none applies to every workload.
    pub workload: Option<String>,
    /// With no amount, a change of any size is accepted.
    pub amount: Option<Tolerance>,
}

impl Acceptance {
    /// The `Stats-Accept` lines of a commit message. A squash may have indented them, or made them items of a list.
    pub fn in_message(message: &str) -> impl Iterator<Item = Result<Self>> {
        match trailers::values(message) {
            Ok(values) => values.iter().map(|value| Self::from_trailer(value)).collect(),
            Err(error) => vec![Err(error)],
        }
        .into_iter()
    }

    /// From what follows `Stats-Accept:`.
    pub fn from_trailer(value: &str) -> Result<Self> {
        value.parse().map_err(|cause| anyhow!("the line `{TOKEN}: {}` is malformed: {cause}", printable(value)))
    }

    /// Whether this line names the number. A statistic's own key names all of its numbers.
    pub(super) fn is_for(&self, change: &Change<'_>) -> bool {
        self.key.as_ref().is_some_and(|key| *key == change.statistic.key || *key == change.key())
    }

    /// A file's name stands for its rows too.
    pub(super) fn is_for_input(&self, name: &str) -> bool {
        self.key.is_none() && self.case.as_ref().is_none_or(|case| case == name || case == file_of(name))
    }
}

impl FromStr for Acceptance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let advise = |cause: &str| format!("{cause}; write KEY[@CASE][=AMOUNT], such as minify.BYTES@acorn.js=5");
        let split = |text, mark| str::split_once(text, mark).map_or((text, None), |(start, end)| (start, Some(end)));
        let (subject, amount) = split(trailers::value_of(text).unwrap_or(text), '=');
        let (subject, workload) = split(subject, '#');
        let (key, case) = split(subject, '@');
        let name = |text: &str, what: &str| match text.trim() {
            "" => Err(advise(&format!("the {what} is missing"))),
            text if text.contains([',', '@', '|']) => {
                Err(advise("a line has one key and one case; in a name, write `,` as %2C, `@` as %40 and `|` as %7C"))
            }
            text => Ok(percent_decode_str(text).decode_utf8_lossy().into_owned()),
        };
        let key = (key.trim() != "*").then(|| name(key, "key")).transpose()?;
        let case = case.map(|case| name(case, "case")).transpose()?.map(|case| composed(&case));
        let workload = workload.map(|workload| name(workload, "workload")).transpose()?;
        // A tolerance may have a floor, as in `2%,30`. A line may not: it says how much was lost.
        let amount = amount.map(|it| it.parse().ok().filter(|_| !it.contains(',')).ok_or(())).transpose();
        match amount.map_err(|()| advise("the amount is a number or a percentage with no sign, such as 5 or 3%"))? {
            Some(_) if key.is_none() => Err(advise("`*` accepts inputs that are gone, and takes no amount")),
            amount => Ok(Self { key, case, workload, amount }),
        }
    }
}

/// As a line of a message.
impl fmt::Display for Acceptance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{TOKEN}: {}", self.key.as_deref().map_or("*".into(), escape))?;
        if let Some(case) = &self.case {
            write!(f, "@{}", escape(case))?;
        }
        if let Some(workload) = &self.workload {
            write!(f, "#{}", escape(workload))?;
        }
        if let Some(amount) = &self.amount {
            write!(f, "={amount}")?;
        }
        Ok(())
    }
}

fn escape(name: &str) -> String {
    let mut escaped = String::new();
    for (at, character) in name.char_indices() {
        let text = &name[at..at + character.len_utf8()];
        // Editors and forges wrap a long line at a space, and trim its ends.
        if "%,=@#|".contains(character) || name == "*" || character.is_whitespace() || printable(text) != text {
            escaped.extend(text.bytes().map(percent_encode_byte));
        } else {
            escaped.push(character);
        }
    }
    escaped
}
