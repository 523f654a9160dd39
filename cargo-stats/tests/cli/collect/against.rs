use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Stdio;

use super::project::{Project, RUNTIME, STATISTICS};
use crate::support::Outcome;

/// Every file of the working tree and of `.git`.
fn files(project: &Project) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = walkdir::WalkDir::new(project.path("")).into_iter().map(|entry| entry.unwrap().into_path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap_or_default())).collect()
}

#[test]
fn a_drop_fails_and_the_repository_is_untouched() {
    let project = Project::new("HITS.add(2);");
    project.commit();
    project.git("config core.splitIndex true");
    project.main("HITS.add(5);");
    project.git("add --all");
    project.main("HITS.add(1);");
    let before = files(&project);

    // As in a pre-commit hook.
    let mut command = project.command("run --locked --against HEAD");
    Outcome::of(command.env("GIT_INDEX_FILE", project.path(".git/index")))
        .exits(1)
        .prints("HITS")
        .prints("src/main.rs:");
    assert!(!project.run("run --against HEAD").exits(1).stderr.contains("Compiling"));
    assert!(files(&project) == before);
}

#[test]
fn each_revision_gets_its_own_numbers_even_at_once() {
    let project = Project::without_runtime("HITS.add(3);");
    project.commit();
    project.main("HITS.add(1);");
    project.commit();
    project.main("HITS.add(2);");
    project.run("run --against HEAD").exits(0);
    project.run("run --against HEAD~").exits(1);

    let start = |line| project.command(line).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    let both = [start("run --against HEAD"), start("run --against HEAD~")];
    assert_eq!(both.map(|child| child.unwrap().wait().unwrap().code()), [Some(0), Some(1)]);
}

#[test]
fn both_sides_read_the_current_files_and_standard_input() {
    let project = Project::new(
        "HITS.add(std::fs::read(\"input\").unwrap().len() + std::io::read_to_string(std::io::stdin()).unwrap().len());
        DEPTH.update(HITS.get()); 
        println!(\"read {}, {}\", HITS.get(), std::path::Path::new(\"/proc/self/fd/0\").is_file());",
    );
    project.write("input", "a");
    project.commit();
    project.write("input", &"a".repeat(200_000));
    let (pipe, mut writer) = std::io::pipe().unwrap();
    std::thread::spawn(move || std::io::Write::write_all(&mut writer, &[b'a'; 200_000]));
    let file = File::open(project.path("input")).unwrap();
    for (stdin, is_file) in [(std::process::Stdio::from(pipe), false), (file.into(), cfg!(target_os = "linux"))] {
        let outcome = Outcome::of(project.command("run --against HEAD --exact").stdin(stdin)).exits(0);
        assert_eq!(outcome.stderr.matches(&format!("read 400000, {is_file}\n")).count(), 2);
    }
}

#[test]
fn a_base_from_before_adoption_needs_a_flag() {
    let project = Project::for_library();
    project.git("init");
    project.git("commit --allow-empty --message=start");
    project.package("", "app", "");
    project.write("src/main.rs", "fn main() {}");
    project.commit();
    fs::remove_file(project.path("Cargo.lock")).unwrap();
    project.package("", "app", RUNTIME);
    project.commit();
    project.main("HITS.inc();");
    for base in ["HEAD~2", "HEAD~", "HEAD"] {
        project
            .run(&format!("run --against {base}"))
            .exits(2)
            .says("may not have used stats-runtime yet")
            .says("--allow-empty-base");
        project
            .run(&format!("run --against {base} --allow-empty-base"))
            .exits(0)
            .prints("HITS")
            .says("nothing was judged");
    }
}

#[test]
fn a_base_that_fails_passes_no_gate() {
    let project = Project::new("HITS.inc(); std::process::exit(3);");
    project.commit();
    project.main("HITS.inc();");
    project.run("run --against HEAD --allow-empty-base").exits(2).says("the base, HEAD: `cargo run` failed");
}

#[test]
fn tests_are_compared_too() {
    let project = Project::new("");
    let test = |n| project.write("src/main.rs", &format!("{STATISTICS} #[test] fn hits() {{ HITS.add({n}); }}"));
    test(2);
    project.commit();
    test(1);
    let verdict = project.run("test --against HEAD --format markdown").exits(1).says("test hits ... ok").prints("HITS");
    assert!(verdict.stdout.starts_with('#') && !verdict.stdout.contains("test hits"));
}

#[test]
fn a_name_must_be_a_file_or_a_revision() {
    let project = Project::new("HITS.add(std::env::args().len());");
    project.run("run --against base").exits(2).says("neither a file nor a revision").says("not a git repository");
    project.commit();
    project.run("run --against base").exits(2).says("neither a file nor a revision").says("git fetch").says("--save");
    project.git("tag base");
    project.run("run --save base -- more").exits(0);
    project.run("run --against base").exits(2).says("./base").says("base~0");
    project.run("run --against ./base").exits(1);
    project.run("run --against base~0").exits(0);
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_nothing_behind() {
    use std::io::{BufRead, BufReader};
    use std::os::unix::process::CommandExt;

    let project = Project::new(
        "HITS.inc(); stats_runtime::flush(); println!(\"waiting in {}\", std::env::var(\"RUST_STATS_DIR\").unwrap());
        std::io::stdin().lines().count();",
    );
    project.commit();
    let before = files(&project);
    let mut command = project.command("run --against HEAD --save saved.json");
    let mut child = command.process_group(0).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let _open = child.stdin.take();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let records = lines.find_map(|line| line.strip_prefix("waiting in ").map(PathBuf::from)).unwrap();
    Outcome::of(std::process::Command::new("sh").arg("-c").arg(format!("kill -INT -{}", child.id()))).exits(0);

    assert!(lines.any(|line| line.contains("interrupted")));
    assert_eq!(std::os::unix::process::ExitStatusExt::signal(&child.wait().unwrap()), Some(2));
    assert!(files(&project) == before && !records.exists());
    project.run("run --against HEAD").exits(0);
}

#[test]
fn an_input_that_fails_in_the_base_for_lack_of_an_ignored_file_is_not_passed() {
    for allocator in ["", "stats_runtime::count_allocations!();"] {
        let main = |fails: &str| {
            format!(
                r#"{allocator}
                let input = std::fs::read_to_string(std::env::args().nth(1).unwrap()).unwrap();
                assert!(input != "{fails}");
                if input == "table" {{
                    std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/table")).unwrap();
                }}
                HITS.add(1);"#
            )
        };
        let project = Project::new(&main("hard"));
        project.write(".gitignore", "/table");
        project.write("table", "");
        project.write("corpus/a", "easy");
        project.write("corpus/b", "hard");
        project.commit();
        project.run("run --against HEAD --each corpus -- {}").exits(0).prints("fails on both sides");
        project.main(&main("none"));
        let outcome = project.run("run --against HEAD --each corpus -- {}").exits(0);
        outcome.prints("fixed; in the base").says("corpus/b: failed at HEAD (");
        project.write("corpus/c", "table");
        project.run("run --against HEAD --each corpus -- {}").exits(2).says("corpus/c: this input cannot be judged");
    }
}

#[test]
fn an_ignored_file_that_the_build_reads_reaches_neither_side() {
    let project = Project::without_runtime(r#"HITS.add(env!("HITS").parse().unwrap());"#);
    let script = r#"fn main() {
        println!("cargo:rerun-if-changed=.env");
        println!("cargo:rustc-env=HITS={}", std::fs::read_to_string(".env").unwrap_or("5".into()));
    }"#;
    project.write("build.rs", script);
    project.write(".gitignore", "/.env");
    project.commit();
    project.write(".env", "100");
    project.main(r#"HITS.add(env!("HITS").parse::<u64>().unwrap() - 1);"#);
    project.run("run --against HEAD").exits(1).prints("5 -> 4").says(".env: your build reads this");
}

#[test]
fn a_base_that_fails_on_every_input_passes_nothing_unless_that_is_allowed() {
    let project = Project::without_runtime("panic!()");
    project.write("corpus/a", "");
    project.commit();
    project.main("HITS.add(1);");
    project.run("run --against HEAD --each corpus -- {}").exits(2).says("every input fails in the base");
    project.run("run --against HEAD --allow-empty-base --each corpus -- {}").exits(0);
}

#[test]
fn an_input_whose_file_has_moved_is_not_taken_for_fixed() {
    let main = |file| {
        format!(
            r#"if std::env::args().any(|it| it.ends_with("/b")) {{ std::fs::read("{file}").unwrap(); }} HITS.add(1);"#
        )
    };
    let project = Project::without_runtime(&main("old"));
    ["corpus/a", "corpus/b", "old"].iter().for_each(|file| project.write(file, ""));
    project.commit();
    project.git("mv old new");
    project.main(&main("new"));
    let mut gate = project.command("run --against HEAD --each corpus -- {}");
    Outcome::of(gate.env_remove("CARGO_TARGET_DIR")).exits(2).says("corpus/b: this input cannot be judged");
}
