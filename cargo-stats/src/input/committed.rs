//! `REV:PATH`: a file as it was in a revision.
//!
//! As in Git, the path starts at the top of the repository, or with `./` at the current folder.

use std::io::{Cursor, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

/// The revision and the path, if `path` has that form. A file of that very name comes first.
pub fn split(path: &Path) -> Option<(&str, &str)> {
    let (revision, file) = path.to_str()?.split_once(':')?;
    let is_drive = cfg!(windows) && revision.len() == 1;
    (!revision.is_empty() && !file.is_empty() && !is_drive && !path.exists()).then_some((revision, file))
}

pub fn exists(revision: &str, file: &str) -> bool {
    matches!(object(&format!("{revision}:{file}")), Ok(Object::File(_)))
}

pub fn open(revision: &str, file: &str) -> Result<Cursor<Vec<u8>>> {
    let name = format!("{revision}:{file}");
    match object(&name)? {
        Object::File(bytes) if bytes.starts_with(b"version https://git-lfs.") => {
            bail!("{name}: it is in Git LFS; pipe it in with `git cat-file --filters {name}`")
        }
        Object::File(bytes) => Ok(Cursor::new(bytes)),
        Object::Other => bail!("{name}: that is a folder, and REV:PATH reads one file"),
        Object::Missing if matches!(object(revision)?, Object::Missing) => bail!(
            "{name}: no such file, and git knows no revision `{revision}` here; a shallow clone may need `git fetch`"
        ),
        Object::Missing if exists(revision, &format!("./{file}")) => {
            bail!("{name}: the path starts at the top of the repository; for this folder, write {revision}:./{file}")
        }
        Object::Missing => {
            bail!("{name}: {revision} has no such file, so it may not have existed yet; choose a later revision")
        }
    }
}

enum Object {
    File(Vec<u8>),
    Other,
    /// Also a link that leads nowhere in the revision, and anything outside a repository.
    Missing,
}

fn object(name: &str) -> Result<Object> {
    let mut git = Command::new("git");
    git.args(["cat-file", "--batch=%(objecttype)", "--follow-symlinks"]);
    let mut child =
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().context("cannot start git")?;
    // Outside a repository, Git has already gone.
    let _ = writeln!(child.stdin.take().expect("it is piped"), "{name}");
    let answer = child.wait_with_output()?.stdout;
    Ok(match answer.strip_prefix(b"blob\n").and_then(|rest| rest.strip_suffix(b"\n")) {
        Some(bytes) => Object::File(bytes.to_vec()),
        None if ["tree\n", "commit\n", "tag\n"].iter().any(|kind| answer.starts_with(kind.as_bytes())) => Object::Other,
        None => Object::Missing,
    })
}

/// Where a file is in the working tree, without any `REV:` before it.
pub fn in_working_tree(path: &Path) -> std::path::PathBuf {
    split(path).map_or(path.into(), |(_, file)| file.into())
}
