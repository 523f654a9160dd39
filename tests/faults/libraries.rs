//! Several copies of the runtime in one process.

use std::fs;
use std::path::Path;
use std::process::Command;

use stats_runtime::ENABLED;
use walkdir::WalkDir;

use crate::support::{HOST, Package, Run, if_on, in_tests, read};
use crate::{assert_counted, assert_remarks, awkward, merge, merge_folder, recorded};

#[test]
fn a_library_is_loaded_and_unloaded_twice_and_then_the_host_forks() {
    let (program, plugin) = (awkward(), Package::new("plugin").build());
    let step = format!("plugin={}", plugin.path().display());
    recorded(&program, "count").args([&step, &step, "fork=2"]).succeeds();
    let totals = merge_folder(&program, 4);
    assert_eq!(totals.get("plugin.CALLS"), if_on(6));
    assert_counted(&totals, 3);
    assert_remarks(&program, 6);
}

#[test]
fn a_library_takes_its_thread_and_its_handlers_with_it() {
    let (program, plugin) = (awkward(), Package::new("plugin").build());
    let step = format!("plugin={}", plugin.path().display());
    let mut command = recorded(&program, "");
    command.args([&step; 20]).arg("threads").envs([("RUST_STATS_INTERVAL", "1ms"), ("RUST_STATS_ON_SIGNAL", "1")]);
    assert_eq!(command.succeeds().stdout, if ENABLED { "2\n" } else { "1\n" });
    assert_eq!(merge_folder(&program, 21).get("plugin.CALLS"), if_on(60));

    let host = Package::new("awkward").enable_stats(false).build();
    assert_eq!(
        recorded(&host, "").args([&step, "caught-signals"]).env("RUST_STATS_ON_SIGNAL", "1").succeeds().stdout,
        "0\n"
    );
}

#[test]
fn a_library_closes_its_trace() {
    let (host, plugin) = (Package::new("awkward").enable_stats(false).build(), Package::new("plugin").build());
    let mut command = recorded(&host, "descriptors");
    command.arg(format!("plugin={}", plugin.path().display())).arg("descriptors").env("RUST_STATS_TRACE", "trace");
    let [before, after] = crate::numbers(&command.succeeds().stdout);
    assert_eq!((before, host.file("trace").exists()), (after, ENABLED));
}

#[test]
fn a_library_that_stays_loaded_reports_after_the_exit_hooks_of_its_host() {
    let (program, plugin) = (awkward(), Package::new("plugin").build());
    recorded(&program, "").arg(format!("plugin-until-exit={}", plugin.path().display())).args(["fork=2"]).succeeds();
    assert_eq!(merge_folder(&program, 4).get("plugin.CALLS"), if_on(3));
    assert_remarks(&program, 3);
}

const TWO_VERSIONS: &str = r#"
#[ours::statistic(crate = ours, group = "both", name = "CALLS")]
static OURS: ours::Counter;
#[other::statistic(crate = other, group = "both", name = "CALLS")]
static OTHER: other::Counter;

unsafe extern "C" {
    safe fn alarm(seconds: u32) -> u32;
}

fn main() {
    alarm(60);
    std::thread::spawn(|| (OURS.add(4), OTHER.add(1))).join().unwrap();
    let (_, scope) = ours::capture(|| (OURS.inc(), OTHER.inc()));
    println!("{:?}", [ours::snapshot().get("both.CALLS"), other::snapshot().get("both.CALLS"), scope.get("both.CALLS")]);
}
"#;

#[test]
fn two_incompatible_versions_each_report_their_own() {
    let (root, scratch) = (Path::new(env!("CARGO_MANIFEST_DIR")), Path::new(env!("CARGO_TARGET_TMPDIR")));
    let folder = scratch.join("two-versions");
    copy_as_version(root, &folder.join("other"), "999.0.0");
    let features = if ENABLED { r#"["enable-stats"]"# } else { "[]" };
    let manifest = format!(
        r#"workspace = {{}}
        package = {{ name = "two-versions", edition = "2024" }}
        profile.dev = {{ debug = false, incremental = false }}
        [dependencies]
        ours = {{ package = "stats-runtime", path = {:?}, features = {features} }}
        other = {{ package = "stats-runtime", path = "../other/stats-runtime", features = {features} }}"#,
        root.join("stats-runtime"),
    );
    write(&folder.join("program/Cargo.toml"), &manifest);
    write(&folder.join("program/Cargo.lock"), &read(in_tests("crates/Cargo.lock")));
    write(&folder.join("program/src/main.rs"), TWO_VERSIONS);

    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(folder.join("program")).without_report_variables().env("CARGO_ENCODED_RUSTFLAGS", "");
    // Where and how the other programs are built, so that only the copy is compiled.
    cargo.env("CARGO_TARGET_DIR", scratch.join("crates")).args(["run", "--quiet", "--target", &HOST]);
    let records = tempfile::tempdir().unwrap();
    let output = cargo.env("RUST_STATS_DIR", records.path()).succeeds();
    assert_eq!(output.stdout, format!("{:?}\n", [if_on(5), if_on(2), if_on(1)]));
    let text: String = crate::support::files_in(&records).iter().map(read).collect();
    assert_eq!(merge(&text, 2).get("both.CALLS"), if_on(7));
}

/// Copies the runtime and its macros into a workspace of their own.
fn copy_as_version(root: &Path, copy: &Path, version: &str) {
    let manifest = read(root.join("Cargo.toml"));
    let current = manifest.lines().find_map(|line| line.strip_prefix("version = ")).unwrap().trim_matches('"');
    let shared = &manifest[manifest.find("[workspace.package]").unwrap()..manifest.find("[package]").unwrap()];
    write(&copy.join("Cargo.toml"), &shared.replace(current, version));

    let entries = ["stats-runtime", "stats-macros"].into_iter().flat_map(|name| WalkDir::new(root.join(name)));
    for file in entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()) {
        let text = read(&file).replace(&format!("\"={current}\""), &format!("\"={version}\""));
        write(&copy.join(file.strip_prefix(root).unwrap()), &text);
    }
}

/// Leaves a file that is already right alone, so that Cargo builds nothing again.
fn write(path: &Path, text: &str) {
    if fs::read_to_string(path).ok().as_deref() != Some(text) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
}

#[test]
fn a_library_may_be_unloaded_while_another_thread_forks() {
    let (program, plugin) = (awkward(), Package::new("plugin").build());
    let step = format!("plugin={}", plugin.path().display());
    crate::steps(&program, "keep-forking").args([&step; 200]).succeeds();
}

#[test]
fn a_library_takes_the_tables_of_the_unloading_thread_with_it() {
    let (program, plugin) = (awkward(), Package::new("plugin").build());
    let step = format!("plugin-once={}", plugin.path().display());
    let sizes = crate::steps(&program, "").args([&step; 50]).succeeds().stdout;
    let pages: Vec<u64> = sizes.lines().map(|line| line.parse().unwrap()).collect();
    // One table would take over 1,000 pages at each load.
    assert!(pages[49] < pages[0] + 5000, "{pages:?}");
}
