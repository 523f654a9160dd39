//! `#[statistic]`.

mod module;
mod parse;
mod single;

use proc_macro2::TokenStream;
use quote::quote;

use crate::options::{BETTER, CRATE, DESC, GROUP, Known, NAME, NOISY, UNIT};
use parse::Item;

pub const OPTIONS: &[Known] = &[GROUP, NAME, DESC, BETTER, NOISY, UNIT, CRATE];

/// The name under which a module passes its options to a static: the runtime's second name for this attribute.
const INHERITED: &str = "inherited_options";

pub fn expand(options: TokenStream, tokens: TokenStream) -> TokenStream {
    let error = match syn::parse2(tokens.clone()) {
        Ok(Item::Static(item)) => return single::expand(options, item),
        Ok(Item::Module(module)) => return module::expand(options, module),
        Err(error) => error.into_compile_error(),
    };
    // The item stays, so that its uses do not fail too.
    quote!(#error #tokens)
}
