//! Numbers from programs that do not use the library, and files as inputs.

use crate::collect::project::Project;
use crate::support::{Outcome, Sandbox};

fn check(extension: &str, base: &str, new: &str, flags: &str) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.write(&format!("base.{extension}"), base);
    sandbox.write(&format!("new.{extension}"), new);
    sandbox.line(&format!("check base.{extension} new.{extension} {flags}"))
}

fn show(text: &str) -> Outcome {
    Sandbox::new().run_with_input(&["show", "-", "--cases", "--format=csv"], text)
}

#[test]
fn each_shape_is_judged() {
    for (extension, shape, key) in [
        ("json", r#"{"size": N}"#, "size"),
        ("json", r#"{"all.files": 3, "size": N}"#, "size"),
        ("json", r#"{"out": {"js": {"size": N}}, "other": null}"#, "out.js.size"),
        ("json", r#"[{"name": "Output size", "value": N, "unit": "kB", "extra": "x"}]"#, "Output%20size"),
        ("csv", "input,size\na,N\nb,1\n", "size@a"),
        ("csv", "size,gzip\nN,1\n", "size"),
        ("csv", "size\nN\n", "size"),
        ("csv", "benchmark,allocator,size\nparse,libc,N\nparse,mimalloc,1\n", "size@parse/libc"),
        ("json", r#"{"size": "N"}"#, "size"),
    ] {
        let with = |number| shape.replace('N', number);
        check(extension, &with("2"), &with("1.5"), "--lower size").exits(0);
        check(extension, &with("2"), &with("2.5"), "--lower size --full")
            .exits(1)
            .prints(&format!("Stats-Accept: {key}=0.5\n"));
    }
}

#[test]
fn a_number_that_is_missing_or_in_another_unit_is_no_gain() {
    check("json", r#"{"size": 2, "n": 1}"#, r#"{"n": 1}"#, "--lower size").exits(1).prints("no longer declared");
    let list = |unit| format!(r#"[{{"name": "size", "value": 2, "unit": "{unit}"}}]"#);
    check("json", &list("B"), &list("kB"), "--lower size").exits(1).prints("its unit was B, and is now kB");
    let (empty, zero, five) = ("input,size\na,\nb,1\n", "input,size\na,0\nb,1\n", "input,size\na,5\nb,1\n");
    check("csv", five, empty, "--lower size").exits(1).prints("no longer has a value in a");
    check("csv", five, zero, "--lower size").exits(0);
    check("csv", empty, five, "--lower size").exits(0);
    check("csv", zero, five, "--lower size").exits(1);
}

#[test]
fn csv_reads_as_people_save_it() {
    let clean = show("input,size,n\n\"a, b\",1.5,2\nc,3,\n").exits(0).stdout;
    for saved in [
        "\u{feff}input,size,n\r\n\"a, b\",1.5,2\r\n\r\nc,3,\r\n,,\r\n",
        "input\tsize\tn\na, b\t1.5\t2\nc\t3\t",
        "Sizes;;\n\ninput;size;n\na, b;1,5;2\nc; 3 ;\n",
        "input,size,n,\n\"a, b\",1.5,2,\nc,3,,\n",
    ] {
        assert_eq!(show(saved).exits(0).stdout, clean, "{saved}");
    }
    assert_eq!(show("input;n\na;1,5\nb;1,200\n").exits(0).stdout, show("input,n\na,1.5\nb,1.2\n").stdout);
    assert_eq!(show("input;n\na;1,5\nb;2,5\n").exits(0).stdout, show("input,n\na,1.5\nb,2.5\n").stdout);
}

#[test]
fn what_is_no_number_is_named() {
    for (extension, text, why) in [
        ("csv", "input,size\na,1\nb,12 kB\n", ":3: in the row `b` and the column `size`, `12 kB` is no number"),
        ("csv", "size,gzip\nNaN,4\n", "the column `size`, `NaN` is no number"),
        ("csv", "size\n-\n900\n", "the column `size`, `-` is no number"),
        ("csv", "input,size\na,1\na,2\n", ":3: the row `a` needs a name of its own"),
        ("csv", "input,size,size\na,1,2\n", "the column `size` is there twice"),
        ("csv", "input,size,n\na,1,2\nb,1\n", "has 2 cells"),
        ("csv", "input;size\na;1.200\n", "a dot may separate thousands"),
        ("csv", "input;size\na;999\nb;1,200\n", "its comma may separate thousands"),
        ("json", r#"{"error": 1e-12}"#, "below a billionth"),
        ("csv", "a,1\nb,2\n", "expected a row of headings"),
        ("json", r#"{"size": 1, "out": {"name": "a"}}"#, "`out.name` is `\"a\"`, which is no number"),
        ("json", r#"{"size": NaN}"#, "at `\"size\": NaN"),
        ("json", "{\n  \"size\": 1,\n}", ":3: malformed JSON: trailing comma"),
        ("json", r#"{"results": [{"command": "ls", "mean": 0.1}]}"#, "`results` is `[{"),
        (
            "csv",
            "0.52,msec,task-clock,522701,100.00,0.465,CPUs utilized\n0,,faults,522701,100.00,0.0,/sec\n",
            "`0.52` is a number",
        ),
        ("json", r#"[{"name": "a", "value": 1}, {"name": "a", "value": 2}]"#, "`a` is there twice"),
        ("json", r#"[{"format": "1", "generator": {"name": "GNU C17", "pkgversion": "x"}}, [], []]"#, "GCC's"),
        ("opt-record.json.gz", "\x1f", "GCC's optimization records"),
        ("txt", "ast-stats POST EXPANSION AST STATS: a\nast-stats Total 48\n", "rustc's -Zinput-stats"),
    ] {
        check(extension, text, text, "--exact").exits(2).says(why);
    }
}

#[test]
fn a_folder_of_plain_numbers_is_read() {
    let sandbox = Sandbox::new();
    for (side, gas) in [("base", 100), ("new", 120)] {
        sandbox.write(&format!("{side}/gas/Pool.json"), format!(r#"{{"swap": "{gas}"}}"#));
        sandbox.write(&format!("{side}/gas/Token.json"), r#"{"mint": "7"}"#);
        sandbox.write(&format!("{side}/gas/Cargo.toml"), "[package]");
        sandbox.write(&format!("{side}/shards/1.csv"), format!("test,gas\na,{gas}\n"));
        sandbox.write(&format!("{side}/shards/2.csv"), "test,gas\nb,7\n");
    }
    for folder in ["gas", "shards"] {
        sandbox.line(&format!("check base/{folder} new/{folder} --lower .")).exits(1).prints("100 -> 120");
        sandbox.line(&format!("check base/{folder} base/{folder} --lower .")).exits(0);
    }
}

#[cfg(unix)]
#[test]
fn a_workload_may_write_an_object_on_each_line() {
    let sandbox = Sandbox::new();
    sandbox.write("out", "{\"size\": 1}\n{\"size\": 2}\n");
    for name in ["n.json", "n.jsonl"] {
        sandbox.line(&format!("exec --format csv -- sh -c 'cp out $RUST_STATS_DIR/{name}'")).exits(0).prints(",3,size");
    }
}

#[test]
fn a_program_without_the_library_gets_the_whole_gate() {
    let project = Project::empty();
    let main = |factor| {
        let size = format!("std::fs::read(std::env::args().nth(1).unwrap()).unwrap().len() * {factor}");
        let file = r#"std::env::var("RUST_STATS_DIR").unwrap() + "/n.json""#;
        project.write(
            "src/main.rs",
            &format!(r#"fn main() {{ std::fs::write({file}, format!("{{{{\"size\": {{}}}}}}", {size})).unwrap() }}"#),
        );
    };
    project.package("", "app", "");
    project.write("corpus/a", "abc");
    main(1);
    project.commit();
    main(2);
    project.run("run --against HEAD --each corpus --lower size -- {}").exits(1).prints("Stats-Accept: size@a=3\n");
}

#[test]
fn a_group_names_files_whose_names_differ_between_runs() {
    let sandbox = Sandbox::new();
    for (side, run, counts) in [("base", 1, [5, 5]), ("new", 2, [9, 1])] {
        for (file, count) in ["a", "b"].into_iter().zip(counts) {
            let name = format!(
                "{side}/stats-170000000000000{run}-swift-frontend-App-{file}.swift-TRIPLE-o-Onone-11{run}.json"
            );
            sandbox.write(&name, format!(r#"{{"Sema.NumDecls": {count}}}"#));
        }
    }
    sandbox.line("check base new --lower Decls --by-file").exits(1).says("--by-file=");
    let gate = |pattern| sandbox.line(&format!("check --by-file='{pattern}' base new --lower Decls --full"));
    gate(r"App-(.*\.swift)").exits(1).prints("Stats-Accept: Sema.NumDecls@a.swift=4\n");
    gate(r"App-(a)").exits(2).says("finds no name in");
    gate("App").exits(2).says("in parentheses");
}

#[test]
fn an_empty_report_is_an_input_on_which_nothing_fired() {
    let sandbox = Sandbox::new();
    for (name, text) in
        [("base/a", r#"{"g.N": 5}"#), ("base/b", "{\n\n}\n"), ("new/a", r#"{"g.N": 1}"#), ("new/b", r#"{"g.N": 1}"#)]
    {
        sandbox.write(&format!("{name}.stats"), text);
    }
    sandbox.line("check base new --by-file --lower N --full").exits(1).prints("g.N@b.stats=1");
}

#[test]
fn by_file_hides_no_input_of_a_saved_run() {
    let sandbox = Sandbox::new();
    sandbox.write("files/a.json", r#"{"g.N": 1}"#);
    sandbox.write("files/b.json", r#"{"g.N": 2}"#);
    sandbox.line("show files --by-file --save runs/all.json").exits(0);
    sandbox.line("check runs/all.json files --by-file --lower N").exits(0);
    sandbox.line("check runs runs --by-file --lower N").exits(2).says("inputs of its own");
}
