//! A saved run knows the folders of its inputs, so each input is compared with itself, and never with a namesake.

use std::fs;

use super::files::{exec, inputs_of, process, sandbox};

#[test]
fn a_wider_folder_has_the_same_files_under_longer_names() {
    let sandbox = sandbox(&[("c/x/main", &process(&[("SPILLS", 100)])), ("c/main", &process(&[("SPILLS", 5)]))]);
    exec(&sandbox, "--each c/x --save s.toml").exits(0);
    sandbox.write("c/x/main", process(&[("SPILLS", 900)]));
    exec(&sandbox, "--each c --against s.toml").exits(1).prints("100 -> 900");
    exec(&sandbox, "--each 'c/m*' --save s.toml").exits(0);
    assert_eq!(inputs_of(&sandbox.read("s.toml")), ["main", "x/main"]);
    exec(&sandbox, "--each c --against s.toml").exits(1).prints("100 -> 900");
    exec(&sandbox, "--each c --save s.toml").exits(0);
    exec(&sandbox, "--each c --against s.toml --exact").exits(0).prints("over 2 cases");
}

#[test]
fn two_baselines_pair_their_files_whichever_has_the_wider_folder() {
    let sandbox = sandbox(&[("c/x/a", &process(&[("SPILLS", 10)])), ("c/a", &process(&[("SPILLS", 5)]))]);
    exec(&sandbox, "--each c/x --save narrow.toml").exits(0);
    sandbox.write("c/x/a", process(&[("SPILLS", 50)]));
    exec(&sandbox, "--each c --save wide.toml").exits(0);
    sandbox.line("check narrow.toml wide.toml").exits(1).prints("10 -> 50");
    sandbox.line("check wide.toml narrow.toml --accept '*'").exits(0).prints("50 -> 10");
    sandbox.line("show narrow.toml --save copy.toml").exits(0);
    assert_eq!(sandbox.read("copy.toml"), sandbox.read("narrow.toml"));
}

#[test]
fn an_input_that_still_exists_is_not_the_old_name_of_another() {
    let spills = process(&[("SPILLS", 50)]);
    let sandbox = sandbox(&[("c/a", &process(&[("SPILLS", 1)])), ("c/b", &spills), ("other/a", &spills)]);
    exec(&sandbox, "--each c --save s.toml").exits(0);
    sandbox.write("c/a2", &spills);
    exec(&sandbox, "--each 'c/a*' --against s.toml --save shard.json").exits(1);
    sandbox.line("check s.toml shard.json").exits(1).prints("gone");
    exec(&sandbox, "--each other --against s.toml").exits(1).says("and is compared with other/a");
    fs::remove_file(sandbox.path().join("c/b")).unwrap();
    sandbox.line("check s.toml shard.json").exits(0).prints("Renamed");
}

#[test]
fn a_saved_record_remembers_its_folder() {
    let spills = |count| process(&[("SPILLS", count)]);
    let sandbox = sandbox(&[("c/a", &spills(5)), ("c/x/a", &spills(10)), ("other/a", &spills(1))]);
    exec(&sandbox, "--each c --save ci/s.toml").exits(0);
    exec(&sandbox, "--each c/x --save narrow.toml").exits(0);
    let before = sandbox.read("ci/s.toml");
    for shard in ["shards/other.json", "shards/other.toml"] {
        exec(&sandbox, &format!("--each other --save {shard}")).exits(0);
        sandbox.line(&format!("show {shard} --save ci/s.toml")).exits(2).says("saving would replace it with");
        assert_eq!(sandbox.read("ci/s.toml"), before);
    }
    sandbox.write("c/x/a", spills(50));
    exec(&sandbox, "--each c --save wide.json").exits(0);
    sandbox.line("check narrow.toml wide.json").exits(1).prints("10 -> 50");
    exec(&sandbox, "--each c/x --save narrow.json").exits(0);
    sandbox.line("show narrow.json --save ci/s.toml").exits(0);
    assert_eq!(sandbox.read("ci/s.toml"), before.replace("= 10", "= 50"));
}

#[test]
fn a_file_is_one_input_whichever_folder_its_shard_or_a_copied_baseline_starts_from() {
    let spills = |count| process(&[("SPILLS", count)]);
    let sandbox = sandbox(&[("c/b", &spills(1)), ("c/x/a", &spills(9))]);
    exec(&sandbox, "--each c/x --save s.toml").exits(0);
    exec(&sandbox, "--each c/x --save shards/1.json").exits(0);
    exec(&sandbox, "--each 'c/b*' --save shards/2.json").exits(0);
    sandbox.line("check s.toml shards").exits(0);
    exec(&sandbox, "--each c --save shards/2.json").exits(0);
    for line in ["check s.toml shards", "show shards --save all.toml"] {
        sandbox.line(line).exits(2).says("the input `x/a` is in both");
    }

    sandbox.write("old/s.toml", sandbox.read("s.toml"));
    sandbox.write("c/a", spills(1));
    sandbox.write("c/x/a", spills(19));
    exec(&sandbox, "--each c --against old/s.toml").exits(1).prints("9 -> 19");
}

#[test]
fn a_namesake_does_not_stand_in_for_a_folder_that_was_not_run() {
    let spills = |count| process(&[("SPILLS", count)]);
    let sandbox = sandbox(&[("x86/add", &spills(100)), ("arm/mul", &spills(1))]);
    exec(&sandbox, "--each x86 --each arm --save s.toml").exits(0);
    sandbox.write("arm/add", spills(90));
    exec(&sandbox, "--each arm --against s.toml --save arm.json").exits(2).says("another file of its name");
    fs::remove_dir_all(sandbox.path().join("x86")).unwrap();
    sandbox.line("check s.toml arm.json").exits(0);
    fs::remove_dir_all(sandbox.path().join("arm")).unwrap();
    sandbox.line("check s.toml arm.json").exits(2);
    sandbox.line("show arm.json --save s.toml").exits(2).says("without the corpus");
}

#[test]
fn no_input_passes_by_comparison_with_another_file_of_its_name() {
    let spills = |count| process(&[("SPILLS", count)]);
    let sandbox = sandbox(&[("c/x/a", &spills(100)), ("c/y/a", &spills(50)), ("copy/a", &spills(100))]);
    for (folder, file) in [("c/x", "x.json"), ("c/x", "ci/x.toml"), ("c/y", "y.json"), ("copy", "copy.json")] {
        exec(&sandbox, &format!("--each {folder} --save {file}")).exits(0);
    }
    sandbox.line("check x.json copy.json").exits(0);
    sandbox.line("check x.json y.json").exits(2).says("y/a differ");
    sandbox.line("check x.json y.json --allow-lost").exits(0);
    sandbox.line("check ci/x.toml ci").exits(2).says("compared with itself");
    sandbox.write("old.toml", sandbox.read("ci/x.toml"));
    sandbox.write("c/a", spills(10));
    sandbox.write("c/x/a", spills(900));
    exec(&sandbox, "--each c --against old.toml").exits(2).says("`x/a` may be from the base's folder");
}
