//! Whatever flags plain Cargo would use, we use too. The package has no dependency, since new flags rebuild them all.

use std::process::Command;

use super::project::Project;
use crate::support::Outcome;

const SOURCES: [&str; 7] = ["encoded", "plain", "triple", "matching", "other", "build", "extra"];

fn probe() -> Project {
    let project = Project::empty();
    project.package("", "probe", "");
    let print = |name| format!("if cfg!({name}) {{ print!(\" {name}\"); }}");
    let prints: String = SOURCES.into_iter().chain(["enable_stats"]).map(print).collect();
    project.write(
        "src/main.rs",
        &format!("#![allow(unexpected_cfgs)] fn main() {{ print!(\"cfgs:\"); {prints} println!(); }}"),
    );
    project
}

fn host() -> String {
    Outcome::of(Command::new("rustc").arg("--print=host-tuple")).exits(0).stdout.trim().to_owned()
}

#[track_caller]
fn assert_kept(config: &str, variables: &[(&str, &str)], options: &str, expected: &str) {
    let project = probe();
    project.write(".cargo/config.toml", config);
    project.write("extra.toml", "target.'cfg(all())'.rustflags = '--cfg extra'");
    let run = |mut command: Command| Outcome::of(command.envs(variables.iter().copied()));
    run(project.cargo(&format!("run {options}"))).prints(&format!("cfgs: {expected}\n"));
    let with_switch = format!("cfgs: {expected} enable_stats\n");
    run(project.command(&format!("run {options}"))).says(&with_switch).exits(2).says("recorded no statistics");
    if options.is_empty() {
        run(project.command("exec -- cargo run")).says(&with_switch);
    }
}

#[test]
fn variables() {
    let config = "build.rustflags = '--cfg build'";
    assert_kept(config, &[("RUSTFLAGS", "--cfg plain")], "", "plain");
    assert_kept(
        config,
        &[("RUSTFLAGS", "--cfg plain"), ("CARGO_ENCODED_RUSTFLAGS", "--cfg\x1fencoded")],
        "",
        "encoded",
    );
    assert_kept(config, &[("CARGO_BUILD_RUSTFLAGS", "--cfg extra")], "", "build extra");
    let variable = format!("CARGO_TARGET_{}_RUSTFLAGS", host().to_uppercase().replace('-', "_"));
    assert_kept(config, &[(&variable, "--cfg triple")], "", "triple");
}

#[test]
fn tables() {
    let build = "build.rustflags = ['--cfg', 'build']\ntarget.'cfg(target_os = \"none\")'.rustflags = '--cfg other'\n";
    let matching = "target.'cfg(not(target_os = \"none\"))'.rustflags = '--cfg matching'\n";
    let triple = format!("target.{}.rustflags = ['--cfg=triple']\n", host());
    assert_kept(build, &[], "", "build");
    assert_kept(&format!("{build}{matching}"), &[], "", "matching");
    assert_kept(&format!("{build}{triple}"), &[], "", "triple");
    assert_kept(&format!("{build}{triple}{matching}"), &[], &format!("--target {}", host()), "triple matching");
}

#[test]
fn the_config_option() {
    let config = "build.rustflags = ['--cfg=build']";
    assert_kept(config, &[], "--config build.rustflags=['--cfg=extra']", "build extra");
    assert_kept(config, &[], &format!("--config=target.{}.rustflags='--cfg=triple'", host()), "triple");
    assert_kept(config, &[], "--config extra.toml", "extra");
}

#[test]
fn the_normal_build_stays_fresh() {
    let project = probe();
    let run = |mut command: Command| Outcome::of(command.env_remove("CARGO_TARGET_DIR"));
    for config in ["", "build.build-dir = 'elsewhere'"] {
        project.write(".cargo/config.toml", config);
        run(project.cargo("build")).exits(0);
        for line in ["run", "exec -- cargo run"] {
            run(project.command(line)).says("enable_stats");
            run(project.cargo("run --verbose")).says("Fresh probe").prints("cfgs:\n");
        }
    }
}
