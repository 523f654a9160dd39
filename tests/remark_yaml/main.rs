//! The bytes of the remarks file. These tests have a process of their own, since the file is the whole process's.

#[path = "../support/mod.rs"]
mod support;

mod llvm;
mod round_trip;

use std::sync::{Mutex, PoisonError};

use stats_runtime::remarks;

/// The YAML of the remarks that `work` makes. When off, there must be no file.
fn written(work: impl FnOnce()) -> Option<String> {
    static FILE: Mutex<()> = Mutex::new(());
    let _turn = FILE.lock().unwrap_or_else(PoisonError::into_inner);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.opt.yaml");
    remarks::to_file(&path);
    work();
    stats_runtime::flush();
    // Or the exit hook would look for the folder after it is gone.
    remarks::to_file("-");
    assert_eq!(path.exists(), stats_runtime::ENABLED || cfg!(feature = "enable-remarks"));
    path.exists().then(|| support::read(path))
}
