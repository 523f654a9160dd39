//! The section in which this target's start-up constructors go, if it runs any.

use crate::data::choose;

/// `$d` is a dollar sign.
macro_rules! section {
    ($d:tt $($section:literal)?) => {
        pub const RUN_AT_START: bool = !<[&str]>::is_empty(&[$($section)?]);

        /// Calls a macro with one argument and the section's name.
        macro_rules! with_section {
            ($d callback:ident $d argument:tt) => { $d callback!($d argument $($section)?); };
        }
    };
}

choose! {
    if target_vendor = "apple" {
        section!($ "__DATA,__mod_init_func,mod_init_funcs");
    } else if target_os = "windows" {
        section!($ ".CRT$XCU");
    } else if all(unix, not(any(target_family = "wasm", target_os = "aix", target_os = "cygwin"))) {
        section!($ ".init_array");
    } else {
        // Firmware does not run constructors, and a WebAssembly library runs them again on every call.
        section!($);
    }
}
