//! The table of the work that was not simply compared.

use std::collections::BTreeMap;

use super::spell;
use super::{left, table, text};
use crate::gate::pairing::pieces::{Fate, Mismatch, Piece};
use crate::gate::pairing::{Side, Sides};
use crate::page::{Row, Table, Tone};

/// In the order in which they are listed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Heading {
    Unexplained,
    Gone,
    Failed,
    Fixed,
    New,
    OneSided,
}

/// It lists at most `most` under each heading. There is a table for inputs, and one for the program's own cases.
pub fn tables(pieces: &[Piece], most: usize) -> Vec<Table> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for piece in pieces.iter().filter(|piece| !piece.name.is_empty()) {
        if let Some((heading, why)) = describe(&piece.fate) {
            groups.entry(heading).or_default().push((piece, why));
        }
    }
    let of_program = groups.split_off(&Heading::OneSided);
    let tables = [("Inputs that are not compared", groups), ("Cases that count as zero on the other side", of_program)];
    let tables = tables.into_iter().filter_map(|(title, groups)| {
        let counts = groups.iter().map(|(heading, pieces)| format!("{}{}", spell::whole(pieces.len()), word(*heading)));
        let title = format!("{title}: {}", counts.collect::<Vec<_>>().join(", "));
        let mut rows = Vec::new();
        let mut more = Vec::new();
        for (heading, pieces) in groups {
            let tone = match heading {
                Heading::Unexplained | Heading::Gone => Tone::Worse,
                Heading::Fixed => Tone::Better,
                Heading::Failed | Heading::New | Heading::OneSided => Tone::Plain,
            };
            let row = move |(piece, why): (&Piece, String)| Row {
                group: None,
                cells: vec![text(&piece.name, Tone::Plain), text(why, tone)],
            };
            let mut all = pieces.into_iter().map(row);
            rows.extend(all.by_ref().take(most));
            more.extend((rows.len() + more.len()..).zip(all));
        }
        Some(Table { more, ..table(&title, ["Case", "Why"].map(left), rows)? })
    });
    tables.collect()
}

fn word(heading: Heading) -> &'static str {
    match heading {
        Heading::Unexplained => " unexplained",
        Heading::Gone => " gone",
        Heading::Failed => " failed",
        Heading::Fixed => " fixed",
        Heading::New => " new",
        Heading::OneSided => "",
    }
}

pub(super) fn describe(fate: &Fate) -> Option<(Heading, String)> {
    Some(match fate {
        Fate::Compared | Fate::IdleTest | Fate::Incomplete(_) => return None,
        Fate::OnlyIn(Side::Base) => (Heading::OneSided, "gone".into()),
        Fate::OnlyIn(Side::New) => (Heading::OneSided, "new".into()),
        Fate::NewInput => (Heading::New, "new".into()),
        Fate::GoneInput => (Heading::Gone, "gone".into()),
        Fate::Fixed(was) => (Heading::Fixed, format!("fixed; in the base: {was}")),
        Fate::FailsAlike(how) => (Heading::Failed, format!("fails on both sides: {how}")),
        Fate::Lost(lost) => {
            let Sides { base, new } = lost.map(Option::unwrap_or_default);
            (Heading::Unexplained, format!("lost processes: {base} in the base, {new} now"))
        }
        Fate::Uneven(Sides { base, new }) => (Heading::Unexplained, format!("reports: {base} in the base, {new} now")),
        Fate::Unexplained(gap) => (
            Heading::Unexplained,
            match gap {
                Mismatch::FailsNow(how) => format!("fails: {how}"),
                Mismatch::FailsDifferently(Sides { base, new }) => format!("fails: {new}; in the base: {base}"),
                Mismatch::NoRecord(side) => format!("no record on the {side}"),
                Mismatch::InputsInside => "has inputs of its own".into(),
            },
        ),
    })
}
