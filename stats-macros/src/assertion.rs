//! `assert_stats!`. The runtime's wrapper passes its own path as the first token.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{BinOp, Error, LitStr, Path, Result, Token, bracketed, token};

use crate::tokens::expression;

pub struct Assertions {
    runtime: TokenTree,
    snapshot: TokenStream,
    comparisons: Vec<Comparison>,
}

struct Comparison {
    subject: Subject,
    operator: BinOp,
    expected: TokenStream,
}

enum Subject {
    FlatKey(LitStr),
    Whole(Path),
    Part(Path, Ident),
    Key(Path, TokenStream),
}

impl Parse for Assertions {
    fn parse(input: ParseStream) -> Result<Self> {
        let runtime = input.parse()?;
        let snapshot = expression(input)?;
        let mut comparisons = Vec::new();
        while input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty() {
            comparisons.push(input.parse()?);
        }
        if comparisons.is_empty() {
            let fix = "nothing is asserted: write `assert_stats!(snapshot, NUM_FOLDED == 2)`";
            return Err(Error::new(Span::call_site(), fix));
        }
        Ok(Self { runtime, snapshot, comparisons })
    }
}

impl Parse for Comparison {
    fn parse(input: ParseStream) -> Result<Self> {
        let malformed = |span| Error::new(span, "expected a comparison, such as `NUM_FOLDED == 2` or `SIZES.max < 9`");
        let start = input.span();
        let subject = input.parse().map_err(|_| malformed(start))?;
        let at_operator = if input.is_empty() { start } else { input.span() };
        let operator = match input.parse() {
            Ok(
                operator @ (BinOp::Eq(_) | BinOp::Ne(_) | BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_)),
            ) => operator,
            _ => return Err(malformed(at_operator)),
        };
        let expected = expression(input)?;
        if expected.is_empty() {
            return Err(malformed(at_operator));
        }
        Ok(Self { subject, operator, expected })
    }
}

impl Parse for Subject {
    fn parse(input: ParseStream) -> Result<Self> {
        if input.peek(LitStr) {
            return input.parse().map(Self::FlatKey);
        }
        let path = input.call(Path::parse_mod_style)?;
        if input.parse::<Option<Token![.]>>()?.is_some() {
            Ok(Self::Part(path, input.parse()?))
        } else if input.peek(token::Bracket) {
            let key;
            bracketed!(key in input);
            Ok(Self::Key(path, key.parse()?))
        } else {
            Ok(Self::Whole(path))
        }
    }
}

pub fn expand(Assertions { runtime, snapshot, comparisons }: Assertions) -> TokenStream {
    let comparisons = comparisons.into_iter().map(|Comparison { subject, operator, expected }| {
        let (text, subject) = match subject {
            Subject::FlatKey(key) => (quote!(#key), quote!(flat(#key))),
            Subject::Whole(path) => (quote!(#path), quote!(part(&#path, ""))),
            Subject::Part(path, part) => (quote!(#path.#part), quote!(part(&#path, ::core::stringify!(#part)))),
            Subject::Key(path, key) => (quote!(#path[#key]), quote!(key(&#path, #key))),
        };
        let text = text.to_string().replace(" :: ", "::").replace(" [", "[");
        let symbol = operator.to_token_stream().to_string();
        let mut expected = proc_macro2::Group::new(Delimiter::Parenthesis, expected);
        expected.set_span(Span::call_site());
        quote!(.#subject.compare(#text, #symbol, #expected as ::core::primitive::i128))
    });
    quote!(#runtime::__private::Assertions::new(&(#snapshot)) #(#comparisons)* .finish())
}
