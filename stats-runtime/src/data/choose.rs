//! `if` and `else` for `cfg`.

/// Keeps the items of the first branch whose predicate holds.
macro_rules! choose {
    ({ $($otherwise:item)* }) => {
        $($otherwise)*
    };
    (if $predicate:meta { $($yes:item)* } else $($rest:tt)+) => {
        $(#[cfg($predicate)] $yes)*
        #[cfg(not($predicate))]
        $crate::data::choose! { $($rest)+ }
    };
}
pub(crate) use choose;
