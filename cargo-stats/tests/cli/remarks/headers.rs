//! A header, which each file that includes it may spell in another way.

use super::{call, csv, rows};
use crate::support::Sandbox;

fn miss(file: &str, line: u32) -> String {
    call("Missed", "f", line, 1).replace("src/a.c", file)
}

#[test]
fn a_path_has_one_spelling() {
    for (written, shown) in [
        ("a/../inc/x.h", "inc/x.h"),
        ("./inc/./x.h", "inc/x.h"),
        ("inc//x.h", "inc/x.h"),
        ("a/b/../../../../inc/x.h", "../../inc/x.h"),
        ("/../usr/bin/../inc/x.h", "/usr/inc/x.h"),
        (r"a\..\inc/x.h", "inc/x.h"),
        (r"C:\a\..\..\x.h", "C:/x.h"),
        (r"\\server\share\a\..\x.h", "//server/share/x.h"),
        ("..a/b../.../x.h", "..a/b../.../x.h"),
        ("<stdin>", "<stdin>"),
    ] {
        assert_eq!(csv(miss(written, 1)), [format!("missed,inline,Call,{{Callee}} costs {{Cost}},1,,{shown}:1:3")]);
    }
}

#[test]
fn the_source_is_shown_once() {
    let sandbox = Sandbox::new();
    sandbox.write("inc/x.h", "return f();\n");
    sandbox.write("a.opt.yaml", miss("a/../inc/x.h", 1));
    sandbox.write("b.opt.yaml", miss("b/../inc/x.h", 1));
    sandbox.line("remarks . --source").exits(0).prints("2 remarks in 1 source file.").prints("return f();");
}

/// Each text is a file of remarks.
fn changes(base: &[&str], new: &[&str]) -> Vec<String> {
    let sandbox = Sandbox::new();
    for (side, files) in [("base", base), ("new", new)] {
        for (number, text) in files.iter().enumerate() {
            sandbox.write(&format!("{side}/{number}.opt.yaml"), text);
        }
    }
    rows(sandbox.line("remarks new --base base --format csv"))
}

#[test]
fn an_includer_that_comes_or_goes_is_no_change() {
    for kind in ["Missed", "Passed", "Analysis"] {
        let [a, b] = ["a/../inc/x.h", "b/../inc/x.h"].map(|file| miss(file, 1).replace("Missed", kind));
        assert_eq!(changes(&[&a], &[&a, &b]), [""; 0]);
        assert_eq!(changes(&[&a, &b], &[&b]), [""; 0]);
    }
}

#[test]
fn a_miss_that_is_not_just_another_includers_is_new() {
    let first = miss("a/../inc/x.h", 1);
    for (second, places) in [
        (miss("b/../inc/x.h", 2), r#""inc/x.h:1:3, 2:3""#),
        (miss("other/x.h", 1), r#""inc/x.h:1:3, other/x.h:1:3""#),
        (miss("b/../inc/x.h", 1).repeat(2), "inc/x.h:1:3"),
    ] {
        let expected = format!("newly missed,inline,Call,main,1,2,,f costs 1,{places},");
        assert_eq!(changes(&[&first], &[&first, &second]), [expected]);
    }
    let nowhere = "--- !Missed\nPass: inline\nName: Call\nFunction: main\n...\n";
    assert_eq!(changes(&[nowhere], &[nowhere, nowhere]), ["newly missed,inline,Call,main,1,2,,,,"]);
}
