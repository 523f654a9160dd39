//! `cargo stats remarks` over clang's remarks, against LLVM's `opt-stats.py`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;
use crate::harness::{Table, process, program};

const BYTES: usize = 100_000_000;
/// An even number, as `opt-stats.py` gives each core whole files.
const FILES: usize = 10;
const ROUNDS: usize = 3;

/// Templates make for some 20 MB of remarks.
const SOURCE: &str = r#"
#include <regex>
bool is_word(const std::string &text) { return std::regex_match(text, std::regex("\\w+")); }
"#;

pub fn run() -> Result {
    let tool = program::build_cargo_stats()?;
    let finder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../.ci/llvm-tools");
    let llvm = PathBuf::from(process::output_of(&mut Command::new(finder))?.trim_end());
    let (script, scratch) = (llvm.join("../share/opt-viewer/opt-stats.py"), tempfile::tempdir()?);
    let folder = scratch.path();
    let remarks = write_files(&clangs_remarks(&llvm)?, folder)?;

    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let ours = program::measure(|time| time.arg(&tool).arg("remarks").arg(folder))?;
        let theirs = program::measure(|time| time.args(["/usr/bin/python3", "-B"]).arg(&script).arg("-n").arg(folder))?;
        if !ours.output.replace(',', "").contains(&format!("\n{remarks} remarks in {FILES} files")) {
            return Err(format!("cargo stats did not count {remarks} remarks").into());
        }
        rounds.push([ours, theirs]);
    }
    let mut table = Table::new("Program", ["**cargo stats remarks**", "`opt-stats.py`"]);
    program::add_columns(&mut table, &rounds);
    println!("{remarks} remarks.\n\n{table}");
    Ok(())
}

fn clangs_remarks(llvm: &Path) -> Result<String> {
    let scratch = tempfile::tempdir()?;
    fs::write(scratch.path().join("word.cpp"), SOURCE)?;
    let options = ["-O2", "-c", "-fsave-optimization-record", "word.cpp"];
    process::output_of(Command::new(llvm.join("clang")).args(options).current_dir(&scratch))?;
    Ok(fs::read_to_string(scratch.path().join("word.opt.yaml"))?)
}

/// Repeats the remarks to fill the files, and returns how many it wrote.
fn write_files(remarks: &str, folder: &Path) -> Result<usize> {
    let (mut records, mut count) = (remarks.split_inclusive("\n...\n").cycle(), 0);
    for file in 0..FILES {
        let mut text = String::new();
        while text.len() < BYTES / FILES {
            text += records.next().ok_or("clang made no remarks")?;
            count += 1;
        }
        fs::write(folder.join(format!("{file}.opt.yaml")), text)?;
    }
    Ok(count)
}
