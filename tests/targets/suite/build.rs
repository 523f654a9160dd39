fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(in_process_only)");
    println!("cargo::rustc-cfg=in_process_only");
}
