//! Reads the TOML file that holds rules. A file that opens today must open in every later release.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use regex::Regex;
use serde::Deserialize;
use stats_runtime::Better;
use toml::{Spanned, Value};

use super::rules::Rule;
use crate::dataset::number::{self, Number};
use crate::input::{files, text};

const VERSION: i64 = 1;
const LARGEST_FILE: u64 = 16 << 20;

#[derive(Deserialize)]
struct Header {
    version: Option<i64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: Option<i64>,
    #[serde(default)]
    rule: Vec<Spanned<WrittenRule>>,
    #[serde(default)]
    workload: BTreeMap<Spanned<String>, BTreeMap<Spanned<String>, Value>>,
}

/// All that a rules file has.
pub struct RulesFile {
    pub rules: Vec<Rule>,
    /// The gate has no use for these. `commands::workloads` gives them a meaning.
    pub workloads: Vec<Section>,
}

/// A `[workload.NAME]` as it is written. A *place* is a file's name and a line.
pub struct Section {
    pub name: String,
    pub place: String,
    /// Each key, its value and its place.
    pub entries: Vec<(String, Value, String)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table that starts with [[rule]]")]
struct WrittenRule {
    pattern: String,
    better: Option<Way>,
    tolerance: Option<Value>,
    case_tolerance: Option<Value>,
    min: Option<Value>,
    max: Option<Value>,
    #[serde(default)]
    ignore: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Way {
    Higher,
    Lower,
}

pub fn read(path: &Path) -> Result<RulesFile> {
    let name = files::name(path);
    let mut source = String::new();
    text::open(path)?.take(LARGEST_FILE + 1).read_to_string(&mut source).with_context(|| name.clone())?;
    ensure!(source.len() as u64 <= LARGEST_FILE, "{name}: a rules file may have at most {} MiB", LARGEST_FILE >> 20);

    let place = |offset: usize| format!("{name}:{}", source.bytes().take(offset).filter(|b| *b == b'\n').count() + 1);
    let located = |error: toml::de::Error| {
        let place = error.span().map_or(name.clone(), |span| place(span.start));
        anyhow!(
            "{place}: {}\nThe file must be TOML. If it has rules, each is a table like this:\n\n    \
             [[rule]]\n    pattern = '^sroa\\.'\n    better = \"higher\"\n    tolerance = \"2%\"",
            error.message().trim_end()
        )
    };
    // The version comes first, as a later one may have keys that this one would refuse.
    match toml::from_str::<Header>(&source).map_err(located)?.version.unwrap_or(VERSION) {
        VERSION => {}
        later @ VERSION.. => {
            bail!("{name}: these rules are version {later}, and this cargo-stats reads {VERSION}: update cargo-stats")
        }
        other => bail!("{name}: there is no version {other}: write `version = {VERSION}`"),
    }
    let File { rule: rules, workload: workloads, .. } = toml::from_str(&source).map_err(located)?;
    ensure!(!rules.is_empty() || !workloads.is_empty(), "{name}: it has no rules. Each starts with a line `[[rule]]`");
    let rules = rules.into_iter().map(|entry| {
        let origin = place(entry.span().start);
        entry.into_inner().into_rule(&origin).context(origin)
    });
    let entry = |(key, value): (Spanned<String>, Value)| (key.get_ref().clone(), value, place(key.span().start));
    let workloads = workloads.into_iter().map(|(name, entries)| Section {
        place: place(name.span().start),
        name: name.into_inner(),
        entries: entries.into_iter().map(entry).collect(),
    });
    Ok(RulesFile { rules: rules.collect::<Result<_>>()?, workloads: workloads.collect() })
}

impl WrittenRule {
    fn into_rule(self, origin: &str) -> Result<Rule> {
        let judges = self.better.is_some()
            || self.tolerance.is_some()
            || self.case_tolerance.is_some()
            || self.min.is_some()
            || self.max.is_some();
        ensure!(judges || self.ignore, "the rule does nothing: add `better`, `tolerance`, `min`, `max` or `ignore`");
        ensure!(!(judges && self.ignore), "the rule both ignores and judges: remove `ignore`, or the other settings");
        let tolerance = self.tolerance.map(|value| spelling(&value).parse().map_err(anyhow::Error::msg)).transpose()?;
        let case_tolerance =
            self.case_tolerance.map(|it| spelling(&it).parse().map_err(anyhow::Error::msg)).transpose()?;
        let min = limit("min", self.min)?;
        let max = limit("max", self.max)?;
        ensure!(min.is_none() || max.is_none() || min <= max, "`min` is above `max`, so nothing could pass");
        Ok(Rule {
            origin: format!("the rule at {origin}"),
            is_flag: false,
            is_shared: false,
            pattern: Regex::new(&self.pattern).context("`pattern` is not a regular expression")?,
            better: self.better.map(|way| match way {
                Way::Higher => Better::Higher,
                Way::Lower => Better::Lower,
            }),
            tolerance,
            case_tolerance,
            min,
            max,
            ignore: self.ignore,
        })
    }
}

fn limit(key: &str, value: Option<Value>) -> Result<Option<Number>> {
    let complaint = || format!("`{key}` must be a plain number, such as 4096, or 0.8 for a ratio");
    value.map(|value| number::parse(&spelling(&value)).with_context(complaint)).transpose()
}

/// A value as a flag would have it. A float gets the fewest digits that give it, which are those that the user wrote.
pub fn spelling(value: &Value) -> String {
    match value {
        Value::Integer(integer) => integer.to_string(),
        Value::Float(float) => float.to_string(),
        Value::String(text) => text.clone(),
        // A percentage and its floor, in either order.
        Value::Array(pair) if pair.len() == 2 => {
            let mut pair: Vec<_> = pair.iter().map(spelling).collect();
            pair.sort_by_key(|it| !it.contains('%'));
            pair.join(",")
        }
        _ => String::new(),
    }
}
