//! The runtime's imports run one way, as `docs/architecture.md` says.

use std::fs;
use std::path::Path;

/// From the bottom.
const FLOORS: [&str; 4] = ["data", "format", "backend", "api"];

#[test]
fn no_floor_imports_from_one_above_or_from_the_root() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("stats-runtime/src");
    for entry in walkdir::WalkDir::new(&source).into_iter().map(Result::unwrap) {
        let path = entry.path().strip_prefix(&source).unwrap();
        if entry.file_type().is_dir() || path == Path::new("lib.rs") {
            continue;
        }
        let floor = FLOORS.iter().position(|floor| path.starts_with(floor)).expect("every file is on a floor");
        let text = fs::read_to_string(entry.path()).unwrap();
        // Docs may link to anything, and `$crate` is for the code that a macro expands to.
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<String>();
        for import in code.replace("$crate::", "").split("crate::").skip(1) {
            let is_below =
                FLOORS[..=floor].iter().any(|below| import.trim_start_matches(['{', ' ']).starts_with(below));
            assert!(is_below, "{} imports crate::{import:.40}", path.display());
        }
        // The root is as many steps up as the file is deep.
        let depth = path.components().count() - usize::from(path.ends_with("mod.rs"));
        assert!(!code.contains(&"super::".repeat(depth)) || path == Path::new("backend/mod.rs"), "{}", path.display());
    }
}

#[test]
fn no_folder_of_the_live_backend_imports_from_one_above() {
    const FOLDERS: [&str; 6] = ["sys", "count", "timers", "cases", "bisection", "output"];
    let live = Path::new(env!("CARGO_MANIFEST_DIR")).join("stats-runtime/src/backend/live");
    for (floor, folder) in FOLDERS.iter().enumerate() {
        let files = walkdir::WalkDir::new(live.join(folder)).into_iter().map(Result::unwrap);
        for entry in files.filter(|entry| entry.file_type().is_file()) {
            let text = fs::read_to_string(entry.path()).unwrap();
            let imports: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            for above in FOLDERS[floor + 1..].iter().chain(&["scope", "constructor"]) {
                let is_named = ["::", "{", ", "].iter().any(|before| imports.contains(&format!("{before}{above}::")))
                    || imports.contains(&format!("live::{above}"));
                assert!(!is_named, "{} imports {above}", entry.path().display());
            }
        }
    }
}
