//! Hands a function's arguments on to the closure that has its body. If that captured them, it would drop them in
//! another order.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Result, Token};

use crate::tokens::{self, is_mark, is_word, with_stream};

pub struct Arguments {
    /// The function's parameters, where each that is handed on is a plain name.
    pub parameters: Group,
    /// Those names.
    pub values: Vec<Ident>,
    /// Statements that bind each parameter's pattern to its value, in the closure.
    pub bindings: TokenStream,
    /// The patterns that take an argument apart, each with its name.
    pub destructured: Vec<(TokenStream, Ident)>,
    /// The word `self`, unless the function has none or it is written after `&`. It cannot be handed on.
    pub owned_receiver: Option<TokenTree>,
}

/// `all` is the closure's one parameter: a tuple of the values.
pub fn hand_on(written: &Group, all: &Ident) -> Result<Arguments> {
    let mut parameters = TokenStream::new();
    let mut values = Vec::new();
    let mut bindings = TokenStream::new();
    let mut destructured = Vec::new();
    let mut owned_receiver = None;
    for (index, (pattern, kind)) in split.parse2(written.stream())?.into_iter().enumerate() {
        let words = Vec::from_iter(pattern.clone());
        let hidden = Ident::new(&format!("__stats_argument_{index}"), Span::mixed_site());
        let receiver = words.last().filter(|last| is_word(last, "self"));
        if receiver.is_some() && !words.iter().any(|word| is_mark(word, "&")) {
            owned_receiver = receiver.cloned();
        }
        // `self` is dropped last either way, what follows `&` is not dropped, and `#[cfg]` may remove a parameter.
        let stays = kind.is_empty() || receiver.is_some() || words.first().is_some_and(|first| is_mark(first, "&#"));
        let name = match &words[..] {
            _ if stays => {
                parameters.extend(quote!(#pattern #kind,));
                continue;
            }
            [only] if is_word(only, "_") => hidden.clone(),
            [TokenTree::Ident(name)] => name.clone(),
            [first, TokenTree::Ident(name)] if is_word(first, "mut") => name.clone(),
            _ => {
                destructured.push((pattern.clone(), hidden.clone()));
                hidden.clone()
            }
        };
        parameters.extend(quote!(#name #kind,));
        // As in a function, what a pattern leaves unbound is dropped right after what it binds.
        let position = syn::Index::from(values.len());
        bindings.extend(quote!(#[allow(unused_mut)] let mut #hidden = #all.#position; let #pattern = #hidden;));
        values.push(name);
    }
    Ok(Arguments { parameters: with_stream(written, parameters), values, bindings, destructured, owned_receiver })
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
