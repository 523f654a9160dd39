//! A function, with its signature and its statements as plain tokens: syn's `full` feature would slow every build.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Error, Result, Token, Visibility};

use crate::tokens::{advance_in_type, is_named, is_word, with_stream};

pub struct Function {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    /// From its qualifiers up to its parameters.
    pub head: TokenStream,
    pub parameters: Group,
    /// Its return type and `where` clause.
    pub tail: TokenStream,
    pub ident: Ident,
    /// Of the first token of its return type, or of its name if it has none.
    pub output: Span,
    pub inner_attributes: Vec<Attribute>,
    /// With the span of the body's braces.
    pub body: Group,
}

impl Parse for Function {
    fn parse(input: ParseStream) -> Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        if let Some(again) = attributes.iter().find(|attribute| is_named(attribute, "rewrite")) {
            return Err(Error::new_spanned(again, "`#[rewrite]` is given twice: put all the options in one"));
        }
        let start = input.span();
        let mut signature = flatten(input.parse()?);
        let keyword = signature.iter().position(|token| is_word(token, "fn"));
        let Some((at, TokenTree::Ident(ident))) = keyword.and_then(|at| Some((at, signature.get(at + 1)?.clone())))
        else {
            return Err(Error::new(start, "`#[rewrite]` goes on a function; for a static, use `#[statistic]`"));
        };
        for (word, fix) in [
            ("async", "a rewrite cannot be `async`: move the change to a plain function, and mark that"),
            ("const", "a rewrite cannot be `const`, since it counts: remove `const`"),
        ] {
            if let Some(token) = signature[..at].iter().find(|token| is_word(token, word)) {
                return Err(Error::new(token.span(), fix));
            }
        }
        let body = match signature.pop() {
            Some(TokenTree::Group(body)) if body.delimiter() == Delimiter::Brace => body,
            _ => {
                return Err(Error::new(
                    ident.span(),
                    "this method has no body: put `#[rewrite]` on each implementation",
                ));
            }
        };
        let inner = |input: ParseStream| Ok((input.call(Attribute::parse_inner)?, input.parse::<TokenStream>()?));
        let (inner_attributes, statements) = inner.parse2(body.stream())?;
        let (parameters, tail) = after_generics.parse2(signature[at + 2..].iter().cloned().collect())?;
        let output = tail.get(2).filter(|_| !is_word(&tail[0], "where")).map_or(ident.span(), TokenTree::span);
        let head = signature[..signature.len() - tail.len() - 1].iter().cloned().collect();
        let tail = tail.into_iter().collect();
        let body = with_stream(&body, statements);
        Ok(Self { attributes, visibility, head, parameters, tail, ident, output, inner_attributes, body })
    }
}

/// A body that comes from a macro's `$body:block` is in a group with no delimiter.
fn flatten(tokens: TokenStream) -> Vec<TokenTree> {
    let mut tokens: Vec<_> = tokens.into_iter().collect();
    while let Some(TokenTree::Group(last)) = tokens.last().cloned() {
        if last.delimiter() != Delimiter::None {
            break;
        }
        tokens.splice(tokens.len() - 1.., last.stream());
    }
    tokens
}

/// The parameters, and what follows them.
fn after_generics(input: ParseStream) -> Result<(Group, Vec<TokenTree>)> {
    if input.peek(Token![<]) {
        advance_in_type(input, &mut TokenStream::new())?;
    }
    Ok((input.parse()?, input.parse::<TokenStream>()?.into_iter().collect()))
}
