//! An input is named by its path under a folder of the corpus. So the sides may name one file differently, or give one name
//! to different files.

use std::collections::BTreeSet;
use std::path::Path;

use super::pairing::Sides;
use crate::dataset::Dataset;
use crate::input::files::identity;

/// For two baselines, one of whose folders is within the other's. Gives the inputs of the narrower side the names that they have on the wider side.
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

/// Why a pass would not be sure, if the new side has every input of the base, but has not run one of its folders.
pub fn missing(sides: Sides<&Dataset>) -> Option<String> {
    let Sides { base, new } = sides.map(|side| side.notes.roots.iter().map(|it| identity(it)).collect::<BTreeSet<_>>());
    let folder = base.difference(&new).next().filter(|_| !new.is_empty() && new.is_subset(&base))?;
    let has_all = sides.base.inputs().all(|input| sides.new.outermost(input.name()).is_some());
    let has_moved = new.iter().all(|it| it.exists()) && !sides.base.inputs().any(|it| folder.join(it.name()).exists());
    (has_all && !has_moved).then(|| {
        format!(
            "the base has inputs from {}, which the new side did not run, so they may have been compared with other files of \
             the same names. Run that folder too, or give --each one folder that is above all",
            folder.display()
        )
    })
}
