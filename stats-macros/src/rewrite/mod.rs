//! `#[rewrite]`.

mod arguments;
mod expand;
mod parse;
mod returns;

use proc_macro2::TokenStream;
use quote::quote;

use crate::options::{BETTER, CRATE, DESC, GROUP, Known, NAME, NOISY, Options, UNIT};

const DESCRIBE: Known = Known { key: "describe", example: "describe = expr.span()", check: |_| Ok(()) };
pub const OPTIONS: &[Known] = &[GROUP, NAME, DESC, DESCRIBE, BETTER, NOISY, UNIT, CRATE];

pub fn expand(tokens: TokenStream, item: TokenStream) -> TokenStream {
    let mut options = Options::default();
    let function = options.parse(tokens, OPTIONS).and_then(|()| syn::parse2(item.clone()));
    match function.and_then(|function| expand::function(&options, &function)) {
        Ok(expanded) => expanded,
        // The function stays, so that its calls do not fail too.
        Err(error) => {
            let error = error.into_compile_error();
            quote!(#error #item)
        }
    }
}
