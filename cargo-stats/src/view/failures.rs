//! The tables that say what failed the gate, the gravest first, and what was accepted.

use std::cmp::Reverse;

use num_traits::ToPrimitive;
use stats_runtime::Better;

use super::changes::placeholder;
use super::spell::{self, counted};
use super::{cases, description, left, location, table, text};
use crate::dataset::unit_of;
use crate::gate::harm::{self, Harm};
use crate::gate::pairing::cases::PairedCases;
use crate::gate::pairing::{Change, SideValue, Sides, Status};
use crate::gate::{Fault, Judgement, Redeclaration};
use crate::page::{Cell, Row, Table, Tone, anchor};

pub type Faults<'a> = [(&'a Judgement<'a>, &'a Fault)];

const MOST_WORST: usize = 5;

/// A statistic that comes or goes is one fault, however many numbers it has.
pub fn gravest_first<'a>(mut faults: Vec<(&'a Judgement<'a>, &'a Fault)>) -> Vec<(&'a Judgement<'a>, &'a Fault)> {
    faults.sort_by_key(|(it, _)| (&it.change.statistic.key, !it.change.is_main));
    faults.dedup_by(|(next, fault), (kept, _)| {
        let is_whole = !matches!(
            fault,
            Fault::Moved(..) | Fault::Cases(..) | Fault::Below(..) | Fault::Above(..) | Fault::GoneFrom(_)
        );
        is_whole && !next.change.is_main && next.change.statistic.key == kept.change.statistic.key
    });
    // The bits of floats that are not negative are in their order.
    faults.sort_by_cached_key(|(it, _)| Reverse(it.gravity().to_bits()));
    faults
}

/// One row for each case, with the number that fails most in it.
pub fn worst_cases(faults: &Faults<'_>, cases: &PairedCases<'_>) -> Option<Table> {
    let worst = harm::by_case(faults.iter().map(|(judgement, _)| *judgement));
    let rows = worst.iter().take(MOST_WORST).map(|harms| {
        let Harm { judgement: Judgement { change, .. }, of, .. } = harms[0];
        let others = Some(harms.len() - 1).filter(|count| *count > 0).map(|count| counted(count, "number", "numbers"));
        let cells = vec![
            text(cases.name(of.pair), Tone::Plain),
            key(change),
            Cell { order: Some(harms[0].size), ..text(in_case(&harms[0], cases), Tone::Worse) },
            text(cases.most_in(change, of)[1..].join(" > "), Tone::Plain),
            text(others.unwrap_or_default(), Tone::Faint),
        ];
        Row { group: None, cells }
    });
    let part =
        Some(worst.len()).filter(|all| *all > MOST_WORST).map(|all| format!(": {MOST_WORST} of {}", spell::whole(all)));
    let columns = ["Case", "Statistic", "Change", "Most in", "Also fails"].map(left);
    table(&format!("Worst cases{}", part.unwrap_or_default()), columns, rows.collect())
}

pub fn failures(faults: &Faults<'_>, cases: &PairedCases<'_>) -> Option<Table> {
    let rows = faults.iter().map(|(judgement @ Judgement { change, .. }, fault)| {
        // The total holds, and may even be better, so it is not what to show.
        let moved = match judgement.harms().first().filter(|_| matches!(fault, Fault::Cases(..))) {
            Some(harm) => format!("{} in {}", in_case(harm, cases), cases.name(harm.of.pair)),
            None if matches!(fault, Fault::LostIn(_)) => "absent".into(),
            // A limit is on the whole new side, with the inputs that are not compared.
            None if matches!(fault, Fault::Below(..) | Fault::Above(..)) && change.whole_new != change.new => {
                let whole = change.whole_new.number().map(|it| spell::exact(&it, change.scale()));
                format!("{}, and {} in all", movement(change), whole.unwrap_or("n/a".into()))
            }
            None => movement(change),
        };
        let cells = vec![
            key(change),
            Cell { order: Some(judgement.gravity()), ..text(moved, Tone::Worse) },
            text(reason(change, fault), Tone::Plain),
            text(location(change.statistic), Tone::Plain),
            text(description(change.statistic), Tone::Faint),
        ];
        Row { group: None, cells }
    });
    table("Failures", ["Statistic", "Change", "Why", "Declared at", "Description"].map(left), rows.collect())
}

pub fn acceptances(accepted: &Faults<'_>) -> Option<Table> {
    let rows = accepted.iter().map(|(Judgement { change, accepted_by, .. }, fault)| {
        let cells = vec![
            key(change),
            Cell { order: change.relative().and_then(|it| it.to_f64()), ..text(movement(change), Tone::Plain) },
            text(reason(change, fault), Tone::Plain),
            text(accepted_by.join("; "), Tone::Plain),
        ];
        Row { group: None, cells }
    });
    table("Accepted", ["Statistic", "Change", "Despite", "By"].map(left), rows.collect())
}

fn key(change: &Change<'_>) -> Cell {
    Cell { link: Some(anchor(["cases", &change.key()])), ..text(change.key(), Tone::Plain) }
}

fn in_case(Harm { judgement: Judgement { change, .. }, of, .. }: &Harm<'_>, all: &PairedCases<'_>) -> String {
    cases::movement(all.numbers(change, of), change.scale())
}

pub(super) fn movement(change: &Change<'_>) -> String {
    if let Some(numbers) = (Sides { base: &change.base, new: &change.new }).map(SideValue::present).both() {
        return spell::movement(&numbers.base, &numbers.new, change.scale());
    }
    let spelled = |reading: &SideValue, undeclared: &str| match reading {
        SideValue::Number(number) => spell::readable(number, change.scale()),
        SideValue::Undeclared => undeclared.to_owned(),
        other => placeholder(other).to_owned(),
    };
    let base = spelled(&change.base, "undeclared");
    let new = spelled(&change.new, "gone");
    match (change.status(), change.relative()) {
        (Status::Same, _) => format!("still {new}"),
        (Status::Differs, _) => "differs".to_owned(),
        (_, Some(relative)) => format!("{base} -> {new} ({})", spell::percentage_change(&relative)),
        (_, None) => format!("{base} -> {new}"),
    }
}

pub(super) fn reason(change: &Change<'_>, fault: &Fault) -> String {
    let limit = |limit| spell::exact(limit, change.scale());
    match fault {
        Fault::Moved(better, tolerance) => {
            let rule = match better {
                Some(Better::Higher) => "higher is better",
                Some(_) => "lower is better",
                None => "must not change",
            };
            if tolerance.is_zero() { rule.to_owned() } else { format!("{rule}; tolerance {}", tolerance.in_words()) }
        }
        Fault::Cases(count, better, tolerance) => {
            let moved = if better.is_some() { "worse" } else { "changed" };
            format!(
                "{} {moved}; {}",
                counted(*count, "case", "cases"),
                reason(change, &Fault::Moved(*better, tolerance.clone()))
            )
        }
        Fault::Gone => match change.successor {
            Some(kind) => format!("was a {}, and is now a {kind}", change.statistic.kind()),
            None => "no longer declared".to_owned(),
        },
        Fault::GoneFrom(rule) => format!("no longer declared, but {rule} limits it"),
        Fault::LostData => "no longer has data".to_owned(),
        Fault::LostIn(inputs) => format!("no longer has a value in {}", spell::list(inputs, 1)),
        Fault::AppearedIn(inputs) => {
            format!("new in {}, where the base has no value to compare it with", spell::list(inputs, 1))
        }
        Fault::Appeared => "new, and nothing may change".to_owned(),
        Fault::Redeclared(Redeclaration::Noisy) => "now declared noisy, so it would no longer be judged".to_owned(),
        Fault::Redeclared(Redeclaration::NoDirection) => {
            "no longer declares `better`, so it would no longer be judged".to_owned()
        }
        Fault::Redeclared(Redeclaration::OtherDirection) => "`better` is now the other way".to_owned(),
        Fault::Redeclared(Redeclaration::OtherUnit) => {
            let Sides { base, new } = change.declarations.map(|it| it.map_or("count", unit_of));
            format!("its unit was {base}, and is now {new}")
        }
        Fault::Below(min, rule) => format!("{rule} asks for at least {}", limit(min)),
        Fault::Above(max, rule) => format!("{rule} allows at most {}", limit(max)),
    }
}
