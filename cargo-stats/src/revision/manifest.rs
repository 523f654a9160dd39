//! Keeps path dependencies outside the repository within reach of a copy of it.

use std::path::{Component, Path};

use toml::{Table, Value};

/// Makes absolute each `path` that leads out of the repository at `top`. `None` if there is none.
///
/// `manifest` is relative to `top`.
pub fn anchor_outside_paths(text: &str, manifest: &Path, top: &Path) -> Option<String> {
    let original: Table = text.parse().ok()?;
    let mut anchored = original.clone();
    anchor(&mut anchored, manifest.parent()?, top);
    (anchored != original).then(|| anchored.to_string())
}

fn anchor(table: &mut Table, folder: &Path, top: &Path) {
    for (key, value) in table {
        match value {
            Value::String(path) if key == "path" && leads_out(&folder.join(&path)) => {
                *path = top.join(folder).join(&path).display().to_string();
            }
            Value::Table(table) => anchor(table, folder, top),
            _ => {}
        }
    }
}

fn leads_out(path: &Path) -> bool {
    let depth = path.components().try_fold(0_usize, |depth, component| match component {
        Component::ParentDir => depth.checked_sub(1),
        Component::Normal(_) => Some(depth + 1),
        _ => Some(depth),
    });
    depth.is_none()
}
