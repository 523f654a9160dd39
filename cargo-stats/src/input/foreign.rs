//! Statistics of other tools that are not read, so that a refusal can name them.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

const GCC: &str =
    "these are GCC's optimization records, which cannot be read; clang's -fsave-optimization-record writes LLVM's";
pub const RUSTC: &str = "this is rustc's -Zinput-stats, which cannot be read; put the numbers that you want in a CSV";

static GCC_START: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\A\s*\[\s*\{\s*"(?:format|generator)"[^\]]*"pkgversion""#).expect("the pattern is valid")
});

/// Why a file with this name, that starts with this text, is not read.
pub fn why(path: &Path, start: &str) -> Option<&'static str> {
    (path.to_string_lossy().contains(".opt-record.json") || GCC_START.is_match(start)).then_some(GCC)
}

pub fn is_rustcs(line: &str) -> bool {
    ["ast-stats", "hir-stats"].iter().any(|prefix| line.starts_with(prefix))
}
