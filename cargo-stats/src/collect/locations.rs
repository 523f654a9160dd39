//! Source locations that are the same in any checkout, on any machine.
//!
//! Cargo gives the compiler relative paths inside the workspace, and absolute ones for everything else.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use crate::dataset::Dataset;

pub fn make_portable(mut dataset: Dataset) -> Dataset {
    let mut known = HashMap::new();
    for file in dataset.totals.iter_mut().map(|statistic| &mut statistic.declaration.file) {
        *file = known.entry(file.clone()).or_insert_with(|| portable(Path::new(&**file))).clone().into();
    }
    dataset
}

fn portable(file: &Path) -> String {
    let shortened = file.ancestors().skip(1).filter(|_| file.is_absolute()).find_map(|folder| {
        let origin = origin(folder)?;
        Some(format!("[{origin}]/{}", file.strip_prefix(folder).ok()?.display()))
    });
    shortened.unwrap_or_else(|| file.display().to_string()).replace(std::path::MAIN_SEPARATOR, "/")
}

/// What to call `folder`, if sources come from it.
fn origin(folder: &Path) -> Option<String> {
    let name = folder.file_name()?.to_str()?;
    if name == "out" && folder.ancestors().skip(2).take(2).any(|above| above.ends_with("build")) {
        return Some("OUT_DIR".into());
    }
    if name.starts_with("rustdoctest") && !folder.exists() {
        return Some("doctest".into());
    }
    let manifest: toml::Table = fs::read_to_string(folder.join("Cargo.toml")).ok()?.parse().ok()?;
    Some(manifest.get("package")?.get("name")?.as_str()?.to_owned())
}
