fn main() {
    stats_runtime::remark!(passed, name: "Inlined", function: "main", "inlined");
}
