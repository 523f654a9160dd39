fn main() {
    let pass = "inline";
    println!("running {pass}");
    stats_runtime::remark!(passed, pass: pass, name: "Inlined", function: "main", "inlined");
}
