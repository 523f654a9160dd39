//! Tokenizes Rust files on all cores, and counts the tokens by class.
//!
//! ```text
//! RUST_STATS=1 cargo run --release --example lexer --features enable-stats -- stats-runtime/src
//! ```
//!
//! Without the feature it prints the same result, and no report.

mod sources;
mod stats;
mod summary;
#[cfg(test)]
mod tests;
mod tokenizer;

use std::path::PathBuf;
use std::process::ExitCode;

use rayon::prelude::*;

use summary::Summary;

fn main() -> ExitCode {
    let roots: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    match tokenize_all(&roots) {
        Ok(summary) => {
            println!("{summary}");
            ExitCode::SUCCESS
        }
        Err(message) => {
            eprintln!("error: {message}\nusage: lexer FILE_OR_FOLDER...");
            ExitCode::FAILURE
        }
    }
}

fn tokenize_all(roots: &[PathBuf]) -> Result<Summary, String> {
    let files = sources::find(roots)?;
    if files.is_empty() {
        return Err("no Rust files: name a file, or a folder that holds .rs files".into());
    }
    files
        .par_iter()
        .map(|path| Ok(Summary::of(&sources::read(path)?, stats::count)))
        .try_reduce(Summary::default, |left, right| Ok(left.merge(right)))
}
