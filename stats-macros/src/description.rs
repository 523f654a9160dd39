//! The option `describe` of `#[rewrite]` and `attempt!`.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

/// A statement that lends `value` to the runtime's `Description` in `text`. An error is shown at the value.
pub fn set_description(text: &Ident, value: &TokenStream) -> TokenStream {
    let set = Ident::new("set", value.span());
    let borrowed = quote_spanned!(value.span()=> &(#value));
    quote!(#text.#set(#borrowed);)
}
