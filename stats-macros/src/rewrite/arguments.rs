//! Binds a function's arguments again, inside the closure that has its body.
//!
//! A closure drops what it has captured in another order than a function drops its parameters. Local variables that are
//! bound in the parameters' order are dropped as those would be.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Result, Token};

use crate::tokens::{self, is_mark, is_named, is_word, with_stream};

pub struct Arguments {
    /// The function's parameters, each as a plain name.
    pub parameters: Group,
    /// The statements that start the closure. They bind each parameter's own pattern.
    pub bindings: TokenStream,
    /// Statements that bind the names in the other patterns to references, for `describe`.
    pub borrows: TokenStream,
    /// The word `self`, unless the function has none or it is written after `&`. It cannot be bound again.
    pub owned_receiver: Option<TokenTree>,
}

pub fn bind_again(written: &Group) -> Result<Arguments> {
    let mut parameters = TokenStream::new();
    let mut bindings = TokenStream::new();
    let mut borrows = TokenStream::new();
    let mut owned_receiver = None;
    for (index, (whole, kind)) in split.parse2(written.stream())?.into_iter().enumerate() {
        let parts = |input: ParseStream| Ok((input.call(Attribute::parse_outer)?, input.parse::<TokenStream>()?));
        let (attributes, pattern) = parts.parse2(whole.clone())?;
        let words = Vec::from_iter(pattern.clone());
        let receiver = words.last().filter(|last| is_word(last, "self"));
        if receiver.is_some() && !words.iter().any(|word| is_mark(word, "&")) {
            owned_receiver = receiver.cloned();
        }
        // `self` is dropped last either way, and what a pattern such as `&number` binds is never dropped.
        if kind.is_empty() || receiver.is_some() || words.first().is_some_and(|first| is_mark(first, "&")) {
            parameters.extend(quote!(#whole #kind,));
            continue;
        }
        // These may remove the parameter. Other attributes are about lints, and belong with the pattern.
        let conditions = attributes.iter().filter(|it| is_named(it, "cfg") || is_named(it, "cfg_attr"));
        let conditions = quote!(#(#conditions)*);
        let hidden = Ident::new(&format!("__stats_argument_{index}"), Span::mixed_site());
        let name = variable(&words).unwrap_or(&hidden);
        if *name == hidden {
            borrows.extend(
                quote!(#conditions #[allow(unused_variables, clippy::all, clippy::pedantic)] let #pattern = &#hidden;),
            );
        }
        parameters.extend(quote!(#conditions #name #kind,));
        // There are two statements, so that what a pattern leaves unbound is dropped right after what it binds.
        bindings.extend(quote! {
            #conditions #[allow(unused_mut, clippy::used_underscore_binding)] let mut #hidden = #name;
            #(#attributes)* let #pattern = #hidden;
        });
    }
    Ok(Arguments { parameters: with_stream(written, parameters), bindings, borrows, owned_receiver })
}

/// The name, if a pattern is just one variable. A name with a capital may be a unit struct or a constant.
fn variable(pattern: &[TokenTree]) -> Option<&Ident> {
    let name = match pattern {
        [TokenTree::Ident(name)] => name,
        [first, TokenTree::Ident(name)] if is_word(first, "mut") => name,
        _ => return None,
    };
    (name != "_" && !name.to_string().starts_with(char::is_uppercase)).then_some(name)
}

/// Each parameter's pattern, and its `: Type` if it has that.
fn split(input: ParseStream) -> Result<Vec<(TokenStream, TokenStream)>> {
    let mut parameters = Vec::new();
    while !input.is_empty() {
        let mut pattern = TokenStream::new();
        let mut kind = TokenStream::new();
        while !input.is_empty() && !input.peek(Token![,]) {
            if input.peek(Token![::]) && !input.peek3(Token![<]) {
                input.parse::<Token![::]>()?.to_tokens(&mut pattern);
            } else if input.peek(Token![:]) && !input.peek(Token![::]) {
                input.parse::<Token![:]>()?.to_tokens(&mut kind);
                while !input.is_empty() && !input.peek(Token![,]) {
                    tokens::advance_in_type(input, &mut kind)?;
                }
            } else {
                tokens::advance(input, &mut pattern)?;
            }
        }
        input.parse::<Option<Token![,]>>()?;
        parameters.push((pattern, kind));
    }
    Ok(parameters)
}
