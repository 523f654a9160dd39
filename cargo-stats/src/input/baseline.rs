//! Reads a baseline: the TOML file that `--save` makes. One that opens today must open in every later release.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use foldhash::HashMap;
use rayon::prelude::*;
use regex::Regex;
use serde::Deserialize;
use serde::de::IgnoredAny;
use stats_runtime::value::Value;
use stats_runtime::{Better, Unit};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::fault::{ReadError, excerpt};
use super::window::line_breaks;
use crate::dataset::{
    Case, CaseValue, Coverage, Dataset, Decimal, Declaration, Direction, Input, Json, Origin, Provenance, ReportCounts,
    overflowed, read_value,
};

pub const VERSION: i64 = 2;
pub const CONFLICT: &str = "this baseline has conflict markers";
/// The parser takes forty times a text's size in memory, so it is given a few cases at a time.
const CHUNK_BYTES: usize = 64 << 10;

/// A top-level `version`, and one of our tables, in whichever order and quotes a formatter has left them.
static VERSION_LINE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\A(?:[ \t]*(?:[^\[{ \t\n].*)?\n)*?[ \t]*["']?version["']?[ \t]*="#));
static OUR_TABLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?m)^[ \t]*(?:\[[ \t]*["']?(?:statistics|input|case|gaps|program)["']?[ \t]*[.\]]|["']?statistics["']?[ \t]*[.=])"#,
    )
});
/// The empty table that shows a baseline to be whole.
static END: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)^[ \t]*(?:\[[ \t]*["']?end["']?[ \t]*\]|["']?end["']?[ \t]*=)"#));
/// The header of a case, as we write it.
static CASE_HEADER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\A\[(?:input|case)\."(?:[^"\\\n]|\\.)*"\](?:\n|\z)"#));

fn pattern(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

pub fn is_start_of_one(text: &str) -> bool {
    VERSION_LINE.is_match(text) && OUR_TABLE.is_match(text)
}

/// The group and name that a key stands for, unless its entry says otherwise.
pub fn split_key(key: &str, origin: Origin) -> (&str, &str) {
    let parts = if origin == Origin::Declared { key.rsplit_once('.') } else { key.split_once('.') };
    parts.filter(|(group, _)| !group.is_empty()).unwrap_or(("", key))
}

#[derive(Deserialize)]
struct Version {
    version: i64,
}

const HEAD_KEYS: [&str; 13] = [
    "version",
    "complete",
    "tests",
    "lost",
    "processes",
    "whole_runs",
    "loose_processes",
    "reports",
    "folders",
    "at_zero",
    "build",
    "statistics",
    "gaps",
];

#[derive(Deserialize)]
struct Head {
    complete: Option<bool>,
    #[serde(default)]
    tests: bool,
    #[serde(default)]
    lost: u64,
    processes: Option<u64>,
    whole_runs: Option<u64>,
    #[serde(default)]
    loose_processes: bool,
    reports: Option<ReportCounts>,
    #[serde(default)]
    folders: BTreeSet<String>,
    #[serde(default)]
    at_zero: BTreeSet<String>,
    build: Option<String>,
    statistics: BTreeMap<String, Spanned<Entry>>,
    #[serde(default)]
    gaps: BTreeMap<String, Gap>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    kind: String,
    better: Option<String>,
    unit: Option<String>,
    origin: Option<String>,
    group: Option<String>,
    name: Option<String>,
}

/// How an input differs from one process that finished.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Gap {
    failed: Option<String>,
    lost: u64,
    recorded: Option<bool>,
    processes: Option<u64>,
    plain: u64,
    llvm: u64,
    summary: bool,
    undeclared: Vec<String>,
}

/// A part of the file that is TOML by itself.
struct Chunk<'a> {
    file: &'a str,
    range: Range<usize>,
}

pub fn read(file: &str) -> Result<Dataset, ReadError> {
    if let Some(at) = ["\n<<<<<<<", "\n=======", "\n>>>>>>>"].iter().find_map(|marker| file.find(marker)) {
        let advice = "make it anew, by repeating the command that saved it";
        return Err(ReadError::at(line_breaks(&file[..=at]) + 1, CONFLICT).advise(advice));
    }
    let chunks = chunks(file);
    let first = &chunks[0];
    let version = toml::from_str::<Version>(first.text()).map_err(|error| first.refuse(&error))?.version;
    if !(1..=VERSION).contains(&version) {
        let cause = format!(
            "this baseline is version {version}, and this cargo-stats reads up to {VERSION}: update cargo-stats"
        );
        return Err(ReadError::at(1, cause));
    }
    ensure_end(file, version)?;
    let head: Head = toml::from_str(first.text()).map_err(|error| first.refuse(&error))?;
    let coverage = Coverage { is_complete: head.complete.unwrap_or(true), is_baseline: true, ..Coverage::default() };
    let declare = |(key, entry): (&String, &Spanned<Entry>)| {
        let unknown = || first.fault(entry.span(), "its `kind`, `better`, `unit` or `origin` is unknown");
        entry.get_ref().declare(key).ok_or_else(unknown)
    };
    let entries = head.statistics.iter().map(declare).collect::<Result<Vec<_>, _>>()?;
    let mut dataset = Dataset::new(entries.clone(), coverage);
    let column = |entry| dataset.column_of(&Dataset::new(vec![entry], coverage).totals[0]);
    let columns: HashMap<_, _> =
        head.statistics.keys().zip(entries).filter_map(|(key, entry)| Some((&**key, column(entry)?))).collect();

    let read = chunks.par_iter().map(|chunk| chunk.cases(&dataset, &columns)).collect::<Vec<_>>();
    let mut cases: Vec<_> = read.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
    cases.sort_by(|(a, _), (b, _)| a.path.cmp(&b.path));
    if let Some([_, (_, at)]) = cases.windows(2).find(|pair| pair[0].0.path == pair[1].0.path) {
        return Err(Chunk { file, range: 0..file.len() }.fault(*at..*at, "it is there twice"));
    }
    dataset.cases = cases.into_iter().map(|(case, _)| case).collect();

    let mut outside: Vec<_> = dataset.totals.iter().map(|total| total.value.clone()).collect();
    let program = dataset.cases.first().is_some_and(|case| case.path.is_empty()).then(|| dataset.cases.remove(0));
    let has_own_work = dataset.cases.is_empty() || dataset.cases.iter().any(|case| case.input.is_none());
    let mut processes = head.processes.unwrap_or((program.is_some() || has_own_work).into());
    for (column, value) in program.into_iter().flat_map(|it| it.values) {
        outside[column] = value.get().into_owned();
    }

    let mut lost = head.lost;
    for case in dataset.cases.iter_mut().filter(|case| case.input.is_some()) {
        let gap = head.gaps.get(case.name()).cloned().unwrap_or_default();
        let is_recorded = gap.failed.is_none() && gap.recorded != Some(false);
        let input = Input {
            processes: gap.processes.unwrap_or(is_recorded.into()),
            lost: gap.lost,
            plain: gap.plain,
            llvm: gap.llvm,
            is_test: head.tests,
            is_summary: gap.summary,
        };
        processes = processes.saturating_add(input.processes);
        lost = lost.saturating_add(input.lost);
        case.undeclared = gap.undeclared.iter().filter_map(|key| columns.get(&**key).copied()).collect();
        case.input = Some(input);
        case.failure = gap.failed;
    }
    dataset.add_up_again(outside);
    dataset.coverage = Coverage { processes, lost: Some(lost), ..coverage };
    dataset.notes.is_early_baseline = version == 1;
    dataset.notes.whole_runs = head.whole_runs.or(Some(dataset.whole_runs()));
    dataset.add_zeros(&head.at_zero);
    let origins = dataset.totals.iter().map(|total| total.origin);
    dataset.notes.reports = head.reports.unwrap_or(ReportCounts::of_one_sort(processes, origins));
    dataset.notes.has_loose_processes = head.loose_processes;
    dataset.notes.at_zero = head.at_zero;
    dataset.notes.provenance = Provenance { folders: head.folders, build: head.build };
    Ok(dataset)
}

/// Notes where the folders of a baseline are, given its file.
pub fn find_roots(baseline: &mut Dataset, file: &Path) {
    let home = super::files::home_of(file);
    let find = |folder: &String| {
        // A copy of a baseline, as from `git show`, may be in another folder than its corpus.
        let is_copy = !home.join(folder).exists() && Path::new(folder).is_dir();
        if is_copy { folder.into() } else { home.join(folder) }
    };
    baseline.notes.roots = baseline.notes.provenance.folders.iter().map(find).collect();
}

/// Refuses a baseline that may be cut short. Version 1 has no `[end]`, and a formatter may move that of a later one.
fn ensure_end(file: &str, version: i64) -> Result<(), ReadError> {
    let fault = |cause| ReadError::at(line_breaks(file.trim_end()) + 1, cause);
    if version > 1 && !END.is_match(file) {
        Err(fault("the baseline is truncated: its last line, `[end]`, is missing")
            .advise("restore the file, or remove it and save it again"))
    } else if file.ends_with(|last: char| last.is_ascii_digit()) {
        Err(fault("the baseline ends within a line, so its last number may be cut short")
            .advise("if it is whole, end it with a line break"))
    } else {
        Ok(())
    }
}

/// The inputs, folders and zeros of a baseline that has conflict markers, from the lines that are TOML by themselves.
pub fn salvage(file: &str) -> Dataset {
    #[derive(Deserialize)]
    struct BaselineLine {
        #[serde(default)]
        input: BTreeMap<String, IgnoredAny>,
        #[serde(default)]
        folders: BTreeSet<String>,
        #[serde(default)]
        at_zero: BTreeSet<String>,
    }
    let mut names = BTreeSet::new();
    let mut dataset = Dataset::default();
    for line in file.lines().filter_map(|line| toml::from_str::<BaselineLine>(line).ok()) {
        names.extend(line.input.into_keys());
        dataset.notes.provenance.folders.extend(line.folders);
        dataset.notes.at_zero.extend(line.at_zero);
    }
    let input = |name| Case { path: vec![name], input: Some(Input::default()), ..Case::default() };
    Dataset { cases: names.into_iter().map(input).collect(), ..dataset }
}

/// Splits a file into chunks. The first has everything that is not a case. A file that is not laid out as we write it
/// is one chunk.
fn chunks(file: &str) -> Vec<Chunk<'_>> {
    let headers = || memchr::memmem::find_iter(file.as_bytes(), "\n[").map(|at| at + 1);
    let is_case = |at: &usize| CASE_HEADER.is_match(&file[*at..]);
    let cases: Vec<_> =
        headers().skip_while(|at| !is_case(at)).filter(|at| !file[*at..].starts_with("[end]")).collect();
    let has_indented_header = file.contains("\n [") || file.contains("\n  [") || file.contains("\n\t[");
    let head = &file[..cases.first().copied().unwrap_or(0)];
    let mut starts = vec![0];
    if head.contains("\n[statistics]") && !has_indented_header && cases.iter().all(is_case) {
        for at in cases {
            if starts.len() == 1 || at - starts[starts.len() - 1] > CHUNK_BYTES {
                starts.push(at);
            }
        }
    }
    let ends = starts.iter().skip(1).copied().chain([file.len()]);
    starts.iter().zip(ends).map(|(start, end)| Chunk { file, range: *start..end }).collect()
}

impl Chunk<'_> {
    fn text(&self) -> &str {
        &self.file[self.range.clone()]
    }

    /// The chunk's cases, each with its offset in the file. `[program]` is a case with an empty path.
    fn cases(&self, dataset: &Dataset, columns: &HashMap<&str, usize>) -> Result<Vec<(Case, usize)>, ReadError> {
        let case = |path: Vec<String>, input, written: &Spanned<DeValue<'_>>| {
            let values = self.table(written)?.iter().map(|(key, value)| {
                let unknown = || self.fault(key.span(), "it is not among the [statistics]");
                let column = *columns.get(&**key.get_ref()).ok_or_else(unknown)?;
                let kind = dataset.totals[column].kind();
                let misfit = || self.fault(key.span(), &format!("that is not the value of a {kind}"));
                Ok((column, CaseValue::new(value_of(kind, value.get_ref()).ok_or_else(misfit)?)))
            });
            let mut case = Case { path, values: values.collect::<Result<_, ReadError>>()?, input, ..Case::default() };
            case.tidy();
            Ok::<_, ReadError>((case, self.range.start + written.span().start))
        };
        let mut cases = Vec::new();
        for (key, written) in DeTable::parse(self.text()).map_err(|error| self.refuse(&error))?.get_ref() {
            match &**key.get_ref() {
                "program" => cases.push(case(Vec::new(), None, written)?),
                sort @ ("input" | "case") => {
                    for (name, written) in self.table(written)? {
                        let input = (sort == "input").then(Input::default);
                        cases.push(case(vec![name.get_ref().to_string()], input, written)?);
                    }
                }
                "end" if self.table(written)?.is_empty() => {}
                key if self.range.start == 0 && HEAD_KEYS.contains(&key) => {}
                _ => return Err(self.fault(key.span(), "a baseline has no such key or table")),
            }
        }
        Ok(cases)
    }

    fn table<'t, 'i>(&self, written: &'t Spanned<DeValue<'i>>) -> Result<&'t DeTable<'i>, ReadError> {
        written.get_ref().as_table().ok_or_else(|| self.fault(written.span(), "expected a table"))
    }

    fn refuse(&self, error: &toml::de::Error) -> ReadError {
        self.fault(error.span().unwrap_or_default(), error.message().trim_end())
    }

    fn fault(&self, span: Range<usize>, cause: &str) -> ReadError {
        let before = self.file.get(..self.range.start + span.start).unwrap_or_default();
        let line = self.file[before.rfind('\n').map_or(0, |end| end + 1)..].lines().next().unwrap_or_default();
        let cause = format!("cannot read the baseline at {}: {cause}", excerpt(line));
        ReadError::at(line_breaks(before) + 1, cause).advise("restore the file, or remove it and save it again")
    }
}

impl Entry {
    /// The statistic's declaration, and its value before any update.
    fn declare(&self, key: &str) -> Option<(Declaration<'static>, Value)> {
        let origin = match self.origin.as_deref() {
            None => Origin::Declared,
            Some("llvm-json") => Origin::LlvmJson,
            Some("llvm-text") => Origin::LlvmText,
            Some("plain") => Origin::Plain,
            Some("dotted-json") => Origin::DottedJson,
            Some(_) => return None,
        };
        let direction = match self.better.as_deref() {
            None => Direction::Unstated,
            Some("higher") => Direction::Stated(Better::Higher),
            Some("lower") => Direction::Stated(Better::Lower),
            Some("conflict") => Direction::Conflict,
            Some(_) => return None,
        };
        let (group, name) = split_key(key, origin);
        let group = self.group.as_deref().unwrap_or(group);
        let name = self.name.as_deref().unwrap_or(name);
        let (unit, description) = match self.unit.as_deref() {
            None => (Unit::Count, name),
            Some(unit) if origin == Origin::Plain => (Unit::Count, unit),
            Some("bytes") => (Unit::Bytes, name),
            Some("nanoseconds") => (Unit::Nanoseconds, name),
            Some(_) => return None,
        };
        let blank = match &*self.kind {
            "counter" => Value::Counter(0),
            "max" => Value::Max(None),
            "min" => Value::Min(None),
            "gauge" => Value::Gauge(Default::default()),
            "ratio" => Value::Ratio(Default::default()),
            "histogram" => Value::Histogram(Default::default()),
            "timer" => Value::Timer(Default::default()),
            "keyed" => Value::Keyed(Default::default()),
            "decimal" => Value::Decimal(Decimal(0)),
            _ => return None,
        };
        // It needs some crate name. `Statistic::new` takes a statistic with none for one of LLVM's, as old records
        // require.
        let crate_name = if origin == Origin::Declared { "unknown" } else { "" }.into();
        let [group, name, description] = [group, name, description].map(|text| text.to_owned().into());
        Some((
            Declaration { group, name, description, direction, unit, origin, crate_name, ..Declaration::default() },
            blank,
        ))
    }
}

fn value_of(kind: &str, written: &DeValue<'_>) -> Option<Value> {
    match (kind, written) {
        ("decimal", DeValue::Float(number)) => Decimal::parse(number.as_str()).map(Value::Decimal),
        ("decimal", _) => integer(written)?.checked_mul(Decimal::ONE).map(|it| Value::Decimal(Decimal(it))),
        ("keyed", DeValue::Table(_)) => {
            read_value(kind, &Json::object([("keys", json(written)?), ("overflow", Json::Integer(0))]))
        }
        ("keyed", _) => Some(overflowed(integer(written)?.try_into().ok()?)),
        // TOML has no null, so an extreme that a record gives as null is left out.
        ("gauge" | "histogram", DeValue::Table(table)) => {
            let lacking = ["peak", "min", "max"].into_iter().filter(|key| !table.contains_key(*key));
            read_value(kind, &Json::object(fields(table)?.into_iter().chain(lacking.map(|key| (key, Json::Null)))))
        }
        _ => read_value(kind, &json(written)?),
    }
}

/// The other kinds are written as in a record.
fn json<'a>(written: &'a DeValue<'_>) -> Option<Json<'a>> {
    Some(match written {
        DeValue::Array(items) => Json::Array(items.iter().map(|item| json(item.get_ref())).collect::<Option<_>>()?),
        DeValue::Table(table) => Json::object(fields(table)?),
        _ => Json::Integer(integer(written)?),
    })
}

fn fields<'a>(table: &'a DeTable<'_>) -> Option<Vec<(&'a str, Json<'a>)>> {
    table.iter().map(|(key, field)| Some((&**key.get_ref(), json(field.get_ref())?))).collect()
}

/// An integer that is too large for TOML is written as a string.
fn integer(written: &DeValue<'_>) -> Option<i128> {
    match written {
        DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix()).ok(),
        _ => written.as_str()?.parse().ok(),
    }
}
