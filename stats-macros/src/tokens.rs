//! Expressions as plain tokens: parsing them takes syn's `full` feature, which would slow every build.

use proc_macro2::{TokenStream, TokenTree};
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
        input.parse::<syn::AngleBracketedGenericArguments>()?.to_tokens(tokens);
    } else {
        input.parse::<TokenTree>()?.to_tokens(tokens);
    }
    Ok(())
}

/// By the last word of its path.
pub fn is_named(attribute: &Attribute, name: &str) -> bool {
    attribute.path().segments.last().is_some_and(|segment| segment.ident == name)
}
