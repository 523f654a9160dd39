//! Saving a run to compare later ones with: as a whole record, or as a *baseline*, which has only what the gate judges.

mod file;
mod left_over;
pub mod names;
mod refusals;
mod text;
mod zeros;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::fs;
use std::io::{self, BufRead};
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result, anyhow, bail, ensure};

use self::left_over::{LeftOver, Overwrite};
use crate::collect::each::Inputs;
use crate::collect::spelling::Speller;
use crate::console::and_more;
use crate::dataset::{Case, Dataset, Statistic, printable};
use crate::gate::Policy;
use crate::gate::pairing::pieces::{self, Fate, Mismatch, Piece};
use crate::gate::pairing::{Side, Sides};
use crate::input::committed;
use crate::input::files::identity;
use crate::{console, input};

static HAS_SAVED: AtomicBool = AtomicBool::new(false);

/// The file that `--save` names.
pub struct SaveTarget<'a> {
    pub path: &'a Path,
    /// What the file has now, if it is a baseline. If it has conflict markers, only the names of its inputs are known.
    pub saved: Option<Dataset>,
    has_conflicts: bool,
    /// What the file has now, if it is a record. It is read when it is first needed.
    record: OnceCell<Option<Dataset>>,
    /// The run is a whole workload, so what it lacks is gone.
    pub is_written_anew: bool,
    /// The run is judged against this file, and replaces it only if nothing got worse.
    pub is_base: bool,
    /// A hash of the file's bytes when it was opened, if it existed.
    digest: Option<u64>,
}

impl<'a> SaveTarget<'a> {
    /// Refuses to replace TOML that is no baseline, such as a manifest.
    pub fn open(path: &'a Path) -> Result<Self> {
        if let Some((revision, _)) = committed::split(path).filter(|(revision, file)| committed::exists(revision, file))
        {
            bail!("{}: a file of {revision} can only be read; save to the working tree", path.display());
        }
        let digest = file::digest(path);
        let (saved, has_conflicts) = match (is_baseline(path) && has_contents(path)).then(|| load(path)) {
            Some(Err(error)) if error.to_string().contains(input::baseline::CONFLICT) => {
                let mut saved = input::baseline::salvage(&io::read_to_string(input::text::open(path)?)?);
                input::baseline::find_roots(&mut saved, path);
                (Some(saved), true)
            }
            loaded => (loaded.transpose().with_context(|| format!("--save would replace {}", path.display()))?, false),
        };
        Ok(Self { path, saved, has_conflicts, record: OnceCell::new(), is_written_anew: false, is_base: false, digest })
    }

    /// Saves a run. If that would lose work, as when an input now fails, the run is saved as `FILE.new` instead and
    /// this returns false.
    pub fn save(&self, run: &Dataset, policy: &Policy, inputs: &Inputs) -> Result<bool> {
        let _lock = file::lock_folder_of(self.path)?;
        if file::digest(self.path) == self.digest {
            return self.replace(run, policy, inputs);
        }
        // Another shard, or Git, has written the file while the workload ran.
        ensure!(
            !self.is_base,
            "{} was not saved, since it changed while the run was being judged against it; run again",
            self.path.display()
        );
        let mut current = Self { is_written_anew: self.is_written_anew, ..Self::open(self.path)? };
        current.adopt_names(inputs);
        current.replace(run, policy, inputs)
    }

    pub fn adopt_names(&mut self, inputs: &Inputs) {
        if let Some(saved) = &mut self.saved {
            names::adopt(saved, &inputs.roots);
        }
    }

    fn replace(&self, run: &Dataset, policy: &Policy, inputs: &Inputs) -> Result<bool> {
        let path = self.path.display();
        if let Some(why) = run.notes.repetition().or(run.notes.reservation()) {
            bail!("{path} was not saved: {why}");
        }
        let nothing = Dataset::default();
        let saved = self.contents().unwrap_or(&nothing);
        let at_zero = zeros::still_named(saved, run, policy);
        let mut run = Cow::Borrowed(run);
        if !at_zero.is_empty() {
            run.to_mut().add_zeros(&at_zero);
        }
        let run = &*run;
        let overwrite = Overwrite { path: self.path, saved, run, inputs };
        let (left_over, overwrite) = if self.is_written_anew {
            let dropped: Vec<_> = saved.inputs().filter(|input| run.outermost(input.name()).is_none()).collect();
            overwrite.check_folders(&dropped)?;
            (LeftOver { dropped, ..LeftOver::default() }, Overwrite { saved: &nothing, ..overwrite })
        } else {
            overwrite.check_whole_runs(policy)?;
            (overwrite.left_over(policy), overwrite)
        };
        let can_keep = is_baseline(self.path) && !self.has_conflicts;
        let text = if is_baseline(self.path) {
            let judged = text::judged(run, policy).context("cannot save a baseline")?;
            self.check_unjudged(run, &judged, can_keep && !left_over.kept.is_empty())?;
            let kept = if can_keep { &*left_over.kept } else { &[] };
            refusals::check_inputs(&overwrite, &judged, kept)?;
            let provenance = overwrite.provenance(kept);
            let contents = text::BaselineContents { run, judged, at_zero, saved, kept, provenance };
            let text = comment_at_top(self.path)? + &text::write(&contents, policy);
            input::baseline::read(&text)
                .map_err(|error| anyhow!("{path} was not saved, since it could not be read back: {error}"))?;
            text
        } else if run.coverage.is_baseline && run.totals.iter().any(Statistic::is_llvms) {
            bail!(
                "{path} was not saved: a record would read as zero each of LLVM's statistics that the baseline left out"
            );
        } else if let Some(guess) = run.notes.guess() {
            bail!("{path} was not saved: {guess}");
        } else {
            record(run, |_| true)?
        };

        let beside = input::files::beside(self.path);
        let kept_since = |why: &str| {
            let state = if self.path.exists() { "is kept as it was" } else { "is not written" };
            format!("{path} {state}, since {why}; this run is saved as {}, and you can rename that", beside.display())
        };
        if !can_keep && !left_over.kept.is_empty() {
            file::write(&text, &beside)?;
            let dropping = if left_over.unsure.is_empty() { "" } else { ". If they are gone, pass --accept '*'" };
            bail!(
                "{}{dropping}",
                kept_since(&format!("it has inputs that this run lacks: {}", names(&left_over.kept)))
            );
        }
        let fails_anew = |input: &&Case| {
            input.failure.is_some() && saved.outermost(input.name()).is_none_or(|before| before.failure.is_none())
        };
        let new_failure = run.inputs().find(fails_anew).filter(|_| self.is_written_anew);
        let new_failure = new_failure.map(|input| format!("`{}` fails", printable(input.name())));
        if let Some(loss) = new_failure.or_else(|| what_would_be_lost(run, self.path, policy)) {
            console::warn(kept_since(&loss));
            return file::write(&text, &beside).map(|()| false);
        }
        self.tell_of(&left_over);
        self.tell_of_gone_statistics(run, !left_over.kept.is_empty());
        file::write(&text, self.path)?;
        HAS_SAVED.store(true, Relaxed);
        // A whole run supersedes one that could not be saved earlier.
        if left_over.kept.is_empty() && fs::remove_file(&beside).is_ok() {
            console::note(format_args!("{} is removed, since this run replaces it", beside.display()));
        }
        Ok(true)
    }

    /// What the file has now, as a baseline or as a record.
    fn contents(&self) -> Option<&Dataset> {
        let read = || {
            let mut record = (!is_baseline(self.path) && has_contents(self.path)).then(|| load(self.path).ok())??;
            // A record cannot keep some of its inputs, so `--accept '*'` must drop even those whose files still exist.
            record.notes.roots.clear();
            Some(record)
        };
        self.saved.as_ref().or(self.record.get_or_init(read).as_ref())
    }

    fn tell_of(&self, LeftOver { unsure, dropped, .. }: &LeftOver<'_>) {
        let path = self.path.display();
        if !dropped.is_empty() {
            console::note(format_args!("{path}: dropping the inputs that are gone: {}", names(dropped)));
        }
        if !unsure.is_empty() {
            console::note(format_args!(
                "{path}: keeping the inputs that this run lacks, as they may still exist: {}. To drop them, pass \
                 --accept '*'",
                names(unsure)
            ));
        }
    }
}

/// Whether this process has saved a run under the name that it was given.
pub fn has_saved() -> bool {
    HAS_SAVED.load(Relaxed)
}

/// For a run that has ended in an error before it was saved at `path`. Leaves the error in `FILE.new`, so that no gate
/// takes the numbers in the file for this run's, or a folder of shards for complete.
pub fn mark_as_outdated(path: &Path, error: &anyhow::Error) {
    let beside = input::files::beside(path);
    let text = format!("This run could not be saved as {}: {error:#}\n", path.display());
    // If `path` does not exist, `FILE.new` helps only a gate that reads the whole folder, as with shards. In the working
    // directory it would just be litter.
    let is_new_shard = || !path.exists() && path.parent().is_some_and(|it| identity(it) != identity(Path::new(".")));
    let is_for_a_run = is_new_shard() || has_contents(path) && load(path).is_ok();
    if is_for_a_run && !beside.exists() && file::write(&text, &beside).is_ok() {
        let (path, beside) = (path.display(), beside.display());
        console::note(format_args!("{beside} marks that this run is missing from {path}; the next save removes it"));
    }
}

/// The text of a record with the statistics that `keep` selects.
pub fn record(run: &Dataset, keep: impl Fn(&Statistic) -> bool) -> Result<String> {
    // Its folders start at the working directory, since the records of shards are moved about before they are merged.
    let speller = Speller::new()?;
    let folders = run.notes.roots.iter().filter_map(|root| names::slashed(&speller.folder(root)));
    Ok(run.record(keep, &folders.collect()))
}

/// The lines before a baseline's first key, if they have a comment.
fn comment_at_top(path: &Path) -> Result<String> {
    if !has_contents(path) {
        return Ok(String::new());
    }
    let is_before_keys = |line: &String| line.trim().is_empty() || line.trim_start().starts_with('#');
    let lines = input::text::open(path)?.lines().map_while(Result::ok).take_while(is_before_keys);
    let comment: String = lines.map(|line| line + "\n").collect();
    Ok(if comment.contains('#') { comment } else { String::new() })
}

fn names(inputs: &[&Case]) -> String {
    let more = and_more(inputs.len().saturating_sub(1));
    inputs.first().map(|first| format!("{}{more}", printable(first.name()))).unwrap_or_default()
}

pub fn is_baseline(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

fn has_contents(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
}

fn load(path: &Path) -> Result<Dataset> {
    let mut saved = input::load(&[path.into()], &input::ReadOptions::default())?;
    ensure!(
        saved.coverage.is_baseline || !is_baseline(path),
        "it is not a baseline; remove it, or choose another name"
    );
    saved.compose_names();
    Ok(saved)
}

fn what_would_be_lost(run: &Dataset, path: &Path, policy: &Policy) -> Option<String> {
    let has_gaps = run.coverage.lost > Some(0)
        || run.coverage.unfinished > 0
        || run
            .inputs()
            .any(|case| case.failure.is_some() || case.input.is_some_and(|it| it.processes == 0 && !it.is_test));
    let Ok(saved) = (has_gaps && has_contents(path)).then(|| load(path))? else {
        return Some("it cannot be read, and this run is too incomplete to replace it".into());
    };
    let had_finished = |name: &str| saved.cases.is_empty() || saved.outermost(name).is_some();
    pieces::list(Sides { base: &saved, new: run }, true).0.into_iter().find_map(|Piece { name, fate }| match fate {
        Fate::Unexplained(Mismatch::FailsNow(_)) if had_finished(&name) => {
            Some(format!("`{}` now fails", printable(&name)))
        }
        Fate::Unexplained(Mismatch::NoRecord(Side::New)) if had_finished(&name) => {
            Some(format!("`{}` now leaves no record", printable(&name)))
        }
        Fate::Lost(lost) if !policy.allows_lost && lost.new > lost.base && had_finished(&name) | name.is_empty() => {
            Some("more processes are now lost".into())
        }
        _ => None,
    })
}
