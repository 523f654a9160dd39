fn main() {
    stats_runtime::remark!(pass: "inline", name: "Inlined", function: "main", "inlined");
}
