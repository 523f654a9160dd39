//! The procedural macros of `stats-runtime`, which re-exports and documents them. Depend on that crate instead.
//!
//! These macros know syntax only, and emit the same tokens whether statistics are on or off. Cargo resolves a
//! procedural macro's features for the host rather than the target, so only the runtime can hold the switch.

#![allow(missing_docs, reason = "a re-export's docs would be joined to these")]

mod analysis;
mod assertion;
mod declaration;
mod description;
mod inline;
mod key;
mod options;
mod remark;
mod rewrite;
mod statistic;
mod test;
mod tokens;

use proc_macro::TokenStream;

#[proc_macro_attribute]
pub fn statistic(options: TokenStream, item: TokenStream) -> TokenStream {
    statistic::expand(options.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn rewrite(options: TokenStream, item: TokenStream) -> TokenStream {
    rewrite::expand(options.into(), item.into()).into()
}

#[proc_macro]
pub fn count(arguments: TokenStream) -> TokenStream {
    inline::count(arguments.into()).into()
}

#[proc_macro]
pub fn attempt(arguments: TokenStream) -> TokenStream {
    inline::attempt(arguments.into()).into()
}

#[proc_macro_attribute]
pub fn stats_test(options: TokenStream, item: TokenStream) -> TokenStream {
    test::expand(options.into(), item.into()).into()
}

#[proc_macro_derive(Key, attributes(stats))]
pub fn derive_key(item: TokenStream) -> TokenStream {
    key::expand(&syn::parse_macro_input!(item)).into()
}

#[proc_macro]
pub fn assert_stats(arguments: TokenStream) -> TokenStream {
    assertion::expand(syn::parse_macro_input!(arguments)).into()
}

#[proc_macro_derive(Statistics, attributes(stats))]
pub fn derive_statistics(item: TokenStream) -> TokenStream {
    let item = analysis::without_hard_lengths(item.into()).into();
    analysis::expand(&syn::parse_macro_input!(item)).into()
}

#[proc_macro]
pub fn remark(arguments: TokenStream) -> TokenStream {
    remark::expand(syn::parse_macro_input!(arguments)).unwrap_or_else(syn::Error::into_compile_error).into()
}
