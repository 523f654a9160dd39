//! Refuses to give one pipe to two runs, since the first run leaves nothing in it for the second.

use std::collections::BTreeSet;
use std::env;
use std::process::Command;
use std::sync::{LazyLock, Mutex, PoisonError};

use anyhow::{Result, ensure};
use regex::Regex;

/// What a shell puts in place of `<(command)`. Descriptors 0 to 2 are left out, as each run gets its own.
static DESCRIPTOR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"/(?:dev|proc/self)/fd/(?:\d\d+|[3-9])").expect("it is valid"));

/// Notes the pipes that the arguments or variables name, and fails if an earlier run had one of them.
pub fn claim(command: &Command) -> Result<()> {
    static CLAIMED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let words = command.get_args().map(Into::into).chain(env::vars_os().map(|(_, value)| value));
    let words: Vec<_> = words.map(|word| word.to_string_lossy().into_owned()).collect();
    let paths = words.iter().flat_map(|word| DESCRIPTOR.find_iter(word)).map(|found| found.as_str());
    for pipe in paths.filter(|path| is_readable_pipe(path)).collect::<BTreeSet<_>>() {
        ensure!(
            CLAIMED.lock().unwrap_or_else(PoisonError::into_inner).insert(pipe.into()),
            "{pipe} is a pipe, as from `<(…)`, so only one run can read it, and this command runs the program again. Write \
             its contents to a file, and pass that"
        );
    }
    Ok(())
}

/// The permissions of the descriptor's own link say which end of the pipe it is.
#[cfg(unix)]
fn is_readable_pipe(path: &str) -> bool {
    use std::fs;
    use std::os::unix::fs::{FileTypeExt, PermissionsExt};
    const OWNER_MAY_READ: u32 = 0o400;
    fs::metadata(path).is_ok_and(|file| file.file_type().is_fifo())
        && fs::symlink_metadata(path).is_ok_and(|link| link.permissions().mode() & OWNER_MAY_READ != 0)
}

#[cfg(not(unix))]
fn is_readable_pipe(_path: &str) -> bool {
    false
}
