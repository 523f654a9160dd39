//! Runs the check as part of this executable or, given the path of the shared library, in that.

use std::env;

use libloading::Library;

fn main() {
    // SAFETY: the path is that of this package's library.
    let library = env::args().nth(1).map(|path| unsafe { Library::new(path) }.unwrap());
    let check: extern "C" fn(bool) = match &library {
        // SAFETY: that is the function's type, and the library outlives the call.
        Some(library) => *unsafe { library.get(b"check_coroutines") }.unwrap(),
        None => coroutines::check_coroutines,
    };
    // There the planted fault adds one thread's offset to another's pointer, and so writes anywhere.
    let is_wild = cfg!(target_arch = "aarch64") && library.is_some();
    check(!is_wild);
}
