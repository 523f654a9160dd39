//! The host of `crates/plugin`.

use std::ffi::{CString, c_void};
use std::sync::{Barrier, OnceLock};
use std::{mem, thread};

fn open(path: &str, flags: libc::c_int) -> *mut c_void {
    let path = CString::new(path).unwrap();
    unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_NOW | flags) }
}

fn load(path: &str) -> (*mut c_void, extern "C" fn()) {
    let library = open(path, 0);
    assert!(!library.is_null());
    (library, unsafe { mem::transmute::<*mut c_void, extern "C" fn()>(libc::dlsym(library, c"work".as_ptr())) })
}

/// Three calls: in this thread, in one that ends before the library is unloaded, and in one that ends after.
pub fn load_and_unload(path: &str) {
    let (library, work) = load(path);
    work();
    thread::spawn(move || work()).join().unwrap();
    let step = Barrier::new(2);
    thread::scope(|threads| {
        let survivor = threads.spawn(|| {
            work();
            step.wait();
            step.wait();
        });
        step.wait();
        assert_eq!(unsafe { libc::dlclose(library) }, 0);
        step.wait();
        survivor.join().unwrap();
    });
    assert!(open(path, libc::RTLD_NOLOAD).is_null(), "the library is still loaded");
}

/// Two calls: now, and from an exit hook that is older than the library.
pub fn keep(path: &str) {
    static WORK: OnceLock<extern "C" fn()> = OnceLock::new();
    extern "C" fn work() {
        WORK.get().unwrap()();
    }
    unsafe { libc::atexit(work) };
    WORK.set(load(path).1).unwrap();
    work();
}

/// One call, in this thread. Prints the size of the address space afterwards, in pages.
pub fn use_once(path: &str) {
    let (library, work) = load(path);
    work();
    assert_eq!(unsafe { libc::dlclose(library) }, 0);
    println!("{}", std::fs::read_to_string("/proc/self/statm").unwrap().split(' ').next().unwrap());
}
