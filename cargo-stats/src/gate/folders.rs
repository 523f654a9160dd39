//! Two baselines name one file differently if the corpus of one is a folder within that of the other.

use std::path::Path;

use super::pairing::Sides;
use crate::dataset::Dataset;

/// Gives the inputs of the narrower side the names that they have on the wider side.
pub fn align(Sides { base, new }: Sides<&mut Dataset>) {
    widen(base, new);
    widen(new, base);
}

fn widen(narrow: &mut Dataset, wide: &Dataset) {
    let [ours, theirs] = [&*narrow, wide].map(|side| &side.notes.provenance.folders);
    let within = |folder: &str, above: &str| {
        let rest = if above == "." { Path::new(folder) } else { Path::new(folder).strip_prefix(above).ok()? };
        rest.to_str().filter(|rest| !rest.starts_with('.')).map(String::from)
    };
    let prefix_of = |folder: &String| theirs.iter().find_map(|above| within(folder, above));
    let prefixes: Vec<_> = ours.difference(theirs).filter_map(prefix_of).collect();
    // A baseline with several folders does not say which has each input, so the other side must show it.
    let rename = |name: &str| {
        let mut longer = prefixes.iter().map(|prefix| format!("{prefix}/{name}"));
        Some((name.to_owned(), longer.find(|longer| ours.len() == 1 || wide.outermost(longer).is_some())?))
    };
    if !prefixes.is_empty() {
        let names: Vec<_> = narrow.inputs().filter_map(|input| rename(input.name())).collect();
        narrow.rename_inputs(&names.iter().map(|(old, new)| (&**old, &**new)).collect());
        narrow.notes.provenance.folders = wide.notes.provenance.folders.clone();
    }
}
