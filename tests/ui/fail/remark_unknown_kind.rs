fn main() {
    stats_runtime::remark!(failed, pass: "inline", name: "Inlined", function: "main", "inlined");
}
