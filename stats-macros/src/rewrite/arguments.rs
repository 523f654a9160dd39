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

/// `describe` is the option's value, or empty.
pub fn bind_again(written: &Group, describe: &TokenStream) -> Result<Arguments> {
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
        // `describe` uses the outer variable. Lints must see the same use of the inner one, as they do when off.
        let is_described = mentions(describe.clone(), &name.to_string());
        let mutability = words.first().filter(|first| is_described && is_word(first, "mut"));
        let allowance = mutability.map(|_| quote!(#[allow(unused_mut)]));
        parameters.extend(quote!(#conditions #allowance #mutability #name #kind,));
        let for_ref_mut = mentions(pattern.clone(), "ref").then(|| quote!(mut));
        // There are two statements, so that what a pattern leaves unbound is dropped right after what it binds.
        bindings.extend(quote! {
            #conditions #[allow(clippy::used_underscore_binding)] let #for_ref_mut #hidden = #name;
            #(#attributes)* let #pattern = #hidden;
        });
        for variable in variables(pattern).iter().filter(|it| mentions(describe.clone(), &it.to_string())) {
            bindings.extend(quote!(#conditions let _ = &#mutability #variable;));
        }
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
    is_variable(name).then_some(name)
}

fn is_variable(name: &Ident) -> bool {
    let text = name.to_string();
    !["_", "mut", "ref"].contains(&&*text) && !text.trim_start_matches('_').starts_with(char::is_uppercase)
}

/// The variables that a pattern binds. A name before `:` is a field or a module, and one before `!` is a macro.
fn variables(pattern: TokenStream) -> Vec<Ident> {
    let tokens = Vec::from_iter(pattern);
    let mut found = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let is_label = tokens.get(index + 1).is_some_and(|next| is_mark(next, ":!"));
        match token {
            TokenTree::Group(group) => found.extend(variables(group.stream())),
            TokenTree::Ident(name) if is_variable(name) && !is_label => found.push(name.clone()),
            _ => {}
        }
    }
    found
}

/// Whether code has a word, also as `{word}` in a format string.
pub fn mentions(tokens: TokenStream, word: &str) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => mentions(group.stream(), word),
        TokenTree::Literal(text) => ['}', ':'].iter().any(|end| text.to_string().contains(&format!("{{{word}{end}"))),
        _ => is_word(&token, word),
    })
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
