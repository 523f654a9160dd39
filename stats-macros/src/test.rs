//! `#[stats_test]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Attribute;
use syn::parse::{ParseStream, Parser};

use crate::options::{CRATE, Options};
use crate::tokens::is_named;

pub fn expand(tokens: TokenStream, item: TokenStream) -> TokenStream {
    let mut options = Options::default();
    let error = options.parse(tokens, &[CRATE]).err().map(syn::Error::into_compile_error);
    let leading = |input: ParseStream| Ok((input.call(Attribute::parse_outer)?, input.parse::<TokenStream>()?));
    let (attributes, _) = leading.parse2(item.clone()).unwrap_or_default();
    let has = |name| attributes.iter().any(|attribute| is_named(attribute, name));
    // Another framework's attribute, such as `#[tokio::test]`, makes it a test already.
    let test = (!has("test")).then(|| quote!(#[::core::prelude::v1::test]));
    let runtime = options.runtime();
    let ignore = (!has("ignore")).then(|| quote!(#[ignore = "needs statistics"]));
    quote!(#error #runtime::__stats_switch! { { #test #item } else { #test #ignore #item } })
}
