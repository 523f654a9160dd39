//! The text of a baseline, which `docs/record-format.md` specifies. A number is a line, and an input a table.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};
use stats_runtime::value::Value;
use stats_runtime::{Better, Unit};
use toml_writer::{ToTomlKey, ToTomlValue, TomlKeyBuilder, TomlStringBuilder};

use crate::console;
use crate::dataset::{Case, Dataset, Direction, Json, Origin, Statistic, printable, written};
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
    let mut totals = Sides::<()>::default().map(|()| run.with_totals_of(&Dataset::default()));
    let account = gate::judge(&Policy { accepted: Vec::new(), ..policy.clone() }, totals.as_mut(), None)?;
    let varying: BTreeSet<_> = run.cases.iter().flat_map(|case| case.runs.iter().flatten()).map(|it| it.0).collect();
    let varies = |it: &Statistic| it.may_vary() && run.column_of(it).is_some_and(|column| varying.contains(&column));
    let mut columns = BTreeSet::new();
    for judgement in &account.judgements {
        let statistic = judgement.change.statistic;
        if let gate::Outcome::Doubtful(why) = &judgement.outcome {
            bail!("{why}");
        } else if judgement.is_watched && (judgement.change.is_noisy || varies(statistic) && !statistic.is_past_cap()) {
            console::warn(format_args!(
                "`{}` is noisy, so a baseline leaves it out",
                printable(&judgement.change.key())
            ));
        } else if judgement.is_watched {
            ensure!(
                !matches!(statistic.value, Value::Unknown(_)),
                "`{}` is of an unknown kind: update cargo-stats",
                statistic.key
            );
            columns.extend(run.column_of(statistic));
        }
    }
    account.idle_rules.iter().try_for_each(|why| bail!("{why}"))?;
    ensure!(
        !columns.is_empty(),
        "it has only what the gate judges, and no steady statistic has a direction. Declare `better`, pass --higher, \
         --lower, --exact or --rules, or save a whole record under a name that ends in .json"
    );
    Ok(columns)
}

/// `kept` are inputs of an earlier baseline.
pub fn write(run: &Dataset, judged: &BTreeSet<usize>, policy: &Policy, kept: Option<(&Dataset, &[&Case])>) -> String {
    let mut statistics: BTreeMap<_, _> =
        judged.iter().map(|column| &run.totals[*column]).map(|it| (&it.key, it)).collect();
    let outermost = run.families().map(|family| &family[0]);
    // Keys past the cap are folded case by case.
    let needs_cases = policy.looks_at_cases() || statistics.values().any(|it| it.is_past_cap());
    let is_saved = |case: &&Case| case.input.is_some() || needs_cases;
    let mut cases: BTreeMap<_, _> = outermost.filter(is_saved).map(|case| (case.name(), (run, case))).collect();
    if let Some((saved, kept)) = kept {
        cases.extend(kept.iter().map(|case| (case.name(), (saved, *case))));
        let touched = kept.iter().flat_map(|case| &case.values).map(|(column, _)| &saved.totals[*column]);
        statistics.extend(touched.filter(|it| run.column_of(it).is_none()).map(|it| (&it.key, it)));
    }
    // A record that does not mark its inputs has nothing else at the top.
    let is_input = |case: &Case| case.input.is_some() || case.failure.is_some() || run.coverage.has_unmarked_cases;

    let in_inputs: u64 = run.inputs().filter_map(|case| case.input).map(|input| input.lost).sum();
    let lost = (run.coverage.lost.unwrap_or(0).saturating_add(run.coverage.unfinished)).saturating_sub(in_inputs);
    let has_tests = run.inputs().any(|case| case.input.is_some_and(|input| input.is_test));
    let mut text = format!("version = {VERSION}\n");
    text.extend((!run.coverage.is_complete).then_some("complete = false\n"));
    text.extend(has_tests.then_some("tests = true\n"));
    text.extend((lost > 0).then(|| format!("lost = {lost}\n")));
    text += "\n[statistics]\n";
    text.extend(
        statistics.values().map(|statistic| format!("{} = {}\n", quoted(&statistic.key), declaration(statistic))),
    );

    let lines = |values: &mut dyn Iterator<Item = (&Statistic, &Value)>| -> String {
        let saved = values.filter(|(it, value)| statistics.contains_key(&it.key) && it.is_touched_by(value));
        let sorted: BTreeMap<_, _> = saved.map(|(it, value)| (&it.key, value)).collect();
        sorted.into_iter().map(|(key, value)| value_lines(&quoted(key), value)).collect()
    };
    let gaps: String =
        cases.iter().filter_map(|(name, (_, case))| Some(format!("{} = {}\n", quoted(name), gap(case)?))).collect();
    let outside =
        if cases.is_empty() { run.totals.iter().map(|it| it.value.clone()).collect() } else { run.outside_cases() };
    let has_news = |(it, value): &(&Statistic, &Value)| {
        cases.is_empty() || it.origin != Origin::Plain || **value != Value::Decimal(Default::default())
    };
    let program = lines(&mut run.totals.iter().zip(&outside).filter(has_news));
    for (header, body) in [("gaps", gaps), ("program", program)].into_iter().filter(|(_, body)| !body.is_empty()) {
        text += &format!("\n[{header}]\n{body}");
    }
    for (name, (dataset, case)) in &cases {
        // What a failed input had counted depends on when it was stopped.
        let values: Vec<_> = case
            .values
            .iter()
            .filter(|_| case.failure.is_none())
            .map(|(at, it)| (&dataset.totals[*at], it.get()))
            .collect();
        let body = lines(&mut values.iter().map(|(statistic, value)| (*statistic, &**value)));
        text += &format!("\n[{}.{}]\n{body}", if is_input(case) { "input" } else { "case" }, quoted(name));
    }
    text
}

fn declaration(statistic: &Statistic) -> String {
    let better = match statistic.declaration.direction {
        Direction::Unstated => None,
        Direction::Stated(Better::Higher) => Some("higher"),
        Direction::Stated(_) => Some("lower"),
        Direction::Conflict => Some("conflict"),
    };
    let (origin, description) = (statistic.origin, &*statistic.declaration.description);
    let unit = match statistic.declaration.unit {
        Unit::Bytes => Some("bytes"),
        Unit::Nanoseconds => Some("nanoseconds"),
        _ => Some(description).filter(|unit| origin == Origin::Plain && *unit != statistic.name()),
    };
    let is_ambiguous = split_key(&statistic.key, origin) != (statistic.group(), statistic.name());
    let origin = match origin {
        Origin::Declared => None,
        Origin::LlvmJson => Some("llvm-json"),
        Origin::LlvmText => Some("llvm-text"),
        Origin::Plain => Some("plain"),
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

fn gap(case: &Case) -> Option<String> {
    let input = case.input.unwrap_or_default();
    let is_unrecorded = case.input.is_some() && input.processes == 0 && !input.is_test && case.failure.is_none();
    let fields = [
        case.failure.as_deref().map(|how| ("failed", string(pieces::manner(how)))),
        (input.lost > 0).then(|| ("lost", input.lost.to_string())),
        is_unrecorded.then(|| ("recorded", "false".into())),
    ];
    fields.iter().any(Option::is_some).then(|| table(fields.into_iter().flatten()))
}

fn value_lines(key: &str, value: &Value) -> String {
    let text = match value {
        // Which keys fit differs from run to run.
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

/// `None` for no data, which TOML cannot say.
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
