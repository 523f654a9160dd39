mod behaviour;
mod command;
mod errors;
mod filecheck;
mod generate;

use std::fs;
use std::path::{Path, PathBuf};

fn samples_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/opt/samples")
}

/// The file name and the text of each sample.
fn samples() -> Vec<(String, String)> {
    let entries = fs::read_dir(samples_folder()).unwrap().map(Result::unwrap);
    let mut samples: Vec<_> = entries
        .filter(|entry| entry.path().extension() == Some("ir".as_ref()))
        .map(|entry| (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap()))
        .collect();
    samples.sort();
    assert!(samples.len() >= crate::passes::Pass::ALL.len(), "each pass has a sample");
    samples
}
