//! An input is named by its path under the corpus's folder, so a run of a wider folder has other names for the same files.

use std::path::{self, Path, PathBuf};

use crate::collect::each::Inputs;
use crate::dataset::{Dataset, composed, file_of};

/// Gives the inputs of a baseline, which was read from `file`, the names that they have in a run of `inputs`.
pub fn adopt(baseline: &mut Dataset, file: &Path, inputs: &Inputs) {
    let real = |folder: &Path| Path::new(".").join(folder).canonicalize().ok();
    let roots: Vec<_> = inputs.roots.iter().filter_map(|root| real(root)).collect();
    let home = home_of(file);
    // The run's folder that is above one of the baseline's, and the way down from there.
    let widen = |folder: &str| {
        let folder = real(&home.join(folder)).filter(|folder| !roots.contains(folder))?;
        roots.iter().find_map(|root| Some((relative_to(root, &home)?, slashed(folder.strip_prefix(root).ok()?)?)))
    };
    let folders: Vec<_> = baseline.notes.provenance.folders.iter().map(|it| (it.clone(), widen(it))).collect();
    let rename = |name: &str| {
        // An input that is gone must not be taken for a file of the wider folder.
        let (_, wider) = folders.iter().find(|(folder, _)| has(&home.join(folder), name)).or(folders.first())?;
        Some((name.to_owned(), composed(&format!("{}/{name}", wider.as_ref()?.1))))
    };
    if folders.iter().any(|(_, wider)| wider.is_some()) {
        let names: Vec<_> = baseline.inputs().filter_map(|input| rename(input.name())).collect();
        baseline.rename_inputs(&names.iter().map(|(old, new)| (&**old, &**new)).collect());
        baseline.notes.provenance.folders =
            folders.into_iter().map(|(folder, wider)| wider.map_or(folder, |(root, _)| root)).collect();
    }
}

/// A name that a run gives to one file, while a folder of the baseline has another file of that name. Returns the name,
/// that other file, and the run's.
pub fn namesake<'a>(baseline: &Dataset, file: &Path, inputs: &'a Inputs) -> Option<(&'a str, PathBuf, &'a Path)> {
    let folders = inputs_of(baseline, file).roots;
    inputs.paths.iter().filter(|(name, _)| baseline.outermost(name).is_some()).find_map(|(name, path)| {
        let ours = path.canonicalize().ok();
        let mut saved = folders.iter().filter_map(|folder| folder.join(name).canonicalize().ok());
        Some((&**name, saved.find(|saved| Some(saved) != ours.as_ref())?, &**path))
    })
}

/// The folders of a baseline that was read from `file`, as those of a run.
pub fn inputs_of(baseline: &Dataset, file: &Path) -> Inputs {
    let home = home_of(file);
    Inputs { roots: baseline.notes.provenance.folders.iter().map(|it| home.join(it)).collect(), ..Inputs::default() }
}

/// The folder that a baseline is in, from which its own folders start.
pub fn home_of(file: &Path) -> PathBuf {
    let file = file.canonicalize().or_else(|_| path::absolute(file)).unwrap_or_default();
    let home = file.parent().unwrap_or(&file);
    home.canonicalize().unwrap_or_else(|_| home.into())
}

pub fn has(folder: &Path, input: &str) -> bool {
    folder.join(input).exists() || folder.join(file_of(input)).exists()
}

pub fn relative_to(folder: &Path, home: &Path) -> Option<String> {
    slashed(&pathdiff::diff_paths(Path::new(".").join(folder).canonicalize().ok()?, home)?)
}

/// With slashes, so that it is the same on every system.
fn slashed(path: &Path) -> Option<String> {
    let parts: Vec<_> = path.iter().map(|part| part.to_str()).collect::<Option<_>>()?;
    Some(if parts.is_empty() { ".".into() } else { parts.join("/") })
}
