//! The names of functions as their authors wrote them, and the same in any build.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use crate::dataset::remark::{ArgumentRole, ParsedRemark};

/// What a build adds to a name: ThinLTO's module, a unique internal name, and the hashes in rustc's constants.
/// Some names hold their own position too, as `{closure@src/main.rs:10:5}` does.
static ACCIDENTS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\.(llvm|__uniq)\.[0-9A-F]+|[._][0-9a-f]{32}(\.[0-9]+)?|: ?[0-9]+:[0-9]+")
        .expect("the pattern is valid")
});

/// Demangled if it is Rust's or C++'s, and without hashes.
pub fn readable(name: &str) -> String {
    let name = ACCIDENTS.replace_all(name, "");
    if !name.trim_start_matches('_').starts_with(['Z', 'R']) || !name.starts_with('_') {
        return name.into();
    }
    // LLVM numbers the copies of a name as it meets them.
    let name = name.rsplit_once('.').filter(|(_, copy)| copy.parse::<u64>().is_ok()).map_or(&*name, |(name, _)| name);
    let rust = rustc_demangle::try_demangle(name).ok().map(|name| format!("{name:#}"));
    rust.or_else(|| cpp_demangle::Symbol::new(name).ok()?.demangle().ok()).unwrap_or_else(|| name.into())
}

/// A cache of readable names, since a function has many remarks.
#[derive(Default)]
pub struct Symbols(HashMap<String, String>);

impl Symbols {
    /// Makes each name in a remark readable.
    pub fn rename(&mut self, remark: &mut ParsedRemark<'_>) {
        remark.function = self.readable(&remark.function).into();
        for argument in &mut remark.arguments {
            match (argument.role(), argument.value.rsplit_once(": _")) {
                (ArgumentRole::Subject, _) => argument.value = self.readable(&argument.value).into(),
                // As in `Function: _ZN4demo4growE`.
                (_, Some((label, name))) => {
                    argument.value = format!("{label}: {}", self.readable(&format!("_{name}"))).into()
                }
                _ => {}
            }
        }
    }

    fn readable(&mut self, name: &str) -> String {
        self.0.get(name).cloned().unwrap_or_else(|| self.0.entry(name.into()).or_insert(readable(name)).clone())
    }
}
