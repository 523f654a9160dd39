//! The text of a baseline, which `docs/reference/records.md` specifies. A number is a line, and an input a table.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};
use stats_runtime::Better;
use stats_runtime::value::Value;
use toml_writer::{ToTomlKey, ToTomlValue, TomlKeyBuilder, TomlStringBuilder};

use crate::console;
use crate::dataset::{
    Case, Dataset, Direction, Json, Origin, Provenance, Statistic, is_blank, printable, unit_of, written,
};
use crate::gate::pairing::Sides;
use crate::gate::pairing::pieces::{self, Fate};
use crate::gate::{self, Policy};
use crate::input::baseline::{VERSION, split_key};

/// The columns of the steady statistics that the gate would compare.
pub fn judged(run: &Dataset, policy: &Policy) -> Result<BTreeSet<usize>> {
    let pieces = pieces::list(Sides { base: run, new: run }, policy.looks_at_cases()).0;
    ensure!(
        !pieces.iter().any(|piece| matches!(piece.fate, Fate::Incomplete(_))),
        "a process had more counts or cases than it could keep, so no gate could pass against this run"
    );
    // The gate judges the run against itself, to see which numbers it watches. That needs no values of cases, which are
    // most of a large run.
    let mut totals = Sides::<()>::default().map(|()| run.without_case_values());
    // A keyed statistic may gain any key later. An empty one stands for those.
    let keyed = run.totals.iter().filter(|it| matches!(it.value, Value::Keyed(_)) && !it.is_past_cap());
    let later_keys: Vec<_> = keyed.map(|it| it.flat_key(Some(""))).collect();
    for side in totals.as_mut() {
        side.add_zeros(&later_keys);
    }
    let assessment = gate::judge(&Policy { accepted: Vec::new(), ..policy.clone() }, totals.as_mut(), None)?;
    let varying: BTreeSet<_> = run.cases.iter().flat_map(|case| case.runs.iter().flatten()).map(|it| it.0).collect();
    let varies = |it: &Statistic| it.may_vary() && run.column_of(it).is_some_and(|column| varying.contains(&column));
    let unsteady = run.unsteady();
    let mut columns = BTreeSet::new();
    for judgement in &assessment.judgements {
        let statistic = judgement.change.statistic;
        // A limit is on a total, which would look lower if an input lost the number. Only the base can show that.
        let has_limit = judgement.rules.iter().any(|at| policy.rules[*at].has_limit());
        let is_needed = has_limit && !judgement.change.is_noisy && !varies(statistic);
        if statistic.is_instructions() {
            console::note(
                "a baseline holds no instructions, as they depend on the machine; to judge them, use --against REV",
            );
        } else if statistic.is_measured() {
            continue;
        } else if let gate::Outcome::Doubtful(why) = &judgement.outcome {
            bail!("{why}");
        } else if let Some(inputs) = unsteady.get(&*statistic.key).filter(|_| judgement.is_watched) {
            bail!("{}", printable(&gate::why_unsteady(&statistic.key, &format!("`{}`", inputs[0]))));
        } else if judgement.is_watched && (judgement.change.is_noisy || varies(statistic)) {
            console::warn(format_args!(
                "`{}` is noisy, so a baseline leaves it out",
                printable(&judgement.change.key())
            ));
        } else if judgement.is_watched || is_needed {
            ensure!(
                !matches!(statistic.value, Value::Unknown(_)),
                "`{}` is of an unknown kind: update cargo-stats",
                statistic.key
            );
            columns.extend(run.column_of(statistic));
        }
    }
    let has_only_failures = run.inputs().next().is_some() && run.inputs().all(|input| input.failure.is_some());
    ensure!(!columns.is_empty() || !has_only_failures, "every input failed");
    if let Some(why) = assessment.idle_rules.first() {
        bail!("{why}");
    }
    ensure!(
        !columns.is_empty(),
        "the baseline would be empty, since every statistic is noisy or has no direction. Declare `better`, pass --higher, \
         --lower, --exact or --rules, or save a whole record under a name that ends in .json"
    );
    Ok(columns)
}

/// What goes into a baseline.
pub struct BaselineContents<'a> {
    pub run: &'a Dataset,
    /// Columns of the run.
    pub judged: BTreeSet<usize>,
    /// The keys of numbers that have fallen to zero, and that a rule still names.
    pub at_zero: BTreeSet<String>,
    /// The earlier baseline, and those of its inputs that stay.
    pub saved: &'a Dataset,
    pub kept: &'a [&'a Case],
    pub provenance: Provenance,
}

/// By key.
type StatisticsByKey<'a> = BTreeMap<&'a str, &'a Statistic>;

pub fn write(contents: &BaselineContents<'_>, policy: &Policy) -> String {
    let BaselineContents { run, saved, kept, .. } = *contents;
    let mut statistics: StatisticsByKey<'_> =
        contents.judged.iter().map(|at| &run.totals[*at]).map(|it| (&*it.key, it)).collect();
    let in_kept = kept.iter().flat_map(|case| &case.values).map(|(column, _)| &saved.totals[*column]);
    statistics.extend(in_kept.filter(|it| run.column_of(it).is_none()).map(|it| (&*it.key, it)));

    let outermost = run.families().map(|family| &family[0]);
    let needs_cases = policy.looks_at_cases() || statistics.values().any(|it| it.is_past_cap());
    let is_saved = |case: &&Case| case.input.is_some() || needs_cases;
    let mut cases: BTreeMap<_, _> = outermost.filter(is_saved).map(|case| (case.name(), (run, case))).collect();
    let program = program(run, !cases.is_empty(), &statistics);
    // A record that does not mark its inputs has nothing else at the top.
    let is_input = |case: &Case| case.input.is_some() || case.failure.is_some() || run.coverage.has_unmarked_cases;
    cases.extend(kept.iter().map(|case| (case.name(), (saved, *case))));

    let has_own_work = !program.is_empty() || cases.is_empty() || cases.values().any(|(_, case)| !is_input(case));
    let mut text = head(contents, has_own_work) + "\n[statistics]\n";
    text.extend(statistics.iter().map(|(key, statistic)| format!("{} = {}\n", quoted(key), declaration(statistic))));
    let gap_line = |(name, (dataset, case)): (&&str, &(&Dataset, &Case))| {
        Some(format!("{} = {}\n", quoted(name), gap(case, dataset, &statistics)?))
    };
    let gaps: String = cases.iter().filter_map(gap_line).collect();
    for (header, body) in [("gaps", gaps), ("program", program)].into_iter().filter(|(_, body)| !body.is_empty()) {
        text += &format!("\n[{header}]\n{body}");
    }
    for (name, (dataset, case)) in &cases {
        // What a failed input had counted depends on when it was stopped.
        let finished = case.values.iter().filter(|_| case.failure.is_none());
        let values: Vec<_> = finished.map(|(at, it)| (&dataset.totals[*at], it.get())).collect();
        let body = lines(values.iter().map(|(statistic, value)| (*statistic, &**value)), &statistics);
        text += &format!("\n[{}.{}]\n{body}", if is_input(case) { "input" } else { "case" }, quoted(name));
    }
    text + "\n[end]\n"
}

/// The keys at the top of the file. With `has_own_work`, a reader assumes one process outside any input, so that need
/// not be written.
fn head(
    BaselineContents { run, saved, kept, provenance, at_zero, .. }: &BaselineContents<'_>,
    has_own_work: bool,
) -> String {
    let in_inputs: u64 = run.inputs().filter_map(|case| case.input).map(|input| input.lost).sum();
    let lost = (run.coverage.lost.unwrap_or(0).saturating_add(run.coverage.unfinished)).saturating_sub(in_inputs);
    let has_tests = run.inputs().chain(kept.iter().copied()).any(|case| case.input.is_some_and(|input| input.is_test));
    let is_complete = run.coverage.is_complete && (kept.is_empty() || saved.coverage.is_complete);
    let processes = if run.coverage.has_unmarked_cases { 0 } else { run.processes_outside_inputs() };
    // The inputs that stay do not say how many of the saved reports are theirs, so a partial save keeps those counts.
    let reports = if kept.is_empty() { run } else { saved }.mixed_reports();
    let has_loose_processes = run.adds_loose_processes() || !kept.is_empty() && saved.notes.has_loose_processes;
    let list = |key, texts: &BTreeSet<String>| {
        let items: Vec<_> = texts.iter().map(|text| string(text)).collect();
        (!items.is_empty()).then(|| (key, format!("[{}]", items.join(", "))))
    };
    let fields = [
        Some(("version", VERSION.to_string())),
        (!is_complete).then(|| ("complete", "false".into())),
        has_tests.then(|| ("tests", "true".into())),
        (lost > 0).then(|| ("lost", lost.to_string())),
        (processes != u64::from(has_own_work)).then(|| ("processes", processes.to_string())),
        (run.whole_runs() > 1).then(|| ("whole_runs", run.whole_runs().to_string())),
        has_loose_processes.then(|| ("loose_processes", "true".into())),
        reports.map(|it| {
            (
                "reports",
                table(
                    [("library", it.library), ("llvm", it.llvm)]
                        .into_iter()
                        .map(|(sort, count)| (sort, count.to_string())),
                ),
            )
        }),
        list("folders", &provenance.folders),
        list("at_zero", at_zero),
        provenance.build.as_ref().filter(|_| has_tests).map(|build| ("build", string(build))),
    ];
    fields.into_iter().flatten().map(|(key, value)| format!("{key} = {value}\n")).collect()
}

/// The lines for what was counted in no case that is saved.
fn program(run: &Dataset, has_cases: bool, statistics: &StatisticsByKey<'_>) -> String {
    let outside = if has_cases { run.outside_cases() } else { run.totals.iter().map(|it| it.value.clone()).collect() };
    // If the cases account for a whole sum, the zero that remains is not written.
    lines(run.totals.iter().zip(&outside).filter(|(_, value)| !has_cases || !is_blank(value)), statistics)
}

fn lines<'a>(values: impl Iterator<Item = (&'a Statistic, &'a Value)>, statistics: &StatisticsByKey<'_>) -> String {
    let saved = values.filter(|(it, value)| statistics.contains_key(&*it.key) && it.is_touched_by(value));
    let sorted: BTreeMap<_, _> = saved.map(|(it, value)| (&it.key, value)).collect();
    sorted.into_iter().map(|(key, value)| value_lines(&quoted(key), value)).collect()
}

fn declaration(statistic: &Statistic) -> String {
    let better = match statistic.declaration.direction {
        Direction::Unstated => None,
        Direction::Stated(Better::Higher) => Some("higher"),
        Direction::Stated(_) => Some("lower"),
        Direction::Conflict => Some("conflict"),
    };
    let origin = statistic.origin;
    let unit = Some(unit_of(&statistic.declaration)).filter(|unit| *unit != "count");
    let is_ambiguous = split_key(&statistic.key, origin) != (statistic.group(), statistic.name());
    let origin = match origin {
        Origin::Declared => None,
        Origin::LlvmJson => Some("llvm-json"),
        Origin::LlvmText => Some("llvm-text"),
        Origin::Plain => Some("plain"),
        Origin::DottedJson => Some("dotted-json"),
    };
    let [group, name] = [statistic.group(), statistic.name()].map(|text| is_ambiguous.then_some(text));
    let fields = [
        ("kind", Some(statistic.kind())),
        ("better", better),
        ("unit", unit),
        ("origin", origin),
        ("group", group),
        ("name", name),
    ];
    table(fields.into_iter().filter_map(|(key, text)| Some((key, string(text?)))))
}

/// How an input differs from one process that finished, and declared every statistic.
fn gap(case: &Case, dataset: &Dataset, statistics: &StatisticsByKey<'_>) -> Option<String> {
    let input = case.input.unwrap_or_default();
    let has_finished = case.input.is_some() && case.failure.is_none();
    let undeclared = case.undeclared.iter().map(|column| &*dataset.totals[*column].key);
    let undeclared: Vec<_> = undeclared.filter(|key| statistics.contains_key(key)).map(string).collect();
    let fields = [
        case.failure.as_deref().map(|how| ("failed", string(pieces::manner(how)))),
        (input.lost > 0).then(|| ("lost", input.lost.to_string())),
        (has_finished && input.processes == 0 && !input.is_test).then(|| ("recorded", "false".into())),
        (has_finished && input.processes > 1).then(|| ("processes", input.processes.to_string())),
        input.is_summary.then(|| ("summary", "true".into())),
        (!undeclared.is_empty()).then(|| ("undeclared", format!("[{}]", undeclared.join(", ")))),
    ];
    let mixture = input.mixture().filter(|_| has_finished).into_iter().flatten();
    let mixture = mixture.map(|(sort, count)| (sort, count.to_string()));
    fields.iter().any(Option::is_some).then(|| table(fields.into_iter().flatten().chain(mixture)))
}

fn value_lines(key: &str, value: &Value) -> String {
    let text = match value {
        // It came from an earlier baseline that had only the total.
        Value::Keyed(counts) if counts.overflow() != 0 => integer(counts.total().into()),
        Value::Keyed(counts) => {
            let fired = counts.iter().filter(|(_, count)| *count != 0);
            return fired
                .map(|(name, count)| format!("{key}.{} = {}\n", quoted(name), integer(count.into())))
                .collect();
        }
        Value::Decimal(number) => match number.to_string() {
            text if text.len() < 20 && text.ends_with(".0") => text[..text.len() - 2].into(),
            text => text,
        },
        _ => written(value).iter().filter_map(inline).collect(),
    };
    format!("{key} = {text}\n")
}

/// A value as inline TOML. `None` for no data, since TOML has no null.
fn inline(json: &Json<'_>) -> Option<String> {
    match json {
        Json::Integer(number) => Some(integer(*number)),
        Json::Array(items) => Some(format!("[{}]", items.iter().filter_map(inline).collect::<Vec<_>>().join(", "))),
        Json::Object(fields) => Some(table(fields.iter().filter_map(|(key, field)| Some((&**key, inline(field)?))))),
        _ => None,
    }
}

fn table<'a>(fields: impl Iterator<Item = (&'a str, String)>) -> String {
    format!("{{ {} }}", fields.map(|(key, value)| format!("{key} = {value}")).collect::<Vec<_>>().join(", "))
}

/// TOML's integers have 64 bits, with a sign.
fn integer(number: i128) -> String {
    i64::try_from(number).map_or_else(|_| string(&number.to_string()), |number| number.to_toml_value())
}

fn string(text: &str) -> String {
    TomlStringBuilder::new(text).as_basic().to_toml_value()
}

fn quoted(key: &str) -> String {
    TomlKeyBuilder::new(key).as_basic().to_toml_key()
}
