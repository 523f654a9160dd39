//! A header, which each file that includes it may spell in another way.

use super::{call, csv};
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
