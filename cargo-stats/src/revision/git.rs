//! Reading a Git repository. Nothing here writes to it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// Git sets these for hooks. They would point our commands at the user's index, or a submodule's at its parent.
const HOOK_VARIABLES: [&str; 5] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"];

pub struct Repository {
    /// The top of the working tree.
    pub root: PathBuf,
    git_dir: PathBuf,
}

impl Repository {
    pub fn containing(folder: &Path) -> Result<Self> {
        let ask = |question| output(git(folder).args(["rev-parse", question])).map(PathBuf::from);
        Ok(Self { root: ask("--show-toplevel")?, git_dir: ask("--absolute-git-dir")? })
    }

    /// The full name of the commit that `revision` stands for.
    pub fn commit(&self, revision: &str) -> Option<String> {
        let verify =
            |name: &str| output(git(&self.root).args(["rev-parse", "--verify", "--end-of-options", name])).ok();
        // In two steps, since a suffix would become part of the pattern in `:/message`.
        verify(&format!("{}^{{commit}}", verify(revision)?))
    }

    /// Whether a new commit would move `revision`: it is `HEAD`, or the branch that is checked out.
    pub fn follows_head(&self, revision: &str) -> bool {
        let reference = |name| {
            output(git(&self.root).args(["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", name]))
                .ok()
        };
        reference(revision).is_some_and(|ours| Some(ours) == reference("HEAD"))
    }

    pub fn tracks(&self, commit: &str, file: &Path) -> bool {
        let listing = output(git(&self.root).args(["--literal-pathspecs", "ls-tree", commit, "--"]).arg(file));
        listing.is_ok_and(|listing| !listing.is_empty())
    }

    pub fn entries(&self, commit: &str) -> Result<Vec<Entry>> {
        let listing = output(git(&self.root).args(["ls-tree", "-r", "-z", commit]))?;
        let entries = listing.split('\0').filter_map(|line| {
            let (details, path) = line.split_once('\t')?;
            let submodule = details.strip_prefix("160000 commit ").map(str::to_owned);
            Some(Entry { path: path.into(), submodule })
        });
        Ok(entries.collect())
    }

    /// A command that takes objects from this repository, but works on another tree and index.
    pub fn apart(&self, tree: &Path, index: &Path) -> Command {
        let mut git = git(tree);
        git.env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", tree).env("GIT_INDEX_FILE", index);
        for setting in ["core.sparseCheckout", "core.splitIndex", "core.fsmonitor", "submodule.recurse"] {
            git.arg("-c").arg(format!("{setting}=false"));
        }
        git.args(["-c", "core.hooksPath=/dev/null"]);
        git
    }
}

/// A file or submodule of a commit.
pub struct Entry {
    pub path: PathBuf,
    /// The commit that it is pinned to, if it is a submodule.
    pub submodule: Option<String>,
}

fn git(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.current_dir(folder).stdin(Stdio::null());
    for variable in HOOK_VARIABLES {
        git.env_remove(variable);
    }
    git
}

pub fn output(git: &mut Command) -> Result<String> {
    let output = git.output().context("cannot start git")?;
    ensure!(output.status.success(), "git: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned())
}
