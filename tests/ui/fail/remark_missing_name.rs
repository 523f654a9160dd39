fn main() {
    stats_runtime::remark!(passed, pass: "inline", function: "main", "inlined");
}
