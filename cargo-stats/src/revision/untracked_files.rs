//! Refuses a count of instructions that may depend on an old cache.
//!
//! A cache that was filled before the command started looks like an input. But Git tracks an input, and not a cache.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::git::Repository;
use crate::collect::Program;
use crate::collect::each::Inputs;
use crate::collect::instructions::{InputPaths, is_target_folder};
use crate::input::files::repository_around;

/// `program` has been run on `inputs`. `target` is the user's target folder, if we built the program.
pub fn check_untracked_files(program: &Program, inputs: &Inputs, target: Option<&Path>) -> Result<()> {
    let Some(shipped) = &program.shipped else { return Ok(()) };
    let here = shipped.working_directory()?;
    let Some(root) = repository_around(&here) else { return Ok(()) };
    let repository = Repository::containing(root)?;
    let seen = shipped.seen();
    let used = &seen.used;

    let is_built = |path: &Path| {
        target.is_some_and(|target| path.starts_with(target.join("stats")))
            || used.is_code(path) && path.ancestors().any(is_target_folder)
    };
    // Skip a folder if the program read a file in it but never listed it. That file is checked by itself.
    let is_telling = |path: &Path| used.read.contains(path) || !used.has_read_in(path);
    let found = seen.found.iter().filter(|path| path.starts_with(&repository.root));
    let untracked = repository.untracked(found.filter(|path| is_telling(path) && !is_built(path)))?;
    let mut inputs = shipped.input_paths(inputs, used)?;
    if !inputs.has_each {
        // An argument may name a cache, as `--cache-dir .cache` does.
        for folder in repository.untracked(inputs.paths.iter().filter(|path| path.is_dir()).cloned())? {
            inputs.paths.remove(&folder);
        }
    }
    let Some(file) = first_outside(&inputs, untracked, &repository)? else { return Ok(()) };
    bail!(
        "{}: the program uses this, and Git does not track it, so it may be a cache, or be generated from your change. If it \
         is a cache, delete it and turn the cache off. If it is an input, add it to Git or name it with --may-read",
        file.display()
    )
}

/// The first of the `untracked` files that is not a part of the inputs.
fn first_outside<'a>(
    inputs: &InputPaths<'_>,
    untracked: BTreeSet<&'a PathBuf>,
    repository: &Repository,
) -> Result<Option<&'a PathBuf>> {
    if untracked.is_empty() {
        return Ok(None);
    }
    let ignored = repository.ignored(untracked.iter().copied())?;
    // Git usually ignores all of a downloaded or generated corpus, so its files are inputs. Beside tracked inputs, an ignored
    // file may be a cache.
    let ignored_inputs = repository.ignored(inputs.paths.iter().map(PathBuf::as_path))?;
    let new_corpus = repository.untracked(inputs.corpus.iter().map(PathBuf::as_path))?;
    let is_corpus_ignored = ignored_inputs.len() == inputs.paths.len();
    let is_input = |path: &PathBuf| {
        if !ignored.contains(path) {
            return inputs.has(path) || path.ancestors().any(|it| new_corpus.contains(it));
        }
        inputs.has(path) && path.ancestors().any(|it| ignored_inputs.contains(it))
            || is_corpus_ignored && path.ancestors().any(|it| inputs.corpus.contains(it))
    };
    Ok(untracked.into_iter().find(|path| !is_input(path)))
}
