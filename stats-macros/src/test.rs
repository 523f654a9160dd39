//! `#[stats_test]`.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Visibility};

use crate::options::{CRATE, Options};
use crate::tokens::{is_mark, is_named, is_word};

/// The attributes that are known to make a test of a function with no parameters, by the last word of their path.
const FRAMEWORKS: &[&str] = &["test", "rstest", "gtest", "quickcheck", "wasm_bindgen_test"];
/// The compiler's own attributes, which make no test.
const BUILT_IN: &[&str] =
    &["allow", "cfg", "deny", "doc", "expect", "forbid", "ignore", "inline", "should_panic", "warn"];

pub fn expand(tokens: TokenStream, item: TokenStream) -> TokenStream {
    let mut options = Options::default();
    let error = options.parse(tokens, &[CRATE]).err().map(syn::Error::into_compile_error);
    let runtime = options.runtime();
    let parts = |input: ParseStream| {
        Ok((input.call(Attribute::parse_outer)?, input.parse::<Visibility>()?, input.parse::<TokenStream>()?))
    };
    let (attributes, visibility, function) = match parts.parse2(item) {
        Ok(parts) => parts,
        Err(error) => return error.into_compile_error(),
    };

    let plain = PlainFunction::recognize(&function);
    let is_foreign = |attribute| !is_one_of(attribute, BUILT_IN);
    // `#[test]` takes neither parameters nor `async`, so such a function is meant for a framework, whatever its name.
    let has_framework = attributes.iter().any(|it| is_one_of(it, FRAMEWORKS) || plain.is_none() && is_foreign(it));
    let test = (!has_framework).then(|| quote!(#[::core::prelude::v1::test]));
    let function = match plain {
        Some(plain) if !has_framework => plain.with_check(&visibility, &runtime),
        _ => quote!(#visibility #function),
    };

    // rstest gives the attributes above a `#[case]` to that case alone. So ours comes last, and only the user's
    // `#[ignore]` after the last case covers them all.
    let mut for_all_cases = attributes.iter().rev().take_while(|attribute| !is_case(attribute));
    let ignore = (!for_all_cases.any(|it| is_named(it, "ignore"))).then(|| quote!(#[ignore = "needs statistics"]));
    quote! {
        #error
        #runtime::__stats_switch! {
            { #test #(#attributes)* #function } else { #test #(#attributes)* #ignore #function }
        }
    }
}

fn is_one_of(attribute: &Attribute, names: &[&str]) -> bool {
    names.iter().any(|name| is_named(attribute, name))
}

/// `#[case(…)]` or `#[case::name(…)]`.
fn is_case(attribute: &Attribute) -> bool {
    attribute.path().segments.first().is_some_and(|segment| segment.ident == "case")
}

/// `fn name() …`: a function that `#[test]` accepts.
struct PlainFunction {
    name: TokenTree,
    signature: TokenStream,
    body: TokenTree,
}

impl PlainFunction {
    fn recognize(function: &TokenStream) -> Option<Self> {
        let mut tokens = Vec::from_iter(function.clone());
        let body = tokens.pop().filter(|body| !is_mark(body, ";"))?;
        let keyword = tokens.iter().position(|token| is_word(token, "fn"))?;
        let name = tokens.get(keyword + 1)?.clone();
        let parameters = tokens[keyword + 2..].iter().find_map(|token| match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::Parenthesis => Some(group.stream()),
            _ => None,
        })?;
        let is_async = tokens[..keyword].iter().any(|token| is_word(token, "async"));
        (parameters.is_empty() && !is_async).then(|| Self { name, signature: tokens.into_iter().collect(), body })
    }

    /// A `#[test]` above ours has made its test and removed itself before we run, so no macro can see it. But that test
    /// calls this function, which can tell from its caller. The body goes in an inner function, so that its own panics
    /// keep their locations.
    fn with_check(&self, visibility: &Visibility, runtime: &TokenStream) -> TokenStream {
        let Self { name, signature, body } = self;
        quote! {
            #[track_caller]
            #visibility #signature {
                #signature #body
                #runtime::__private::refuse_second_test(::core::file!(), ::core::line!(), ::core::column!());
                #name()
            }
        }
    }
}
