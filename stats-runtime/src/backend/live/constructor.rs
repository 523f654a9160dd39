//! The initializer of a live static, and the start-up constructor that registers it before it is ever touched.
//!
//! There is one constructor for each statistic, because that is what survives every linker and LTO mode. A named
//! section with start and stop symbols loses entries.
//!
//! Every choice is made where a macro is defined: a `cfg` in its expansion would be evaluated, and linted, in the user's
//! crate.

#![allow(unsafe_code)]

use super::count::{self, Site};
use crate::backend::blueprint::Blueprint;
use crate::data::declaration::Meta;

/// Defines the macros for this target. `$d` is a dollar sign.
#[rustfmt::skip]
macro_rules! in_section {
    ($d:tt $($section:literal)?) => {
        $(
            // A program with no statistics still owes its report and its remarks.
            if_remarks!({
                #[used]
                #[unsafe(link_section = $section)]
                static START: extern "C" fn() = start;
            } else {});
        )?

        /// With `std` and statistics on, this is the whole initializer.
        #[doc(hidden)]
        #[macro_export]
        macro_rules! __stats_live_initializer {
            ($d this:ident, $d kind:ty, ($d($d texts:tt)*), $d flags:tt, $d line:expr) => {{
                $(
                    extern "C" fn __stats_constructor() {
                        <$d kind as $crate::__private::Declare>::register(&$d this)
                    }
                    #[used]
                    #[unsafe(link_section = $section)]
                    static __STATS_CONSTRUCTOR: extern "C" fn() = __stats_constructor;
                )?
                $crate::__private::site(
                    <$d kind as $crate::__private::Declare>::BLUEPRINT,
                    $d($d texts)*,
                    ::core::concat!($d flags, " ", ::core::module_path!(), " ", $d line, " ", ::core::file!()),
                )
            }};
        }

        /// Otherwise a static may not be live, and then has no constructor; or it may need words of its own.
        #[doc(hidden)]
        #[macro_export]
        macro_rules! __stats_mixed_initializer {
            ($d this:ident, $d kind:ty, ($d($d texts:tt)*), $d flags:tt, $d line:expr) => {{
                $(
                    extern "C" fn __stats_constructor() {
                        <$d kind as $crate::__private::Declare>::register(&$d this)
                    }
                    const __STATS_COUNT: usize = <$d kind as $crate::__private::Declare>::BLUEPRINT.constructors();
                    #[used]
                    #[unsafe(link_section = $section)]
                    static __STATS_CONSTRUCTORS: [extern "C" fn(); __STATS_COUNT] = [__stats_constructor; __STATS_COUNT];
                )?
                $crate::__private::site_with(
                    $crate::__stats_slots!($d kind),
                    <$d kind as $crate::__private::Declare>::BLUEPRINT,
                    $d($d texts)*,
                    ::core::concat!($d flags, " ", ::core::module_path!(), " ", $d line, " ", ::core::file!()),
                )
            }};
        }

        /// For `count_allocations!`. Other programs do not link the search for libtest.
        #[doc(hidden)]
        #[macro_export]
        macro_rules! __stats_find_libtest_at_start {
            () => {
                $(
                    #[used]
                    #[unsafe(link_section = $section)]
                    static __STATS_FIND_LIBTEST: extern "C" fn() = $crate::__private::find_libtest;
                )?
            };
        }

        #[allow(unused_imports, reason = "the switch picks one")]
        pub use {__stats_mixed_initializer as mixed_initializer, __stats_live_initializer as initializer};
    };
}

with_section!(in_section $);

#[cfg(feature = "std")]
extern "C" fn start() {
    super::output::start();
}

pub fn register(site: &Site) {
    count::enlisted(site);
    count::start();
    #[cfg(feature = "std")]
    start();
}

/// What the initializers call.
pub mod support {
    pub use super::count::Slots;
    #[cfg(not(feature = "std"))]
    pub use super::count::Word;
    use super::{Blueprint, Meta, Site};

    type Text = &'static str;

    pub extern "C" fn find_libtest() {
        #[cfg(feature = "std")]
        crate::backend::live::libtest::find();
    }

    #[cfg(feature = "std")]
    pub const fn site<K>(blueprint: Blueprint<K>, group: Text, name: Text, description: Text, packed: Text) -> K {
        site_with(Slots::unassigned(), blueprint, group, name, description, packed)
    }

    /// The value of a static. It must go nowhere else, since the site takes itself to live for ever.
    pub const fn site_with<K>(
        slots: Slots,
        blueprint: Blueprint<K>,
        group: Text,
        name: Text,
        description: Text,
        packed: Text,
    ) -> K {
        if !Blueprint::<K>::IS_LIVE {
            return crate::backend::off::nothing(blueprint, group, name, description);
        }
        Site::in_kind(blueprint, slots, Meta { group, name, description, packed })
    }
}
