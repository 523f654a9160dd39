//! The runtime's *image*: the executable or shared library that has this copy of it.
//!
//! What is in that image lasts as long as the runtime does. If the runtime is in a Rust `dylib`, the statics, strings and
//! code of its users are in other images, and any of those may be a plugin that is unloaded.

use core::ops::Range;
use core::ptr;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

static START: AtomicUsize = AtomicUsize::new(0);
/// Zero until the image has been looked for.
static LENGTH: AtomicUsize = AtomicUsize::new(0);

/// Whether something is in the runtime's own image. It neither allocates nor, after the first call, waits.
#[inline]
pub fn has<T>(it: *const T) -> bool {
    let length = match LENGTH.load(Acquire) {
        0 => remember(),
        length => length,
    };
    it.addr().wrapping_sub(START.load(Relaxed)) < length
}

/// Whether the runtime is in the program itself, which is never unloaded. Only Linux can say no.
#[cfg(unix)]
pub fn is_the_executable() -> bool {
    #[cfg(all(target_os = "linux", not(miri)))]
    // SAFETY: it has no precondition. The result is the address at which the program starts.
    return has(ptr::without_provenance::<u8>(unsafe { libc::getauxval(libc::AT_ENTRY) } as usize));
    #[cfg(not(all(target_os = "linux", not(miri))))]
    true
}

/// Finds the image, and returns its length. Threads that race here all store the same values.
#[cold]
fn remember() -> usize {
    let addresses = find(ptr::from_ref(&START).addr()).unwrap_or(0..usize::MAX);
    START.store(addresses.start, Relaxed);
    LENGTH.store(addresses.len(), Release);
    addresses.len()
}

crate::data::choose! {
    if all(not(miri), any(target_os = "linux", target_os = "android", target_os = "freebsd", target_os = "netbsd")) {
        fn find(inside: usize) -> Option<Range<usize>> {
            use core::ffi::{c_int, c_void};

            /// Stops at the image that has the start of `found`, and makes `found` all of that image.
            unsafe extern "C" fn visit(image: *mut libc::dl_phdr_info, _: usize, found: *mut c_void) -> c_int {
                // SAFETY: the loader passes an image and its headers, which last for this call, and what `find` gave it.
                let (base, headers, found) = unsafe {
                    let libc::dl_phdr_info { dlpi_addr, dlpi_phdr, dlpi_phnum, .. } = *image;
                    if dlpi_phdr.is_null() {
                        return 0;
                    }
                    (dlpi_addr as usize, core::slice::from_raw_parts(dlpi_phdr, dlpi_phnum as usize), &mut *found.cast::<Range<usize>>())
                };
                // ELF lists the segments that are loaded in order of address.
                let mut segments = headers.iter().filter(|header| header.p_type == libc::PT_LOAD);
                let Some(first) = segments.next() else { return 0 };
                let last = segments.next_back().unwrap_or(first);
                let addresses = base.wrapping_add(first.p_vaddr as usize)..base.wrapping_add((last.p_vaddr + last.p_memsz) as usize);
                let is_ours = addresses.contains(&found.start);
                if is_ours {
                    *found = addresses;
                }
                is_ours.into()
            }
            let mut found = inside..inside;
            // SAFETY: `visit` takes a range, and keeps nothing after the call.
            (unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut found).cast()) } != 0).then_some(found)
        }
    } else if all(not(miri), target_vendor = "apple") {
        fn find(inside: usize) -> Option<Range<usize>> {
            unsafe extern "C" {
                /// The linker puts it at the header of each image.
                static __dso_handle: u8;
                fn getsegmentdata(header: *const u8, name: *const core::ffi::c_char, size: *mut core::ffi::c_ulong) -> *const u8;
            }
            let header = &raw const __dso_handle;
            // SAFETY: it is given a header, a C string, and a place for the size. The linker's own segment is the last.
            let end = unsafe { getsegmentdata(header, c"__LINKEDIT".as_ptr(), &mut 0) };
            Some(header.addr()..end.addr()).filter(|addresses| addresses.contains(&inside))
        }
    } else if all(not(miri), windows) {
        fn find(inside: usize) -> Option<Range<usize>> {
            const UNCHANGED_COUNT: u32 = 2;
            /// In the PE format: where the first header says that the second starts, and where that has the image's size.
            const OFFSETS: [usize; 2] = [0x3c, 0x50];
            let start = windows::module_at(inside, UNCHANGED_COUNT)?;
            // SAFETY: a module's handle is the address of its headers, which stay mapped while this code of it runs.
            let size = unsafe {
                let field = |offset| start.add(offset).cast::<u32>().read_unaligned() as usize;
                field(field(OFFSETS[0]) + OFFSETS[1])
            };
            Some(start.addr()..start.addr() + size)
        }
    } else {
        /// No plugin is unloaded here.
        fn find(_: usize) -> Option<Range<usize>> {
            None
        }
    }
}

/// Keeps the image that has some code loaded for good, since the runtime is going to call that code and cannot copy it.
pub fn keep_loaded(code: *const ()) {
    if has(code) {
        return;
    }
    #[cfg(all(not(miri), windows))]
    {
        const PIN: u32 = 1;
        windows::module_at(code.addr(), PIN);
    }
    #[cfg(all(
        not(miri),
        any(
            target_os = "linux",
            target_os = "android",
            target_os = "freebsd",
            target_os = "netbsd",
            target_vendor = "apple"
        )
    ))]
    // SAFETY: `dladdr` takes any address, and on success gives a name that lasts while the caller's image is loaded.
    // With `RTLD_NOLOAD`, `dlopen` runs no code of any library. Its handle is never closed.
    unsafe {
        let mut image: libc::Dl_info = core::mem::zeroed();
        if libc::dladdr(code.cast(), &raw mut image) != 0 {
            libc::dlopen(image.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE);
        }
    }
}

#[cfg(all(not(miri), windows))]
mod windows {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleExW(flags: u32, address: usize, module: *mut *const u8) -> i32;
    }

    pub fn module_at(address: usize, flags: u32) -> Option<*const u8> {
        const FROM_ADDRESS: u32 = 4;
        let mut module = core::ptr::null();
        // SAFETY: with this flag it takes any address, and reads nothing there. `module` is a place for the result.
        (unsafe { GetModuleHandleExW(flags | FROM_ADDRESS, address, &raw mut module) } != 0).then_some(module)
    }
}
