//! The tests that run the whole program are in `tests/opt`.

mod behaviour;
mod errors;
mod generate;

use std::fs;
use std::path::Path;

/// The file name and the text of each sample.
fn samples() -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("opt/samples");
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    let mut samples: Vec<_> = entries
        .filter(|entry| entry.path().extension() == Some("ir".as_ref()))
        .map(|entry| (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap()))
        .collect();
    samples.sort();
    assert!(samples.len() >= crate::passes::Pass::ALL.len(), "each pass has a sample");
    samples
}
