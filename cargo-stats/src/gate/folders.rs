//! An input is named by its path under a folder of the corpus. So the sides may name one file differently, or give one name
//! to different files.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::pairing::Sides;
use crate::dataset::{Case, Dataset, WHOLE_RUN, count};
use crate::input::files::identity;

/// If one side's folder is inside the other's, gives its inputs the names that they have on the wider side.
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

/// Why some input may have been compared with another file of the same name, if it may. Call it after [`align`].
pub fn doubt(sides: Sides<&Dataset>) -> Option<String> {
    let why = resized(sides).or_else(|| other_folders(sides))?;
    Some(format!(
        "an input may have been compared with another file of its name: {why}. To pair the inputs by name anyway, pass --allow-lost"
    ))
}

/// Finds an input whose size has changed since the base was saved. Only `--instructions` records sizes.
fn resized(sides: Sides<&Dataset>) -> Option<String> {
    // A base that was not saved has just been run, on the same files.
    if !sides.base.notes.was_saved() {
        return None;
    }
    let columns = Sides { base: sides.base.size_column()?, new: sides.new.size_column()? };
    sides.base.families().map(|family| family[0].name()).find_map(|name| {
        let sizes = sides.zip(columns).map(|(side, column)| count(side.outermost(name)?.value(column)?, None));
        let (base, new) = (sizes.base?, sizes.new?);
        (base != new).then(|| {
            let input = if name == WHOLE_RUN { "the program's input".into() } else { format!("`{name}`") };
            format!("{input} had {base} bytes, and now has {new}. Measure the base on the new input")
        })
    })
}

fn other_folders(sides: Sides<&Dataset>) -> Option<String> {
    let [base, new] = [sides.base, sides.new].map(|side| &side.notes.provenance.folders);
    // Two baselines that list the same folders may be from two checkouts.
    if !base.is_empty() && base == new {
        return None;
    }
    let roots = sides.map(|side| side.notes.roots.iter().map(|root| identity(root)).collect::<BTreeSet<_>>());
    namesakes(sides, &roots).or_else(|| unrun(sides, &roots)).or_else(|| lost_and_widened(sides, &roots))
}

type Roots = Sides<BTreeSet<PathBuf>>;

/// Finds a name for which the folders have files with different contents.
fn namesakes(sides: Sides<&Dataset>, roots: &Roots) -> Option<String> {
    let pairs = roots.base.iter().flat_map(|base| roots.new.iter().map(move |new| (base, new)));
    let mut pairs = pairs.filter(|(base, new)| !base.starts_with(new) && !new.starts_with(base));
    pairs.find_map(|(base, new)| {
        let mut names = sides.base.inputs().map(Case::name).filter(|name| sides.new.outermost(name).is_some());
        let name = names.find(|name| may_differ(&base.join(name), &new.join(name)))?;
        let (base, new) = (base.join(name), new.join(name));
        Some(format!("{} and {} differ. Give --each one folder that is above both", base.display(), new.display()))
    })
}

/// Whether both paths exist, and are not files with equal contents.
fn may_differ(base: &Path, new: &Path) -> bool {
    let read = |path: &Path| path.is_file().then(|| fs::read(path).ok()).flatten();
    base.exists() && new.exists() && read(base).is_none_or(|contents| Some(contents) != read(new))
}

/// Finds a folder of the base that the new side has not run, although it has every input by name.
fn unrun(sides: Sides<&Dataset>, Sides { base, new }: &Roots) -> Option<String> {
    let folder = base.difference(new).next().filter(|_| !new.is_empty() && new.is_subset(base))?;
    let has_all = sides.base.inputs().all(|input| sides.new.outermost(input.name()).is_some());
    let has_moved = new.iter().all(|it| it.exists()) && !sides.base.inputs().any(|it| folder.join(it.name()).exists());
    (has_all && !has_moved)
        .then(|| format!("the base has inputs from {}, which the new side did not run. Run that too", folder.display()))
}

/// Finds a folder of the base that cannot be found, while the new side has its inputs under longer names too.
fn lost_and_widened(sides: Sides<&Dataset>, roots: &Roots) -> Option<String> {
    roots.base.iter().filter(|folder| !folder.exists()).find_map(|folder| {
        let mut new = sides.new.inputs().map(Case::name).filter(|name| sides.base.outermost(name).is_none());
        let is_old = |name: &str, slash| folder.ends_with(&name[..slash]) && sides.base.outermost(&name[slash + 1..]).is_some();
        let name = new.find(|name| name.match_indices('/').any(|(slash, _)| is_old(name, slash)))?;
        Some(format!(
            "`{name}` may be from the base's folder, {}, which is not there. Read the baseline from where it was saved, or as \
             REV:PATH",
            folder.display()
        ))
    })
}
