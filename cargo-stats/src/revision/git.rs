//! Reading a Git repository. Nothing here writes to it.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// Git sets these for hooks. They would point our commands at the user's index, or a submodule's at its parent.
pub const HOOK_VARIABLES: [&str; 5] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"];

const WITHOUT_LFS: [&str; 6] =
    ["-c", "filter.lfs.smudge=", "-c", "filter.lfs.process=", "-c", "filter.lfs.required=false"];

#[derive(Clone)]
pub struct Repository {
    /// The top of the working tree.
    pub root: PathBuf,
    git_dir: PathBuf,
}

/// Absolute paths of files, and of folders that stand for everything in them.
pub struct Listing(HashSet<PathBuf>);

impl Listing {
    pub fn has(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.0.contains(above))
    }
}

impl Repository {
    pub fn containing(folder: &Path) -> Result<Self> {
        let ask = |question| output(git(folder).args(["rev-parse", question])).map(PathBuf::from);
        Ok(Self { root: dunce::canonicalize(ask("--show-toplevel")?)?, git_dir: ask("--absolute-git-dir")? })
    }

    /// The full name of the commit that `revision` stands for.
    pub fn commit(&self, revision: &str) -> Option<String> {
        let verify =
            |name: &str| output(git(&self.root).args(["rev-parse", "--verify", "--end-of-options", name])).ok();
        // In two steps, since a suffix would become part of the pattern in `:/message`.
        verify(&format!("{}^{{commit}}", verify(revision)?))
    }

    /// The full name and the subject of each commit that `git log` lists, the oldest first.
    pub fn log(&self, selection: &[&str]) -> Result<Vec<(String, String)>> {
        let options = ["rev-list", "--first-parent", "--reverse", "--no-commit-header", "--format=%H %s"];
        let listing = output(git(&self.root).args(options).args(selection).arg("--"))?;
        Ok(listing
            .lines()
            .filter_map(|line| line.split_once(' '))
            .map(|(id, subject)| (id.into(), subject.into()))
            .collect())
    }

    /// The last commit that both have, if this clone has it.
    pub fn merge_base(&self, one: &str, other: &str) -> Option<String> {
        output(git(&self.root).args(["merge-base", one, other])).ok()
    }

    /// Those that this clone has.
    pub fn parents(&self, commit: &str) -> Vec<String> {
        let listing = output(git(&self.root).args(["rev-parse", &format!("{commit}^@")])).unwrap_or_default();
        listing.lines().map(Into::into).collect()
    }

    /// Whether a shallow clone lacks the parents of some commit in `start..end`.
    pub fn is_cut(&self, start: &str, end: &str) -> bool {
        let ask = |question: &[&str]| output(git(&self.root).args(question)).unwrap_or_default();
        ask(&["rev-parse", "--is-shallow-repository"]) == "true"
            && !ask(&["rev-list", "--max-parents=0", &format!("{start}..{end}"), "--"]).is_empty()
    }

    /// Whether Git is told to leave this file of the working tree alone.
    pub fn ignores(&self, file: &Path) -> bool {
        output(git(&self.root).args(["check-ignore", "--"]).arg(file)).is_ok()
    }

    /// The absolute paths of the working tree's files and submodules, apart from those that Git ignores.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        self.paths(&["ls-files", "-z", "--exclude-standard", "--cached", "--others"])
    }

    /// What Git ignores in the working tree.
    pub fn ignored(&self) -> Result<Listing> {
        self.others(&["--exclude-standard", "--ignored"])
    }

    /// What Git does not track, whether or not it ignores it.
    pub fn untracked(&self) -> Result<Listing> {
        self.others(&[])
    }

    fn others(&self, options: &[&str]) -> Result<Listing> {
        let paths = self.paths(&[&["ls-files", "-z", "--others", "--directory"], options].concat())?;
        Ok(Listing(paths.into_iter().collect()))
    }

    /// The first of these absolute paths that Git ignores.
    pub fn first_ignored(&self, paths: BTreeSet<PathBuf>) -> Result<Option<PathBuf>> {
        if paths.is_empty() {
            return Ok(None);
        }
        let ignored = self.ignored()?;
        Ok(paths.into_iter().find(|path| ignored.has(path)))
    }

    /// Whether Git would commit the same contents for a `file` of the working tree as for its `copy`. Their bytes may still
    /// differ, since Git can convert line endings.
    pub fn stores_alike(&self, file: &Path, copy: &Path) -> bool {
        let hashes = output(git(&self.root).args(["hash-object", "--path"]).arg(file).arg("--").args([file, copy]));
        hashes.is_ok_and(|hashes| hashes.split_once('\n').is_some_and(|(one, other)| one == other))
    }

    fn paths(&self, arguments: &[&str]) -> Result<Vec<PathBuf>> {
        let listing = output(git(&self.root).args(arguments))?;
        Ok(listing.split_terminator('\0').map(|path| self.root.join(path.trim_end_matches('/'))).collect())
    }

    /// The files at or under `path` that may differ between a commit and the working tree.
    pub fn touched_since(&self, commit: &str, path: &Path) -> Result<Vec<PathBuf>> {
        let arguments = ["--literal-pathspecs", "diff-index", "--name-only", "-z", commit, "--"];
        let listing = output(git(&self.root).args(arguments).arg(Path::new(".").join(path)))?;
        Ok(listing.split_terminator('\0').map(Into::into).collect())
    }

    /// Whether the only differences are in plain files whose changes Cargo is sure to notice, or that are prose.
    pub fn only_changes_what_cargo_notices(&self, from: &str, to: &str) -> bool {
        let is_noticed = |line: &str| {
            let modes = line.get(..14)?;
            let path = line.split_once('\t')?.1.trim_matches('"');
            // Nothing notices that a module now has two files.
            let rival = path.strip_suffix("/mod.rs").map_or(path.replace(".rs", "/mod.rs"), |it| format!("{it}.rs"));
            let has_rival = || output(git(&self.root).args(["cat-file", "-e", &format!("{to}:{rival}")])).is_ok();
            let is_source = path.ends_with(".rs") || path.ends_with(".md");
            Some(match modes {
                ":100644 100644" => is_source || path.ends_with("Cargo.toml") || path.ends_with("Cargo.lock"),
                ":000000 100644" => path.ends_with(".md") || is_source && !has_rival(),
                _ => modes == ":100644 000000" && is_source,
            })
        };
        let listing = output(git(&self.root).args(["diff-tree", "-r", "--raw", "--ignore-submodules=none", from, to]));
        listing.is_ok_and(|listing| listing.lines().all(|line| is_noticed(line) == Some(true)))
    }

    /// The path of each, and the commit that it is pinned to.
    pub fn submodules(&self, commit: &str) -> Result<Vec<(PathBuf, String)>> {
        let listing = output(git(&self.root).args(["ls-tree", "-r", "-z", commit]))?;
        let entries = listing.split('\0').filter_map(|line| line.strip_prefix("160000 commit ")?.split_once('\t'));
        Ok(entries.map(|(pinned, path)| (path.into(), pinned.into())).collect())
    }

    /// `None` if it is not checked out.
    pub fn submodule(&self, path: &Path) -> Option<Self> {
        let folder = self.root.join(path);
        folder.join(".git").exists().then(|| Self::containing(&folder).ok())?
    }

    /// Makes `tree` a repository at `commit`, so that a build which asks Git hears of the revision.
    pub fn copy(&self, commit: &str, tree: &Path) -> Result<()> {
        self.lend(commit, tree)?;
        output(self.apart(tree).args(WITHOUT_LFS).args(["read-tree", "--reset", "-u", commit]))?;
        self.match_large_files(tree)
    }

    /// As `copy`, for a tree whose files are in place already, and may differ from `commit`.
    pub fn adopt(&self, commit: &str, tree: &Path) -> Result<()> {
        self.lend(commit, tree)?;
        output(self.apart(tree).args(["read-tree", "--reset", commit])).map(drop)
    }

    /// Gives `tree` a repository with this one's objects and tags, whose `HEAD` is `commit`.
    fn lend(&self, commit: &str, tree: &Path) -> Result<()> {
        let ask = |question: &[&str]| output(git(&self.root).arg("rev-parse").args(question));
        let own = |name| ask(&["--git-path", name]).map(|path| self.root.join(path));
        let format = format!("--object-format={}", ask(&["--show-object-format"])?);
        fs::create_dir_all(tree)?;
        // The tags are written below, as a file.
        output(git(tree).env("GIT_DEFAULT_REF_FORMAT", "files").args(["init", "--quiet", "--template=", &format]))?;

        let theirs = tree.join(".git");
        fs::write(theirs.join("objects/info/alternates"), own("objects")?.as_os_str().as_encoded_bytes())?;
        let _ = fs::remove_file(theirs.join("shallow"));
        let _ = fs::copy(own("shallow")?, theirs.join("shallow"));
        let tags = output(git(&self.root).args(["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"]))?;
        fs::write(theirs.join("packed-refs"), tags.lines().flat_map(|line| [line, "\n"]).collect::<String>())?;
        output(git(tree).args(["-c", "core.hooksPath=/dev/null", "update-ref", "--no-deref", "HEAD", commit])).map(drop)
    }

    /// Gives the copy the contents of a file in Git LFS only if the working tree has those, rather than a pointer.
    fn match_large_files(&self, tree: &Path) -> Result<()> {
        let listing = output(self.apart(tree).args(["ls-files", "-z", "--", ":(attr:filter=lfs)"]))?;
        let files: Vec<_> = listing.split_terminator('\0').collect();
        let is_fetched = files.iter().any(|file| is_pointer(&self.root.join(file)) == Some(false));
        for file in files {
            let wants_pointer = is_pointer(&self.root.join(file)).unwrap_or(!is_fetched);
            if is_pointer(&tree.join(file)).is_some_and(|is_pointer| is_pointer != wants_pointer) {
                fs::remove_file(tree.join(file))?;
                let options = WITHOUT_LFS.iter().filter(|_| wants_pointer);
                output(self.apart(tree).args(options).args(["checkout-index", "--index", "--", file]))?;
            }
        }
        Ok(())
    }

    pub fn is_copy_pristine(&self, tree: &Path) -> bool {
        let changes = output(self.apart(tree).args(["ls-files", "--modified", "--others"]));
        tree.join(".git/index").exists() && changes.is_ok_and(|changes| changes.is_empty())
    }

    /// A command with this repository's objects and filters, that works on a copy and its index.
    fn apart(&self, tree: &Path) -> Command {
        let mut git = git(tree);
        git.env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", tree).env("GIT_INDEX_FILE", tree.join(".git/index"));
        for setting in ["core.sparseCheckout", "core.splitIndex", "core.fsmonitor", "submodule.recurse"] {
            git.arg("-c").arg(format!("{setting}=false"));
        }
        git.args(["-c", "core.hooksPath=/dev/null"]);
        git
    }
}

/// `None` if there is no such file.
fn is_pointer(file: &Path) -> Option<bool> {
    const START: &[u8] = b"version https://git-lfs.";
    let mut start = Vec::new();
    fs::File::open(file).ok()?.take(START.len() as u64).read_to_end(&mut start).ok()?;
    Some(start == START)
}

pub fn git(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.current_dir(folder).stdin(Stdio::null());
    for variable in HOOK_VARIABLES {
        git.env_remove(variable);
    }
    git
}

/// The input goes through a file, since a pipe could fill up while Git waits for us to read its output.
pub fn with_input<'a>(git: &'a mut Command, input: &str) -> Result<&'a mut Command> {
    let mut file = tempfile::tempfile().context("cannot make a temporary file")?;
    file.write_all(input.as_bytes())?;
    file.rewind()?;
    Ok(git.stdin(file))
}

pub fn output(git: &mut Command) -> Result<String> {
    let output = git.output().context("cannot start git")?;
    ensure!(output.status.success(), "git: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned())
}
