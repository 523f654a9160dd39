//! `--instructions`: runs each input once more under cachegrind, in the build that users ship.

mod cachegrind;
mod files;
mod files_at_start;
mod known_caches;
mod output;
mod shipped;
pub mod timeline;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Arc, Mutex, PoisonError};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

use self::cachegrind::AllowedPaths;
pub use self::cachegrind::Cachegrind;
use self::files::{UsedFiles, file_time};
pub use self::files_at_start::{FilesAtStart, is_target_folder};
pub use self::shipped::{InputPaths, SeenFiles, Shipped};
use super::process::{self, Supervisor};
use super::scratch::Scratch;
use super::{Collector, StdinReplay, each, end_of_output};
use crate::dataset::{Dataset, Profile, WHOLE_RUN, exchange};
use crate::input::files::{Links, absolute, walk};

#[derive(clap::Args, Clone, Default)]
#[group(id = "measuring")]
pub struct InstructionOptions {
    /// Also count the instructions of each input and function, under Valgrind and with statistics off
    #[arg(long, help_heading = each::HEADING)]
    pub instructions: bool,
    /// Do not count instructions, even if the workload asks for it
    #[arg(long, overrides_with = "instructions", help_heading = each::HEADING)]
    pub no_instructions: bool,
    /// With --instructions, let the program use this file or folder although Git does not track it, or it has changed (may be repeated)
    #[arg(long, value_name = "PATH", help_heading = each::HEADING)]
    may_read: Vec<PathBuf>,
    /// With --instructions, let a run use what an earlier run wrote to this file or folder, such as a log (may be repeated)
    #[arg(long, value_name = "PATH", help_heading = each::HEADING)]
    may_write: Vec<PathBuf>,
}

impl InstructionOptions {
    /// `None` without the flag.
    pub fn cachegrind(&self) -> Result<Option<Arc<Cachegrind>>> {
        let here = env::current_dir()?;
        let is_glob = |path: &&PathBuf| path.to_string_lossy().contains('*') && !path.exists();
        if let Some(glob) = self.may_read.iter().chain(&self.may_write).find(is_glob) {
            bail!("{}: --may-read and --may-write take no globs; name the folder, or each file", glob.display());
        }
        // No shell expands `~` in a workload's file, and a file that is committed has no other way to name that folder.
        let in_home = |path: &Path| Some(absolute(&env::home_dir()?, path.strip_prefix("~").ok()?));
        let resolve =
            |paths: &[PathBuf]| paths.iter().map(|it| in_home(it).unwrap_or_else(|| absolute(&here, it))).collect();
        let allowed = AllowedPaths { read: resolve(&self.may_read), write: resolve(&self.may_write) };
        self.instructions.then(|| Cachegrind::find(allowed).map(Arc::new)).transpose()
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
        let usual_code = shipped.usual_codes.of(if path.is_some() { name } else { "" });
        self.measure(shipped, path.map(|path| &**path), usual_code).with_context(|| {
            let place = path.map(|path| format!("{}: ", path.display())).unwrap_or_default();
            format!("{place}cannot count the instructions of `{}`", shipped.workload.name)
        })
    }

    /// `usual_code` is the exit code of the same run without Valgrind.
    fn measure(&self, shipped: &Shipped, input: Option<&Path>, usual_code: Option<i32>) -> Result<Profile> {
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
                if let Some((usual, code)) = usual_code.zip(status.and_then(|it| it.code()))
                    && usual != code
                {
                    bail!(
                        "it exits with {usual}, but with {code} under Valgrind, so it has done other work there. If it has a time \
                         limit of its own, raise that: Valgrind is up to 50 times slower"
                    );
                }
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
