//! Finds and reads source files.

use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::WalkDir;

/// Each file that `roots` names, and each `.rs` file under the folders that it names.
/// Links inside a folder are not followed.
pub fn find(roots: &[PathBuf]) -> Result<Vec<PathBuf>, String> {
    let mut files = Vec::new();
    for root in roots {
        if !fs::metadata(root).map_err(|cause| unreadable(root, &cause))?.is_dir() {
            files.push(root.clone());
            continue;
        }
        for entry in WalkDir::new(root).sort_by_file_name() {
            let entry = entry.map_err(|error| error.to_string())?;
            if entry.file_type().is_file() && entry.path().extension() == Some("rs".as_ref()) {
                files.push(entry.into_path());
            }
        }
    }
    Ok(files)
}

/// Reads a file. Bytes that are not UTF-8 become U+FFFD.
pub fn read(path: &Path) -> Result<String, String> {
    let bytes = fs::read(path).map_err(|cause| unreadable(path, &cause))?;
    Ok(String::from_utf8(bytes).unwrap_or_else(|invalid| String::from_utf8_lossy(invalid.as_bytes()).into_owned()))
}

fn unreadable(path: &Path, cause: &io::Error) -> String {
    format!("cannot read {}: {cause}", path.display())
}
