//! Under `cargo stats`, what runs as part of a build writes no record, so that cold and warm builds count the same.
//!
//! Only the process itself can tell: a build may start anywhere in a workload, and passes `RUST_STATS_DIR` on.

use crate::backend::live::sys::variable;

pub fn is_left_out() -> bool {
    variable("__CARGO_STATS").is_some() && (is_under_build_script() || is_under_compiler())
}

fn is_under_build_script() -> bool {
    variable("CARGO_CFG_TARGET_ARCH").is_some() && variable("NUM_JOBS").is_some()
}

/// Doctests inherit the crate's name from rustdoc, but Cargo gives its job server only to the build proper.
fn is_under_compiler() -> bool {
    let is_compiler =
        |program: std::path::PathBuf| program.file_stem().is_some_and(|it| it == "rustc" || it == "rustdoc");
    variable("CARGO_CRATE_NAME").is_some()
        && (variable("CARGO_MAKEFLAGS").is_some() || std::env::current_exe().is_ok_and(is_compiler))
}
