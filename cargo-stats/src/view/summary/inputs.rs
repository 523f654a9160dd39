//! The summary's table of inputs: what each one lost, and the likely cause.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::report::{ComparisonRole, Report};
use super::standing::Standing;
use crate::dataset::WHOLE_RUN;
use crate::dataset::number::Scale;
use crate::gate::harm::Harm;
use crate::gate::pairing::Side;
use crate::gate::pairing::pieces::{Fate, Mismatch, Piece};
use crate::gate::pairing::{Sides, Status};
use crate::gate::{Assessment, Judgement, Outcome, is_failure};
use crate::page::{Row, Table, Tone};
use crate::view::cases::{self, Comparison};
use crate::view::pieces::{self, Heading};
use crate::view::{functions, left, spell, text};

const LONGEST_FUNCTION: usize = 70;

/// The rows of one comparison. There may be 100,000 inputs, so text is made only for those that could be listed.
#[derive(Default)]
pub struct InputRows {
    rows: Vec<InputRow>,
    /// The name of every input that qualifies for a row, for counting those that are left out.
    names: HashSet<String>,
}

#[derive(Clone)]
struct InputRow {
    name: String,
    standings: BTreeSet<Standing>,
    /// The size of its gravest harm. `None` if it was not compared.
    size: Option<f64>,
    changes: Vec<String>,
    causes: Vec<String>,
}

impl InputRows {
    pub fn has(&self, standing: Standing) -> bool {
        self.rows.iter().any(|row| row.standings.contains(&standing))
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Removes the inputs that were compared, and keeps those that came, went or failed.
    pub fn remove_losses(&mut self) {
        self.rows.retain(|row| row.size.is_none());
        self.names = self.rows.iter().map(|row| row.name.clone()).collect();
    }

    pub fn add_losses_of(&mut self, other: Self) {
        self.rows.extend(other.rows.into_iter().filter(|row| row.size.is_some()));
        self.names.extend(other.names);
    }

    pub fn blame_edits(&mut self, is_edited: impl Fn(&str) -> bool) {
        for row in self.rows.iter_mut().filter(|row| row.size.is_some() && is_edited(&row.name)) {
            row.causes.insert(0, "the input itself was edited".into());
        }
    }
}

type Loss<'a> = (Standing, Harm<'a>);

pub fn rows<'a>(assessment: &'a Assessment<'a>, report: &Report<'_>, comparison: &Comparison<'a>) -> InputRows {
    let shown = assessment.judgements.iter().filter(|it| report.filter.matches(it.change.statistic, &it.change.key()));
    let mut losses: Vec<_> = shown.flat_map(|judgement| losses(judgement, report.role)).collect();
    let by_gravity = |a: &Loss<'_>, b: &Loss<'_>| a.0.cmp(&b.0).then(b.1.size.total_cmp(&a.1.size));
    losses.sort_by(|a, b| a.1.of.pair.cmp(&b.1.of.pair).then(by_gravity(a, b)));
    let mut inputs: Vec<_> = losses.chunk_by(|a, b| a.1.of.pair == b.1.of.pair).collect();
    inputs.sort_by(|a, b| by_gravity(&a[0], &b[0]));

    let mut pieces: Vec<_> = assessment.pieces.iter().filter_map(|piece| of_piece(piece, report)).collect();
    pieces.sort_by_key(|row| row.standings.first().copied());
    let names = inputs.iter().map(|losses| assessment.cases.name(losses[0].1.of.pair).to_owned());
    let names = names.chain(pieces.iter().map(|row| row.name.clone())).collect();
    let most = report.most(super::MOST_ROWS);
    let rows = inputs.into_iter().take(most).map(|losses| of_losses(losses, assessment, report, comparison));
    InputRows { rows: rows.chain(pieces.into_iter().take(most)).collect(), names }
}

/// The cases in which a number moved too far. If none did alone, those that moved its total.
fn losses<'a>(judgement: &'a Judgement<'a>, role: ComparisonRole) -> Vec<Loss<'a>> {
    let standing = match judgement.outcome {
        Outcome::Fails(_) => Standing::of_failure(role),
        Outcome::Accepted(_) => Standing::Accepted,
        Outcome::Holds if judgement.has_slipped && role == ComparisonRole::Measured => Standing::Tolerated,
        _ => return Vec::new(),
    };
    let label = |standing, harms: Vec<Harm<'a>>| harms.into_iter().map(move |harm| (standing, harm));
    if judgement.failing.is_empty() && judgement.beyond.is_empty() {
        let better = judgement.change.better();
        let moves = judgement.spread.iter().flat_map(|spread| spread.moves());
        return label(standing, judgement.harms_among(moves.filter(|it| better.is_none() || it.is_worse(better))))
            .collect();
    }
    let failing: HashSet<_> = judgement.failing.iter().map(|it| it.pair).collect();
    let accepted = judgement.harms_among(judgement.beyond.iter().filter(|it| !failing.contains(&it.pair)));
    label(standing, judgement.harms()).chain(label(Standing::Accepted, accepted)).collect()
}

fn of_losses<'a>(
    losses: &[Loss<'a>],
    assessment: &Assessment<'a>,
    report: &Report<'_>,
    comparison: &Comparison<'a>,
) -> InputRow {
    let change = |(_, Harm { judgement: Judgement { change, .. }, of, .. }): &Loss<'_>| {
        let numbers = assessment.cases.numbers(change, of);
        let movement = match numbers.clone().both() {
            Some(Sides { base, new }) => spell::movement(&base, &new, change.scale()),
            None => cases::movement(numbers, change.scale()),
        };
        format!("{} {movement}", change.key())
    };
    let most = report.most(3);
    let mut changes: Vec<_> = losses.iter().take(most).map(change).collect();
    changes.extend((losses.len() > most).then(|| format!("{} more", spell::whole(losses.len() - most))));
    InputRow {
        name: assessment.cases.name(losses[0].1.of.pair).into(),
        standings: losses.iter().map(|(standing, _)| *standing).collect(),
        size: Some(losses[0].1.size),
        changes,
        causes: causes(losses, assessment, report, comparison),
    }
}

/// Where in the input it happened, what else moved there, and the remark that changed.
fn causes<'a>(
    losses: &[Loss<'a>],
    assessment: &Assessment<'a>,
    report: &Report<'_>,
    comparison: &Comparison<'a>,
) -> Vec<String> {
    let cases = &assessment.cases;
    let harms = || losses.iter().map(|(_, harm)| harm);
    let is_instructions = |harm: &&Harm<'_>| harm.judgement.change.statistic.is_instructions();
    let gravest = harms().find(|it| !is_instructions(it)).unwrap_or(&losses[0].1);
    let mut causes = Vec::new();
    let name = cases.name(gravest.of.pair);
    let mut path = cases.most_in(&gravest.judgement.change, gravest.of);
    if is_instructions(&gravest) {
        // A function that cachegrind saw has no counters, so those of its input explain it.
        path = &path[..1];
    }
    causes.extend((path.len() > 1).then(|| format!("in {}", path[1..].join(" > "))));
    if let Some(Harm { judgement, of, .. }) = harms().find(is_instructions) {
        let spelled = |(function, it): (&str, Sides<_>)| {
            format!(
                "{} {}",
                spell::clipped(function, report.most(LONGEST_FUNCTION)),
                spell::difference(&(it.new - it.base), Scale::Count)
            )
        };
        let moved: Vec<_> = functions::that_moved(&judgement.change, of.pair, cases).into_iter().map(spelled).collect();
        causes.extend((!moved.is_empty()).then(|| format!("in {}", moved.join(", "))));
    }
    let known: Vec<_> = harms().map(|harm| harm.judgement.change.index).collect();
    let others = if name == WHOLE_RUN { in_totals(assessment) } else { comparison.alongside(&known, gravest.of, path) };
    causes.extend((!others.is_empty()).then(|| format!("with {others}")));
    let remarks = comparison.remarks.get(name).into_iter().flatten();
    causes.extend(remarks.min_by_key(|(function, _)| Some(function) != path.last()).map(|(_, remark)| remark.clone()));
    causes
}

/// The counters that moved in a run with no inputs.
fn in_totals(assessment: &Assessment<'_>) -> String {
    let changes = assessment.judgements.iter().map(|judgement| &judgement.change);
    let own = changes.filter(|it| it.is_main && !it.is_noisy && !it.statistic.is_measured());
    let mut moved: Vec<_> = own.filter(|it| matches!(it.status(), Status::Rose | Status::Fell)).collect();
    moved.sort_by_cached_key(|it| it.relative().map(|share| std::cmp::Reverse(num_traits::Signed::abs(&share))));
    let spelled = moved
        .iter()
        .filter_map(|it| Some(format!("{} {}", it.key(), spell::difference(&it.difference()?, it.scale()))));
    spell::list(spelled, 3)
}

fn of_piece(piece: &Piece, report: &Report<'_>) -> Option<InputRow> {
    let (heading, what) = pieces::describe(&piece.fate).filter(|_| !piece.name.is_empty())?;
    let standing = match heading {
        Heading::Unexplained if matches!(piece.fate, Fate::Lost(_) | Fate::Uneven(_)) && report.policy.allows_lost => {
            Standing::Other
        }
        _ if report.role == ComparisonRole::Measured => return None,
        Heading::Unexplained if report.role == ComparisonRole::Saved => {
            let is_mended = piece.fate == Fate::Unexplained(Mismatch::NoRecord(Side::Base));
            if is_mended { Standing::Other } else { Standing::Saved }
        }
        Heading::Unexplained => Standing::Undecided,
        _ if report.policy.is_for_instructions_only => return None,
        // `loosened` reports this input in a sentence instead.
        Heading::Gone if report.role == ComparisonRole::Saved || !is_failure(report.policy, piece) => return None,
        _ if is_failure(report.policy, piece) => Standing::Fails,
        Heading::OneSided if !report.is_full && piece.name.contains(" > ") => return None,
        Heading::Failed if report.role == ComparisonRole::Saved => return None,
        Heading::Gone | Heading::Failed | Heading::Fixed | Heading::New | Heading::OneSided => Standing::Other,
    };
    let name = piece.name.clone();
    let changes = vec![what];
    Some(InputRow { name, standings: [standing].into(), size: None, changes, causes: Vec::new() })
}

/// `all` has each comparison's label and rows. Also returns how many inputs are left out.
pub fn table<'a>(all: impl Iterator<Item = (&'a str, &'a InputRows)>, most: usize) -> (Option<Table>, usize) {
    let mut merged = BTreeMap::<_, InputRow>::new();
    let mut names = HashSet::default();
    for (label, inputs) in all {
        names.extend(inputs.names.iter().map(|name| (label, name)));
        for row in &inputs.rows {
            let join = |earlier: &mut InputRow| {
                earlier.standings.extend(&row.standings);
                earlier.size = earlier.size.into_iter().chain(row.size).reduce(f64::max);
                earlier.changes.extend(row.changes.iter().cloned());
                let fresh: Vec<_> = row.causes.iter().filter(|it| !earlier.causes.contains(it)).cloned().collect();
                earlier.causes.extend(fresh);
            };
            merged.entry((label, &row.name)).and_modify(join).or_insert_with(|| row.clone());
        }
    }
    let mut merged = Vec::from_iter(merged);
    let size = |row: &InputRow| row.size.unwrap_or(-1.0);
    merged.sort_by(|(_, a), (_, b)| a.standings.first().cmp(&b.standings.first()).then(size(b).total_cmp(&size(a))));
    let rows = merged.iter().take(most).map(|((label, name), row)| {
        let words = row.standings.iter().map(|standing| standing.word()).filter(|word| !word.is_empty());
        let cells = vec![
            text(*label, Tone::Plain),
            text(*name, Tone::Plain),
            text(row.changes.join("; "), row.standings.first().map_or(Tone::Plain, |standing| standing.tone())),
            text(words.collect::<Vec<_>>().join(", "), Tone::Plain),
            text(row.causes.join("; "), Tone::Plain),
        ];
        Row { group: None, cells }
    });
    let columns = ["Workload", "Input", "Change", "Verdict", "Likely cause"].map(left);
    (crate::view::table("", columns, rows.collect()), names.len().saturating_sub(most))
}
