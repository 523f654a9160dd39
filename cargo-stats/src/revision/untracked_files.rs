//! Refuses a count of instructions that may depend on an old cache.
//!
//! A cache that was filled before the command started looks like an input, so only its place can give it away. In the
//! repository, Git tracks an input, and not a cache. Outside it, programs keep their caches in a few usual folders.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::git::Repository;
use crate::collect::Program;
use crate::collect::config::our_cache_folders;
use crate::collect::each::Inputs;
use crate::collect::instructions::{InputPaths, is_target_folder};
use crate::input;
use crate::input::files::{identity, repository_around, through_links};

/// `program` has been run on `inputs`. `target` is the user's target folder, if we built the program.
pub fn check_untracked_files(program: &Program, inputs: &Inputs, target: Option<&Path>) -> Result<()> {
    let Some(shipped) = &program.shipped else { return Ok(()) };
    let here = shipped.working_directory()?;
    let repository = repository_around(&here).map(Repository::containing).transpose()?;
    let root = repository.as_ref().map(|repository| &repository.root);
    let seen = shipped.seen();
    let used = &seen.used;

    let is_built = |path: &Path| {
        target.is_some_and(|target| path == target || path.starts_with(target.join("stats")))
            || used.is_code(path) && path.ancestors().any(is_target_folder)
    };
    // Skip a folder if the program read a file in it but never listed it. That file is checked by itself.
    let is_telling = |path: &Path| used.read.contains(path) || !used.has_read_in(path);
    // The working directory is there for every run, and so are the folders above it.
    let is_given = |path: &Path| here.starts_with(path) && !used.read.contains(path);
    let found = seen.found.iter().filter(|path| is_telling(path) && !is_built(path) && !is_given(path));
    let (inside, outside): (Vec<_>, Vec<_>) = found.partition(|path| root.is_some_and(|root| path.starts_with(root)));

    let inputs = shipped.input_paths(inputs, used)?;
    // We keep the checkouts of revisions in the user's cache folder.
    let checkouts = program.builds.iter().filter_map(|built| built.checkout.as_ref());
    let trees: Vec<_> = checkouts.chain(root).collect();
    if let Some(file) = first_in_a_cache_folder(&inputs, outside, &trees) {
        bail!(
            "{}: the program uses this, and it is in a folder for caches or temporary files. If it is a cache, delete it and \
             turn the cache off. If it is an input or a part of your program, name it with --may-read",
            file.display()
        );
    }
    if let Some(repository) = &repository
        && let [file, others @ ..] = &untracked_among(inside, inputs, repository)?[..]
    {
        bail!(
            "{}: the program uses this, and Git does not track it, so it may be a cache, or be generated from your change. If \
             it is a cache, delete it and turn the cache off. If it is an input, add it to Git or name it with --may-read. If \
             it is an output, name it with --may-write{}",
            file.display(),
            sentence_about(others, &repository.root)
        );
    }
    Ok(())
}

/// Names some more files, so that the user need not find them one run at a time.
fn sentence_about(others: &[&PathBuf], root: &Path) -> String {
    if others.is_empty() {
        return String::new();
    }
    let names = others.iter().map(|file| file.strip_prefix(root).unwrap_or(file).display().to_string());
    format!(". The same goes for {}", input::list(&names.collect()))
}

/// The first of the `files` that is in one of the [`cache_folders`], and is neither an input nor in the project's `trees`.
fn first_in_a_cache_folder(inputs: &InputPaths<'_>, files: Vec<&PathBuf>, trees: &[&PathBuf]) -> Option<PathBuf> {
    let folders = cache_folders();
    let ours: Vec<_> = our_cache_folders().map(|folder| identity(&folder)).collect();
    let is_in_a_folder = |path: &Path| folders.iter().any(|folder| path != folder && path.starts_with(folder));
    // An argument may name a cache, as `--cache-dir /tmp/cache` does.
    let is_input = |path: &Path| inputs.has(path) && (inputs.has_each || inputs.paths.contains(path) && path.is_file());
    let is_in_or_above_a_tree = |path: &Path| trees.iter().any(|tree| path.starts_with(tree) || tree.starts_with(path));
    files.into_iter().filter(|path| !is_input(path)).find_map(|path| {
        let real = through_links(path);
        if is_in_or_above_a_tree(&real) {
            return None;
        }
        // A user's link in a cache folder leads to a cache. Our own links there lead to the neighbours of the repository.
        let is_ours = ours.iter().any(|folder| path.starts_with(folder));
        if is_in_a_folder(path) && !is_ours { Some(path.clone()) } else { is_in_a_folder(&real).then_some(real) }
    })
}

/// Where programs on Linux keep files that they can make again.
fn cache_folders() -> Vec<PathBuf> {
    let chosen = [env::var_os("XDG_CACHE_HOME").map(PathBuf::from), env::home_dir().map(|home| home.join(".cache"))];
    let shared = ["/tmp", "/var/tmp", "/dev/shm"].map(PathBuf::from);
    let all = chosen.into_iter().flatten().chain(shared).chain([env::temp_dir()]);
    // A folder may itself be a link, so each has two spellings.
    all.filter_map(|folder| std::path::absolute(folder).ok()).flat_map(|folder| [identity(&folder), folder]).collect()
}

/// The `files` that Git does not track, and that are not a part of the inputs.
fn untracked_among<'a>(
    files: Vec<&'a PathBuf>,
    mut inputs: InputPaths<'_>,
    repository: &Repository,
) -> Result<Vec<&'a PathBuf>> {
    if files.is_empty() {
        return Ok(files);
    }
    let (untracked, ignored) = (repository.untracked()?, repository.ignored()?);
    if !inputs.has_each {
        // An argument may name a cache, as `--cache-dir .cache` does.
        inputs.paths.retain(|path| !(path.is_dir() && untracked.has(path)));
    }
    // An ignored file in a tracked input may be a cache. But Git usually ignores all of an input that was downloaded.
    let is_in_an_ignored_input = |path: &Path| path.ancestors().any(|it| inputs.paths.contains(it) && ignored.has(it));
    let is_input = |path: &Path| inputs.has(path) && (!ignored.has(path) || is_in_an_ignored_input(path));
    Ok(files.into_iter().filter(|path| untracked.has(path) && !is_input(path)).collect())
}
