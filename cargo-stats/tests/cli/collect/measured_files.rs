//! `--instructions` refuses a count that depends on a file which only one side should have had.

use std::fs;

use super::instructions::{gate, project};
use super::project::Project;

#[test]
fn a_program_that_changes_its_input_cannot_be_run_on_it_again() {
    let project =
        Project::new(r#"HITS.inc(); std::fs::write(std::env::args().nth(1).unwrap(), "formatted").unwrap();"#);
    project.write("corpus/a", "raw");
    project.commit();
    project.run("run --against HEAD --each corpus -- {}").exits(2).says("the program has changed this input");
    project.run("run --against HEAD --each corpus -- {}").exits(0);
    project.write("corpus/a", "raw");
    project.run("run --each corpus -- {}").exits(0);
}

#[test]
#[ignore = "needs Valgrind"]
fn a_base_that_uses_a_part_of_the_change_or_lacks_an_ignored_file_is_not_compared() {
    let project = project(
        r#"spin(std::fs::read("rules").unwrap_or_default().len() as u64);
        std::fs::read("corpus/.header");
        (std::fs::read("generated"), std::fs::read_dir("listed"), std::fs::exists("optional"), std::fs::exists("plugins"));
        std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/words"));
        if let Ok(helper) = std::fs::read_to_string("helper") { Command::new(helper).status().unwrap(); }"#,
    );
    for (file, text) in [
        ("rules", "a"),
        ("listed/old", ""),
        ("optional", ""),
        ("corpus/.header", ""),
        (".gitignore", "/words\n/generated"),
    ] {
        project.write(file, text);
    }
    project.commit();
    fs::remove_file(project.path("corpus/b")).unwrap();
    project.write("corpus/.header", "edited");
    gate(&project, "").exits(2).says("/.header: the change has edited");
    gate(&project, "--may-read corpus").exits(0).prints("Both sides use the changed corpus/.header");
    project.write("corpus/.header", "");
    for file in ["listed/old", "optional"] {
        fs::remove_file(project.path(file)).unwrap();
        gate(&project, "").exits(2).says(&format!("/{file}: the change has"));
        project.write(file, "");
    }
    project.write("optional", "longer");
    gate(&project, "").exits(2).says("/optional: the change has");
    project.write("optional", "");
    project.write("plugins/new", "");
    gate(&project, "").exits(2).says("/plugins: the change has");
    fs::remove_dir_all(project.path("plugins")).unwrap();
    project.write("listed/new", "");
    gate(&project, "").exits(2).says("/listed/new: the change has");
    fs::remove_file(project.path("listed/new")).unwrap();
    project.write("generated", "");
    gate(&project, "").exits(2).says("/generated: the program uses this, and Git does not track it");
    fs::remove_file(project.path("generated")).unwrap();
    project.git("update-index --assume-unchanged rules");
    project.write("rules", "abc");
    let with_arguments = "run --release --instructions --against HEAD --each corpus -- {} . rules";
    project.run(with_arguments).exits(2).says("/rules: the change has edited");
    project.write("words", "");
    gate(&project, "--may-read rules").exits(2).says("/words: the base looks for this file");
    gate(&project, "--may-read rules --may-read words").exits(0);
    let helper = project.target().join("helper/true");
    fs::create_dir_all(helper.parent().unwrap()).unwrap();
    fs::copy("/bin/true", &helper).unwrap();
    project.write("helper", helper.to_str().unwrap());
    gate(&project, "--may-read rules --may-read words").exits(2).says("/true: the base runs this code");
}

#[test]
#[ignore = "needs Valgrind"]
fn files_are_followed_into_other_directories_and_across_exec() {
    let project = project(
        r#"std::fs::read("rules").unwrap();
        env::set_current_dir("data").unwrap();
        std::fs::read("own").unwrap();
        Command::new("sh").args(["-c", "cat <redirected | cat -- - named"]).current_dir("inner").status().unwrap();
        std::os::unix::process::CommandExt::exec(&mut Command::new("true"));"#,
    );
    let used = ["rules", "data/own", "data/inner/redirected", "data/inner/named"];
    used.iter().chain(&["own"]).for_each(|file| project.write(file, ""));
    fs::remove_file(project.path("corpus/b")).unwrap();
    project.commit();
    project.write("own", "edited");
    gate(&project, "").exits(0);
    for file in used {
        project.write(file, "edited");
        gate(&project, "").exits(2).says(&format!("/{file}: the change has edited"));
        project.write(file, "");
    }
}

#[test]
#[ignore = "needs Valgrind"]
fn an_argument_does_not_excuse_an_edited_file() {
    let project = project(r#"std::fs::read_dir("lint").unwrap(); std::fs::read("lint/rules").unwrap();"#);
    project.write("lint/rules", "a");
    project.commit();
    let gate = |words| project.run(&format!("run --release --instructions --against HEAD {words}"));
    project.write("lint/more", "b");
    gate("-- corpus/a lint").exits(2).says("/more: the change has");
    fs::remove_file(project.path("lint/more")).unwrap();
    project.write("lint/rules", "b");
    gate("-- corpus/a lint/rules").exits(2).says("/rules: the change has edited");
    gate("--may-read lint -- corpus/a lint").exits(0).prints("Both sides use the changed lint/rules");
}

#[test]
#[ignore = "needs Valgrind"]
fn line_endings_that_git_converts_are_no_change() {
    let project = project(r#"std::fs::read("rules").unwrap(); std::fs::metadata("words").unwrap();"#);
    project.write(".gitattributes", "* text=auto");
    for file in ["rules", "words"] {
        project.write(file, "a\r\nb\r\n");
    }
    project.commit();
    gate(&project, "").exits(0);
    project.write("rules", "a\r\nc\r\n");
    gate(&project, "").exits(2).says("/rules: the change has edited");
}

#[test]
#[ignore = "needs Valgrind"]
fn a_saved_count_is_not_compared_with_that_of_an_edited_input() {
    let project = project("spin(n);");
    for workload in ["--each corpus -- {}", "-- corpus/b"] {
        let run = |flags| project.run(&format!("run --release --instructions {flags} {workload}"));
        project.write("corpus/b", "10000");
        run("--save base.json --accept *").exits(0);
        project.write("corpus/b", "100");
        run("--against base.json").exits(2).says(" had 5 bytes, and now has 3");
        run("--against base.json --allow-lost").exits(0);
    }
}

#[test]
#[ignore = "needs Valgrind"]
fn a_program_that_is_started_is_checked_like_a_file_that_is_read() {
    let project = project(r#"Command::new(env::args().nth(2).unwrap()).env("PATH", "tools:/bin").status().unwrap();"#);
    let copy = |from: &str, to: &str| fs::copy(from, project.path(to)).unwrap();
    project.write("tools/.gitignore", "ignored");
    copy("/bin/true", "tools/tracked");
    copy("/bin/true", "tools/ignored");
    project.commit();
    let gate = |tool| project.run(&format!("run --release --instructions --against HEAD -- corpus/a {tool}"));
    gate("tools/tracked").exits(0);
    gate("tools/ignored").exits(2).says("/ignored: the program uses this");
    project.write("tools/.gitignore", "ignored\n*.so.1");
    project.write("tools/plugin.so.1", "1");
    project
        .run("run --release --instructions --against HEAD -- tools/plugin.so.1 true")
        .exits(2)
        .says(".so.1: the program uses");
    copy("/bin/false", "tools/tracked");
    gate("tracked").exits(2).says("/tracked: the change has edited");
}

#[test]
#[ignore = "needs Valgrind"]
fn log_refuses_a_commit_that_runs_on_a_later_version_of_a_file() {
    let project = project(r#"spin(std::fs::read("rules").unwrap().len() as u64);"#);
    for rules in ["a", "abc"] {
        project.write("rules", rules);
        project.commit();
    }
    let log = |flags| project.run(&format!("log HEAD^..HEAD --bisect --release --instructions {flags} -- corpus/a"));
    log("").exits(2).says("/rules: the change has edited");
    log("--may-read rules").exits(0).says("Both sides use the changed rules");
    log("--may-read rule*").exits(2).says("take no globs");
}

#[test]
#[ignore = "needs Valgrind"]
fn work_that_both_sides_would_skip_or_both_would_gain_is_refused() {
    let project = project(
        r#"std::fs::read_dir(env::var("CARGO_MANIFEST_DIR").unwrap() + "/rules").unwrap();
        std::fs::exists(env::current_exe().unwrap().with_file_name("words.txt"));
        std::fs::metadata("hook");"#,
    );
    for file in ["rules/.keep", "hook"] {
        project.write(file, "");
    }
    project.write(".gitignore", "*.dic");
    project.commit();
    let gate = || project.run("run --release --instructions --against HEAD -- corpus/a");
    let beside_usual_program = project.target().join("release/words.txt");
    fs::create_dir_all(beside_usual_program.parent().unwrap()).unwrap();
    for (file, why) in [(project.path("rules/a.dic"), "in its own folder"), (beside_usual_program, "near its own")] {
        fs::write(&file, "").unwrap();
        let outcome = gate();
        fs::remove_file(file).unwrap();
        outcome.exits(2).says(why);
    }
    fs::set_permissions(project.path("hook"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    gate().exits(2).says("/hook: the change has");
}
