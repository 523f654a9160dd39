//! The program that is measured, and the files that its runs have used.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;
use std::{env, fs};

use anyhow::{Result, bail};

use super::cachegrind::{AllowedPaths, Cachegrind};
use super::files::{UsedFiles, file_time};
use super::known_caches::GONE;
use super::timeline;
use crate::collect::Workload;
use crate::collect::config::our_cache_folders;
use crate::collect::each::Inputs;
use crate::collect::workload::ExitCodes;
use crate::input::files::{absolute, is_within, through_links};

/// The program as its users run it: with statistics off, and no report asked for.
pub struct Shipped {
    pub workload: Workload,
    /// What its counts depend on, from how it was built. Each is `NAME: VALUE`.
    pub(super) conditions: Vec<String>,
    pub(super) cachegrind: Arc<Cachegrind>,
    /// Each allowed path is here twice: as it is in the working tree, and in the copy that the program was built in.
    allowed: AllowedPaths,
    /// Our target folder, if we built it.
    pub products: Option<PathBuf>,
    /// When it had been built, and had not yet run.
    pub built: SystemTime,
    /// The exit codes of the runs without Valgrind.
    pub(super) usual_codes: ExitCodes,
    seen: Mutex<SeenFiles>,
}

/// What the measured runs of one program have used so far.
#[derive(Default)]
pub struct SeenFiles {
    pub used: UsedFiles,
    /// See [`UsedFiles::found`] and [`UsedFiles::listed_in`].
    pub found: BTreeSet<PathBuf>,
}

/// Which files are the inputs of a program's runs. The paths are absolute.
pub struct InputPaths<'a> {
    pub paths: BTreeSet<PathBuf>,
    /// The folders of `--each` that the inputs are in.
    pub corpus: BTreeSet<PathBuf>,
    pub has_each: bool,
    used: &'a UsedFiles,
}

impl InputPaths<'_> {
    /// Whether a file is an input, or is inside one.
    pub fn has(&self, file: &Path) -> bool {
        // Code that the arguments name may well be what has changed.
        (self.has_each || !self.used.is_code(file)) && file.ancestors().any(|it| self.paths.contains(it))
    }
}

impl Shipped {
    /// `usual` is what runs without Valgrind. `here` stands for the working directory, in the tree that it was built in.
    pub fn new(
        workload: Workload,
        usual: &Workload,
        conditions: Vec<String>,
        cachegrind: Arc<Cachegrind>,
        here: &Path,
    ) -> Result<Self> {
        let ours = env::current_dir()?;
        let in_tree = |path: &Path| Some(absolute(here, pathdiff::diff_paths(path, &ours)?));
        let in_both =
            |paths: &[PathBuf]| paths.iter().flat_map(|it| [Some(it.clone()), in_tree(it)]).flatten().collect();
        let allowed =
            AllowedPaths { read: in_both(&cachegrind.allowed.read), write: in_both(&cachegrind.allowed.write) };
        Ok(Self {
            workload,
            conditions,
            cachegrind,
            allowed,
            products: None,
            built: file_time()?,
            usual_codes: usual.exit_codes.clone(),
            seen: Mutex::default(),
        })
    }

    pub fn seen(&self) -> MutexGuard<'_, SeenFiles> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn working_directory(&self) -> Result<PathBuf> {
        Ok(absolute(&env::current_dir()?, self.workload.folder.clone().unwrap_or_default()))
    }

    pub fn may_read(&self, file: &Path) -> bool {
        self.may_write(file) || is_among(file, &self.allowed.read)
    }

    fn may_write(&self, file: &Path) -> bool {
        is_among(file, &self.allowed.write)
    }

    pub fn input_paths<'a>(&self, inputs: &Inputs, used: &'a UsedFiles) -> Result<InputPaths<'a>> {
        let here = self.working_directory()?;
        // A corpus such as `.` must not make every file an input.
        let resolve = |path: &PathBuf| Some(absolute(&here, path)).filter(|path| !here.starts_with(path));
        let has_each = !inputs.is_empty();
        // Without `--each`, only the arguments show which files are inputs.
        let paths =
            if has_each { inputs.paths.values().filter_map(resolve).collect() } else { self.named_inputs(used)? };
        Ok(InputPaths { paths, corpus: inputs.roots.iter().filter_map(resolve).collect(), has_each, used })
    }

    /// The files and folders that its arguments name, and that it read. An argument such as `.` must not make every file an
    /// input, so it is left out.
    fn named_inputs(&self, used: &UsedFiles) -> Result<BTreeSet<PathBuf>> {
        let here = self.working_directory()?;
        let words = self.workload.arguments.iter().filter_map(|word| word.to_str()?.rsplit('=').next());
        let paths = words.map(|word| absolute(&here, word));
        Ok(paths.filter(|path| !here.starts_with(path) && used.has_read_in(path)).collect())
    }

    /// For a run without `--each`: the size of the files that it read among those that its arguments name.
    pub(super) fn size_of_named_files(&self, used: &UsedFiles, began: SystemTime) -> Result<u64> {
        let named = self.input_paths(&Inputs::default(), used)?;
        let is_input = |path: &&PathBuf| named.has(path) && !self.may_write(path);
        let inputs = used.found(began).map(|(path, _)| path).filter(is_input);
        Ok(inputs.filter_map(|path| path.metadata().ok()).filter(|it| it.is_file()).map(|it| it.len()).sum())
    }

    /// Takes in the files of one run, and refuses a run that may have found its work done already.
    pub(super) fn note_files(&self, used: UsedFiles, began: SystemTime) -> Result<()> {
        let mut found: Vec<_> = used.found(began).map(|(path, time)| (path.clone(), time)).collect();
        found.retain(|(path, _)| !self.may_write(path));
        self.check_nothing_was_taken(&used, found.iter().map(|(path, _)| path))?;
        let listed: Vec<_> = found.iter().flat_map(|(folder, _)| used.listed_in(folder, began)).collect();
        found.extend(listed.into_iter().filter(|(path, _)| !self.may_write(path)));
        self.check_nothing_was_left(&found)?;
        let mut seen = self.seen();
        seen.found.extend(found.into_iter().map(|(path, _)| path).filter(|path| !self.may_read(path)));
        seen.used.merge(used);
        Ok(())
    }

    /// Refuses a run that has used a file which an earlier run wrote.
    fn check_nothing_was_left(&self, found: &[(PathBuf, SystemTime)]) -> Result<()> {
        let known = &self.cachegrind.known_caches;
        let is_product = |path: &Path| self.products.as_ref().is_some_and(|folder| is_within(path, folder));
        // We write to our target and cache folders between runs, as when we check out the next commit.
        let is_ours = |path: &Path| is_product(path) || our_cache_folders().any(|folder| is_within(path, &folder));
        let is_from_a_run =
            |path: &Path, time: SystemTime| time >= self.built || timeline::is_during_a_run(time) && !is_ours(path);
        let caches: Vec<_> =
            found.iter().filter(|(path, time)| is_from_a_run(path, *time) || known.has(path, *time)).collect();
        for (cache, time) in &caches {
            // Remove a cache that is in our target folder. The next command would mistake it for a product of the build.
            if is_product(cache) {
                let is_new = cache.metadata().and_then(|it| it.created()).is_ok_and(|made| made >= self.built);
                let _ = if cache.is_dir() && is_new { fs::remove_dir_all(cache) } else { fs::remove_file(cache) };
            } else {
                known.remember(cache, *time);
            }
        }
        let Some((cache, time)) = caches.first() else { return Ok(()) };
        bail!(
            "it uses {}, which an earlier run has written, so it may have skipped some work. If that is a cache, delete it and \
             turn the cache off. If it changes no work, name it with --may-write{}",
            cache.display(),
            known.how_to_forget(cache, *time).unwrap_or_default()
        )
    }

    /// Refuses a run that has looked for a file which an earlier run removed, by its name or by listing its folder.
    fn check_nothing_was_taken<'a>(&self, used: &UsedFiles, found: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
        let Cachegrind { files_at_start: at_start, known_caches: known, .. } = &*self.cachegrind;
        let refuse = |path: &Path, time: SystemTime, what: &str| {
            known.remember(path, time);
            bail!(
                "it looks for {what}{}, which an earlier run has removed, so it may have had less to do. Restore that, and let \
                 the program keep it. If it changes no work, name it with --may-write{}",
                path.display(),
                known.how_to_forget(path, time).unwrap_or_default()
            )
        };
        let is_taken = |file: &Path| at_start.has_lost(file) || known.has(file, GONE) && !file.exists();
        if let Some(file) = used.sought.iter().find(|it| !self.may_write(it) && is_taken(it)) {
            return refuse(file, GONE, "");
        }
        for folder in found.filter(|it| used.read.contains(*it) && it.is_dir()) {
            // Removing an entry sets the folder's time, and so does restoring it.
            let changed = folder.metadata()?.modified()?;
            if at_start.has_lost_an_entry(folder) || known.has(folder, changed) {
                return refuse(folder, changed, "an entry of ");
            }
        }
        Ok(())
    }
}

/// Whether `file` is one of `paths`, or is in one. A program may reach the file through a link, such as the link that
/// we put in `CARGO_MANIFEST_DIR`.
fn is_among(file: &Path, paths: &[PathBuf]) -> bool {
    paths.iter().any(|named| file.starts_with(named) || through_links(file).starts_with(through_links(named)))
}
