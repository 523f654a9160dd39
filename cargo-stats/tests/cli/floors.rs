//! Imports run one way, as `docs/architecture.md` says.

use std::fs;
use std::path::Path;

use regex::Regex;

/// From the bottom. A module imports only from those before it.
const MODULES: &str =
    "dataset console input collect revision remarks gate baseline growth search page render view commands";

#[test]
fn no_module_imports_from_above_and_only_the_lowest_uses_hidden_items() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let floor = |name: &str| MODULES.split(' ').position(|module| module == name).unwrap_or_else(|| panic!("{name}?"));
    let import = Regex::new(r"\bcrate::(?:(\w+)|\{([^}]*)\})").unwrap();
    for entry in walkdir::WalkDir::new(&source) {
        let file = entry.unwrap().into_path();
        if file.extension().is_none_or(|extension| extension != "rs") || file == source.join("main.rs") {
            continue;
        }
        let module = file.strip_prefix(&source).unwrap().iter().next().unwrap().to_str().unwrap();
        let (own, text) = (floor(module.trim_end_matches(".rs")), fs::read_to_string(&file).unwrap());
        assert!(own == 0 || !text.contains("__tooling"), "{}", file.display());
        for found in import.captures_iter(&text) {
            for name in found.get(1).or(found.get(2)).unwrap().as_str().split(',') {
                assert!(floor(name.trim()) <= own, "{} imports {name}", file.display());
            }
        }
    }
}
