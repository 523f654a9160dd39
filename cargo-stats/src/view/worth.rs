//! The result of `worth`.

use num_traits::{Signed, ToPrimitive, Zero};
use stats_runtime::Better;

use super::spell::{self, counted};
use super::{amount, left, right, table, text};
use crate::console::and_more;
use crate::dataset::number::{Number, Scale, integer};
use crate::page::{Cell, Chart, CsvField, Page, Row, Sheet, Tone};
use crate::search::worth::{RewriteWorth, Survey, WorthClass};

const MOST_NAMED: usize = 20;

pub fn page(survey: &Survey) -> Page {
    let ranking = survey.ranking();
    let total = survey.total();
    let largest = ranking.iter().map(|(_, rewrite)| survey.change(rewrite).abs()).max().filter(|it| !it.is_zero());
    let rows = ranking.iter().map(|(key, rewrite)| {
        let change = survey.change(rewrite);
        let standing = survey.standing(rewrite);
        let tone = match standing {
            WorthClass::Helps => Tone::Better,
            WorthClass::Harms => Tone::Worse,
            WorthClass::Needed => Tone::Plain,
            WorthClass::Nothing | WorthClass::Unfinished => Tone::Faint,
        };
        let chart = largest.as_ref().and_then(|largest| (survey.gain(&change) / largest).to_f64()).map(Chart::Bar);
        let spelled =
            |change: &Number| if change.is_zero() { "0".into() } else { spell::difference(change, survey.scale) };
        let best = survey.best_input(rewrite).map(|(input, change)| format!("{input} ({})", spelled(&change)));
        let has_result = rewrite.without.values().any(Result::is_ok);
        let cells = vec![
            text(*key, Tone::Plain),
            Cell {
                order: change.to_f64(),
                chart,
                ..text(if has_result { spelled(&change) } else { "n/a".into() }, tone)
            },
            amount(&integer(rewrite.firings), Scale::Count),
            amount(&integer(rewrite.inputs.len() as u64), Scale::Count),
            text(best.unwrap_or_default(), Tone::Plain),
            text(note(survey, standing, rewrite), tone),
            text(&rewrite.description, Tone::Faint),
        ];
        Row { group: None, cells }
    });
    let columns = [
        left("Rewrite"),
        right("Without it"),
        right("Fired"),
        right("Inputs"),
        left("Helps most"),
        left("Note"),
        left("Description"),
    ];
    let direction = match survey.better {
        Some(Better::Higher) => "higher is better",
        Some(_) => "lower is better",
        None => "it declares no `better`, so lower is assumed to be better",
    };
    let inputs = counted(survey.values.len(), "input", "inputs");
    let key = &survey.key;
    let total = spell::exact(&total, survey.scale);
    let summary = [
        match survey.extreme() {
            None => format!("{key} adds up to {total} over {inputs} when no rewrite is refused; {direction}."),
            Some(extreme) => {
                format!("The {extreme} {key} is {total} over {inputs} when no rewrite is refused; {direction}.")
            }
        },
        "Do not sum these figures: when one rewrite is refused, another may do its work.".into(),
    ];
    let tables = table("", columns, rows.collect()).into_iter().collect();
    Page {
        title: "What each rewrite is worth".into(),
        summary: summary.into_iter().chain(unasking(survey)).collect(),
        tables,
        ..Page::default()
    }
}

/// A sentence that names the counters which could not be measured.
pub fn unasking(Survey { unasking, .. }: &Survey) -> Option<String> {
    let named: Vec<_> = unasking.iter().take(MOST_NAMED).cloned().collect();
    let more = and_more(unasking.len() - named.len());
    (!named.is_empty())
        .then(|| format!("Not measured, as they are plain counters and cannot be refused: {}{more}.", named.join(", ")))
}

fn note(survey: &Survey, standing: WorthClass, rewrite: &RewriteWorth) -> String {
    match (standing, rewrite.failures().next(), rewrite.failures().count()) {
        (_, Some((input, how)), 1) => format!("without it, {input} fails ({how})"),
        (_, Some((input, how)), count) => format!("without it, {input} ({how}) and {} more fail", count - 1),
        (WorthClass::Unfinished, ..) => format!("interrupted after {} of its inputs", rewrite.without.len()),
        (WorthClass::Nothing, ..) if survey.changes(rewrite).any(|(_, change)| !change.is_zero()) => {
            survey.extreme().map_or("its gains and losses cancel".into(), |it| format!("does not move the {it}"))
        }
        (WorthClass::Nothing, ..) => "worth nothing".into(),
        (WorthClass::Harms, ..) => "does harm".into(),
        (WorthClass::Helps | WorthClass::Needed, ..) => String::new(),
    }
}

pub fn sheet(survey: &Survey) -> Sheet<'_> {
    let rows = survey.ranking().into_iter().map(|(key, rewrite)| {
        let verdict = match survey.standing(rewrite) {
            WorthClass::Needed => "needed",
            WorthClass::Helps => "helps",
            WorthClass::Nothing => "nothing",
            WorthClass::Harms => "harms",
            WorthClass::Unfinished => "unfinished",
        };
        let best = survey.best_input(rewrite);
        let number = |it: Option<&Number>| CsvField::number(it.map(|it| spell::plain(it, 9)));
        vec![
            CsvField::text(key),
            number(rewrite.without.values().any(Result::is_ok).then_some(&survey.change(rewrite))),
            CsvField::text(verdict),
            CsvField::number(Some(rewrite.firings)),
            CsvField::number(Some(rewrite.inputs.len())),
            CsvField::number(Some(rewrite.failures().count())),
            CsvField::text(best.as_ref().map_or("", |(input, _)| input)),
            number(best.as_ref().map(|(_, change)| change)),
        ]
    });
    Sheet::new(&[&["rewrite", "change", "verdict", "fired", "inputs", "failed", "best_input", "best_change"]], rows)
}
