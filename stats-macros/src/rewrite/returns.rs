//! Turns each `return` of a body into a `break`, for a function whose body cannot be a closure.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::Lifetime;

use crate::tokens::{is_mark, is_word, with_stream};

/// Closures, inner functions, `async` blocks and macros' definitions keep their own.
pub fn into_breaks(tokens: TokenStream, label: &Lifetime) -> TokenStream {
    let tokens = Vec::from_iter(tokens);
    let mut output = TokenStream::new();
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let foreign = foreign_length(&tokens[..at], &tokens[at..]);
        match token {
            _ if foreign > 0 => output.extend(tokens[at..at + foreign].iter().cloned()),
            TokenTree::Group(group) => with_stream(group, into_breaks(group.stream(), label)).to_tokens(&mut output),
            _ if is_word(token, "return") => {
                let keyword = Ident::new("break", token.span());
                output.extend(quote!(#keyword #label));
            }
            _ => token.to_tokens(&mut output),
        }
        at += foreign.max(1);
    }
    output
}

/// How many of the tokens are a piece of code with a `return` of its own.
fn foreign_length(before: &[TokenTree], tokens: &[TokenTree]) -> usize {
    let is_block = |token: &TokenTree| matches!(token, TokenTree::Group(it) if it.delimiter() == Delimiter::Brace);
    let through = |from: usize, is_last: &dyn Fn(&TokenTree) -> bool| {
        tokens.iter().skip(from).position(is_last).map_or(tokens.len(), |last| from + last + 1)
    };
    let is_item = is_word(&tokens[0], "fn") && matches!(tokens.get(1), Some(TokenTree::Ident(_)));
    // After an operand, `|` is an operator.
    let starts_expression = match before {
        [] => true,
        [.., first, last] if is_mark(last, ">") => is_mark(first, "="),
        [.., last] => is_mark(last, "=,;&:") || ["move", "return", "mut"].iter().any(|word| is_word(last, word)),
    };
    if is_item || is_word(&tokens[0], "async") || is_word(&tokens[0], "macro_rules") {
        through(0, &|token| is_block(token) || is_mark(token, ";"))
    } else if is_word(&tokens[0], "stringify") {
        tokens.len().min(3)
    } else if is_mark(&tokens[0], "|") && starts_expression {
        let parameters = through(1, &|token| is_mark(token, "|"));
        let has_type = tokens.get(parameters).is_some_and(|token| is_mark(token, "-"));
        let length = through(parameters, &|token| if has_type { is_block(token) } else { is_mark(token, ",;") });
        // A pattern may start with `|` too.
        let is_arm = tokens[..length].windows(2).any(|pair| is_mark(&pair[0], "=") && is_mark(&pair[1], ">"));
        if is_arm { 0 } else { length }
    } else {
        0
    }
}
