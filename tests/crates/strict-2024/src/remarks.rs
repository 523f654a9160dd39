//! Remarks, and the statistics of one analysis.

use stats_runtime::{remark, Statistics, Tally};

// Used by a remark and nowhere else.
const PASS: &str = "strict";

// Only the derived code reads these fields.
#[derive(Default, Statistics)]
#[stats(group = "strict-walk")]
struct Walk<'a, T> {
    /// Number of steps
    steps: T,
    #[stats(merge = max)]
    is_deep: bool,
    #[stats(print_only)]
    limit: i8,
    visits: Tally,
    #[stats(skip)]
    root: &'a str,
}

/// Its parameters are used by remarks and nowhere else.
pub(crate) fn explain(function: &str, line: u32, cost: f64, width: usize) {
    let mut walk = Walk { steps: 2_u8, root: "entry", ..Walk::default() };
    walk.visits += 1;
    walk.merge(&Walk::default());
    walk.publish();

    remark!(passed, pass: PASS, name: "Bare", function: function, "no value");
    match line {
        0 => remark!(analysis, pass: PASS, name: "Empty", function: function, ""),
        1 => (),
        _ => remark!(
            missed, pass: PASS, name: "Full", function: function, loc: ("a.c", line, 1), hotness: line + 1,
            "{cost:width$.2} from {root:?}", root = walk.root,
        ),
    }
}
