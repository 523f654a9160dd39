//! Saving a record to compare later runs with.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, path};

use anyhow::{Context, Result};

use crate::dataset::{Dataset, printable};
use crate::gate::pairing::pieces::{self, Fate, Gap, Piece};
use crate::gate::pairing::{Side, Sides};
use crate::{console, input};

/// Saves a run, but beside the file if that has work which the run lacks.
pub fn save(run: &Dataset, path: &Path) -> Result<()> {
    let Some(loss) = what_would_be_lost(run, path) else { return write(&run.record(|_| true), path) };
    let beside = PathBuf::from([path.as_os_str(), ".new".as_ref()].join(OsStr::new("")));
    console::warn(format_args!(
        "{} is kept as it was, since {loss}; this run is saved as {}",
        path.display(),
        beside.display()
    ));
    write(&run.record(|_| true), &beside)
}

fn what_would_be_lost(run: &Dataset, path: &Path) -> Option<String> {
    let has_gaps = run.coverage.lost > Some(0)
        || run.coverage.unfinished > 0
        || run
            .families()
            .any(|family| family[0].failure.is_some() || family[0].input.is_some_and(|it| it.processes == 0));
    // A file that cannot be read is no baseline.
    let mut saved =
        (has_gaps && path.is_file()).then(|| input::load(&[path.into()], &input::Options::default()).ok())??;
    saved.compose_names();
    let had_finished = |name: &str| {
        saved.cases.is_empty() || saved.cases.binary_search_by(|case| case.path[..].cmp(&[name.into()])).is_ok()
    };
    pieces::list(Sides { base: &saved, new: run }, true).0.into_iter().find_map(|Piece { name, fate }| match fate {
        Fate::Unexplained(Gap::FailsNow(_)) if had_finished(&name) => Some(format!("`{}` now fails", printable(&name))),
        Fate::Unexplained(Gap::NoRecord(Side::New)) if had_finished(&name) => {
            Some(format!("`{}` now leaves no record", printable(&name)))
        }
        Fate::Lost(lost) if lost.new > lost.base && had_finished(&name) | name.is_empty() => {
            Some("more processes are now lost".into())
        }
        _ => None,
    })
}

/// The file is replaced whole, or left as it was. A link is followed, and missing folders are made.
fn write(text: &str, path: &Path) -> Result<()> {
    replace(path, text.as_bytes()).with_context(|| format!("{}: cannot save the statistics there", path.display()))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // Renaming would replace a device or a pipe rather than write to it.
        return fs::write(path, bytes);
    }
    let path = fs::canonicalize(path).or_else(|_| path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    // Made as any other file is: a temporary file's own permissions would hide it from other users.
    let mut file = tempfile::Builder::new().suffix(".partial").make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(bytes)?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn saving_keeps_links_and_permissions_and_leaves_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("new/base.json"), folder.path().join("link.json"));
        write("record", &file).unwrap();
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&file, &link).unwrap();

        write("record", &link).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&file).unwrap(), "record");
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
        assert_eq!(fs::read_dir(folder.path().join("new")).unwrap().count(), 1);
    }
}
