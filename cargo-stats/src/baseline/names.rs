//! An input is named by its path under the corpus's folder, so a run of a wider folder has other names for the same files.

use std::path::{self, Path, PathBuf};

use crate::collect::each::Inputs;
use crate::dataset::{Dataset, composed, file_of};

/// Gives the inputs of a baseline, which was read from `file`, the names that they have in a run of `inputs`.
pub fn adopt(baseline: &mut Dataset, file: &Path, inputs: &Inputs) {
    let real = |folder: &Path| Path::new(".").join(folder).canonicalize().ok();
    let roots: Vec<_> = inputs.roots.iter().filter_map(|root| real(root)).collect();
    let home = home_of(file);
    let prefix_of = |folder: &Path| {
        let folder = real(folder).filter(|folder| !roots.contains(folder))?;
        slashed(roots.iter().find_map(|root| folder.strip_prefix(root).ok())?)
    };
    let folders = baseline.notes.provenance.folders.iter().map(|folder| home.join(folder));
    let folders: Vec<_> = folders.map(|folder| (prefix_of(&folder), folder)).collect();
    let rename = |name: &str| {
        // An input that is gone must not be taken for a file of the wider folder.
        let (prefix, _) = folders.iter().find(|(_, folder)| has(folder, name)).or(folders.first())?;
        Some((name.to_owned(), composed(&format!("{}/{name}", prefix.as_ref()?))))
    };
    if folders.iter().any(|(prefix, _)| prefix.is_some()) {
        let names: Vec<_> = baseline.inputs().filter_map(|input| rename(input.name())).collect();
        baseline.rename_inputs(&names.iter().map(|(old, new)| (&**old, &**new)).collect());
    }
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

/// With slashes, so that it is the same on every system.
pub fn slashed(path: &Path) -> Option<String> {
    let parts: Vec<_> = path.iter().map(|part| part.to_str()).collect::<Option<_>>()?;
    Some(if parts.is_empty() { ".".into() } else { parts.join("/") })
}
