//! The files that a folder or a pattern of `--each` stands for.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use glob::{MatchOptions, Pattern};

use crate::dataset::composed;
use crate::input::files::{self, FoundFile, Links};

/// A case is named by its path from the last folder before any wildcard. A pattern that ends in a slash matches folders.
pub fn matching(pattern: &str) -> Result<Vec<FoundFile>> {
    let path = PathBuf::from(pattern);
    if path.exists() {
        return files::walk(&[path], Links::Follow, &|path| files::promised_record(path).is_none()).collect();
    }
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    let fixed = parts.iter().take_while(|part| !part.contains(['*', '?', '['])).count();
    let mut paths = vec![path.iter().take(fixed).collect::<PathBuf>()];
    for part in &parts[fixed..] {
        let step = |folder: &PathBuf| if part == "**" { folders_from(folder) } else { entries_matching(folder, part) };
        paths = paths.iter().map(step).collect::<Result<Vec<_>>>()?.concat();
    }
    let wants_folders = pattern.ends_with(std::path::is_separator);
    let paths = paths.into_iter().filter(|path| if wants_folders { path.is_dir() } else { path.is_file() });
    let found = |path: PathBuf| FoundFile { depth: path.iter().count() - fixed, is_link: path.is_symlink(), path };
    Ok(paths.map(found).filter(|it| it.depth > 0).collect())
}

/// The input of this pattern that was lost when a file was deleted, if any. That is the file itself, or a folder that
/// matched and is now gone.
pub fn lost_input<'a>(pattern: &str, deleted: &'a Path) -> Option<&'a Path> {
    let written: PathBuf = Path::new(pattern).components().filter(|part| *part != Component::CurDir).collect();
    if let Ok(inside) = deleted.strip_prefix(&written) {
        return inside.iter().all(|part| !part.as_encoded_bytes().starts_with(b".")).then_some(deleted);
    }
    let options =
        MatchOptions { require_literal_leading_dot: true, require_literal_separator: true, case_sensitive: true };
    let glob = Pattern::new(&written.to_string_lossy()).ok()?;
    let wants_folders = pattern.ends_with(std::path::is_separator);
    let mut candidates =
        deleted.ancestors().skip(wants_folders.into()).take(if wants_folders { usize::MAX } else { 1 });
    candidates.find(|path| glob.matches_path_with(path, options) && !path.exists())
}

/// The `glob` crate's own walk panics at a name that is not UTF-8.
fn entries_matching(folder: &Path, part: &str) -> Result<Vec<PathBuf>> {
    let pattern = Pattern::new(&composed(part))?;
    let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
    let mut paths = Vec::new();
    let listed = Path::new(".").join(folder);
    if listed.is_dir() {
        for entry in fs::read_dir(listed).with_context(|| folder.display().to_string())? {
            let name = entry?.file_name();
            paths.extend(pattern.matches_with(&composed(&name.to_string_lossy()), options).then(|| folder.join(name)));
        }
    }
    Ok(paths)
}

/// A folder, and those at any depth in it.
fn folders_from(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed = Path::new(".").join(folder);
    let entries = files::entries(&listed, Links::Follow)
        .filter(|it| it.as_ref().map_or(listed.is_dir(), |it| it.file_type().is_dir()));
    let inside = entries.map(|entry| Ok(folder.join(entry?.path().strip_prefix(&listed)?)));
    [Ok(folder.to_owned())].into_iter().chain(inside).collect()
}
