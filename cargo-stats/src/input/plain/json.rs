//! An object of numbers, nested or not, or a list of `{name, value, unit}`.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::number::{self, Numbers};
use crate::dataset::printable;
use crate::input::fault::excerpt;
use crate::input::merges::Merges;
use crate::input::outline::{Outline, outline};

const DEEPEST: usize = 32;

/// Why some JSON is not plain numbers.
pub struct NotPlain<'a> {
    /// The part of the text that is to blame.
    pub value: &'a str,
    pub cause: String,
    /// It has no list, and at least half of its values are numbers. So it was probably meant to be read.
    pub is_near: bool,
}

#[derive(Deserialize)]
struct Item<'a> {
    name: String,
    #[serde(borrow)]
    value: &'a RawValue,
    unit: Option<String>,
}

struct Leaf<'a> {
    key: String,
    value: &'a str,
    unit: Option<String>,
}

/// `text` is one well-formed value.
pub fn read<'a>(text: &'a str, merges: &Merges) -> Result<Numbers, NotPlain<'a>> {
    let leaves = leaves(text)?;
    let mut numbers = Numbers::new();
    let mut seen = BTreeSet::new();
    let mut first_misfit = None;
    for Leaf { key, value: written, unit } in &leaves {
        // Some tools quote their numbers, as JavaScript would round the large ones.
        let value = (*written != "null").then(|| number::value(key, written.trim_matches('"'), merges)).transpose();
        let cause = match value {
            Err(why) => format!("`{}` is {}, which is {why}", printable(key), excerpt(written)),
            Ok(_) if !seen.insert(key) => format!("`{}` is there twice", printable(key)),
            Ok(value) => {
                numbers.push((number::declaration(key, unit.as_deref()), value));
                continue;
            }
        };
        first_misfit.get_or_insert((*written, cause));
    }
    let Some((value, cause)) = first_misfit else { return Ok(numbers) };
    let is_near = 2 * numbers.len() >= leaves.len() && !leaves.iter().any(|leaf| leaf.value.starts_with('['));
    Err(NotPlain { value, cause, is_near })
}

/// The keys whose values have a digit, whether or not they are numbers. `text` is one well-formed value.
pub fn keys_with_digits(text: &str) -> BTreeSet<String> {
    let leaves = leaves(text).into_iter().flatten();
    leaves.filter(|leaf| leaf.value.contains(|it: char| it.is_ascii_digit())).map(|leaf| leaf.key).collect()
}

fn leaves(text: &str) -> Result<Vec<Leaf<'_>>, NotPlain<'_>> {
    let mut leaves = Vec::new();
    if text.starts_with('{') {
        gather(Leaf { key: String::new(), value: text, unit: None }, 0, &mut leaves);
    } else {
        let cause = "a list needs a `name` and a `value` in each item".into();
        let items: Vec<Item<'_>> =
            serde_json::from_str(text).map_err(|_| NotPlain { value: text, cause, is_near: false })?;
        for Item { name, value, unit } in items {
            gather(Leaf { key: name, value: value.get(), unit }, 1, &mut leaves);
        }
    }
    Ok(leaves)
}

/// The keys of nested objects are joined by dots.
fn gather<'a>(leaf: Leaf<'a>, depth: usize, leaves: &mut Vec<Leaf<'a>>) {
    if depth < DEEPEST
        && leaf.value.starts_with('{')
        && let Ok((Outline(Some(members)), _)) = outline(leaf.value)
    {
        let dot = if depth == 0 { "" } else { "." };
        for member in members {
            let key = format!("{}{dot}{}", leaf.key, member.key);
            gather(Leaf { key, value: member.value.get(), unit: None }, depth + 1, leaves);
        }
    } else {
        leaves.push(leaf);
    }
}
