//! Why was a call not inlined? A remark says so, for each call.

use stats_runtime::remark;

const THRESHOLD: u32 = 225;

fn main() {
    for (callee, line, cost) in [("square", 3, 15), ("parse", 7, 400)] {
        if cost <= THRESHOLD {
            remark!(passed, pass: "inline", name: "Inlined", function: "main", loc: ("main.c", line, 10),
                "'{callee}' inlined");
        } else {
            remark!(missed, pass: "inline", name: "TooCostly", function: "main", loc: ("main.c", line, 10),
                "'{callee}' not inlined (cost={cost}, threshold={threshold})", threshold = THRESHOLD);
        }
    }
}
