//! Damaged, foreign and oversized files. None gives a partial total.

use super::{call, llvms, remarks};
use crate::support::Sandbox;

#[track_caller]
fn refuses(input: impl AsRef<[u8]>, line: usize, cause: &str) {
    let outcome = remarks(input, &[]).exits(2).says(&format!("standard input:{line}: ")).says(cause);
    assert_eq!(outcome.stdout, "");
}

#[test]
fn a_cut_at_any_byte_of_a_remark_is_refused() {
    let whole = call("Missed", "f", 1, 1);
    for length in 1..whole.trim_end().len() {
        refuses(whole.clone() + &whole[..length], 9, "");
    }
    refuses(whole[..40].to_owned() + "\n" + &whole, 1, "cut short");
    refuses(whole.replace("]\n...\n", "]\nLast: cut") + &whole, 9, "a second `Pass`");
    refuses(whole[13..].to_owned() + &whole, 7, "`--- !Kind` line is missing");
}

#[test]
fn a_foreign_file_is_refused() {
    refuses("\n{\"a.b\": 1}\n", 2, "not remarks");
    refuses("---\njobs: []\n", 1, "not remarks");
    refuses(b"\x7fELF\x02\x01\0\0\xff", 1, "not remarks");
    refuses(b"RMRK\x01\x08\0\0", 1, "bitstream2yaml");
    refuses("--- !ELF\nFileHeader: {}\n...\n", 1, "`!ELF` is not a kind of remark");
    refuses(llvms("hot").replace('\n', "\r"), 1, "CR alone");
}

#[test]
fn a_malformed_remark_is_refused_at_its_line() {
    let good = call("Missed", "f", 1, 1);
    for (from, to, line, cause) in [
        ("Name: Call\n", "", 1, "no `Name`"),
        ("Name: Call", "Name: [Call]", 3, "`Name` must be text"),
        ("Name: Call", "Name: a: b", 3, "bad YAML"),
        (", Column: 3", "", 4, "`File`, `Line` and `Column`"),
        ("Line: 1", "Line: -1", 4, "whole number"),
        ("Args:", "Hotness: 18446744073709551616\nArgs:", 6, "below 2^64"),
        ("Args: [", "Args: [x, ", 6, "list of `- key: value`"),
        ("Args:", "\0Args:", 1, "NUL"),
        ("Args:", "---\nArgs:", 6, "the end of the remark"),
    ] {
        refuses(good.clone() + &good.replace(from, to), 8 + line, cause);
    }
    refuses("--- !Missed\n...\n", 1, "no fields");
}

#[test]
fn limits_are_enforced() {
    let with = |field: &str| call("Missed", "f", 1, 1).replace("Args:", &format!("{field}\nArgs:"));
    let nested = |depth| with(&format!("Later: {}{}", "[".repeat(depth), "]".repeat(depth)));
    remarks(nested(32), &[]).exits(0);
    refuses(nested(33), 6, "more than 32 deep");
    refuses(nested(100_000), 6, "");
    refuses(with(&format!("Later:\n{}x", "- ".repeat(100_000))), 7, "more than 32 deep");
    refuses(with("A: &a [x, x]\nB: &b [*a, *a]"), 7, "aliases");
    refuses(with(&"x".repeat(17 << 20)), 6, "line is over the limit of 16 MiB");
    refuses(with(&("x".repeat(1 << 20) + "\n").repeat(17)), 1, "remark is over the limit of 16 MiB");
}

#[test]
fn the_first_fault_is_the_one_reported() {
    let sandbox = Sandbox::new();
    sandbox.write("a.opt.yaml", call("Missed", "f", 1, 1).repeat(600) + "--- !Missed\nPass: p\n...\n--- !Mis");
    sandbox.write("b.opt.yaml", "foreign");
    sandbox.run(&["remarks", "."]).exits(2).says("a.opt.yaml:4801: the remark has no `Name`");
}

#[test]
fn nothing_to_read_is_said() {
    let sandbox = Sandbox::new();
    sandbox.run(&["remarks", "."]).exits(2).says("no *.opt.yaml file");
    sandbox.run(&["remarks", "absent.yaml"]).exits(2).says("absent.yaml: ");
    remarks("", &[]).exits(0).prints("0 remarks").says("warning: standard input: no remarks in it");
}

#[test]
fn random_damage_gives_a_result_or_a_located_error() {
    const PIECES: &[u8] = b"\n\r\t\0 -.!:,'\"{}[]|>&*#%?\\\x1b\xff\xc3";
    let whole = (llvms("hot") + &llvms("multiline") + &llvms("wrap")).into_bytes();
    let mut random = fastrand::Rng::with_seed(1);
    let mut refused = 0;
    for _ in 0..150 {
        let mut bytes = whole.clone();
        let at = random.usize(..bytes.len() - 8);
        let noise: Vec<_> = (0..random.usize(..4)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
        bytes.splice(at..at + random.usize(..8), noise);
        let outcome = remarks(&bytes, &[]);
        if outcome.code == Some(0) {
            outcome.prints("24 remarks");
        } else {
            assert_eq!(outcome.exits(2).says("error: standard input:").stdout, "");
            refused += 1;
        }
    }
    assert!((20..140).contains(&refused), "{refused} were refused");
}
