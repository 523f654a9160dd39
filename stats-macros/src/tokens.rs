//! Expressions and types as plain tokens. To parse any expression takes syn's `full` feature, which would slow every
//! build, and a type may hold one, as in `[u8; if WIDE { 2 } else { 1 }]`.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::{Attribute, Result, Token};

/// The tokens up to the next comma that is not inside `::<…>`.
pub fn expression(input: ParseStream) -> Result<TokenStream> {
    let mut tokens = TokenStream::new();
    while !input.is_empty() && !input.peek(Token![,]) {
        advance(input, &mut tokens)?;
    }
    Ok(tokens)
}

/// Moves one token, or all of `::<…>`.
pub fn advance(input: ParseStream, tokens: &mut TokenStream) -> Result<()> {
    if input.peek(Token![::]) && input.peek3(Token![<]) {
        input.parse::<Token![::]>()?.to_tokens(tokens);
        advance_in_type(input, tokens)
    } else {
        input.parse::<TokenTree>()?.to_tokens(tokens);
        Ok(())
    }
}

/// Moves one token of a type, or all of `<…>`. An expression in a type is inside brackets or braces, which are one
/// token, so no `<` here is a comparison.
pub fn advance_in_type(input: ParseStream, tokens: &mut TokenStream) -> Result<()> {
    let mut depth = 0;
    loop {
        let token: TokenTree = input.parse()?;
        token.to_tokens(tokens);
        if is_mark(&token, "-") && input.peek(Token![>]) {
            input.parse::<TokenTree>()?.to_tokens(tokens);
        }
        depth += i32::from(is_mark(&token, "<")) - i32::from(is_mark(&token, ">"));
        if depth <= 0 {
            return Ok(());
        }
    }
}

/// Whether the token is one of these punctuation marks.
pub fn is_mark(token: &TokenTree, marks: &str) -> bool {
    matches!(token, TokenTree::Punct(punct) if marks.contains(punct.as_char()))
}

pub fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

/// The same delimiters, in the same place, around other tokens.
pub fn with_stream(group: &Group, stream: TokenStream) -> Group {
    let mut new = Group::new(group.delimiter(), stream);
    new.set_span(group.span());
    new
}

/// By the last word of its path.
pub fn is_named(attribute: &Attribute, name: &str) -> bool {
    attribute.path().segments.last().is_some_and(|segment| segment.ident == name)
}
