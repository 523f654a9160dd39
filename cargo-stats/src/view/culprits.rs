//! The answer of `bisect`.

use super::spell::counted;
use crate::collect::arguments::quote;
use crate::dataset::printable;
use crate::search::transformations::{Answer, Culprit};

pub fn text(Answer { culprits, needs_many }: &Answer, runs: u64) -> String {
    let what = match culprits.len() {
        1 if *needs_many => "The command fails when this transformation is allowed along with many others".into(),
        1 => "This transformation makes the command fail".into(),
        count => format!("These {count} transformations make the command fail together"),
    };
    let blocks: Vec<_> = culprits.iter().map(block).collect();
    format!("{what} (found and confirmed in {}):\n\n{}", counted(runs, "run", "runs"), blocks.join("\n"))
}

fn block(Culprit { attempt, is_case_shared, partners, passing, failing }: &Culprit) -> String {
    let variable = |setting| format!("RUST_STATS_ALLOW={}", quote([setting]));
    let lines = [
        ("key", attempt.key.clone()),
        ("case", attempt.title.clone()),
        ("process", if *is_case_shared { attempt.process.clone() } else { String::new() }),
        ("number", (attempt.counts[&attempt.key] - 1).to_string()),
        ("place", attempt.place.clone()),
        ("description", attempt.description.clone()),
        ("needs too", partners.join(", ")),
        ("passes with", variable(passing)),
        ("fails with", variable(failing)),
    ];
    let lines = lines.iter().filter(|(_, text)| !text.is_empty());
    lines.map(|(label, text)| format!("  {label:12} {}\n", printable(text))).collect()
}
