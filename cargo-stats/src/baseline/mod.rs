//! Saving a run to compare later ones with: as a whole record, or as a *baseline*, which has only what the gate judges.

mod file;
mod text;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::collect::each::Inputs;
use crate::dataset::{Case, Dataset, Statistic, printable};
use crate::gate::Policy;
use crate::gate::pairing::pieces::{self, Fate, Gap, Piece};
use crate::gate::pairing::{Side, Sides};
use crate::{console, input};

/// The file that `--save` names.
pub struct Target<'a> {
    pub path: &'a Path,
    /// What it has now, if it is a baseline.
    pub saved: Option<Dataset>,
}

impl<'a> Target<'a> {
    /// Refuses to replace TOML that is no baseline, such as a manifest.
    pub fn open(path: &'a Path) -> Result<Self> {
        let saved = match (is_baseline(path) && has_contents(path)).then(|| load(path)) {
            Some(Err(error)) if error.to_string().contains(input::baseline::CONFLICT) => {
                console::note(format_args!(
                    "{} has conflict markers, so it will have only this run's inputs",
                    path.display()
                ));
                None
            }
            loaded => loaded.transpose().with_context(|| format!("--save would replace {}", path.display()))?,
        };
        Ok(Self { path, saved })
    }

    /// Saves a run, but beside the file if that has work which the run lacks.
    pub fn save(&self, run: &Dataset, policy: &Policy, inputs: &Inputs) -> Result<()> {
        let text = if is_baseline(self.path) { self.baseline(run, policy, inputs)? } else { run.record(|_| true) };
        let Some(loss) = what_would_be_lost(run, self.path, policy) else { return file::write(&text, self.path) };
        let beside = PathBuf::from([self.path.as_os_str(), ".new".as_ref()].join(OsStr::new("")));
        let (path, new) = (self.path.display(), beside.display());
        console::warn(format_args!(
            "{path} is kept as it was, since {loss}; this run is saved as {new}, which you may move over it"
        ));
        file::write(&text, &beside)
    }

    fn baseline(&self, run: &Dataset, policy: &Policy, inputs: &Inputs) -> Result<String> {
        let (path, judged) = (self.path.display(), text::judged(run, policy).context("cannot save a baseline")?);
        let Some(saved) = &self.saved else { return Ok(text::write(run, &judged, policy, None)) };
        let (kept, dropped): (Vec<&Case>, Vec<_>) = saved
            .inputs()
            .filter(|it| run.outermost(it.name()).is_none() || inputs.leaves_out(it.name()))
            .partition(|it| inputs.leaves_out(it.name()));
        let mut declared = judged.iter().map(|column| &run.totals[*column]).filter(|_| run.has_declarations());
        if let Some(new) = declared.find(|it| !kept.is_empty() && saved.column_of(it).is_none()) {
            bail!("{path}: its other inputs lack `{}`, so it was not saved; run the whole corpus", printable(&new.key));
        }
        let is_unjudged = |it: &&Statistic| run.column_of(it).is_some_and(|column| !judged.contains(&column));
        if let Some(old) = saved.totals.iter().find(|it| !kept.is_empty() && is_unjudged(it)) {
            bail!(
                "{path}: its other inputs would lose `{}`, so it was not saved; give the flags that made it",
                printable(&old.key)
            );
        }
        if let [first, others @ ..] = &dropped[..] {
            let others = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
            console::note(format_args!(
                "{path}: dropping the inputs that are gone: {}{others}",
                printable(first.name())
            ));
        }
        Ok(text::write(run, &judged, policy, Some((saved, &kept))))
    }
}

pub fn is_baseline(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

fn has_contents(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
}

fn load(path: &Path) -> Result<Dataset> {
    let mut saved = input::load(&[path.into()], &input::Options::default())?;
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
        return Some("it cannot be read, and this run lacks some work".into());
    };
    let had_finished = |name: &str| saved.cases.is_empty() || saved.outermost(name).is_some();
    pieces::list(Sides { base: &saved, new: run }, true).0.into_iter().find_map(|Piece { name, fate }| match fate {
        Fate::Unexplained(Gap::FailsNow(_)) if had_finished(&name) => Some(format!("`{}` now fails", printable(&name))),
        Fate::Unexplained(Gap::NoRecord(Side::New)) if had_finished(&name) => {
            Some(format!("`{}` now leaves no record", printable(&name)))
        }
        Fate::Lost(lost) if !policy.allows_lost && lost.new > lost.base && had_finished(&name) | name.is_empty() => {
            Some("more processes are now lost".into())
        }
        _ => None,
    })
}
