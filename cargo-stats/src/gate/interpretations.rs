//! Some files can be read in two ways. The gate judges both, and gives a verdict only if they agree.

use super::pairing::Sides;
use crate::dataset::{Dataset, Origin, is_summary, printable};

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
        let is_llvms = |origin| matches!(origin, Origin::LlvmJson | Origin::LlvmText);
        plain.coverage.is_complete |= is_dotted(side) && !side.totals.iter().any(|total| is_llvms(total.origin));
        for total in plain.totals.iter_mut().filter(|total| total.origin == Origin::DottedJson) {
            total.origin = Origin::Plain;
        }
        plain
    };
    let keys = sides.map(|side| side.totals.iter().map(|total| &total.key).collect::<std::collections::BTreeSet<_>>());
    let example = keys.base.symmetric_difference(&keys.new).next().map(|key| format!(", such as `{}`", printable(key)));
    let doubt = format!(
        "some JSON with dotted keys lacks a key that the other side has{}, and the verdict depends on what that means. \
         Pass --read-as llvm if a key that is left out is zero, or --read-as plain if it is missing",
        example.unwrap_or_default()
    );
    Some(Interpretation { sides: sides.map(as_plain), doubt })
}

/// A row called `Total` is kept out of the totals. If it is not the sum of the others, it may belong in them.
fn summary_as_input(sides: Sides<&Dataset>) -> Option<Interpretation> {
    let odd_row =
        sides.into_iter().find_map(|side| side.inputs().find(|row| is_summary(row) && !side.holds_sums(row)))?;
    let as_input = |side: &Dataset| {
        let mut side = side.clone();
        side.mark_summaries(|_| false);
        side
    };
    let doubt = format!(
        "the row `{}` is named like a table's summary but is not the sum of the other rows, and the verdict depends on \
         whether it is added to them. Rename that row, or leave it out",
        printable(odd_row.name())
    );
    Some(Interpretation { sides: sides.map(as_input), doubt })
}
