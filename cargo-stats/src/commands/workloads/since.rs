//! `--since`: `.config/stats.toml` as it was in a revision, and which of its workloads is which today.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use super::definition::Definition;
use super::file::{PATH, WorkloadsFile};
use crate::input::committed;
use crate::revision::Revision;
use crate::view::summary::Findings;

pub struct Since {
    pub revision: Revision,
    /// Where the file's paths started then, as Git writes it after `REV:`.
    root: String,
    /// The file as it was, if there was one. The error is why it cannot be read.
    file: Result<Option<WorkloadsFile>, String>,
}

impl Since {
    /// Finds where this branch forked from `name`. Against `name` itself, that branch's later gains would look like
    /// this one's losses.
    pub fn find(name: &str) -> Result<Self> {
        let revision =
            Revision::find(name, Path::new(".")).map_err(|error| match Revision::find("HEAD", Path::new(".")) {
                Ok(_) => {
                    anyhow!("git knows no such commit; in a shallow clone, fetch it all, as `fetch-depth: 0` does")
                }
                Err(_) => error,
            });
        Ok(Self::at(revision.and_then(Revision::fork).with_context(|| format!("--since {name}"))?))
    }

    pub fn at(revision: Revision) -> Self {
        let mut since = Self { revision, root: "./".into(), file: Ok(None) };
        if since.version_of(Path::new(PATH)).is_none() {
            // The whole workspace may have been moved to another folder.
            match &since.revision.lost_files(PATH)[..] {
                [] => {}
                [moved] => since.root = moved.trim_end_matches(PATH).into(),
                several => return Self { file: Err(format!("it may be any of {}", several.join(", "))), ..since },
            }
        }
        let file = since.version_of(Path::new(PATH)).map(|path| WorkloadsFile::read(&path)).transpose();
        Self { file: file.map_err(|error| format!("{error:#}")), ..since }
    }

    /// `REV:PATH`, if the revision has that file.
    pub fn version_of(&self, path: &Path) -> Option<PathBuf> {
        let commit = &self.revision.commit[..12];
        let file = format!("{}{}", self.root, path.to_string_lossy().replace('\\', "/"));
        committed::exists(commit, &file).then(|| format!("{commit}:{file}").into())
    }

    pub fn file(&self) -> Option<&WorkloadsFile> {
        self.file.as_ref().ok()?.as_ref()
    }

    fn workloads(&self) -> impl Iterator<Item = &Definition> {
        self.file().into_iter().flat_map(|file| &file.workloads)
    }

    /// The workload of the same name, or else one that has only been renamed. `None` if `now` is new.
    pub fn counterpart(&self, file: &WorkloadsFile, now: &Definition) -> Option<&Definition> {
        let is_gone = |it: &&Definition| file.workloads.iter().all(|other| other.name != it.name);
        let is_alike = |it: &&Definition| match &it.baseline {
            Some(baseline) if now.has_baseline(&baseline.path) => true,
            _ => {
                (it.command, &it.cargo, &it.args, it.values("each"))
                    == (now.command, &now.cargo, &now.args, now.values("each"))
            }
        };
        self.workloads().find(|it| it.name == now.name).or_else(|| self.workloads().filter(is_gone).find(is_alike))
    }

    /// The findings that belong to none of today's workloads, such as that one was removed.
    pub fn of_whole_file(&self, file: &WorkloadsFile, is_for_all: bool) -> Findings {
        let Revision { name, commit, .. } = &self.revision;
        let mut findings = Findings::default();
        findings.sides = Some(format!("The base is {name} ({commit:.10})."));
        findings.has_compared_settings = true;
        let kept: Vec<_> = file.workloads.iter().filter_map(|now| Some(&self.counterpart(file, now)?.name)).collect();
        for removed in self.workloads().filter(|it| is_for_all && !kept.contains(&&it.name)) {
            findings.loosened.push(format!("the workload `{}` was removed", removed.name));
        }
        if let Err(why) = &self.file {
            let why = why.lines().next().unwrap_or_default();
            findings.altered.push(format!("the earlier {PATH} cannot be read, so it may have been stricter: {why}"));
        }
        findings
    }
}
