//! `kind, field: value, …, "message", name = value, …`

use proc_macro2::{Ident, Spacing, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, LitStr, Result, Token};

use super::message::Message;
use crate::tokens::expression;

pub struct Remark {
    pub runtime: TokenTree,
    /// The variant of `RemarkKind`.
    pub kind: Ident,
    pub pass: TokenStream,
    pub name: TokenStream,
    pub function: Option<TokenStream>,
    pub location: Option<TokenStream>,
    pub hotness: Option<TokenStream>,
    pub message: Message,
    pub arguments: Vec<(Ident, TokenStream)>,
}

const FIELDS: [&str; 5] = ["pass", "name", "function", "loc", "hotness"];

impl Parse for Remark {
    fn parse(input: ParseStream) -> Result<Self> {
        let runtime = input.parse()?;
        let kind = kind(input)?;
        let [pass, name, function, location, hotness] = fields(input)?;
        let text: LitStr = input.parse().map_err(|error| {
            Error::new(error.span(), "expected the message: a string literal, such as `\"inlined {callee}\"`")
        })?;
        let required = |value: Option<TokenStream>, example: &str| {
            let field = example.split(':').next().unwrap_or(example);
            value.ok_or_else(|| {
                Error::new(text.span(), format!("missing `{field}`: add `{example},` before the message"))
            })
        };
        Ok(Self {
            runtime,
            kind,
            pass: required(pass, "pass: \"inline\"")?,
            name: required(name, "name: \"TooCostly\"")?,
            function,
            location,
            hotness,
            message: Message::parse(&text)?,
            arguments: arguments(input)?,
        })
    }
}

fn kind(input: ParseStream) -> Result<Ident> {
    let span = input.span();
    let variant = match input.call(Ident::parse_any).map(|word| word.to_string()).as_deref() {
        Ok("passed") => "Passed",
        Ok("missed") => "Missed",
        Ok("analysis") => "Analysis",
        _ => return Err(Error::new(span, "a remark starts with its kind: write `passed`, `missed` or `analysis`")),
    };
    input.parse::<Token![,]>()?;
    Ok(Ident::new(variant, Span::call_site()))
}

fn fields(input: ParseStream) -> Result<[Option<TokenStream>; FIELDS.len()]> {
    let mut values = [const { None }; FIELDS.len()];
    while input.peek(Ident::peek_any) && (input.peek2(Token![:]) || input.peek2(Token![=])) && !input.peek2(Token![::])
    {
        let key = input.call(Ident::parse_any)?;
        let fail = |message| Err(Error::new(key.span(), message));
        let Some(index) = FIELDS.iter().position(|field| key == field) else {
            return fail(format!(
                "unknown field `{key}`: use `pass`, `name`, `function`, `loc` or `hotness`, and put values after the message"
            ));
        };
        if input.parse::<Token![:]>().is_err() {
            return fail(format!("a field takes a colon: write `{key}: …`"));
        }
        if values[index].replace(value(input, &key)?).is_some() {
            return fail(format!("`{key}` is given twice: remove one"));
        }
        input.parse::<Option<Token![,]>>()?;
    }
    Ok(values)
}

fn arguments(input: ParseStream) -> Result<Vec<(Ident, TokenStream)>> {
    let mut arguments: Vec<(Ident, TokenStream)> = Vec::new();
    while input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty() {
        if !input.peek(Ident::peek_any) || !input.peek2(Token![=]) || input.peek2(Token![==]) {
            return Err(
                input.error("a remark's values are named: write `name = value` here, and `{name}` in the message")
            );
        }
        let name = input.call(Ident::parse_any)?.unraw();
        if arguments.iter().any(|(known, _)| *known == name) {
            return Err(Error::new(name.span(), format!("`{name}` is given twice: remove one")));
        }
        input.parse::<Token![=]>()?;
        let value = value(input, &name)?;
        arguments.push((name, value));
    }
    Ok(arguments)
}

fn value(input: ParseStream, key: &Ident) -> Result<TokenStream> {
    let value = expression(input)?;
    if value.is_empty() {
        return Err(Error::new(key.span(), format!("`{key}` needs a value: give one, or remove it")));
    }
    match swallowed_part(&value) {
        Some(span) => Err(Error::new(span, "expected `,` before this")),
        None => Ok(value),
    }
}

/// Where a missing comma has let a value run on into the next field, or into the message.
fn swallowed_part(value: &TokenStream) -> Option<Span> {
    let tokens: Vec<TokenTree> = value.clone().into_iter().collect();
    tokens.windows(2).find_map(|pair| match pair {
        [TokenTree::Ident(key), TokenTree::Punct(colon)]
            if colon.as_char() == ':'
                && colon.spacing() == Spacing::Alone
                && FIELDS.iter().any(|field| key == field) =>
        {
            Some(key.span())
        }
        [before, TokenTree::Literal(text)] if text.to_string().starts_with('"') && ends_expression(before) => {
            Some(text.span())
        }
        _ => None,
    })
}

fn ends_expression(token: &TokenTree) -> bool {
    match token {
        // A keyword, such as `match`, does not parse as an identifier.
        TokenTree::Ident(word) => syn::parse2::<Ident>(word.to_token_stream()).is_ok(),
        TokenTree::Group(_) | TokenTree::Literal(_) => true,
        TokenTree::Punct(_) => false,
    }
}
