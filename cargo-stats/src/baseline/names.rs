//! An input is named by its path under the corpus's folder, so a run of a wider folder has other names for the same files.

use std::collections::BTreeSet;
use std::path::{self, Path, PathBuf};

use crate::collect::each::{Inputs, has_input};
use crate::dataset::{Dataset, composed, file_of};

/// If one of `roots` is above a folder of a saved run, gives its inputs the names that they have under that root.
pub fn adopt(saved: &mut Dataset, roots: &BTreeSet<PathBuf>) {
    let roots: Vec<_> = roots.iter().filter_map(|root| real(root)).collect();
    // The root that is above a folder, and the way down from there.
    let widen = |folder: &Path| {
        let folder = real(folder).filter(|folder| !roots.contains(folder))?;
        roots.iter().find_map(|root| Some((root.clone(), slashed(folder.strip_prefix(root).ok()?)?)))
    };
    let folders: Vec<_> = saved.notes.roots.iter().map(|it| (it.clone(), widen(it))).collect();
    let rename = |name: &str| {
        // An input that is gone must not be taken for a file of the wider folder.
        let (_, wider) = folders.iter().find(|(folder, _)| has_input(folder, name)).or(folders.first())?;
        Some((name.to_owned(), composed(&format!("{}/{name}", wider.as_ref()?.1))))
    };
    if folders.iter().any(|(_, wider)| wider.is_some()) {
        let names: Vec<_> = saved.inputs().filter_map(|input| rename(input.name())).collect();
        saved.rename_inputs(&names.iter().map(|(old, new)| (&**old, &**new)).collect());
        saved.notes.roots = folders.into_iter().map(|(folder, wider)| wider.map_or(folder, |(root, _)| root)).collect();
    }
}

/// One name that a run and a saved run give to two different files.
pub struct Namesakes<'a> {
    pub name: &'a str,
    pub saved: PathBuf,
    pub ours: PathBuf,
}

pub fn namesakes<'a>(saved: &'a Dataset, is_in_run: impl Fn(&str) -> bool, inputs: &Inputs) -> Option<Namesakes<'a>> {
    let files = saved.inputs().map(|input| file_of(input.name()));
    files.filter(|name| is_in_run(name)).find_map(|name| {
        // A run that was read from a file knows its folders, but not which of them had each input.
        let candidates = match inputs.paths.get(name) {
            Some(path) => vec![path.clone()],
            None => inputs.roots.iter().map(|root| root.join(name)).collect(),
        };
        candidates.into_iter().find_map(|ours| {
            let our_file = real(&ours)?;
            let mut theirs = saved.notes.roots.iter().filter_map(|root| real(&root.join(name)));
            Some(Namesakes { name, saved: theirs.find(|saved| *saved != our_file)?, ours })
        })
    })
}

/// What is known of the inputs of a run that was read from files.
pub fn inputs_of(saved: &Dataset) -> Inputs {
    Inputs { roots: saved.notes.roots.clone(), ..Inputs::default() }
}

pub fn relative_to(folder: &Path, home: &Path) -> Option<String> {
    slashed(&pathdiff::diff_paths(real(folder)?, home)?)
}

/// With slashes, so that it is the same on every system.
pub fn slashed(path: &Path) -> Option<String> {
    let text = path.to_str()?.replace(path::MAIN_SEPARATOR, "/");
    Some(if text.is_empty() { ".".into() } else { text })
}

/// An empty path is the working directory.
fn real(path: &Path) -> Option<PathBuf> {
    Path::new(".").join(path).canonicalize().ok()
}
