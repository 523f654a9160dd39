//! The two sides of a gate compile each dependency once, and only share what is the same for both.

use super::project::Project;
use crate::support::Outcome;

/// Two small downloads. `crossbeam-utils` has a build script.
const DEPENDENCIES: &str = "rustc-demangle = '0.1'\ncrossbeam-utils = { version = '0.8', default-features = false }\nlocal = { path = 'local' }";

fn project() -> Project {
    let project = Project::empty();
    project.package("", "app", DEPENDENCIES);
    project.package("local", "local", "");
    project.write("local/src/lib.rs", "pub const SIZE: u32 = 1;");
    let write = r#"std::fs::write(std::env::var("RUST_STATS_DIR").unwrap() + "/n.json", format!("{{\"size\": {}}}", local::SIZE))"#;
    project.write("src/main.rs", &format!("fn main() {{ {write}.unwrap() }}"));
    project.write(".gitignore", "/built-*");
    project.commit();
    project
}

/// A gate in a target folder of its own, and how often it compiled each downloaded package.
fn gate(project: &Project, target: &str) -> (Outcome, [usize; 2]) {
    let outcome = project.run(&format!("run --against HEAD --lower size --target-dir built-{target}"));
    let counts =
        ["rustc-demangle", "crossbeam-utils"].map(|name| outcome.stderr.matches(&format!("Compiling {name} ")).count());
    (outcome, counts)
}

#[test]
fn a_cold_gate_compiles_each_download_once_and_each_sides_own_code() {
    let project = project();
    project.write("local/src/lib.rs", "pub const SIZE: u32 = 2;");
    for expected in [[1, 1], [0, 0]] {
        let (outcome, counts) = gate(&project, "cold");
        outcome.exits(1).prints("1 -> 2");
        assert_eq!(counts, expected);
    }
    // The base gets them from the working tree too.
    project.run("run --target-dir built-ours").exits(0);
    assert_eq!(gate(&project, "ours").1, [0, 0]);
}

#[test]
fn a_changed_profile_feature_flag_or_variable_is_compiled_for_each_side() {
    let project = project();
    let manifest = project.read("Cargo.toml");
    for (name, file, text, expected) in [
        ("profile", "Cargo.toml", format!("{manifest}[profile.dev]\noverflow-checks = false"), [2, 2]),
        ("feature", "Cargo.toml", manifest.replace("'0.1'", "{ version = '0.1', features = ['std'] }"), [2, 1]),
        ("flag", ".cargo/config.toml", "[build]\nrustflags = ['--cfg=other']".into(), [2, 2]),
        ("variable", ".cargo/config.toml", "[env]\nCFLAGS = '-O0'".into(), [2, 2]),
    ] {
        project.write("Cargo.toml", &manifest);
        project.write(file, &text);
        let (outcome, counts) = gate(&project, name);
        outcome.exits(0);
        assert_eq!(counts, expected, "{name}");
    }
}
