//! What it costs to read committed baselines: `log --from` over many commits, and `check --since`.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::Result;
use crate::harness::program::{self, measure};
use crate::harness::{Table, process};

const COMMITS: [usize; 2] = [100, 1000];
const ROUNDS: usize = 5;
/// These make a baseline of 20 KB.
const INPUTS: usize = 100;
const COUNTERS: usize = 10;

/// Its inputs are the reports themselves, so that the workload takes as little time as any can.
const WORKLOAD: &str = r#"[workload.corpus]
command = "exec"
args = ["sh", "-c", 'cp "$0" "$RUST_STATS_DIR/out.json"', "{}"]
each = ["corpus"]
baseline = "stats.toml"
higher = "RULE"
"#;

pub fn run() -> Result {
    let (tool, scratch) = (program::build_cargo_stats()?, tempfile::tempdir()?);
    let folder = scratch.path();
    fs::create_dir_all(folder.join(".config"))?;
    fs::create_dir_all(folder.join("corpus"))?;
    fs::write(folder.join(".config/stats.toml"), WORKLOAD)?;
    for input in 0..INPUTS {
        let numbers: Vec<_> = (0..COUNTERS).map(|at| format!(r#""RULE_NO_{at}": {}"#, 1000 + input)).collect();
        fs::write(folder.join(format!("corpus/{input:03}")), format!("{{{}}}", numbers.join(", ")))?;
    }
    process::output_of(Command::new(&tool).arg("save").current_dir(folder))?;
    let baseline = fs::read_to_string(folder.join("stats.toml"))?;
    commit_versions(folder, &baseline)?;

    let time = |line: &str| measure(|time| time.arg(&tool).args(line.split(' ')).current_dir(folder));
    let log = |commits: usize| time(&format!("log HEAD~{commits} --from stats.toml --workload corpus"));
    let rounds = (0..ROUNDS).map(|_| Ok([log(COMMITS[0])?, log(COMMITS[1])?])).collect::<Result<Vec<_>>>()?;
    let heading = format!("Commits of a baseline of {} KB", baseline.len() / 1000);
    let mut table = Table::new(&heading, COMMITS.map(|commits| commits.to_string()));
    program::add_columns(&mut table, &rounds);
    println!("{table}");

    let rounds =
        (0..ROUNDS).map(|_| Ok([time("check")?, time("check --since HEAD~10")?])).collect::<Result<Vec<_>>>()?;
    let mut table = Table::new(&format!("{INPUTS} inputs"), ["check", "check --since"]);
    program::add_columns(&mut table, &rounds);
    println!("{table}");
    Ok(())
}

/// Each commit moves the counters of another input.
fn commit_versions(folder: &Path, baseline: &str) -> Result {
    let file = |path: &str, text: &str| format!("M 644 inline {path}\ndata {}\n{text}\n", text.len());
    let mut stream = String::new();
    for commit in 0..=COMMITS[1] {
        let version = baseline.replace(&format!("= {}", 1000 + commit % INPUTS), "= 5000");
        stream += &format!("commit refs/heads/main\ncommitter bench <> {commit} +0000\ndata 6\nchange\n");
        stream += &(file("stats.toml", &version) + &file(".config/stats.toml", WORKLOAD));
    }
    fs::write(folder.join("commits"), stream)?;
    let steps = "git init -q --initial-branch=main && git fast-import --quiet < commits && git reset -q";
    process::output_of(Command::new("sh").args(["-c", steps]).current_dir(folder)).map(drop)
}
