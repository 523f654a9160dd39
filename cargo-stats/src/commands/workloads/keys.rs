//! Says which keys of a workload a change has edited, and whether that loosens the gate.

use std::collections::BTreeSet;

use super::definition::Definition;
use crate::gate::pairing::Sides;
use crate::view::summary::Findings;

/// The text of these flags is not compared. `gate::loosening` compares what they ask of each number.
const FOR_JUDGING: [&str; 6] = ["higher", "lower", "tolerance", "case-tolerance", "exact", "rules"];
/// These change no verdict.
const HARMLESS: [&str; 8] = ["parallel", "format", "filter", "full", "remarks", "unhit", "cases", "cover"];
/// Adding one of these flags, or a value to it, loosens the gate.
const EXCUSES: [&str; 7] = ["accept", "allow-lost", "allow-empty-base", "case", "may-read", "may-write", "pick"];

pub fn compare(definitions: Sides<&Definition>, findings: &mut Findings) {
    let mut keys = vec![
        ("command", definitions.map(|it| Some(vec![it.command.to_owned()]))),
        ("cargo", definitions.map(|it| Some(it.cargo.clone()))),
        ("args", definitions.map(|it| Some(it.args.clone()))),
    ];
    let flags: BTreeSet<_> = definitions.into_iter().flat_map(|it| it.flags.keys()).map(|flag| &**flag).collect();
    let flags = flags.into_iter().filter(|flag| !FOR_JUDGING.contains(flag) && !HARMLESS.contains(flag));
    keys.extend(flags.map(|flag| (flag, definitions.map(|it| it.values(flag).map(<[_]>::to_vec)))));

    for (key, values) in keys.into_iter().filter(|(_, values)| values.base != values.new) {
        let is_within = |few: &Option<Vec<String>>, many: &Option<Vec<String>>| {
            few.as_ref().is_none_or(|few| many.as_ref().is_some_and(|many| few.iter().all(|it| many.contains(it))))
        };
        let list = match key {
            "instructions" | "each" if is_within(&values.base, &values.new) => continue,
            "instructions" => &mut findings.loosened,
            _ if EXCUSES.contains(&key) && is_within(&values.new, &values.base) => continue,
            _ if EXCUSES.contains(&key) => &mut findings.loosened,
            _ => &mut findings.altered,
        };
        let Sides { base, new } = values.map(|values| match values {
            None => "off".into(),
            Some(values) if values.is_empty() && !["cargo", "args"].contains(&key) => "on".into(),
            Some(values) => format!("{values:?}"),
        });
        list.push(format!("`{key}` was {base}, and is now {new}"));
    }
}
