//! What is gone, beside something new with exactly its values, was renamed.

use crate::support::{Outcome, Sandbox};

/// ` / ` separates the rows of each side.
fn check(base: &str, new: &str, flags: &str) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.write("base.csv", super::files::csv(base));
    sandbox.write("new.csv", super::files::csv(new));
    sandbox.write("rules.toml", "[[rule]]\npattern = 'old'\nignore = true");
    sandbox.line(&format!("check base.csv new.csv {flags}"))
}

const BASE: &str = "test,size,spills / a,10,0 / b,20,3";

#[test]
fn a_rename_is_shown_and_is_no_loss() {
    for (new, renames) in [
        ("test,size,stores / a,10,0 / b,20,3", "spills to stores."),
        ("test,size,spills / a,10,0 / z,20,3", "the input b to z."),
        ("test,size,stores / a,10,0 / z,20,3", "the input b to z and spills to stores."),
    ] {
        check(BASE, new, "--lower .").exits(0).prints(&format!("Renamed, with the same values: {renames}"));
    }
}

#[test]
fn a_rename_hides_no_change_of_value() {
    for new in [
        "test,size,stores / a,10,0 / b,20,4",
        // The total is the same.
        "test,size,stores / a,10,3 / b,20,0",
        "test,size,spills / a,10,0 / z,21,3",
        "test,size,spills / a,10,0 / z,19,3",
        "test,size,stores / a,10,0 / z,20,4",
        "test,size,spills / a,10,0 / z,20,",
    ] {
        assert!(!check(BASE, new, "--lower . --tolerance 50%").exits(1).stdout.contains("Renamed"), "{new}");
    }
}

#[test]
fn zeros_and_twins_prove_nothing() {
    check("test,size,spills / a,1,0 / b,0,0", "test,size,stores / a,1,0 / b,0,0", "--lower .").exits(1);
    check("test,size / a,1 / b,0", "test,size / a,1 / z,0", "--lower .").exits(1);
    check("test,size / a,1 / b,5 / c,5", "test,size / a,1 / z,5", "--lower .").exits(1).prints("2 inputs are gone");
    check("test,size / a,1 / b,5 / c,5", "test,size / a,1 / y,5 / z,5", "--lower .").exits(0);
}

#[test]
fn a_name_that_would_not_be_judged_is_no_rename() {
    check(BASE, "test,size,other / a,10,0 / b,20,3", "--lower size|spills").exits(1);
    check(BASE, "test,size,old / a,10,0 / b,20,3", "--lower . --rules rules.toml").exits(1);
}

#[test]
fn a_count_that_llvm_leaves_out_has_fallen_to_zero() {
    let sandbox = Sandbox::new();
    sandbox.write("base.stats", r#"{"a.NumAll": 9, "a.NumFolded": 3}"#);
    sandbox.write("new.stats", r#"{"a.NumAll": 9, "a.NumMissed": 3}"#);
    sandbox.line("check base.stats new.stats --higher Num").exits(1);
}

#[cfg(unix)]
#[test]
fn without_the_corpus_a_missing_shard_is_not_taken_for_a_rename() {
    use super::files::{exec, process, sandbox};

    let sandbox = sandbox(&[("c/a", &process(&[("FOLDS", 10)])), ("c/b", &process(&[("FOLDS", 1)]))]);
    exec(&sandbox, "--each c --save base.toml").exits(0);
    std::fs::rename(sandbox.path().join("c/b"), sandbox.path().join("c/z")).unwrap();
    exec(&sandbox, "--each c --save shards/1.json").exits(0);
    sandbox.line("check base.toml shards").exits(0).prints("the input b to z");
    std::fs::remove_dir_all(sandbox.path().join("c")).unwrap();
    sandbox.line("check base.toml shards").exits(1).prints("is gone");
    sandbox.line("check base.toml shards/1.json").exits(1);
}

#[test]
fn nor_is_a_missing_shard_of_inputs_that_are_no_files() {
    let sandbox = Sandbox::new();
    sandbox.write("base.csv", "test,size\na,1\nb,5\n");
    sandbox.write("shards/1.csv", "test,size\na,1\nz,5\n");
    sandbox.line("check base.csv shards --lower size").exits(1).prints("is gone");
    sandbox.line("check base.csv shards/1.csv --lower size").exits(0);
}
