//! `REV:PATH`: a file as it was in a revision.
//!
//! As in Git, the path starts at the top of the repository, or with `./` at the current folder.

use std::io::Cursor;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, bail, ensure};

/// The revision and the path, if `path` has that form. A file of that very name comes first.
pub fn split(path: &Path) -> Option<(&str, &str)> {
    let (revision, file) = path.to_str()?.split_once(':')?;
    let is_drive = cfg!(windows) && revision.len() == 1;
    (!revision.is_empty() && !file.is_empty() && !is_drive && !path.exists()).then_some((revision, file))
}

pub fn exists(revision: &str, file: &str) -> bool {
    git(&["cat-file", "-e", &format!("{revision}:{file}")]).is_ok_and(|output| output.status.success())
}

pub fn open(revision: &str, file: &str) -> Result<Cursor<Vec<u8>>> {
    let name = format!("{revision}:{file}");
    let kind = |name: &str| git(&["cat-file", "-t", "--end-of-options", name]).map(|output| output.stdout);
    match &*kind(&name)? {
        b"blob\n" => {
            // With the filters, a file in Git LFS has its contents.
            let output = git(&["cat-file", "--filters", "--end-of-options", &name])?;
            ensure!(output.status.success(), "{name}: git: {}", String::from_utf8_lossy(&output.stderr).trim());
            Ok(Cursor::new(output.stdout))
        }
        [_, ..] => bail!("{name}: that is a folder, and REV:PATH reads one file"),
        [] if kind(revision)?.is_empty() => bail!(
            "{name}: no such file, and git knows no revision `{revision}` here; a shallow clone may need `git fetch`"
        ),
        [] if exists(revision, &format!("./{file}")) => {
            bail!("{name}: the path starts at the top of the repository; for this folder, write {revision}:./{file}")
        }
        [] => bail!("{name}: {revision} has no such file, so it may not have existed yet; choose a later revision"),
    }
}

fn git(arguments: &[&str]) -> Result<Output> {
    Command::new("git").args(arguments).stdin(Stdio::null()).output().context("cannot start git")
}
