//! The window as a native thread-local.

/// Assembly that defines `{no_table}.window`, which starts as the address of the operand `no_table`.
///
/// Each object file that uses it has a definition, and the linker keeps one. A single one in this crate would not be
/// exported if the crate were part of a Rust `dylib`. As it is, code outside that `dylib` gets a window of its own,
/// which always leads to the cold path.
macro_rules! define_window {
    () => {
        concat!(
            ".ifndef {no_table}.window\n",
            ".pushsection .tdata.{no_table}.window,\"awTG\",%progbits,{no_table}.window,comdat\n",
            ".weak {no_table}.window\n",
            ".hidden {no_table}.window\n",
            ".balign 8\n",
            "{no_table}.window: .quad {no_table}\n",
            ".popsection\n",
            ".endif",
        )
    };
}
