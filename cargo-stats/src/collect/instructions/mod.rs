//! `--instructions`: runs each input once more under cachegrind, in the build that users ship.

mod cachegrind;
mod files;
mod listing;
mod output;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

pub use self::cachegrind::Cachegrind;
use self::files::{UsedFiles, file_time};
use super::process::{self, Supervisor};
use super::scratch::Scratch;
use super::{Collector, StdinReplay, Workload, each, end_of_output};
use crate::dataset::{Dataset, Profile, WHOLE_RUN, exchange};
use crate::input::files::{Links, absolute, walk};

#[derive(clap::Args, Clone, Default)]
#[group(id = "measuring")]
pub struct InstructionOptions {
    /// Also count the instructions of each input and function, under Valgrind and with statistics off
    #[arg(long, help_heading = each::HEADING)]
    pub instructions: bool,
    /// Do not count them, though the workload says to
    #[arg(long, overrides_with = "instructions", help_heading = each::HEADING)]
    no_instructions: bool,
    /// Count them even if the program reads this file or folder, which the change or an earlier run has edited (may be repeated)
    #[arg(long, value_name = "PATH", help_heading = each::HEADING)]
    may_read: Vec<PathBuf>,
}

impl InstructionOptions {
    /// `None` without the flag.
    pub fn cachegrind(&self) -> Result<Option<Arc<Cachegrind>>> {
        let here = env::current_dir()?;
        let may_read = self.may_read.iter().map(|path| absolute(&here, path)).collect();
        self.instructions.then(|| Cachegrind::find(may_read).map(Arc::new)).transpose()
    }
}

/// The program as its users run it: with statistics off, and no report asked for.
pub struct Shipped {
    pub workload: Workload,
    /// What its counts depend on, from how it was built. Each is `NAME: VALUE`.
    conditions: Vec<String>,
    cachegrind: Arc<Cachegrind>,
    /// The paths of `--may-read`, in the working tree and in the copy that it was built in.
    may_read: Vec<PathBuf>,
    /// Our target folder, if we built it.
    pub products: Option<PathBuf>,
    /// When it had been built, and had not yet run.
    pub built: SystemTime,
    seen: Mutex<SeenFiles>,
}

/// What the measured runs of one program have used so far.
#[derive(Default)]
pub struct SeenFiles {
    pub used: UsedFiles,
    /// See [`UsedFiles::found`].
    pub found: BTreeSet<PathBuf>,
}

impl Shipped {
    /// `here` stands for the working directory, in the tree that it was built in.
    pub fn new(workload: Workload, conditions: Vec<String>, cachegrind: Arc<Cachegrind>, here: &Path) -> Result<Self> {
        let ours = env::current_dir()?;
        let in_tree = |path| Some(absolute(here, pathdiff::diff_paths(path, &ours)?));
        let may_read =
            cachegrind.may_read.iter().flat_map(|path| [Some(path.clone()), in_tree(path)]).flatten().collect();
        Ok(Self {
            workload,
            conditions,
            cachegrind,
            may_read,
            products: None,
            built: file_time()?,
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
        self.may_read.iter().any(|named| file.starts_with(named))
    }

    /// The files and folders that its arguments name, and that it read. An argument such as `.` must not make every file an
    /// input, so it is left out.
    pub fn named_inputs(&self, used: &UsedFiles) -> Result<BTreeSet<PathBuf>> {
        let here = self.working_directory()?;
        let words = self.workload.arguments.iter().filter_map(|word| word.to_str()?.rsplit('=').next());
        let paths = words.map(|word| absolute(&here, word));
        Ok(paths.filter(|path| !here.starts_with(path) && used.has_read_in(path)).collect())
    }

    /// For a run without `--each`: the size of the files that it read among those that its arguments name.
    fn size_of_named_files(&self, used: &UsedFiles, began: SystemTime) -> Result<u64> {
        let named = self.named_inputs(used)?;
        let is_input = |path: &&PathBuf| {
            path.ancestors().any(|it| named.contains(it)) && !used.is_code(path) && !self.may_read(path)
        };
        let inputs = used.found(began).map(|(path, _)| path).filter(is_input);
        Ok(inputs.filter_map(|path| path.metadata().ok()).filter(|it| it.is_file()).map(|it| it.len()).sum())
    }

    /// Takes in the files of one run, and refuses a run that may have found its work done already.
    fn note_files(&self, used: UsedFiles, began: SystemTime) -> Result<()> {
        if let Some(file) = used.sought.iter().find(|it| !self.may_read(it) && self.cachegrind.before.has_lost(it)) {
            bail!(
                "it looks for {}, which an earlier run has removed, so it may have had less to do. Restore that, and let the \
                 program keep it. If it changes no work, name it with --may-read",
                file.display()
            );
        }
        let found: Vec<_> = used.found(began).filter(|(path, _)| !self.may_read(path)).collect();
        let caches: Vec<_> = found.iter().filter(|(_, changed)| *changed >= self.built).map(|it| it.0).collect();
        // Remove a cache that is in our target folder. The next command would mistake it for a product of the build.
        let is_ours = |path: &&&PathBuf| self.products.as_ref().is_some_and(|folder| path.starts_with(folder));
        for cache in caches.iter().filter(is_ours) {
            let is_new = cache.metadata().and_then(|it| it.created()).is_ok_and(|made| made >= self.built);
            let _ = if cache.is_dir() && is_new { fs::remove_dir_all(cache) } else { fs::remove_file(cache) };
        }
        if let Some(cache) = caches.first() {
            bail!(
                "it uses {}, which an earlier run has written, so it may have skipped some work. Delete that, and turn the \
                 program's cache off. If it changes no work, name it with --may-read",
                cache.display()
            );
        }
        let mut seen = self.seen();
        seen.found.extend(found.into_iter().map(|(path, _)| path.clone()));
        seen.used.merge(used);
        Ok(())
    }
}

impl Collector<'_> {
    /// Adds the instructions of each input that finished in `counted`, which is `None` if the program wrote nothing.
    pub fn add_instructions(&self, shipped: &Shipped, counted: Option<Dataset>) -> Result<Dataset> {
        let mut dataset = counted.unwrap_or_default();
        let has_finished = |name: &&String| dataset.outermost(name).is_none_or(|input| input.failure.is_none());
        let inputs: Vec<_> = self.inputs.paths.keys().filter(has_finished).collect();
        if dataset.totals.is_empty() && dataset.coverage.processes == 0 {
            dataset.add_silent_inputs(inputs.iter().copied());
        }
        dataset.declare_instructions()?;

        let names = if self.inputs.is_empty() { vec![WHOLE_RUN] } else { inputs.into_iter().map(|it| &**it).collect() };
        dataset.set_profiles(self.for_each_input(names, |name| {
            let profile = self.profile(shipped, name)?;
            Ok(profile.fold(profile.is_small()))
        })?);
        dataset.notes.conditions.extend(shipped.cachegrind.conditions.iter().chain(&shipped.conditions).cloned());
        Ok(dataset)
    }

    /// Measures in parallel, and starts no more after an error.
    pub fn for_each_input<T: Send>(
        &self,
        names: Vec<&str>,
        measure: impl Fn(&str) -> Result<T> + Sync,
    ) -> Result<BTreeMap<String, T>> {
        let results = Mutex::new(BTreeMap::new());
        let outcome = self.in_parallel("Counting instructions", names.into_iter(), |name, _| {
            let result = measure(name)?;
            results.lock().unwrap_or_else(PoisonError::into_inner).insert(name.to_owned(), result);
            Ok(())
        });
        process::check_interrupt("cargo stats").and(outcome)?;
        Ok(results.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    /// One run of one input, or of the whole workload if it has no inputs.
    pub fn profile(&self, shipped: &Shipped, name: &str) -> Result<Profile> {
        let path = self.inputs.paths.get(name);
        self.measure(shipped, path.map(|path| &**path)).with_context(|| {
            let place = path.map(|path| format!("{}: ", path.display())).unwrap_or_default();
            format!("{place}cannot count the instructions of `{}`", shipped.workload.name)
        })
    }

    fn measure(&self, shipped: &Shipped, input: Option<&Path>) -> Result<Profile> {
        let mut workload = shipped.workload.clone();
        // Whatever would steer statistics or remarks is for the other run.
        workload.variables.retain(|name, _| {
            ![exchange::SWITCH, exchange::REMARKS].iter().any(|it| name.to_string_lossy().starts_with(it))
        });
        if let Some(input) = input {
            each::substitute(&mut workload.arguments, input);
        }
        // Its path is in the program's environment, so it must be as long on both sides.
        let folder = Scratch::new(&env::temp_dir(), "instructions-")?;
        let mut command = shipped.cachegrind.command(&workload, folder.path())?;
        let mut printed = tempfile::tempfile()?;
        command.stdout(printed.try_clone()?).stderr(printed.try_clone()?);
        command.stdin(Stdio::null());

        let began = file_time()?;
        let stdin = self.stdin.as_ref();
        let limit = self.each.ending.timeout;
        let status = Supervisor { name: &workload.name, stdin, limit, is_unattended: true, ..Supervisor::default() }
            .status_of_workload(command)?;
        if let Some(complaint) = output::complaint(folder.path()) {
            bail!("{complaint}");
        }
        match self.each.ending.failure(status) {
            None => {
                let used = UsedFiles::of_run(
                    folder.path(),
                    shipped.cachegrind.helper_folder(),
                    &shipped.working_directory()?,
                )?;
                let input_bytes = match input {
                    Some(input) => size_of_input(input)?,
                    None => {
                        let piped = stdin.filter(|_| used.has_stdin()).and_then(StdinReplay::size);
                        shipped.size_of_named_files(&used, began)? + piped.unwrap_or(0)
                    }
                };
                shipped.note_files(used, began)?;
                Ok(Profile { functions: output::read(folder.path())?, input_bytes })
            }
            Some(how) if status.is_none() => {
                bail!("it {how} under Valgrind, which is many times slower; raise --timeout")
            }
            Some(how) => {
                let printed = end_of_output(&mut printed)?;
                // Valgrind names this variable if an `exec` has cleared it.
                ensure!(!printed.contains(cachegrind::LOGS), output::UNSEEN_PROCESS);
                bail!(
                    "it failed ({how}) on its second run, which is under Valgrind, with statistics off and no RUST_STATS_DIR{printed}"
                )
            }
        }
    }
}

fn size_of_input(path: &Path) -> Result<u64> {
    let paths = [path.to_owned()];
    let sizes = walk(&paths, Links::Follow, &|_| true).map(|file| Ok(fs::metadata(file?.path)?.len()));
    sizes.sum::<Result<u64>>().with_context(|| path.display().to_string())
}
