//! One spelling for each path that a workload is given.
//!
//! A program allocates its arguments and reads them byte by byte, so `./corpus/a` costs more than `corpus/a`.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};

use crate::input::files::repository_around;

pub struct Speller {
    /// The working directory, without links.
    here: PathBuf,
    /// The folder whose contents move together: the Git checkout, or else the outermost package.
    project: PathBuf,
    /// Those spelled so far. A corpus has many files in few folders.
    folders: HashMap<PathBuf, PathBuf>,
}

impl Speller {
    pub fn new() -> Result<Self> {
        let here = dunce::canonicalize(".").context("cannot find the working directory")?;
        let package = || here.ancestors().filter(|folder| folder.join("Cargo.toml").exists()).last();
        let project = repository_around(&here).or_else(package).unwrap_or(&here).to_owned();
        Ok(Self { here, project, folders: HashMap::new() })
    }

    /// The path of a file or folder of `--each`.
    pub fn input(&mut self, path: &Path) -> PathBuf {
        let Some((folder, name)) = path.parent().zip(path.file_name()) else { return path.into() };
        if !self.folders.contains_key(folder) {
            self.folders.insert(folder.into(), self.folder(folder));
        }
        let path = self.folders[folder].join(name);
        // A shell would look for a bare name in `PATH`, and a program would take a leading dash for a flag.
        let is_ambiguous = path.components().count() == 1 || path.as_os_str().as_encoded_bytes().starts_with(b"-");
        if is_ambiguous { Path::new(".").join(path) } else { path }
    }

    /// In the project, the shortest way from here, which is the same in every checkout. It is empty for here itself.
    ///
    /// A folder outside stays relative or absolute as it was given, since only the user knows whether it moves with the
    /// project.
    pub fn folder(&self, folder: &Path) -> PathBuf {
        let absolute = self.here.join(folder);
        // A link decides where a `..` after it leads, so the system must resolve the path up to the last `..`. A later
        // link is followed only if it stays in the project, since a corpus may be somewhere else on each machine.
        let mut starts: Vec<_> = absolute.ancestors().collect();
        starts.truncate(starts.iter().position(|start| start.ends_with("..")).map_or(usize::MAX, |last| last + 1));
        let inside = starts.into_iter().find_map(|start| {
            let real = dunce::canonicalize(start).ok().filter(|real| real.starts_with(&self.project))?;
            Some(real.join(absolute.strip_prefix(start).ok()?))
        });
        match inside {
            Some(inside) => self.way_to(&inside),
            None => folder.components().filter(|part| *part != Component::CurDir).collect(),
        }
    }

    fn way_to(&self, absolute: &Path) -> PathBuf {
        let shared =
            self.here.components().zip(absolute.components()).take_while(|(ours, theirs)| ours == theirs).count();
        let up = self.here.components().skip(shared).map(|_| Component::ParentDir);
        up.chain(absolute.components().skip(shared)).collect()
    }
}
