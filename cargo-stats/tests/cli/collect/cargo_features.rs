//! Options and settings of newer Cargos. A stable one takes its unstable flags under `RUSTC_BOOTSTRAP`.

use super::project::Project;
use crate::support::Outcome;

/// A program that reports 3 if statistics are on, and needs no runtime.
fn probe() -> Project {
    let project = Project::empty();
    // As the runtime does.
    project.package("", "app", "[target.'cfg(enable_stats)'.dependencies]\nextra.path = 'extra'");
    project.package("extra", "extra", "");
    project.write("extra/src/lib.rs", "");
    let report = r#"format!("{{\"t.N\": {}}}", if cfg!(enable_stats) { 3 } else { 0 })"#;
    let write = format!(r#"std::fs::write(std::env::var("RUST_STATS_DIR").unwrap() + "/a.json", {report}).unwrap();"#);
    project.write("src/main.rs", &format!("#![allow(unexpected_cfgs)] fn main() {{ {write} }}"));
    project.write("build.rs", "fn main() {}");
    project.commit();
    project
}

fn unstable(project: &Project, line: &str) -> Outcome {
    Outcome::of(project.command(line).env("RUSTC_BOOTSTRAP", "1").env_remove("CARGO_TARGET_DIR"))
}

#[test]
fn the_short_option_for_a_manifest_selects_the_base_too() {
    let project = probe();
    project.write("elsewhere/Cargo.toml", "not a manifest");
    for option in ["-m ../Cargo.toml", "-m../Cargo.toml", "-m=../Cargo.toml"] {
        let mut command = project.command(&format!("run {option} --against HEAD --exact"));
        Outcome::of(command.current_dir(project.path("elsewhere"))).exits(0).prints("Passed");
    }
}

#[test]
fn the_base_has_a_lock_file_of_its_own_wherever_ours_is() {
    let mut project = Project::empty();
    project.folder = "repo";
    project.package("", "app", "");
    project.write("src/main.rs", "fn main() { eprintln!(\"the base ran\"); }");
    project.commit();
    project.package("", "renamed", "");
    let lock = project.path("../locks/Cargo.lock");
    project.write("../locks/Cargo.lock", "version = 4\n");
    project
        .write("../.cargo/config.toml", &format!("unstable.lockfile-path = true\nresolver.lockfile-path = {lock:?}"));
    unstable(&project, "run --against HEAD").says("the base ran").exits(2).says("--allow-empty-base");
    assert_eq!(project.read("../locks/Cargo.lock"), "version = 4\n");
}

#[test]
fn host_config_and_the_new_layout_of_the_build_folder_work() {
    let project = probe();
    let host = Outcome::of(std::process::Command::new("rustc").arg("--print=host-tuple")).stdout;
    for config in [
        &format!(
            "unstable = {{ host-config = true, target-applies-to-host = true }}\nhost.{}.rustflags = []",
            host.trim()
        ),
        "unstable = { host-config = true, target-applies-to-host = true }",
        "unstable = { host-config = true, target-applies-to-host = true }\nhost.rustflags = ['--cfg=host']",
        "unstable.build-dir-new-layout = true",
    ] {
        project.write(".cargo/config.toml", config);
        project.commit();
        unstable(&project, "run --against HEAD --exact --save target/a.json").exits(0).prints("Passed");
        assert!(project.read("target/a.json").contains("\"value\": 3"), "{config}");
    }
}

#[test]
fn a_host_that_takes_no_flags_gets_advice_that_works() {
    let project = probe();
    project.write(".cargo/config.toml", "target-applies-to-host = false\nunstable.target-applies-to-host = true");
    let outcome = unstable(&project, "run --format=json");
    assert!(outcome.code == Some(0) || outcome.stderr.contains("--target host-tuple"), "{outcome:?}");
    let host = Outcome::of(std::process::Command::new("rustc").arg("--print=host-tuple")).stdout;
    unstable(&project, &format!("run --format=json --target {host}")).exits(0).prints("3");
}
