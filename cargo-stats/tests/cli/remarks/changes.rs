//! `--base`.

use super::{call, llvms, rows, with_hotness};
use crate::support::{Outcome, Sandbox};

fn compare(base: &str, new: &str, flags: &[&str]) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.write("base/a.opt.yaml", base);
    sandbox.run_with_input(&[&["remarks", "-", "--base", "base"], flags].concat(), new)
}

#[track_caller]
fn changes(base: &[String], new: &[String]) -> Vec<String> {
    rows(compare(&base.concat(), &new.concat(), &["--format", "csv"]))
}

#[test]
fn lists_what_got_worse_then_what_got_better() {
    let base = [call("Passed", "f", 1, 10), call("Missed", "g", 2, 900), call("Missed", "h", 3, 900)];
    let new = [call("Missed", "f", 5, 400), call("Passed", "g", 6, 20), call("Missed", "h", 7, 901)];
    assert_eq!(
        changes(&base, &new),
        [
            "newly missed,inline,Call,main,0,1,,f costs 400,src/a.c:5:3,",
            "no longer passed,inline,Call,main,1,0,,f costs 10,src/a.c:1:3,",
            "newly passed,inline,Call,main,0,1,,g costs 20,src/a.c:6:3,",
            "no longer missed,inline,Call,main,1,0,,g costs 900,src/a.c:2:3,",
        ]
    );
    compare(&base.concat(), &new.concat(), &["--kind", "missed"])
        .exits(0)
        .prints("1 newly missed, 1 no longer missed.\nIn all: 2 → 2 missed.");
}

#[test]
fn moved_lines_folders_and_figures_are_no_change() {
    let base = llvms("coro") + &llvms("forced") + &llvms("hot");
    let new = (base.replace("Line: ", "Line: 1").replace("Column: ", "Column: 2").replace("File: ", "File: /other/"))
        .replace("'40'", "'4.8e+01'")
        .replace("300", "7");
    compare(&base, &new, &["--kind=passed,missed"])
        .exits(0)
        .prints("No change.\nIn all: 8 → 8 passed, 12 → 12 missed.");
}

#[test]
fn a_position_in_a_name_is_no_change() {
    let closure = |line| call("Missed", &format!("{{closure@a.rs:{line}:5: {line}:9}}"), line, 1);
    assert_eq!(changes(&[closure(3)], &[closure(40)]), [""; 0]);
}

#[test]
fn a_miss_that_moves_to_another_function_or_file_is_new() {
    let miss = call("Missed", "f", 1, 1);
    for (from, to) in [("main", "other"), ("a.c", "b.c")] {
        let found = changes(std::slice::from_ref(&miss), &[miss.replace(from, to)]);
        assert!(found[0].starts_with("newly missed") && found[0].contains(to), "{found:?}");
    }
}

#[test]
fn remarks_that_look_alike_are_counted() {
    let at = |lines: &[u32]| lines.iter().map(|line| call("Missed", "f", *line, 1)).collect::<Vec<_>>();
    assert_eq!(
        changes(&at(&[1, 2]), &at(&[9, 7, 8, 6])),
        [r#"newly missed,inline,Call,main,2,4,,f costs 1,"src/a.c:6:3, 7:3, 8:3, …","#]
    );
}

#[test]
fn the_hottest_comes_first() {
    let new = [with_hotness(&call("Missed", "cold", 1, 1), 2), with_hotness(&call("Missed", "hot", 2, 1), 900)];
    assert!(changes(&[call("Analysis", "f", 1, 1)], &new)[0].contains(",900,hot costs"));
}

#[test]
fn refuses_a_comparison_that_could_show_nothing() {
    Sandbox::new().run_with_input(&["remarks", "-", "--base", "-"], llvms("coro")).exits(2).says("both sides");
}

#[test]
fn names_are_demangled_and_lose_what_only_the_build_gave_them() {
    for (base, new, shown) in [
        ("_ZN4demo4grow17h0123456789abcdefE", "_ZN4demo4grow17hfedcba9876543210E.llvm.77", "demo::grow"),
        ("_RNvCs1aB_4demo4grow", "_RNvCs9zY_4demo4grow.12", "demo::grow"),
        ("_ZN4demo4growEi.llvm.1", "_ZN4demo4growEi.__uniq.8213.llvm.2", "demo::grow(int)"),
        ("grow.llvm.111", "grow.llvm.222", "grow"),
        ("_Zebra", "_Zebra", "_Zebra"),
    ] {
        let [base, new] = [base, new].map(|name| [call("Missed", name, 1, 1).replace("main", name)]);
        assert_eq!(changes(&base, &new), [""; 0]);
        let first = changes(&[call("Passed", "f", 1, 1)], &new).remove(0);
        assert_eq!(first, format!("newly missed,inline,Call,{shown},0,1,,{shown} costs 1,src/a.c:1:3,"));
    }
}

#[test]
fn analyses_are_compared_by_their_figures() {
    let base = [call("Analysis", "f", 1, 8), call("Analysis", "g", 2, 1), call("Analysis", "h", 3, 1)];
    let new = [call("Analysis", "f", 4, 2), call("Analysis", "g", 5, 1), call("Analysis", "i", 6, 1)];
    assert_eq!(
        changes(&base, &new),
        [
            "changed in analysis,inline,Call,main,8,2,,f costs 2,src/a.c:4:3,Cost",
            "new in analysis,inline,Call,main,0,1,,i costs 1,src/a.c:6:3,",
            "gone from analysis,inline,Call,main,1,0,,h costs 1,src/a.c:3:3,",
        ]
    );
    compare(&base.concat(), &new.concat(), &["--kind=analysis"]).exits(0).prints("Cost       8    2");
}
