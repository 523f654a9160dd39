//! The gate's summary: one screen that answers a reviewer's questions in order.
//!
//! Each comparison is first reduced to `Findings`, which is plain text and counts, so that its datasets and its build can
//! be dropped. The findings of all comparisons then share one page:
//!
//! | Part | From |
//! | --- | --- |
//! | The verdict, and a short answer to each question | `answers` |
//! | A table of inputs, the worst first | `inputs` |
//! | A table of statistics: the worse, the slower, the better | `statistics` |
//! | How the gate itself was loosened | `loosened` |
//! | One way to accept | `remedy` |

mod answers;
mod findings;
mod inputs;
pub mod loosened;
mod remedy;
mod report;
mod standing;
mod statistics;

pub use self::findings::{Conclusion, Findings};
pub use self::report::{ComparisonRole, Remedy, Report};
use super::spell::{self, counted};
use crate::page::{Page, Table, Tone};
use crate::render::{self, PageFormat};

const MOST_LINES: usize = 60;
/// Well within a comment on GitHub.
const MOST_BYTES: usize = 60_000;
const MOST_ROWS: usize = 10;
/// The gate gives no more than this, unless more than ten statistics fail.
const MOST_ACCEPTING_LINES: usize = 15;
const LONGEST_CELL: usize = 500;

/// With `is_full`, and in HTML, nothing is left out.
pub fn text(mut all: Vec<Findings>, format: PageFormat, is_full: bool) -> String {
    let details: Vec<_> = all.iter_mut().flat_map(|it| std::mem::take(&mut it.details)).collect();
    if format == PageFormat::Html || is_full {
        let mut page = page(&all, usize::MAX, format);
        if format == PageFormat::Html {
            page.summary.append(&mut page.closing);
            // The details of one comparison say all that its two tables would.
            page.tables.retain(|_| details.is_empty());
        }
        page.tables.extend(details);
        return render::page(&page, format);
    }
    let with_rows = |most| render::page(&page(&all, most, format), format);
    let fits = |text: &String| text.lines().count() <= MOST_LINES && text.len() <= MOST_BYTES;
    (2..=MOST_ROWS).rev().map(with_rows).find(fits).unwrap_or_else(|| with_rows(1))
}

/// Each table has at most `most` rows, and each list of sentences about half as many.
fn page(all: &[Findings], most: usize, format: PageFormat) -> Page {
    let names_workloads = all.iter().any(|it| it.workload.is_some() && it.workload != all[0].workload);
    let (inputs, more_inputs) = inputs::table(all.iter().map(|it| (it.label(names_workloads), &it.inputs)), most);
    let (statistics, more_statistics) =
        statistics::table(all.iter().map(|it| (it.label(names_workloads), &it.statistics[..])), most);
    let mut left_out = vec![(more_inputs, "input", "inputs"), (more_statistics, "statistic", "statistics")];

    let mut take = |texts: Vec<String>, most: usize, one, many| {
        let mut seen = foldhash::HashSet::default();
        let mut texts: Vec<_> = texts.into_iter().filter(|text| seen.insert(text.clone())).collect();
        left_out.push((texts.len().saturating_sub(most), one, many));
        texts.truncate(most);
        texts
    };
    let labelled = |part: fn(&Findings) -> Vec<String>| -> Vec<String> {
        let label = |it: &Findings, sentence| match it.label(names_workloads) {
            "" => sentence,
            workload => format!("{workload}: {sentence}"),
        };
        all.iter().flat_map(|it| part(it).into_iter().map(move |sentence| label(it, sentence))).collect()
    };
    // The error goes to stderr, which the reader of a document does not see.
    let doubts = if format == PageFormat::Table && !names_workloads { Vec::new() } else { labelled(Findings::doubt) };
    let notes = take([doubts, labelled(|it| it.notes.clone())].concat(), most.div_ceil(2), "note", "notes");
    let mut gate =
        take(labelled(Findings::changes_to_gate), most.div_ceil(2).max(2), "change to the gate", "changes to the gate");
    let advice = all.iter().flat_map(|it| it.advice.sentences.clone());
    // The sentence that introduces the lines comes last.
    let mut advice = take(advice.collect(), most.max(3), "step", "steps");
    advice.extend(all.iter().find_map(|it| it.advice.introduction.clone()));
    let lines = all.iter().flat_map(|it| it.advice.lines.clone()).collect();
    let verbatim = take(lines, most.max(MOST_ACCEPTING_LINES), "Stats-Accept line", "Stats-Accept lines");

    let left_out =
        left_out.into_iter().filter(|(count, ..)| *count > 0).map(|(count, one, many)| counted(count, one, many));
    let left_out = spell::list(left_out, usize::MAX);
    gate.extend((!left_out.is_empty()).then(|| format!("Left out: {left_out}. `--full` shows all.")));
    let clip = |table: Table| if most == usize::MAX { table } else { clipped(table) };
    Page {
        title: answers::headline(all),
        tone: match Conclusion::of(all) {
            Conclusion::Passed => Tone::Better,
            Conclusion::Failed => Tone::Worse,
            Conclusion::Undecided(_) => Tone::Faint,
        },
        summary: answers::paragraph(all, names_workloads).into_iter().chain(notes).collect(),
        tables: inputs.into_iter().chain(statistics).map(clip).collect(),
        closing: [gate, advice].concat(),
        verbatim,
    }
}

fn clipped(mut table: Table) -> Table {
    for cell in table.rows.iter_mut().flat_map(|row| &mut row.cells) {
        cell.text = spell::clipped(&cell.text, LONGEST_CELL);
    }
    table
}
