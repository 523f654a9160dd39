//! Child processes.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::Result;

/// A Cargo command on the benchmark's own workspace.
pub fn cargo(subcommand: &str) -> Command {
    let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
    let mut command = Command::new(env!("CARGO"));
    command.args([subcommand, "--manifest-path", manifest]);
    command
}

/// Runs a command that must succeed, and returns its standard output.
pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.map_err(|cause| format!("cannot run {command:?}: {cause}"))?;
    if !output.status.success() {
        return Err(format!("{command:?} failed: {}", output.status).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// Runs a `cargo build`, and returns the path of the file with this name that it made.
pub fn build(cargo: &mut Command, file_name: &str) -> Result<PathBuf> {
    let messages = output_of(cargo.args(["--quiet", "--message-format=json-render-diagnostics"]))?;
    let files_of = |message| {
        let mut message: serde_json::Value = serde_json::from_str(message).ok()?;
        serde_json::from_value::<Vec<PathBuf>>(message["filenames"].take()).ok()
    };
    let built = messages.lines().filter_map(files_of).flatten().find(|file| file.ends_with(file_name));
    Ok(built.ok_or_else(|| format!("Cargo did not build `{file_name}`"))?)
}

/// Runs a command under callgrind, and returns how many instructions it executed, and its standard output.
pub fn instructions(command: &mut Command) -> Result<(f64, String)> {
    let profile = tempfile::NamedTempFile::new()?;
    let output = output_of(
        Command::new("valgrind")
            .args(["--tool=callgrind", "--quiet"])
            .arg(format!("--callgrind-out-file={}", profile.path().display()))
            .arg(command.get_program())
            .args(command.get_args())
            .envs(command.get_envs().filter_map(|(name, value)| Some((name, value?)))),
    )?;
    let profile = fs::read_to_string(profile.path())?;
    let total = profile.lines().find_map(|line| line.strip_prefix("summary: "));
    Ok((total.ok_or("callgrind wrote no summary")?.trim().parse()?, output))
}
