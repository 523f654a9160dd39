//! The two items that `#[statistic]` accepts. They are parsed by hand: syn's `full` feature would slow every build.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Result, Token, Type, Visibility, braced, token};

pub enum Item {
    Static(Static),
    Module(Module),
}

/// `static NAME: Kind;`, and the mistakes that are made in writing it.
pub struct Static {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub keyword: Token![static],
    /// The user wrote `const` where `keyword` is.
    pub is_const: bool,
    pub mutability: Option<Token![mut]>,
    pub ident: Ident,
    pub kind: TokenStream,
    /// `= value`, or nothing.
    pub initializer: TokenStream,
    pub semicolon: Token![;],
}

pub struct Module {
    /// Everything before the opening brace.
    pub header: TokenStream,
    pub brace: token::Brace,
    pub content: Vec<Content>,
}

pub enum Content {
    /// A static with no initializer.
    Statistic(Static),
    Other(TokenTree),
}

impl Parse for Item {
    fn parse(input: ParseStream) -> Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        if input.peek(Token![static]) || input.peek(Token![const]) && input.peek3(Token![:]) {
            parse_static(attributes, visibility, input).map(Item::Static)
        } else if input.peek(Token![mod]) {
            let mut header = TokenStream::new();
            for attribute in attributes.iter() {
                attribute.to_tokens(&mut header);
            }
            visibility.to_tokens(&mut header);
            parse_module(header, input).map(Item::Module)
        } else {
            Err(misplaced(input.span()))
        }
    }
}

fn misplaced(span: Span) -> Error {
    let fix = "`#[statistic]` goes on a static, such as `static NAME: Counter;`, or on an inline module of them";
    Error::new(span, fix)
}

fn parse_static(attributes: Vec<Attribute>, visibility: Visibility, input: ParseStream) -> Result<Static> {
    let is_const = input.peek(Token![const]);
    let keyword = Token![static](input.parse::<TokenTree>()?.span());
    let mutability = input.parse()?;
    let ident = input.parse()?;
    input.parse::<Token![:]>()?;
    let kind = input.parse::<Type>()?.into_token_stream();
    let mut initializer = TokenStream::new();
    while !input.is_empty() && !input.peek(Token![;]) {
        input.parse::<TokenTree>()?.to_tokens(&mut initializer);
    }
    Ok(Static {
        attributes,
        visibility,
        keyword,
        is_const,
        mutability,
        ident,
        kind,
        initializer,
        semicolon: input.parse()?,
    })
}

fn parse_module(mut header: TokenStream, input: ParseStream) -> Result<Module> {
    let keyword: Token![mod] = input.parse()?;
    keyword.to_tokens(&mut header);
    input.parse::<Ident>()?.to_tokens(&mut header);
    if !input.peek(token::Brace) {
        return Err(misplaced(keyword.span));
    }
    let body;
    let brace = braced!(body in input);
    let mut content = Vec::new();
    while !body.is_empty() {
        if starts_statistic(&body) {
            let attributes = body.call(Attribute::parse_outer)?;
            content.push(Content::Statistic(parse_static(attributes, body.parse()?, &body)?));
        } else {
            // Without this, the `static` of `&'static` would be looked at alone.
            let count = if body.peek(syn::Lifetime) { 2 } else { 1 };
            for _ in 0..count {
                content.push(Content::Other(body.parse()?));
            }
        }
    }
    Ok(Module { header, brace, content })
}

fn starts_statistic(input: ParseStream) -> bool {
    let ahead = input.fork();
    let (Ok(attributes), Ok(visibility)) = (ahead.call(Attribute::parse_outer), ahead.parse()) else {
        return false;
    };
    ahead.peek(Token![static])
        && parse_static(attributes, visibility, &ahead).is_ok_and(|item| item.initializer.is_empty())
}
