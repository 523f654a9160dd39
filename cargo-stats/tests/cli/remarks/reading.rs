//! Files as LLVM writes them, and as people save them.

use super::{call, csv, llvms, remarks};
use crate::support::Sandbox;

#[test]
fn every_way_of_saving_gives_the_same_result() {
    let blocks = llvms("multiline").replace("- V:", "- String:");
    let plain = llvms("coro") + &llvms("wrap") + &blocks;
    let each_line = |change: fn(&str) -> String| plain.lines().map(change).collect::<String>().into_bytes();
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{plain}").encode_utf16().flat_map(bytes).collect();
    let variants: [(&str, Vec<u8>); 11] = [
        ("CRLF", each_line(|line| format!("{line}\r\n"))),
        ("BOM at each seam", plain.replace("--- !", "\u{feff}--- !").into()),
        ("UTF-16LE", utf16(u16::to_le_bytes)),
        ("UTF-16BE", utf16(u16::to_be_bytes)),
        ("indented", each_line(|line| format!("    {line}\n"))),
        ("tabbed", each_line(|line| format!("\t{line}\n"))),
        ("coloured", each_line(|line| format!("\x1b[1;32m{line}\x1b[0m\n"))),
        ("timestamped", each_line(|line| format!("2025-03-01T10:20:30.1234567Z {line}\n"))),
        ("among logs", format!("$ make\n--- stdout\n{}done", plain.replace("...\n", "...\nwarning: [x\n")).into()),
        ("no last newline", plain.trim_end().into()),
        ("no-break space", plain.replace("Pass:  ", "Pass: \u{a0}").into()),
    ];
    let expected = csv(&plain);
    for (name, bytes) in variants {
        assert_eq!(csv(bytes), expected, "{name}");
    }
}

#[test]
fn reads_what_llvm_writes_that_is_not_quite_yaml() {
    let comma = call("Missed", "f", 1, 1).replace("'src/a.c'", "a,b.c");
    assert_eq!(csv(comma), [r#"missed,inline,Call,{Callee} costs {Cost},1,,"a,b.c:1:3""#]);
    remarks(llvms("multiline").replace("- V:", "- String:"), &["--format", "csv"])
        .exits(0)
        .prints(r",  a\nb\nc\n{After},");
    remarks(llvms("forced"), &["--format", "csv"]).exits(0).prints("analysis,<unknown>,CantVectorizeLibcall,");
    remarks(llvms("quoting") + &llvms("keys"), &[]).exits(0).prints("2 passed");
}

#[test]
fn passes_over_fields_that_it_does_not_know() {
    let plain = call("Missed", "f", 1, 1);
    assert_eq!(csv(plain.replace("Args:", "Later: { a: [1, { Pass: b }] }\nArgs:")), csv(plain));
}

#[test]
fn a_name_in_another_encoding_still_counts() {
    let latin1: Vec<u8> = call("Missed", "größe", 1, 1).chars().map(|character| character as u8).collect();
    remarks(latin1, &[]).exits(0).prints("1 missed");
}

#[test]
fn finds_files_in_folders_and_counts_each_once() {
    let sandbox = Sandbox::new();
    for name in ["build/a.opt.yaml", "build/deep/b.opt.ld.yaml", "named.txt"] {
        sandbox.write(name, llvms("coro"));
    }
    sandbox.write("build/nothing-to-say.opt.yaml", "");
    sandbox.write("build/ci.yaml", "jobs: []\n");
    sandbox.run(&["remarks", "build", "named.txt", "./build/a.opt.yaml"]).exits(0).prints("36 remarks in 4 files");
}

#[test]
fn the_result_does_not_depend_on_order_or_threads() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut records: Vec<_> =
        (0..1500).map(|index| call(["Passed", "Missed", "Missed"][index % 3], "f", index as u32 + 1, 1)).collect();
    for threads in ["1", "4"] {
        random.shuffle(&mut records);
        let sandbox = Sandbox::new();
        sandbox.write("a.opt.yaml", records.concat());
        let mut command = sandbox.command(&["remarks", ".", "--format", "csv"]);
        assert_eq!(
            super::rows(crate::support::Outcome::of(command.env("RAYON_NUM_THREADS", threads))),
            [
                "missed,inline,Call,{Callee} costs {Cost},1000,,src/a.c:2:3",
                "passed,inline,Call,{Callee} costs {Cost},500,,src/a.c:1:3"
            ]
        );
    }
}
