//! Every route by which a number may reach a build: the base gets what a fresh clone of it would, or is refused.
//!
//! The programs write LLVM's JSON themselves, so that a build takes no time.

use std::fs;
use std::os::unix::fs::symlink;

use super::project::Project;
use crate::support::{Outcome, seeds};

/// These give the base its own number.
const FOLLOWED: [&str; 15] = [
    "plain",
    "patch",
    "out_and_back",
    "through_neighbour",
    "git_top",
    "git_log",
    "above_out_dir",
    "variable",
    "config_env",
    "config_flags",
    "retargeted",
    "linked_outside",
    "undeclared",
    "undeclared_rust",
    "writes_sources",
];
/// These lead to the working tree, whatever we do.
const REFUSED: [&str; 4] = ["absolute_package", "absolute_include", "absolute_script", "absolute_link"];

struct Repository {
    project: Project,
    routes: Vec<&'static str>,
}

impl Repository {
    fn new(routes: &[&'static str]) -> Self {
        let mut project = Project::empty();
        project.folder = "repo";
        project.write(".gitignore", "/target\nmade.rs\n");
        project.git("init");
        Self { project, routes: routes.into() }
    }

    /// Each route has a crate of its name, whose `N` is to be this number.
    fn set(&self, number: u32) {
        let (mut dependencies, mut config, mut sum) = (String::new(), String::new(), String::from("0"));
        for route in &self.routes {
            dependencies += &format!("{route} = {}\n", self.lay(route, number, &mut config));
            sum += &format!(" + {route}::N");
        }
        self.project.package("", "app", &dependencies);
        self.project.write(".cargo/config.toml", &config);
        let report = r#"std::fs::write(folder + "/a.json", format!("{{\"t.N\": {n}}}")).unwrap()"#;
        let main = format!(
            r#"let n = {sum}; println!("sum {{n}}."); if let Ok(folder) = std::env::var("RUST_STATS_DIR") {{ {report} }}"#
        );
        self.project.write("src/main.rs", &format!("fn main() {{ {main} }}"));
    }

    /// Returns how to depend on it.
    fn lay(&self, route: &str, number: u32, config: &mut String) -> String {
        let project = &self.project;
        let top = project.path("").canonicalize().unwrap().display().to_string();
        let library = |folder: &str, dependencies: &str, value: &str| {
            project.package(folder, route, dependencies);
            project.write(&format!("{folder}/src/lib.rs"), &format!("pub const N: u32 = {value};"));
        };
        let link = |to: &str, at: &str| {
            let _ = fs::remove_file(project.path(at));
            symlink(to, project.path(at)).unwrap();
        };
        let script = |text: &str| {
            library(route, "", r#"include!(concat!(env!("OUT_DIR"), "/n"))"#);
            let git = "let git = |line: &str| String::from_utf8(std::process::Command::new(\"git\")\
                .args(line.split(' ')).output().unwrap().stdout).unwrap().trim().to_owned();";
            let body = format!(
                "{git} let read = |path: String| std::fs::read_to_string(path).unwrap();
                let out = std::env::var(\"OUT_DIR\").unwrap(); println!(\"cargo::rerun-if-changed=build.rs\");
                let text: String = {text}; std::fs::write(out + \"/n\", text).unwrap();"
            );
            project.write(&format!("{route}/build.rs"), &format!("#![allow(unused)] fn main() {{ {body} }}"));
        };
        let (value, data) = (number.to_string(), format!("{route}.txt"));
        let write_data = || project.write(&data, &value);
        let mut path = route.to_owned();
        match route {
            "plain" => library(route, "", &value),
            "patch" => {
                library(route, "", &value);
                *config += "patch.crates-io.patch.path = 'patch'\n";
                return "'0.0.0'".into();
            }
            "out_and_back" | "absolute_package" => {
                library(route, "", &value);
                path = format!("{}/{route}", if route == "out_and_back" { "../repo" } else { &top });
            }
            "through_neighbour" => {
                project.package("inner", "inner", "");
                project.write("inner/src/lib.rs", &format!("pub const N: u32 = {value};"));
                path = "../neighbour".into();
                library(&path, "inner.path = '../repo/inner'", "inner::N");
            }
            "git_top" => script(&format!(r#"read(git("rev-parse --show-toplevel") + "/{data}")"#)),
            "git_log" => script(r#"git("rev-list --count HEAD")"#),
            "above_out_dir" => script(&format!(
                r#"std::path::Path::new(&out).ancestors().find_map(|it| std::fs::read_to_string(it.join("{data}")).ok()).unwrap()"#
            )),
            "variable" => script(&format!(r#"read(std::env::var("TOP").unwrap() + "/{data}")"#)),
            "undeclared" => script(&format!(r#"read("../{data}".into())"#)),
            "undeclared_rust" => {
                project.write("table.rs", &value);
                script(r#"read("../table.rs".into())"#);
            }
            "writes_sources" => {
                project.write("seed.rs", &value);
                script(
                    r#"{ if !std::fs::exists("made.rs").unwrap() { std::fs::copy("../seed.rs", "made.rs").unwrap(); } read("made.rs".into()) }"#,
                );
            }
            "absolute_script" => script(&format!(r#"read("{top}/{data}".into())"#)),
            "config_env" => {
                library(route, "", r#"env!("TEXT").len() as u32"#);
                *config += &format!("env.TEXT = '{}'\n", "x".repeat(number as usize));
            }
            "config_flags" => {
                library(route, "[lints.rust]\nunexpected_cfgs = 'allow'", "if cfg!(odd) { 1 } else { 2 }");
                *config += if number % 2 == 1 { "build.rustflags = ['--cfg=odd']\n" } else { "" };
            }
            "retargeted" => {
                library(route, "", r#"include!("../chosen.rs")"#);
                for choice in (0..20).filter(|choice| !project.path(&format!("{route}/{choice}.rs")).exists()) {
                    project.write(&format!("{route}/{choice}.rs"), &choice.to_string());
                }
                link(&format!("{number}.rs"), "retargeted/chosen.rs");
            }
            "linked_outside" => {
                library("../outside", "[workspace]", "100");
                link("../outside", route);
            }
            "absolute_include" => library(route, "", &format!(r#"include!("{top}/{data}")"#)),
            "absolute_link" => {
                library(route, "", r#"include!("../link")"#);
                link(&format!("{top}/{data}"), "absolute_link/link");
            }
            _ => unreachable!(),
        }
        if ["git_top", "above_out_dir", "variable", "undeclared"].contains(&route) || REFUSED[1..].contains(&route) {
            write_data();
        }
        format!("{{ path = '{path}' }}")
    }

    fn commit(&self, number: u32) {
        self.set(number);
        self.project.commit();
    }

    fn run(&self, mut command: std::process::Command) -> Outcome {
        Outcome::of(command.env_remove("CARGO_TARGET_DIR").env("TOP", self.project.path("")))
    }

    fn against(&self, revision: &str) -> Outcome {
        self.run(self.project.command(&format!("run --against {revision} --higher N")))
    }

    /// What a fresh clone prints, in the very place of the repository.
    fn truth(&self, revision: &str) -> String {
        let project = &self.project;
        let commit = project.git(&format!("rev-parse {revision}"));
        let [place, aside] = ["repo", "aside"].map(|name| project.sandbox.path().join(name));
        fs::rename(&place, &aside).unwrap();
        fs::create_dir(&place).unwrap();
        project.git("clone ../aside .");
        project.git(&format!("checkout {commit}"));
        let truth = self.run(project.cargo("run")).exits(0).stdout;
        fs::remove_dir_all(&place).unwrap();
        fs::rename(aside, place).unwrap();
        truth
    }
}

/// The base runs first.
fn base_sum(outcome: &Outcome) -> Option<&str> {
    outcome.stderr.split_inclusive('\n').find(|line| line.starts_with("sum "))
}

#[test]
fn each_route_gives_the_base_its_own_number_whatever_ran_before() {
    for route in FOLLOWED {
        let repository = Repository::new(&[route]);
        repository.commit(5);
        repository.commit(10);
        repository.set(7);
        let expected = match route {
            "git_log" | "config_flags" => [1, 2],
            "linked_outside" => [100, 100],
            _ => [5, 10],
        };
        for (revision, expected) in ["HEAD^", "HEAD"].into_iter().zip(expected) {
            let outcome = repository.against(revision);
            assert_eq!(base_sum(&outcome), Some(&*format!("sum {expected}.\n")), "{route}: {outcome:?}");
            assert_ne!(outcome.code, Some(2), "{route}: {outcome:?}");
            let is_outside = ["through_neighbour", "linked_outside"].contains(&route);
            assert_eq!(outcome.stdout.contains("Outside the repository"), is_outside, "{route}: {outcome:?}");
        }
    }
}

#[test]
fn a_route_to_the_working_tree_is_refused_and_its_file_named() {
    for route in REFUSED {
        let repository = Repository::new(&[route]);
        repository.commit(10);
        repository.set(5);
        let file = if route == "absolute_package" { format!("{route}/Cargo.toml") } else { format!("{route}.txt") };
        assert_eq!(
            repository.against("HEAD").exits(2).says(&format!("repo/{file}: this file of the working")).stdout,
            ""
        );
    }
}

#[test]
fn the_working_tree_is_built_again_when_a_link_leads_to_an_older_file() {
    let repository = Repository::new(&["retargeted"]);
    repository.commit(10);
    repository.against("HEAD").exits(0);
    let link = repository.project.path("retargeted/chosen.rs");
    fs::remove_file(&link).unwrap();
    symlink("7.rs", link).unwrap();
    repository.against("HEAD").exits(1).prints("10 -> 7");
}

#[test]
fn worktrees_that_share_a_target_folder_each_run_their_own_program() {
    let repository = Repository::new(&["plain"]);
    let project = &repository.project;
    repository.commit(10);
    project.git("worktree add ../second");
    project.write("../second/plain/src/lib.rs", "pub const N: u32 = 5;");
    for (folder, code) in [("repo", 0), ("second", 1), ("repo", 0)] {
        let mut command = project.command("run --against HEAD --higher N");
        let sandbox = project.sandbox.path();
        Outcome::of(command.current_dir(sandbox.join(folder)).env("CARGO_TARGET_DIR", sandbox.join("shared")))
            .exits(code);
    }
}

#[test]
fn random_layouts_and_histories_agree_with_a_fresh_clone() {
    let count = std::env::var("LAYOUT_SEEDS").map_or(5, |count| count.parse().unwrap());
    let mut agreed = 0;
    for seed in seeds(count) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut routes = random.choose_multiple(FOLLOWED, 3);
        routes.extend(random.choice(REFUSED).filter(|_| random.u8(..4) == 0));
        let mut repository = Repository::new(&[]);
        for _ in 0..3 {
            repository.routes = routes.iter().copied().filter(|_| random.u8(..5) > 0).collect();
            repository.commit(random.u32(1..20));
        }
        repository.set(random.u32(1..20));
        for _ in 0..3 {
            let revision = format!("HEAD~{}", random.u8(..3));
            let outcome = repository.against(&revision);
            if outcome.code != Some(2) || routes.len() == 3 {
                let truth = repository.truth(&revision);
                assert_eq!(base_sum(&outcome), Some(&*truth), "seed {seed}, {routes:?}, {revision}: {outcome:?}");
                agreed += 1;
            }
        }
    }
    assert!(agreed >= seeds(count).count(), "only {agreed} bases were built");
}

#[test]
fn configuration_does_not_reach_the_base_through_cargos_home() {
    let project = Project::without_runtime("HITS.add(if cfg!(worse) { 1 } else { 2 });");
    project.write("home/config.toml", "");
    project.write("home/.gitignore", "*\n!config.toml");
    project.commit();
    let gate = || Outcome::of(project.command("run --against HEAD").env("CARGO_HOME", project.path("home")));
    gate().exits(0);
    project.write("home/config.toml", "[target.'cfg(all())']\nrustflags = ['--cfg=worse']");
    gate().exits(2).says("through CARGO_HOME");
}

#[test]
fn the_base_has_its_tags_whatever_the_default_format_of_references() {
    let project = Project::new("HITS.inc();");
    project.write("build.rs", r#"fn main() { assert!(std::process::Command::new("git").args(["describe", "--tags"]).status().unwrap().success()) }"#);
    project.commit();
    project.git("tag v1");
    Outcome::of(project.command("run --against HEAD").env("GIT_DEFAULT_REF_FORMAT", "reftable")).exits(0);
}

#[test]
fn the_base_has_large_files_only_where_the_working_tree_does() {
    const POINTER: &str = "version https://git-lfs.github.com/spec/v1";
    let project = Project::new(r#"HITS.add(include_str!("../big.bin").len());"#);
    project.write(".gitattributes", "*.bin filter=lfs");
    project.write("big.bin", POINTER);
    project.commit();
    // It stands in for Git LFS.
    project.write("fetch", "cat > /dev/null; : > \"$(dirname \"$0\")/fetched\"; printf contents");
    let mut config = project.read(".git/config");
    config += &format!("[filter \"lfs\"]\nsmudge = sh {}\n", project.path("fetch").display());
    project.write(".git/config", &config);
    project.run("run --against HEAD --exact").exits(0);
    assert!(!project.path("fetched").exists());
    project.write("big.bin", "contents");
    project.run("run --against HEAD --exact").exits(0);
}
