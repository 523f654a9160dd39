//! Some files can be read in two ways. The gate judges both, and gives a verdict only if they agree.

use super::pairing::Sides;
use crate::dataset::{Case, Dataset, Origin, Statistic, is_row, is_summary, printable};

pub struct Interpretation {
    pub sides: Sides<Dataset>,
    /// What to say if it gives another verdict.
    pub doubt: String,
}

pub fn others(sides: Sides<&Dataset>) -> Vec<Interpretation> {
    [dotted_json_as_plain(sides), summary_as_input(sides)].into_iter().flatten().collect()
}

/// A flat object with dotted keys was read as LLVM's report, which leaves out zeros. Plain numbers do not.
fn dotted_json_as_plain(sides: Sides<&Dataset>) -> Option<Interpretation> {
    let is_dotted = |side: &Dataset| side.totals.iter().any(|total| total.origin == Origin::DottedJson);
    sides.find(is_dotted)?;
    let as_plain = |side: &Dataset| {
        let mut plain = side.clone();
        plain.coverage.is_complete |= is_dotted(side) && !side.totals.iter().any(Statistic::is_llvms);
        for total in plain.totals.iter_mut().filter(|total| total.origin == Origin::DottedJson) {
            total.origin = Origin::Plain;
        }
        plain
    };
    let keys = sides.map(|side| side.totals.iter().map(|total| &total.key).collect::<std::collections::BTreeSet<_>>());
    let example = keys.base.symmetric_difference(&keys.new).next().map(|key| format!(", such as `{}`", printable(key)));
    let doubt = format!(
        "some JSON with dotted keys lacks a key that the other side has{}, and the verdict depends on what that means. \
         Pass --read-as llvm if a key that is left out is zero, or --read-as plain if it was not measured",
        example.unwrap_or_default()
    );
    Some(Interpretation { sides: sides.map(as_plain), doubt })
}

/// A row called `Total` is kept out of the totals. If it is not the sum of the others, it may belong in them.
fn summary_as_input(sides: Sides<&Dataset>) -> Option<Interpretation> {
    // A function may be called `sum`, and happen to equal the others. That it is new is a sign of this.
    let may_be_new_output =
        |name: &str| is_row(name) && sides.base.outermost(name).is_none() && !name.to_lowercase().contains("total");
    let is_odd =
        |side: &Dataset, row: &Case| is_summary(row) && (!side.holds_sums(row) || may_be_new_output(row.name()));
    let odd_row = sides.into_iter().find_map(|side| side.inputs().find(|row| is_odd(side, row)))?;
    let as_input = |side: &Dataset| {
        let mut side = side.clone();
        side.mark_summaries(|_| false);
        side
    };
    let doubt = format!(
        "the row `{}` is named like a table's summary but is new or is not the sum of the other rows, and the verdict depends on \
         whether it is added to them. Rename that row, or leave it out",
        printable(odd_row.name())
    );
    Some(Interpretation { sides: sides.map(as_input), doubt })
}
