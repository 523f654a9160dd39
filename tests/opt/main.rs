//! Runs `examples/opt`, built with and without statistics. It makes both builds itself, so one of the two runs has it.
#![cfg(feature = "enable-stats")]

mod filecheck;
#[path = "../support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use support::{files_in, read};

fn samples_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/opt/samples")
}

/// The file name and the text of each sample.
fn samples() -> Vec<(String, String)> {
    let files = files_in(samples_folder()).into_iter().filter(|path| path.extension() == Some("ir".as_ref()));
    let samples: Vec<_> = files.map(|path| (path.file_name().unwrap().to_str().unwrap().into(), read(path))).collect();
    assert!(!samples.is_empty());
    samples
}

struct Builds {
    on: PathBuf,
    off: PathBuf,
}

static BUILDS: LazyLock<Builds> =
    LazyLock::new(|| Builds { on: build("on", "--features=enable-stats"), off: build("off", "--features=") });

/// Both builds land on one path, so each is copied aside.
fn build(name: &str, features: &str) -> PathBuf {
    let built = Command::new(env!("CARGO"))
        .args(["build", "--workspace", "--example=opt", "--message-format=json-render-diagnostics", features])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let program = serde_json::Deserializer::from_slice(&built.stdout)
        .into_iter::<serde_json::Value>()
        .find_map(|message| message.unwrap()["executable"].as_str().map(PathBuf::from))
        .unwrap();
    let copy = program.with_file_name(format!("opt-{name}{}", env::consts::EXE_SUFFIX));
    fs::copy(program, &copy).unwrap();
    copy
}

/// The exit code, and both streams as `2>&1` mixes them.
fn run(program: &Path, arguments: &[&str], threads: &str) -> (i32, String) {
    let output = tempfile::NamedTempFile::new().unwrap();
    let stream = || output.as_file().try_clone().unwrap();
    let mut command = Command::new(program);
    command.args(arguments).current_dir(samples_folder()).env_clear().env("RAYON_NUM_THREADS", threads);
    let status = command.stdout(stream()).stderr(stream()).status().unwrap();
    (status.code().unwrap(), fs::read_to_string(&output).unwrap())
}

#[test]
fn samples_pass_their_check_lines() {
    for (name, text) in samples() {
        let commands: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("; RUN: ")).collect();
        assert!(!commands.is_empty(), "{name} has no RUN line");
        for command in commands {
            let (command, prefixes) =
                command.split_once(" 2>&1 | FileCheck %s --match-full-lines --check-prefixes=").expect(command);
            let command = command.replace("%s", &name);
            let (program, arguments) = match &command.split(' ').collect::<Vec<_>>()[..] {
                ["%opt", arguments @ ..] => (&BUILDS.on, arguments.to_vec()),
                ["%opt-off", arguments @ ..] => (&BUILDS.off, arguments.to_vec()),
                _ => panic!("cannot run {command}"),
            };
            let (code, output) = run(program, &arguments, "4");
            let checked = filecheck::check(&text, &prefixes.split(',').collect::<Vec<_>>(), &output);
            assert_eq!((code, checked), (0, Ok(())), "{command}\n{output}");
        }
    }
}

#[test]
fn the_elision_row_is_llvms_to_the_byte() {
    let (_, output) = run(&BUILDS.on, &["coro-elide.ir", "--stats"], "4");
    assert!(output.ends_with("===\n\n2 coro-elide - The # of coroutine get elided.\n\n"), "{output}");
    let (_, output) = run(&BUILDS.on, &["coro-elide.ir", "coro-elide.ir", "--stats"], "4");
    assert!(output.contains("\n4 coro-elide - "), "several files add up:\n{output}");
}

#[test]
fn output_depends_on_neither_the_threads_nor_the_build() {
    let samples = samples();
    let mut arguments: Vec<&str> = samples.iter().map(|(name, _)| name.as_str()).collect();
    arguments.push("--print-inline-cost");
    assert_eq!(run(&BUILDS.on, &arguments, "8"), run(&BUILDS.off, &arguments, "1"));
    arguments.push("--stats");
    let alone = run(&BUILDS.on, &arguments, "1");
    assert_eq!(alone.0, 0);
    for _ in 0..5 {
        assert_eq!(run(&BUILDS.on, &arguments, "8"), alone);
    }
}

#[test]
fn run_interprets_the_result() {
    assert_eq!(run(&BUILDS.off, &["objc-arc.ir", "--run"], "1"), (0, "object 7\nfreed object 7\n".into()));
}

#[test]
fn mistakes_fail_and_name_their_cause() {
    let cases: [(&[&str], &str); 6] = [
        (&[], "no input"),
        (&["sroa.ir", "absent.ir"], "cannot read absent.ir: "),
        (&["sroa.ir", "../main.rs"], "../main.rs:1:1: expected `func` or `coro`, found `/`"),
        (&["sroa.ir", "--passes=sroa,dce"], "unknown pass `dce`: choose from inline-cost, sroa, "),
        (&["sroa.ir", "--passes"], "`--passes` needs a value"),
        (&["sroa.ir", "--fast"], "unknown option `--fast`"),
    ];
    for (arguments, message) in cases {
        let (code, output) = run(&BUILDS.on, arguments, "1");
        assert!(code == 1 && output.starts_with(&format!("error: {message}")), "{arguments:?}: {code}, {output}");
    }
}
