//! An object of numbers, nested or not, or a list of `{name, value, unit}`.

use std::collections::BTreeMap;
use std::io::BufRead;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::dataset::{Coverage, Dataset, printable};
use crate::input::fault::{Fault, MAX_BYTES, excerpt};
use crate::input::outline::{Member, Outline, outline};
use crate::input::window::Window;

const DEEPEST: usize = 32;

pub enum Found {
    /// With the keys that are `null`.
    Numbers(Dataset, Vec<String>),
    /// It is one value with some numbers, and this is why it is not read.
    Misfit(String),
    /// It may be a report, or a log.
    Other,
}

#[derive(Deserialize)]
struct Item<'a> {
    name: String,
    #[serde(borrow)]
    value: &'a RawValue,
    unit: Option<String>,
}

/// By key: its value in billionths, if it has data, and its unit.
#[derive(Default)]
struct Numbers(BTreeMap<String, (Option<i128>, Option<String>)>);

/// Looks at the window without advancing it.
pub fn read(window: &mut Window<impl BufRead>) -> Result<Found, Fault> {
    let length = loop {
        let text = window.rest().trim_start();
        if !text.starts_with(['{', '[']) || text.contains("\"stats-record\"") {
            return Ok(Found::Other);
        }
        let length = match outline(text) {
            Ok((_, length)) if text[length..].trim().is_empty() => Some(length),
            Err(error) if error.is_eof() && text.len() < MAX_BYTES => None,
            _ => return Ok(Found::Other),
        };
        if !window.extend()? {
            let Some(length) = length else { return Ok(Found::Other) };
            break length;
        }
    };
    let (text, mut numbers) = (&window.rest().trim_start()[..length], Numbers::default());
    let outcome = match outline(text) {
        Ok((Outline(Some(members)), _)) if members.iter().all(is_llvms) => return Ok(Found::Other),
        Ok((Outline(Some(_)), _)) => numbers.add("", text, None, 0),
        _ => serde_json::from_str::<Vec<Item<'_>>>(text)
            .map_err(|_| "each item of a list needs a `name` and a `value`".into())
            .and_then(|items| items.into_iter().try_for_each(|it| numbers.add(&it.name, it.value.get(), it.unit, 1))),
    };
    let entries =
        numbers.0.iter().filter_map(|(key, (value, unit))| Some(super::entry(key, unit.as_deref(), (*value)?)));
    let nulls = numbers.0.iter().filter(|(_, (value, _))| value.is_none()).map(|(key, _)| key.clone());
    Ok(match outcome {
        Ok(()) if numbers.0.is_empty() => Found::Other,
        Ok(()) => Found::Numbers(
            Dataset::new(entries.collect(), Coverage { processes: 1, ..Coverage::default() }),
            nulls.collect(),
        ),
        Err(why) => Found::Misfit(why),
    })
}

fn is_llvms(Member { key, value }: &Member<'_>) -> bool {
    key.contains('.') && !value.get().starts_with(['{', 'n'])
}

impl Numbers {
    /// The keys of nested objects are joined by dots. `null` is no data.
    fn add(&mut self, key: &str, value: &str, unit: Option<String>, depth: usize) -> Result<(), String> {
        if depth < DEEPEST
            && let Ok((Outline(Some(members)), _)) = outline(value)
        {
            let dot = if depth == 0 { "" } else { "." };
            return members
                .iter()
                .try_for_each(|it| self.add(&format!("{key}{dot}{}", it.key), it.value.get(), None, depth + 1));
        }
        let name = printable(key);
        let number = (value != "null").then(|| super::number(value)).transpose();
        let number = number.map_err(|why| format!("`{name}` is {}, which is {why}", excerpt(value)))?;
        self.0.insert(key.into(), (number, unit)).map_or(Ok(()), |_| Err(format!("`{name}` is there twice")))
    }
}
