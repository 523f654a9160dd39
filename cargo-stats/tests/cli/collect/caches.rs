//! `--instructions` refuses a run that may have found its work done already.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fs};

use super::instructions::{gate, project, source};
use crate::support::{Outcome, Sandbox};

#[test]
#[ignore = "needs Valgrind"]
fn a_run_that_may_have_found_its_work_done_is_not_counted() {
    let project = project("");
    for (body, code) in [
        (r#"if !exists("state").unwrap() { write("state", "").unwrap() }"#, 2),
        (r#"File::create_new("state");"#, 2),
        (r#"read("state"); write("new", "1").unwrap(); rename("new", "state").unwrap();"#, 2),
        (r#"write!(File::options().create(true).read(true).write(true).open("state").unwrap(), "1");"#, 2),
        (r#"if read_dir("state").is_err() { create_dir("state").unwrap() }"#, 2),
        (r#"metadata("state"); write("state", "").unwrap();"#, 2),
        (r#"create_dir("state");"#, 2),
        (r#"if !exists("state").unwrap() { create_dir("state"); } write("state/out", "1").unwrap();"#, 2),
        (r#"create_dir_all("state"); read_dir("state"); write("state/out", "1").unwrap();"#, 2),
        (r#"remove_file("state"); write("state", "1").unwrap();"#, 2),
        (r#"rename("state", "old"); write("state", "1").unwrap();"#, 2),
        (r#"if read_link("state").is_err() { std::os::unix::fs::symlink("v1", "state"); }"#, 2),
        (r#"write!(File::options().create(true).append(true).open("state").unwrap(), "1");"#, 2),
        (r#"match File::open("state") { Ok(hit) => hit.set_modified(now), _ => write("state", "1") };"#, 2),
        (r#"File::create_new("state").map(|it| it.set_modified(now + Duration::from_secs(999)));"#, 2),
        (r#"File::create_new("state").map(|it| it.set_modified(UNIX_EPOCH));"#, 2),
        (r#"read("state"); remove_file("state"); write!(File::create_new("state").unwrap(), "1");"#, 2),
        (r#"write("state", "1").unwrap(); read("state").unwrap();"#, 0),
        (r#"File::options().create(true).read(true).write(true).open("state").unwrap();"#, 0),
        (r#"create_dir_all("state").unwrap(); write("state/out", "1").unwrap();"#, 0),
        (r#"create_dir_all("state").unwrap();"#, 0),
    ] {
        let body = &format!("use std::{{fs::*, io::Write, time::*}}; let now = SystemTime::now(); {body}");
        project.write("src/main.rs", &source(body));
        for (flags, code) in [("", code), ("--may-write state", 0)] {
            let _ = fs::remove_file(project.path("state")).or_else(|_| fs::remove_dir_all(project.path("state")));
            let outcome = project.run(&format!("run --release --instructions {flags} -- corpus/a")).exits(code);
            assert_eq!(outcome.stderr.contains("/state, which an earlier run has written"), code == 2);
        }
    }
}

#[test]
#[ignore = "needs Valgrind"]
fn a_run_whose_job_an_earlier_run_has_taken_is_not_counted() {
    for take in [r#"remove_file("queue/job")"#, r#"rename("queue/job", "done")"#, r#"remove_dir_all("queue")"#] {
        let project =
            project(&format!(r#"use std::fs::*; if read("queue/job").is_ok() {{ spin(n); {take}.unwrap() }}"#));
        // A file that was never there hides nothing.
        gate(&project, "").exits(0);
        let run = |flags: &str| {
            project.write("queue/job", "");
            project.run(&format!("run --release --instructions {flags} -- corpus/a"))
        };
        for flags in ["", "--against HEAD"] {
            run(flags).exits(2).says("/queue/job, which an earlier run has removed");
        }
        run("--may-write queue").exits(0);
        // The job is gone now, so a retry would have nothing to do.
        gate(&project, "").exits(2).says("/queue/job, which an earlier run has removed");
    }
}

#[test]
#[ignore = "needs Valgrind"]
fn an_allowed_path_reaches_the_copy_that_each_side_is_built_in() {
    let project = project(r#"std::fs::File::create_new(concat!(env!("CARGO_MANIFEST_DIR"), "/runs"));"#);
    gate(&project, "").exits(2).says("/runs, which an earlier run has written");
    gate(&project, "--may-write runs").exits(0);
}

#[test]
#[ignore = "needs Valgrind"]
fn a_cache_that_git_neither_tracks_nor_ignores_is_refused_every_time() {
    let project = project(r#"if std::fs::read("cache").is_err() { std::fs::write("cache", "1").unwrap() }"#);
    gate(&project, "").exits(2).says("/cache, which an earlier run has written");
    project.write("cache", "filled by hand");
    gate(&project, "").exits(2).says("If it is a cache, delete it");
}

#[test]
#[ignore = "needs Valgrind"]
fn an_old_cache_is_refused_without_a_revision_and_on_the_new_side_alone() {
    let project = project("spin(n);");
    project.write("src/main.rs", &source(r#"if !std::fs::exists("out/done").unwrap() { spin(n) }"#));
    project.write("out/done", "");
    let run = |flags| project.run(&format!("run --release --instructions {flags} -- corpus/a"));
    let exec = format!("exec --instructions -- {}/stats/shipped/work/release/app corpus/a", project.target().display());
    for ignored in ["", "out"] {
        project.write(".git/info/exclude", ignored);
        for outcome in [run("--against HEAD"), run("--save base.json"), project.run(&exec)] {
            outcome.exits(2).says("/out/done: the program uses this, and Git does not track it");
        }
    }
    run("--may-read out").exits(0);
    project.git("add --force out");
    run("").exits(0);
}

#[test]
#[ignore = "needs Valgrind"]
fn a_cache_in_gits_folder_or_in_shared_memory_is_refused() {
    let project = project(
        r#"let cache = env::args().nth(2).unwrap();
        if std::fs::read(&cache).is_err() { std::fs::write(cache, "1").unwrap() }"#,
    );
    let memory = tempfile::tempdir_in("/dev/shm").unwrap();
    for cache in [project.path(".git/cache"), memory.path().join("cache")] {
        let outcome = project.run(&format!("run --release --instructions -- corpus/a {}", cache.display()));
        outcome.exits(2).says("/cache, which an earlier run has written");
    }
}

#[test]
#[ignore = "needs Valgrind"]
fn an_old_cache_in_a_folder_for_caches_is_refused() {
    let project = project(
        r#"std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml")).unwrap();
        if !std::fs::exists(env::var("CACHE").unwrap()).unwrap() { spin(n) }"#,
    );
    let command = |cache: &Path, words: &str| {
        fs::create_dir_all(cache.parent().unwrap()).unwrap();
        fs::write(cache, "1").unwrap();
        let mut command = project.command(&format!("run --release --instructions {words}"));
        command.env("CACHE", cache);
        command
    };
    let refusal = "/done: the program uses this, and it is in a folder for caches";

    // This is not inside `/tmp`, so only a variable makes it a folder for caches.
    let elsewhere = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    for variable in ["XDG_CACHE_HOME", "TMPDIR"] {
        let mut command = command(&elsewhere.path().join("app/done"), "-- corpus/a");
        Outcome::of(command.env(variable, elsewhere.path())).exits(2).says(refusal);
    }

    let shared = tempfile::tempdir_in("/var/tmp").unwrap();
    let run = |words: &str| Outcome::of(&mut command(&shared.path().join("done"), words));
    let folder = shared.path().display();
    run("--against HEAD --each corpus -- {}").exits(2).says(refusal);
    run(&format!("-- corpus/a {folder}")).exits(2).says(refusal);
    run(&format!("--may-read {folder} -- corpus/a")).exits(0);
    // A corpus may be unpacked there, but a file beside an input may still be a cache.
    fs::write(shared.path().join("input"), "1").unwrap();
    run(&format!("--against HEAD --each {folder}/input -- {{}}")).exits(2).says(refusal);
    run(&format!("--against HEAD --each {folder} -- {{}}")).exits(0);
    run(&format!("-- {folder}/done")).exits(0);

    let home = elsewhere.path().join("home");
    let mut in_home = command(&home.join(".cache/done"), "--may-read ~/.cache -- corpus/a");
    Outcome::of(in_home.env("HOME", &home).envs(toolchain_folders())).exits(0);
}

/// The variables that let Cargo run with another `HOME`.
fn toolchain_folders() -> [(&'static str, PathBuf); 2] {
    let usual = |folder| env::home_dir().unwrap().join(folder);
    [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")]
        .map(|(name, folder)| (name, env::var_os(name).map_or_else(|| usual(folder), PathBuf::from)))
}

#[test]
#[ignore = "needs Valgrind"]
fn neither_a_link_nor_a_date_nor_the_working_directory_hides_an_old_cache() {
    // A sandbox is in the folder for temporary files, and outside any repository.
    let caches = Sandbox::new();
    let disk = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    fs::write(disk.path().join("linked"), "1").unwrap();
    std::os::unix::fs::symlink(disk.path(), caches.path().join("link")).unwrap();
    caches.write("listed/entry", "1");
    caches.write("plain", "1");
    let tomorrow = SystemTime::now() + Duration::from_secs(86_400);
    fs::File::create(caches.path().join("future")).unwrap().set_modified(tomorrow).unwrap();

    for (script, refused) in [
        ("cat plain", "/plain"),
        ("cat link/linked", "/link/linked"),
        ("cat future", "/future"),
        (": >listed/lock; echo listed/*; rm listed/lock", "/listed"),
    ] {
        let outcome = caches.run(&["exec", "--instructions", "--", "sh", "-c", script]);
        outcome.exits(2).says(&format!("{refused}: the program uses this, and it is in a folder for caches"));
    }
}

#[test]
#[ignore = "needs Valgrind"]
fn neither_a_retry_nor_may_read_hides_a_cache_inside_an_input() {
    let project = project(
        r#"let page = env::args().nth(2).unwrap() + "/page.html";
        if !std::fs::exists(&page).unwrap() { spin(n); std::fs::write(page, "").unwrap() }"#,
    );
    project.write(".git/info/exclude", "sites");
    project.write("sites/one/page.md", "");
    let run = |flags| project.run(&format!("run --release --instructions --each sites/*/ {flags} -- corpus/a {{}}"));
    for flags in ["--may-read sites", "", "--may-read sites"] {
        run(flags).exits(2).says("/page.html, which an earlier run has written");
    }
    run("").exits(2).says("If it was not your program that did this, delete");
    run("--may-write sites").exits(0);
}

#[test]
#[ignore = "needs Valgrind"]
fn no_workload_or_commit_does_the_work_of_a_later_one() {
    let project = project(
        r#"std::fs::read("data/job");
        if std::fs::read("data/cache").is_err() { spin(n); std::fs::write("data/cache", "1").unwrap() }"#,
    );
    project.write(".git/info/exclude", "data");
    project.write("data/words", "");
    let workloads = r#"
        [workload.a]
        command = "exec"
        args = ["sh", "-c", "rm -f data/job; echo 1 >data/cache; echo '{\"size\": 1}' >$RUST_STATS_DIR/a.json"]
        baseline = "a.toml"
        lower = "size"
        [workload.b]
        cargo = ["--release"]
        args = ["corpus/a"]
        instructions = true
        may-read = ["data"]"#;
    project.write(".config/stats.toml", workloads);
    project.run("save a").exits(0);
    project.commit();
    for line in ["check", "log HEAD^..HEAD --release --instructions --may-read data -- corpus/a"] {
        fs::remove_file(project.path("data/cache")).unwrap();
        project.run(line).exits(2).says("/cache, which an earlier run has written");
    }
    project.write("data/job", "");
    project.run("check").exits(2).says("/job, which an earlier run has removed");
}

#[test]
#[ignore = "needs Valgrind"]
fn a_file_that_is_reached_through_the_manifests_folder_is_refused_but_not_removed() {
    let project = project(
        r#"let notes = env::var("CARGO_MANIFEST_DIR").unwrap() + "/notes";
        std::fs::write(&notes, std::fs::read_to_string(&notes).unwrap() + "!").unwrap();"#,
    );
    project.write("notes", "mine");
    let run = |flags| project.run(&format!("run --release --instructions {flags} -- corpus/a"));
    run("").exits(2).says("/notes, which an earlier run has written");
    assert_eq!(project.read("notes"), "mine!!");
    run("--may-write notes").exits(0);
}

#[test]
#[ignore = "needs Valgrind"]
fn listing_a_folder_uses_each_of_its_entries() {
    let project = project(
        r#"let names: Vec<_> = std::fs::read_dir(".").unwrap().map(|it| it.unwrap().file_name()).collect();
        for job in names.iter().filter(|name| *name == "job") { std::fs::remove_file(job).unwrap() }
        if !names.contains(&"done".into()) { spin(n); std::fs::write("done", "").unwrap() }"#,
    );
    project.write(".git/info/exclude", "done");
    let run = |flags| project.run(&format!("run --release --instructions {flags} -- corpus/a"));
    run("").exits(2).says("/done, which an earlier run has written");
    project.write("notes", "");
    fs::remove_file(project.path("done")).unwrap();
    project.write("done", "");
    run("").exits(2).says("/done: the program uses this, and Git does not track it").says("The same goes for `notes`");
    fs::remove_file(project.path("notes")).unwrap();
    fs::remove_file(project.path("done")).unwrap();
    run("--against HEAD --may-write done").exits(0);
    project.write("job", "");
    for _ in 0..2 {
        run("--may-write done").exits(2).says("it looks for an entry of");
    }
}

#[test]
#[ignore = "needs Valgrind"]
fn the_users_previous_directory_is_not_blamed_on_bash() {
    let (here, before) = (Sandbox::new(), Sandbox::new());
    let mut command = here.command(&["exec", "--instructions", "--", "bash", "-c", "true"]);
    Outcome::of(command.env("OLDPWD", before.path())).exits(0);
}

#[test]
#[ignore = "needs Valgrind"]
fn an_untracked_file_beside_the_inputs_may_be_a_cache() {
    let project = project(
        r#"std::fs::read(std::path::Path::new(&env::args().nth(1).unwrap()).with_file_name(".index")).unwrap();"#,
    );
    project.write(".git/info/exclude", ".index\ndownloads");
    for file in ["corpus/.index", "downloads/.index", "downloads/a"] {
        project.write(file, "1");
    }
    let gate = |arguments| project.run(&format!("run --release --instructions --against HEAD {arguments}"));
    gate("--each corpus/a -- {}").exits(2).says(".index: the program uses this");
    gate("-- corpus/a corpus").exits(2).says(".index: the program uses this");
    gate("--each downloads -- {}").exits(2).says(".index: the program uses this");
    gate("--may-read downloads --each downloads -- {}").exits(0);
    // Nothing tells such a folder from a cache.
    gate("-- downloads/a downloads").exits(2).says(".index: the program uses this");
    gate("--may-read downloads/.index -- downloads/a downloads").exits(0);
}

#[test]
#[ignore = "needs Valgrind"]
fn a_cache_beside_the_program_or_a_job_that_it_consumes_hides_no_work() {
    let project = project(
        r#"let cache = std::env::current_exe().unwrap().with_file_name("cache");
        if std::fs::remove_file("job").is_err() && !cache.exists() { std::fs::write(cache, "1").unwrap() }"#,
    );
    for _ in 0..2 {
        project.run("run --release --instructions -- corpus/a").exits(2).says("/cache, which an earlier run");
    }
    project.write("src/main.rs", &source(r#"let _ = std::fs::remove_file("job");"#));
    project.write("job", "");
    project.commit();
    gate(&project, "").exits(2).says("/job, which an earlier run has removed");
    project.write("job", "");
    project.run("run --release --instructions -- corpus/a job").exits(2).says("has removed this input");
}

#[test]
#[ignore = "needs Valgrind"]
fn an_old_output_that_lets_the_program_skip_its_work_is_refused() {
    let project = project(r#"if !std::fs::exists("out").unwrap() { spin(n) }"#);
    let gate = |arguments| project.run(&format!("run --release --instructions --against HEAD -- {arguments}"));
    project.write("out/result", "");
    gate("corpus/a out").exits(2).says("/out: the change has");
    project.write(".git/info/exclude", "out");
    gate("corpus/a").exits(2).says("/out: the program uses this");
}

#[test]
#[ignore = "needs Valgrind"]
fn our_own_files_are_not_blamed_on_the_program() {
    let project = project("");
    project.write("tmp/.keep", "");
    let mut command = project.command("run --release --instructions --against HEAD -- corpus/a");
    Outcome::of(command.env("TMPDIR", project.path("corpus/../tmp"))).exits(0);
}
