//! Turns each `NAME.case.tsv` into a match arm that declares its statics and performs its operations.

use std::collections::HashMap;
use std::path::Path;
use std::{env, fs};

const FIXTURES: &str = "../../fixtures/llvm/stats";

fn main() {
    println!("cargo::rerun-if-changed={FIXTURES}");
    let mut arms = String::new();
    for entry in fs::read_dir(FIXTURES).unwrap() {
        let path = entry.unwrap().path();
        let file_name = path.file_name().unwrap().to_str().unwrap();
        if let Some(case) = file_name.strip_suffix(".case.tsv") {
            let body = replay(&fs::read_to_string(&path).unwrap());
            arms += &format!("{case:?} => {{\n{body}}}\n");
        }
    }
    let source =
        format!("fn replay(case: &str) {{ match case {{\n{arms} _ => panic!(\"unknown case `{{case}}`\"), }} }}");
    let out = env::var_os("OUT_DIR").unwrap();
    fs::write(Path::new(&out).join("replay.rs"), source).unwrap();
}

fn replay(table: &str) -> String {
    let mut body = String::new();
    let mut statics = HashMap::new();
    for row in table.lines().skip(1) {
        let fields: Vec<_> = row.split('\t').collect();
        let [group, name, desc, operation, value] = fields[..] else {
            panic!("not five fields: {row:?}");
        };
        if operation == "reset" {
            body += "stats_runtime::reset();\n";
            continue;
        }
        let fresh = format!("STATISTIC_{}", statics.len());
        let ident = statics.entry((group, name)).or_insert_with(|| {
            let kind = if operation == "max" { "Max" } else { "Counter" };
            body += &format!(
                "#[stats_runtime::statistic(group = {group:?}, name = {name:?}, desc = {desc:?})]\n\
                 static {fresh}: stats_runtime::{kind};\n"
            );
            fresh
        });
        body += &match operation {
            "declare" => format!("let _ = &{ident};\n"),
            "inc" => format!("{ident}.inc();\n"),
            "add" => format!("{ident}.add({value}_u64);\n"),
            "max" => format!("{ident}.update({value}_u64);\n"),
            _ => panic!("unknown operation: {row:?}"),
        };
    }
    body
}
