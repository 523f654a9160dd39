//! `count_allocations!` counts the user's work, and not libtest's or the spelling of a path.

use std::fs;
use std::os::unix::fs::symlink;

use super::project::{Project, RUNTIME, json};
use crate::support::Outcome;

const ALLOCATE: &str = "pub fn allocate(bytes: usize) { std::hint::black_box(Vec::<u8>::with_capacity(bytes)); }";

/// Where the tests allocate. Each place takes 100 bytes, and the one that is named a byte more.
const PLACES: [&str; 5] = ["plain", "threaded", "child", "linked", "own"];

fn write_suite(project: &Project, larger: &str, more: &str) {
    let [plain, threaded, child, linked, own] = PLACES.map(|place| 100 + usize::from(place == larger));
    let library = format!(
        "stats_runtime::count_allocations!();
        {ALLOCATE}
        #[test] fn plain() {{ allocate({plain}) }}
        #[test] fn threaded() {{ std::thread::spawn(|| allocate({threaded})).join().unwrap() }}
        #[test] #[should_panic] fn panics() {{ println!(\"{{:?}}\", std::time::Instant::now()); panic!() }}
        {more}"
    );
    project.write("src/lib.rs", &library);
    project.write("src/main.rs", &format!("fn main() {{ app::allocate({child}) }}"));
    let outer = format!(
        "#[test] fn linked() {{ app::allocate({linked}) }}
        #[test] fn child() {{ std::process::Command::new(env!(\"CARGO_BIN_EXE_app\")).status().unwrap(); }}"
    );
    project.write("tests/outer.rs", &outer);
    // It answers nextest as libtest would, but works on the main thread.
    let own = format!(
        "fn main() {{
            let has = |flag| std::env::args().any(|it| it == flag);
            if !has(\"--list\") {{ app::allocate({own}) }} else if !has(\"--ignored\") {{ println!(\"own: test\") }}
        }}"
    );
    project.write("tests/own.rs", &own);
}

/// `line` gives the command, with some flags of the gate in it.
fn only_the_tests_own_work_counts(line: impl Fn(&str) -> String) {
    let project = Project::for_library();
    project.package("", "app", &format!("{RUNTIME}\n[[test]]\nharness = false\nname = 'own'"));
    let run = |flags: &str| Outcome::of(project.command(&line(flags)).env("RUST_BACKTRACE", "0"));
    write_suite(&project, "", "");
    run("--save s.toml").exits(0);
    for _ in 0..3 {
        run("--against s.toml --exact").exits(0);
    }
    write_suite(&project, "", "#[test] fn added() {} #[test] #[ignore] fn ignored() {}");
    run("--against s.toml").exits(0);
    for place in PLACES {
        write_suite(&project, place, "");
        let report = run("--full --against s.toml").exits(1).stdout;
        let losses: Vec<_> = report.lines().filter(|line| line.contains("alloc.BYTES@")).collect();
        assert!(matches!(losses[..], [loss] if loss.ends_with(&format!("{place}=1"))), "{place}: {report}");
    }
}

#[test]
fn a_test_counts_its_threads_and_children_but_not_libtest() {
    only_the_tests_own_work_counts(|flags| format!("test --tests {flags}"));
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest_leaves_out_libtest_and_the_listing_of_tests() {
    only_the_tests_own_work_counts(|flags| format!("exec {flags} -- cargo nextest run --tests"));
}

#[test]
fn libtests_options_change_nothing_and_a_test_holds_only_what_it_leaks() {
    let project = Project::for_library();
    project.package("", "app", RUNTIME);
    let test = "#[test] fn leaks() { println!(\"a line\"); std::hint::black_box(vec![0_u8; 100]).leak(); }";
    project.write("src/lib.rs", &format!("stats_runtime::count_allocations!(); {test}"));
    let counts = |options: &str| json(project.run(&format!("test --lib --format=json -- {options}")));
    let plain = counts("");
    assert_eq!(plain["alloc.HELD"], 100);
    for options in ["--nocapture", "--test-threads=1", "--test-threads=4 --quiet", "--show-output"] {
        assert_eq!(counts(options), plain, "{options}");
    }
}

/// It reads the file that it is given.
fn corpus_project() -> Project {
    let project =
        Project::new("stats_runtime::count_allocations!(); std::fs::read(std::env::args().nth(1).unwrap()).unwrap();");
    project.write("corpus/a.in", "a");
    project.write("corpus/deep/b.in", "bb");
    project
}

#[test]
fn the_spelling_of_a_corpus_changes_nothing() {
    let project = corpus_project();
    let links = tempfile::tempdir().unwrap();
    symlink(project.path(""), links.path().join("checkout")).unwrap();
    project.run("run --each corpus --save s.toml -- {}").exits(0);
    let absolute = [project.path("corpus"), links.path().join("checkout/corpus")].map(|it| it.display().to_string());
    let relative = ["./corpus", "corpus/", "corpus//.", "src/../corpus", "./corpus/**/*.in", "corpus --each ./corpus"];
    for spelling in relative.into_iter().chain(absolute.iter().map(String::as_str)) {
        project.run(&format!("run --each {spelling} --against s.toml --exact -- {{}}")).exits(0);
    }
}

#[test]
fn a_workload_counts_the_same_from_any_folder() {
    let project = corpus_project();
    project.write(".config/stats.toml", "[workload.corpus]\neach = 'corpus'\nargs = ['{}']");
    let bytes = |folder: &str, flags: &str| {
        let mut command = project.command(&format!("run --workload corpus --format=json {flags}"));
        json(Outcome::of(command.current_dir(project.path(folder))))["alloc.BYTES"].as_u64().unwrap()
    };
    assert_eq!([bytes("src", ""), bytes("src", "--each ../corpus"), bytes("corpus", "--each .")], [bytes("", ""); 3]);
}

#[test]
fn the_folder_of_the_checkout_changes_nothing() {
    // These are the bytes that `env::args` would allocate. With the library, each checkout would have to build it.
    let project = Project::without_runtime("HITS.add(std::env::args().map(|it| it.len() as u64).sum());");
    project.write("short/corpus/a.in", "");
    for file in ["Cargo.toml", "src/main.rs"] {
        project.write(&format!("short/{file}"), &project.read(file));
    }
    fs::remove_file(project.path("Cargo.toml")).unwrap();
    // The program's own path is an argument too, so it must be built inside the checkout.
    let bytes_in = |checkout: &str| {
        let (mut command, checkout) = (project.command("run --format=json --each"), project.path(checkout));
        command.arg(checkout.join("corpus")).args(["--", "{}"]).env("CARGO_TARGET_DIR", checkout.join("target"));
        json(Outcome::of(command.current_dir(checkout.join("src"))))["t.HITS"].as_u64().unwrap()
    };
    let before = bytes_in("short");
    fs::rename(project.path("short"), project.path("a-much-longer-name")).unwrap();
    assert_eq!(bytes_in("a-much-longer-name"), before);
}

#[test]
fn an_input_is_still_the_file_that_was_meant() {
    let project = Project::new("println!(\"[{}]\", std::env::args().nth(1).unwrap()); panic!();");
    for file in ["-dash/a.in", "here.in", "real/inner/x", "real/beside/b.in"] {
        project.write(file, "");
    }
    symlink("real/inner", project.path("link")).unwrap();
    let outcome = project.run("run --each ./-dash --each *.in --each link/../beside --each ./link -- {}").exits(2);
    outcome.says("[./-dash/a.in]").says("[./here.in]").says("[real/beside/b.in]").says("[real/inner/x]");
}

#[test]
fn against_a_revision_a_tests_paths_are_as_long_on_both_sides() {
    let project = Project::for_library();
    project.package("", "app", RUNTIME);
    project.write(".gitignore", "target\n");
    let library = |bytes: usize, more: &str| {
        format!(
            r#"stats_runtime::count_allocations!();
            {ALLOCATE} {more}
            #[test] fn paths() {{
                assert_eq!(std::env::current_dir().unwrap().to_str(), Some(env!("CARGO_MANIFEST_DIR")));
                std::hint::black_box((std::fs::canonicalize("src").unwrap(), std::env::current_exe().unwrap()));
                allocate({bytes});
            }}"#
        )
    };
    project.write("src/lib.rs", &library(100, ""));
    project.commit();
    project.run("test --lib --against HEAD --exact").exits(0);
    // The copy has untracked files, and loses those that are deleted.
    project.write("src/untracked.rs", "");
    project.write("src/lib.rs", &library(101, "mod untracked;"));
    project.run("test --lib --against HEAD").exits(1).prints("alloc.BYTES@app%20paths=1\n");
    fs::remove_file(project.path("src/untracked.rs")).unwrap();
    project.run("test --lib --against HEAD").exits(2).says("file not found for module");
}

#[test]
fn a_build_script_in_the_copy_writes_its_sources_again_and_leaves_the_repository_alone() {
    let project = Project::for_library();
    project.package("", "app", RUNTIME);
    let script = r#"fn main() {
        println!("cargo:rerun-if-changed=size");
        std::fs::create_dir_all("src/generated").unwrap();
        std::fs::copy("size", "src/generated/size.rs").unwrap();
        assert!(std::process::Command::new("git").args(["tag", "--force", "built"]).status().unwrap().success());
    }"#;
    project.write("build.rs", script);
    let main = r#"fn main() { allocate(include!("generated/size.rs")) }"#;
    project.write("src/main.rs", &format!("stats_runtime::count_allocations!(); {ALLOCATE} {main}"));
    project.write("size", "100");
    project.write("src/generated/size.rs", "100");
    project.write(".gitignore", "target\ngenerated\n");
    project.commit();
    project.write("size", "101");
    for _ in 0..2 {
        project.run("run --against HEAD").exits(1).prints("alloc.BYTES=1\n");
    }
    assert_eq!([project.git("tag"), project.read("src/generated/size.rs")], ["", "100"]);
}
