//! Hides from syn the array lengths that it cannot parse without its `full` feature, such as `if WIDE { 2 } else { 1 }`.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;

use crate::tokens::{is_mark, with_stream};

/// Puts 0 for each such length in a struct's fields. An array is not a number, so its field is skipped or an error, and
/// no generated code depends on the length.
pub fn without_hard_lengths(item: TokenStream) -> TokenStream {
    let mut tokens = Vec::from_iter(item);
    let fields = tokens.pop().map(simplified);
    tokens.into_iter().chain(fields).collect()
}

fn simplified(token: TokenTree) -> TokenTree {
    let TokenTree::Group(group) = token else { return token };
    let mut inside: Vec<_> = group.stream().into_iter().map(simplified).collect();
    let semicolon = inside.iter().position(|token| is_mark(token, ";"));
    if let (Delimiter::Bracket, Some(semicolon)) = (group.delimiter(), semicolon) {
        let length = inside.drain(semicolon + 1..).collect::<TokenStream>();
        inside.extend(if syn::parse2::<syn::Expr>(length.clone()).is_ok() { length } else { quote!(0) });
    }
    with_stream(&group, inside.into_iter().collect()).into()
}
