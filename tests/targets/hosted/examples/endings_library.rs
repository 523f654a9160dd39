//! The program `endings` as a shared library, for `.ci/wine`.

include!("../src/bin/endings.rs");

#[unsafe(no_mangle)]
pub extern "C" fn run() {
    main();
}
