fn main() {
    stats_runtime::remark!(passed, pass: "inline", name: "Inlined", function: "main");
}
