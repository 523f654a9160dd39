//! The initializer of a live static, and the start-up constructor that registers it before it is ever touched.
//!
//! There is one constructor for each statistic, because that is what survives every linker and LTO mode. A named
//! section with start and stop symbols loses entries.

#![allow(unsafe_code)]

/// Defines `__stats_constructors!` for this target. The choice is made here because a `cfg` in the expansion would
/// be evaluated, and linted, in the user's crate.
#[rustfmt::skip]
macro_rules! in_section {
    ($d:tt $section:literal) => {
        pub const RUN_AT_START: bool = true;

        #[doc(hidden)]
        #[macro_export]
        macro_rules! __stats_constructors {
            ($d count:expr, $d body:expr) => {
                #[used]
                #[unsafe(link_section = $section)]
                static __STATS_CONSTRUCTORS: [extern "C" fn(); $d count] = {
                    extern "C" fn __stats_constructor() {
                        $d body
                    }
                    [__stats_constructor; $d count]
                };
            };
        }
    };
}

crate::switch::choose! {
    if target_vendor = "apple" {
        in_section!($ "__DATA,__mod_init_func,mod_init_funcs");
    } else if target_os = "windows" {
        in_section!($ ".CRT$XCU");
    } else if all(unix, not(any(target_family = "wasm", target_os = "aix", target_os = "cygwin"))) {
        in_section!($ ".init_array");
    } else {
        // Firmware does not run constructors, and a WebAssembly library runs them again on every call.
        pub const RUN_AT_START: bool = false;

        #[doc(hidden)]
        #[macro_export]
        macro_rules! __stats_constructors {
            ($count:expr, $body:expr) => {};
        }
    }
}

// A program with no statistics still owes its report and its remarks, which are live whenever statistics are.
#[cfg(feature = "std")]
__stats_constructors!(crate::switch::REMARKS as usize, {
    if crate::ENABLED {
        super::report::from_env();
    }
    super::remarks::start();
});

/// When statistics are on.
#[doc(hidden)]
#[macro_export]
macro_rules! __stats_all_live_initializer {
    ($this:ident, $kind:ty, $meta:expr $(, $constructors:expr)?) => {{
        $crate::__stats_constructors!(
            1 $(* $constructors)?,
            $crate::__private::register(<$kind as $crate::__private::Declare>::BLUEPRINT, &$this)
        );
        $crate::__private::site(
            <$kind as $crate::__private::Declare>::BLUEPRINT,
            &$this,
            $crate::__stats_words!($kind),
            $meta,
        )
    }};
}
pub use __stats_all_live_initializer as all_live_initializer;

/// When only `always` statistics are live: the others get no constructor.
#[doc(hidden)]
#[macro_export]
macro_rules! __stats_some_live_initializer {
    ($this:ident, $kind:ty, $meta:expr) => {
        $crate::__stats_all_live_initializer!(
            $this,
            $kind,
            $meta,
            <$kind as $crate::__private::Declare>::BLUEPRINT.is_live() as usize
        )
    };
}
pub use __stats_some_live_initializer as some_live_initializer;

/// What `initializer!` calls.
pub mod support {
    use core::mem::ManuallyDrop;

    use crate::declare::Blueprint;
    #[cfg(not(feature = "std"))]
    pub use crate::live::engine::Word;
    pub use crate::live::engine::Words;
    use crate::live::registry;
    use crate::live::{Site, engine};
    use crate::meta::Meta;

    /// The value of the static `this`.
    pub const fn site<K>(blueprint: Blueprint<K>, this: &'static K, words: Words, meta: Meta) -> K {
        union Cast<K> {
            site: ManuallyDrop<Site>,
            kind: ManuallyDrop<K>,
        }
        let Some(this) = as_site(&blueprint, this) else {
            return crate::off::support::nothing(blueprint, meta);
        };
        let site = ManuallyDrop::new(Site::new(this, blueprint.shape, words, meta));
        // SAFETY: a live kind is a transparent wrapper of `Site`.
        ManuallyDrop::into_inner(unsafe { Cast { site }.kind })
    }

    #[inline]
    pub fn register<K>(blueprint: Blueprint<K>, this: &'static K) {
        if let Some(site) = as_site(&blueprint, this) {
            register_at_start(site);
        }
    }

    #[inline(never)]
    fn register_at_start(site: &'static Site) {
        registry::register(site);
        engine::start();
        #[cfg(feature = "std")]
        if crate::ENABLED {
            crate::live::report::from_env();
        }
    }

    #[inline]
    const fn as_site<K>(blueprint: &Blueprint<K>, this: &'static K) -> Option<&'static Site> {
        if !blueprint.is_live() {
            return None;
        }
        // SAFETY: a live kind is a transparent wrapper of `Site`.
        Some(unsafe { &*core::ptr::from_ref(this).cast() })
    }
}
