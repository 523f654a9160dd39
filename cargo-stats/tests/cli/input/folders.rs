use serde_json::json;

use super::{json, table};
use crate::support::Sandbox;

const REPORT: &str = "{\n\t\"g.N\": 1\n}\n";

#[test]
fn a_build_tree_gives_its_reports_and_nothing_else() {
    let sandbox = Sandbox::new();
    for name in ["a.stats", "deep/er/b.json", "C.JSON", "build.log", "odd.json/d.stats"] {
        sandbox.write(name, REPORT);
    }
    for name in [".1-2.json.partial", ".git/a.json", "._a.stats", "a.o", "a.opt.yaml", "compile_commands.json"] {
        sandbox.write(name, "{\n");
    }
    sandbox.write("CMakeCache.txt", "CMAKE_BUILD_TYPE:STRING=Release\n");
    sandbox.write("quiet.stderr", "");
    assert_eq!(json(sandbox.run(&["show", ".", "--format=json"])), json!({"g.N": 5}));
}

#[test]
fn one_bad_file_spoils_the_total_and_the_first_is_named() {
    for (name, content) in [("b.stats", ""), ("b.json", "[1"), ("b.log", &table("1 g - Row")[..220])] {
        let sandbox = Sandbox::new();
        sandbox.write("dir/a.stats", REPORT);
        sandbox.write(&format!("dir/{name}"), content);
        for index in 0..20 {
            sandbox.write(&format!("dir/c{index}.stats"), "{");
        }
        assert_eq!(sandbox.run(&["show", "dir"]).exits(2).says(&format!("{name}:")).stdout, "");
    }
}

#[test]
fn a_folder_without_reports_is_no_data() {
    let sandbox = Sandbox::new();
    sandbox.write("dir/a.o", "");
    sandbox.run(&["show", "dir"]).exits(2).says("dir: no data: found no report");
}

#[cfg(unix)]
#[test]
fn links_to_files_are_followed_and_links_to_folders_are_not() {
    let sandbox = Sandbox::new();
    let link = |to: &str, name: &str| std::os::unix::fs::symlink(to, sandbox.path().join(name)).unwrap();
    sandbox.write("outside", REPORT);
    sandbox.write("dir/run/a.stats", REPORT);
    link("run", "dir/latest");
    link("../outside", "dir/b.stats");
    assert_eq!(json(sandbox.run(&["show", "dir", "--format=json"])), json!({"g.N": 2}));
    assert_eq!(json(sandbox.run(&["show", "dir/latest", "--format=json"])), json!({"g.N": 1}));
    link("gone", "dir/c.stats");
    sandbox.run(&["show", "dir"]).exits(2).says("c.stats: ");
}

#[test]
fn json_of_other_kinds_gives_one_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("dir/a.stats", REPORT);
    for (index, other) in [r#"{"Scripts": ["x.cmake"]}"#, "[1]", "{\n  \"a\": {\n  }\n}\n", "null"].iter().enumerate() {
        sandbox.write(&format!("dir/b{index}.json"), other);
    }
    let outcome = sandbox.run(&["show", "dir", "--format=json"]).says("b0.json and 3 more: passed over");
    assert_eq!(outcome.stderr.lines().count(), 1);
    assert_eq!(json(outcome), json!({"g.N": 1}));

    sandbox.write("dir/c.json", r#"{"g.N": 1, "g.M": "many"}"#);
    sandbox.run(&["show", "dir"]).exits(2).says("c.json:1: ");
}
