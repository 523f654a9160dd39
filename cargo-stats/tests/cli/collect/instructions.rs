//! `--instructions`. The tests that run Valgrind are ignored by default, and `.ci/run` runs them.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};

use super::project::{Project, json};
use crate::support::{Outcome, Sandbox};

/// An input is a number. `body` may call `fill` and `spin` with it, as `n`.
pub fn source(body: &str) -> String {
    format!(
        r#"#![allow(unused)]
        use std::{{env, process::Command}};
        #[inline(never)] fn fill(n: u64) {{ std::hint::black_box((0..n).collect::<std::collections::HashSet<_>>()); }}
        #[inline(never)] fn spin(n: u64) {{ (0..n).for_each(|it| _ = std::hint::black_box(it)); }}
        fn main() {{
            let n: u64 = std::fs::read_to_string(env::args().nth(1).unwrap()).unwrap().trim().parse().unwrap();
            std::hint::black_box((env::vars().count(), env::current_exe().ok()));
            let is_measured = env::var("LD_PRELOAD").is_ok_and(|it| it.contains("vgpreload"));
            {body}
        }}"#
    )
}

/// A program without the library.
pub fn project(body: &str) -> Project {
    let project = Project::empty();
    project.package("", "app", "");
    project.write("src/main.rs", &source(body));
    project.write("corpus/a", "1000");
    project.write("corpus/b", "10000");
    project.commit();
    project
}

pub fn gate(project: &Project, flags: &str) -> Outcome {
    project.run(&format!("run --release --instructions --against HEAD --each corpus {flags} -- {{}}"))
}

#[test]
#[ignore = "needs Valgrind"]
fn the_same_code_gives_the_same_count_and_a_slowdown_is_named() {
    let project = project("fill(n); spin(n);");
    // This profile would hide the functions. It makes each build take seconds, so no other test has it.
    project.package("", "app", "[profile.release]\nstrip = true\nlto = true");
    project.commit();
    let same = gate(&project, "--tolerance 0 --exact").exits(0).prints("over 2 cases");
    assert_eq!(same.stderr.matches("Compiling app").count(), 2, "{same:?}");

    project.write("src/main.rs", &source("fill(n); spin(n);").replace("spin", "renamed"));
    assert!(!gate(&project, "").exits(0).stdout.contains("gone"));

    project.write("src/main.rs", &source("fill(n); spin(if n == 1000 { 9 * n } else { n });"));
    let failure = gate(&project, "").exits(1).prints("It is slower").prints("fails    in app::spin +").stdout;
    let line = failure.lines().find_map(|line| line.strip_prefix("Stats-Accept: ")).unwrap();
    assert!(line.starts_with("cpu.INSTRUCTIONS@a=") && line.ends_with('%'), "{line}");
    gate(&project, &format!("--accept {line}")).exits(0);
    gate(&project, "--tolerance 50%").exits(0);
    // A function only explains, so `--case` does not select it.
    gate(&project, "--case ^b$|spin").exits(0);
}

#[test]
#[ignore = "needs Valgrind"]
fn a_new_counter_is_no_slowdown_and_the_counters_that_moved_are_named() {
    let main = |rounds, more: &str| {
        format!(
            r#"#[stats_runtime::statistic(group = "t")] static ROUNDS: stats_runtime::Counter;
            for round in 0..{rounds} {{ std::hint::black_box(round); ROUNDS.inc(); {more} }} HITS.inc();"#
        )
    };
    let project = Project::new(&main(100_000, ""));
    project.write("corpus/a", "");
    project.commit();
    project.main(&main(100_000, "DEPTH.update(round);"));
    gate(&project, "--tolerance 0").exits(0);
    project.main(&main(200_000, ""));
    gate(&project, "").exits(1).prints("in app::main +").prints("; with t.ROUNDS +100,000");
    project.run("run --release --instructions --against HEAD").exits(1).prints("; with t.ROUNDS +100,000");

    project.main(&main(100_000, r#"if round == 0 { stats_runtime::case("parse", || HITS.inc()) }"#));
    project.commit();
    gate(&project, "--case ^a$").exits(0);
    for line in ["--each corpus -- {}", ""] {
        let outcome = project.run(&format!("run --release --instructions --against HEAD --case parse {line}"));
        outcome.exits(2).says("instructions are counted only for whole inputs");
    }
}

#[test]
#[ignore = "needs Valgrind"]
fn the_work_of_each_process_is_counted_once() {
    let project = project(
        r#"use std::os::unix::process::CommandExt;
        unsafe extern "C" { fn fork() -> i32; fn _Fork() -> i32; fn wait(status: *mut i32) -> i32; }
        let mut child = Command::new(env::current_exe().unwrap());
        child.arg(env::args().nth(1).unwrap());
        spin(100 * n);
        match env::args().nth(2).as_deref() {
            Some("spawn") => _ = child.status(),
            Some("fork") => unsafe { if fork() == 0 { spin(100 * n) } else { wait(&mut 0); } },
            Some("exec") => _ = (Command::new("no-such-program").exec(), child.exec()),
            Some("fork-and-exec") => unsafe { _ = child.pre_exec(|| Ok(())).status() },
            Some("failed-spawn") => _ = (Command::new("no-such-program").status(), spin(100 * n)),
            Some("raw-fork") => unsafe { if _Fork() != 0 { wait(&mut 0); } },
            _ => {}
        }"#,
    );
    let in_spin = |how: &str| {
        let record = json(project.run(&format!("run --release --instructions --format record -- corpus/b {how}")));
        let spin =
            record["cases"].as_array().unwrap().iter().find(|case| case["path"] == json!(["(the run)", "app::spin"]));
        spin.unwrap()["values"]["cpu.INSTRUCTIONS"].as_u64().unwrap()
    };
    let once = in_spin("alone");
    for how in ["spawn", "fork", "exec", "fork-and-exec", "failed-spawn"] {
        assert_eq!(in_spin(how), 2 * once, "{how}");
    }
    project
        .run("run --release --instructions -- corpus/b raw-fork")
        .exits(2)
        .says("cannot be separated from its parent's");
}

#[test]
#[ignore = "needs Valgrind"]
fn work_that_an_unseen_exec_or_fork_would_miscount_is_exit_2() {
    let project = project(
        r#"use std::os::unix::process::CommandExt;
        use std::ffi::c_char;
        unsafe extern "C" { fn fork() -> i32; fn wait(status: *mut i32) -> i32; fn vfork() -> i32; fn _Fork() -> i32; fn execle(name: *const c_char, first: *const c_char, ...) -> i32; fn execlp(name: *const c_char, first: *const c_char, ...) -> i32; }
        let end = std::ptr::null::<c_char>();
        let execle = |variables: &[*const c_char]| unsafe { execle(c"/bin/true".as_ptr(), c"true".as_ptr(), end, variables.as_ptr()) };
        let others: Vec<_> = env::vars().filter(|it| it.0 != "LD_PRELOAD").map(|(name, it)| format!("{name}={it}\0").leak().as_ptr().cast()).chain([end]).collect();
        spin(n);
        match env::args().nth(2).unwrap().as_str() {
            "execle-cleared" => _ = execle(&[end]),
            "execle-replaced" => _ = execle(&others),
            "fork-execle-cleared" => unsafe { if fork() == 0 { execle(&[end]); } else { wait(&mut 0); } },
            "fork-execle-replaced" => unsafe { if fork() == 0 { execle(&others); } else { wait(&mut 0); } },
            "execl" => unsafe { execlp(c"true".as_ptr(), c"true".as_ptr(), std::ptr::null::<c_char>()); },
            "exec" => _ = Command::new("true").exec(),
            "fork" => unsafe { if fork() != 0 { wait(&mut 0); } },
            "fork-and-exec" => unsafe { _ = Command::new("true").pre_exec(move || Ok(spin(n))).status() },
            "vfork-and-exec" => unsafe { if vfork() == 0 { _ = Command::new("true").exec() } else { wait(&mut 0); } },
            "raw-fork-and-exec" => unsafe { if _Fork() == 0 { _ = Command::new("true").exec() } else { wait(&mut 0); } },
            "spawn" => _ = Command::new("true").status(),
            "renamed" => _ = Command::new("true").arg0("worker").status(),
            "spawn-cleared" => _ = Command::new("/bin/true").env_clear().status(),
            "exec-replaced" => _ = Command::new("true").env("LD_PRELOAD", "").exec(),
            _ => {}
        }"#,
    );
    let run = |how: &str| project.run(&format!("run --release --instructions -- corpus/a {how}"));
    run("execl").exits(2).says("threw away the instructions before");
    run("renamed").exits(2).says("under another name");
    run("raw-fork-and-exec").exits(2).says("cannot be separated from its parent's");
    for how in [
        "spawn-cleared",
        "exec-replaced",
        "execle-cleared",
        "execle-replaced",
        "fork-execle-cleared",
        "fork-execle-replaced",
    ] {
        run(how).exits(2).says("started without our `LD_PRELOAD`");
    }
    for how in ["spawn", "fork-and-exec", "vfork-and-exec"] {
        run(how).exits(0);
    }

    project.write(".cargo/config.toml", "build.rustflags = ['-Ctarget-feature=+crt-static']");
    run("exec").exits(2).says("threw away the instructions before");
    for how in ["fork", "fork-and-exec"] {
        run(how).exits(2).says("cannot be followed");
    }
    for how in ["execle-cleared", "execle-replaced"] {
        run(how).exits(2).says("started without our `LD_PRELOAD`");
    }
    run("spawn").exits(0);
    run("alone").exits(0);
}

#[test]
#[ignore = "needs Valgrind"]
fn only_the_keys_of_hash_maps_are_fixed() {
    let project = project(
        r#"unsafe extern "C" { fn getrandom(buffer: *mut u64, length: usize, flags: u32) -> isize; }
        let draw = |flags| { let mut word = 0; assert_eq!(unsafe { getrandom(&mut word, 8, flags) }, 8); word };
        assert!(draw(0) != draw(0) && draw(1) != draw(1) && (draw(4) == draw(4)) == is_measured);"#,
    );
    project.run("run --release --instructions -- corpus/a").exits(0);
}

#[test]
#[ignore = "needs Valgrind"]
fn a_count_that_varies_fails_only_beyond_its_variation() {
    // Each measured run does the next amount of work from this list.
    let body = |work: [u64; 2]| {
        format!(
            r#"let runs = std::fs::read_to_string("runs").unwrap();
            if is_measured {{ std::fs::write("runs", runs.clone() + ".").unwrap(); }}
            spin({work:?}[runs.len() / 2 % 2]);"#
        )
    };
    let project = project(&body([100_000, 120_000]));
    fs::remove_file(project.path("corpus/b")).unwrap();
    for (work, code) in [([119_000, 101_000], 0), ([150_000, 130_000], 1)] {
        project.write("runs", "");
        project.write("src/main.rs", &source(&body(work)));
        gate(&project, "--may-write runs").exits(code).prints("Instructions vary from run to run");
    }
}

#[test]
#[ignore = "needs Valgrind"]
fn a_raised_limit_of_the_stack_holds_under_valgrind() {
    let project = project("std::hint::black_box(&mut [0_u8; 30 << 20]);");
    for limit in ["65536", "unlimited"] {
        let line = format!("ulimit -s {limit} && exec \"$0\" run --release --instructions -- corpus/a");
        let mut shell = Command::new("sh");
        project.isolate(shell.args(["-c", &line, env!("CARGO_BIN_EXE_cargo-stats")]));
        Outcome::of(&mut shell).exits(0).prints("Instructions executed");
    }
}

#[test]
#[ignore = "needs Valgrind"]
fn whatever_goes_wrong_under_valgrind_is_exit_2() {
    let project = project(
        r#"if !is_measured { return; }
        match env::args().nth(2).unwrap().as_str() {
            "fail" => panic!("only here"),
            "give-up" => std::process::exit(10),
            "die" => std::process::abort(),
            "hang" => loop { std::thread::park() },
            "orphan" => _ = Command::new("sh").args(["-c", "sleep 60 & sleep 1; kill -9 $!"]).status(),
            #[cfg(target_arch = "x86_64")]
            "avx-512" => unsafe { std::arch::asm!(".byte 0x62, 0xf1, 0x7d, 0x48, 0xef, 0xc0") },
            _ => {}
        }"#,
    );
    let line =
        |how: &str, seconds| format!("run --release --instructions --timeout {seconds} --each corpus/a -- {{}} {how}");
    project.run(&line("fail", 60)).exits(2).says("corpus/a: cannot count").says("only here");
    let all_fail = "run --release --instructions --against HEAD --each corpus -- {}.missing";
    project.run(all_fail).exits(2).says("no input finished on both sides");
    for inputs in ["--each corpus/a -- {}", "-- corpus/a"] {
        let outcome = project.run(&format!("run --release --instructions --ok-exit 0,10 {inputs} give-up"));
        outcome.exits(2).says("it exits with 0, but with 10 under Valgrind");
    }
    project.run(&line("die", 60)).exits(2).says("SIGABRT");
    project.run(&line("hang", 2)).exits(2).says("timed out after 2 s under Valgrind");
    project.run(&line("orphan", 60)).exits(2).says("a process left no counts");
    if cfg!(target_arch = "x86_64") {
        project.run(&line("avx-512", 60)).exits(2).says("an instruction that Valgrind does not know");
    }

    let cutting = "PATH=${PATH#*:} valgrind \"$@\"; s=$?\n\
        for a; do case $a in --cachegrind-out-file=*) f=${a#*=}; truncate -s 3000 ${f%\\%p}*;; esac; done; exit $s";
    project.write("bin/valgrind", &format!("#!/bin/sh\n{cutting}"));
    fs::set_permissions(project.path("bin/valgrind"), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", project.path("bin").display(), env::var("PATH").unwrap());
    Outcome::of(project.command(&line("fine", 60)).env("PATH", path)).exits(2).says("cut short");
}

#[test]
#[ignore = "needs Valgrind"]
fn log_finds_the_commit_and_growth_the_quadratic() {
    let project = project("spin(n);");
    for body in ["spin(n + 1);", "spin(n * n / 100);", "spin(n * n / 100 + 1);"] {
        project.write("src/main.rs", &source(body));
        project.commit();
    }
    let culprit = project.git("rev-parse --short=10 HEAD~1");
    let found = project.run("log HEAD~3 --bisect --release --instructions --each corpus/b -- {}").exits(1);
    found.prints(&format!("The first commit that fails is {}", culprit.trim())).prints("app::spin");

    for size in [2000, 4000, 8000, 16_000, 32_000] {
        project.write(&format!("sizes/{size}"), &format!("{size:size$}"));
    }
    project.run("run --release --instructions --each sizes --save run.json -- {}").exits(0);
    project.run("growth run.json --size input.BYTES --max-exponent 1.3").exits(1).prints("cpu.INSTRUCTIONS  n^");
}

#[test]
#[ignore = "needs Valgrind"]
fn exec_measures_any_command_with_no_report_asked_for_and_the_same_input() {
    let sandbox = Sandbox::new();
    let script =
        r#"read n; echo "${RUST_STATS_DIR:+asked}$n" >> seen; i=0; while [ $i -lt $n ]; do i=$((i + 1)); done"#;
    let exec = |flag, input| {
        sandbox.run_with_input(&["exec", "--instructions", "--may-write=seen", flag, "--", "sh", "-c", script], input)
    };
    exec("--save=base.json", "10\n").exits(0);
    assert_eq!(sandbox.read("seen"), "asked10\n10\n");
    exec("--against=base.json", "10\n").exits(0);
    exec("--against=base.json", "99\n").exits(1);
    exec("--against=base.json", "9\n").exits(2).says("input had 3 bytes, and now has 2");
    assert_eq!(sandbox.line("show base.json --format record").exits(0).stdout, sandbox.read("base.json"));
    sandbox.line("show base.json --save stats.toml").exits(2).says("a baseline holds no instructions");
}

#[test]
fn what_cannot_be_measured_is_refused_before_anything_is_built() {
    let project = Project::new("does not compile");
    project.write("stats.toml", "version = 2\n[statistics]\n'a.B' = { kind = 'counter' }\n[end]\n");
    project.run("test --instructions").exits(2).says("is for `run`, `exec` and `log`");
    project.run("run --instructions --against stats.toml").exits(2).says("stats.toml has no instructions");
    let sandbox = Sandbox::new();
    let refusal = Outcome::of(sandbox.command(&["exec", "--instructions", "--", "true"]).env("PATH", sandbox.path()));
    refusal.exits(2).says("needs Valgrind");
}

#[test]
fn counts_from_different_machines_are_neither_compared_nor_added() {
    let record = |input: &str, count: u64, valgrind: &str| -> Value {
        json!({
            "format": "stats-record", "version": 1, "processes": 1, "complete": true, "marks_inputs": true,
            "conditions": ["C library: glibc 2.36", format!("Valgrind: {valgrind}")],
            "statistics": [{"group": "cpu", "name": "INSTRUCTIONS", "kind": "counter", "value": count, "better": "lower", "crate": "cargo-stats"}],
            "cases": [{"path": [input], "values": {"cpu.INSTRUCTIONS": count}, "input": {"processes": 1, "lost": 0}}],
        })
    };
    let sandbox = Sandbox::new();
    for (file, input, count, valgrind) in [
        ("base", "a", 1000, "3.19"),
        ("alike", "a", 1010, "3.19"),
        ("worse", "a", 1011, "3.19"),
        ("other", "a", 1000, "3.22"),
    ] {
        sandbox.write(&format!("{file}.json"), record(input, count, valgrind).to_string());
    }
    sandbox.line("check base.json alike.json").exits(0);
    sandbox.line("check base.json worse.json").exits(1).prints("tolerance 1%");
    for command in ["check", "diff"] {
        sandbox
            .line(&format!("{command} base.json other.json"))
            .exits(2)
            .says("the Valgrind is `3.19` for some and `3.22`");
    }
    sandbox.write("shards/1.json", record("a", 1000, "3.19").to_string());
    sandbox.write("shards/2.json", record("b", 1000, "3.22").to_string());
    sandbox.write("stats.toml", "version = 2\n[statistics]\n'a.B' = { kind = 'counter' }\n[end]\n");
    sandbox.line("check stats.toml worse.json").exits(2).says("stats.toml has no instructions");
    sandbox.line("check shards shards").exits(2).says("different conditions");
}

#[test]
#[ignore = "needs Valgrind"]
fn a_path_that_is_compiled_in_costs_the_same_on_both_sides() {
    let body = |rounds| {
        format!(
            r#"let path = std::fs::canonicalize(env!("CARGO_MANIFEST_DIR")).unwrap();
            for _ in 0..{rounds} {{ std::hint::black_box(std::hint::black_box(&path).components().count()); }}"#
        )
    };
    let project = project(&body(1000));
    gate(&project, "--tolerance 0 --exact --save copy.json").exits(0).says("a copy of the working tree");
    project.write("src/main.rs", &source(&body(1100)));
    gate(&project, "").exits(1);
    let against_copy = "run --instructions --against copy.json --each corpus";
    project.run(&format!("{against_copy} --release -- {{}}")).exits(2).says("the length of the workspace's path is");
    project.write("src/main.rs", &source(""));
    project.run(&format!("{against_copy} -- {{}}")).exits(2).says("the profile is `dev`");
}

#[test]
#[ignore = "needs Valgrind"]
fn a_program_with_threads_is_called_faster_only_beyond_its_variation() {
    // The base's first measured run does more work than all the others.
    let project = project(
        r#"std::thread::spawn(|| ()).join().unwrap();
        let is_first = is_measured && std::fs::File::create_new("once").is_ok();
        spin(if is_first { 1_500_000 } else { 1_000_000 });"#,
    );
    fs::remove_file(project.path("corpus/b")).unwrap();
    gate(&project, "--may-write once")
        .exits(0)
        .prints("It is within its tolerance for speed")
        .prints("Instructions vary from run to run");
    gate(&project, "--may-write once").exits(0).prints("It has threads");
}
