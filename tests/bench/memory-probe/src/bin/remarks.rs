//! Writes a million remarks to the file named, and prints the growth of resident memory in bytes.

use std::{env, fs};

use memory_probe::growth_during;
use stats_runtime::{remark, remarks};

const WARM_UP: usize = 1000;
const REMARKS: usize = 1_000_000;

fn emit(count: usize) {
    for cost in 0..count {
        remark!(missed, pass: "inline", name: "TooCostly", function: "f", "not inlined (cost={cost})");
    }
}

fn main() {
    let path = env::args().nth(1).expect("name a file to write");
    remarks::to_file(&path);
    growth_during(|| emit(WARM_UP));
    println!("{}", growth_during(|| emit(REMARKS)));
    stats_runtime::flush();
    let written = fs::read_to_string(path).expect("the file should exist").matches("--- !Missed").count();
    assert_eq!(written, WARM_UP + REMARKS, "remarks were lost");
}
