//! `#[statistic]` on an inline module.
//!
//! Each static gets one more attribute and is left for the compiler to expand, which keeps `#[cfg]`, `#[cfg_attr]`
//! and the user's imports working. If the static has its own `#[statistic]`, that expands first and absorbs this one.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Error, Result};

use super::parse::{Content, Module, Static};
use super::{INHERITED, OPTIONS};
use crate::options::Options;

pub fn expand(tokens: TokenStream, module: Module) -> TokenStream {
    let mut options = Options::default();
    let checked = options.parse(tokens.clone(), OPTIONS).and_then(|()| validate(&options));
    let runtime = options.runtime();
    // Bad options are reported once, not by every static.
    let (mut output, passed_on) = match checked {
        Ok(()) => (TokenStream::new(), tokens),
        Err(error) => (error.into_compile_error(), quote!(crate = #runtime)),
    };
    let inherited = Ident::new(INHERITED, Span::call_site());

    output.extend(module.header);
    module.brace.surround(&mut output, |body| {
        for content in module.content {
            match content {
                Content::Other(token) => token.to_tokens(body),
                Content::Statistic(Static {
                    attributes,
                    visibility,
                    keyword,
                    mutability,
                    ident,
                    kind,
                    semicolon,
                    ..
                }) => body.extend(quote! {
                    #(#attributes)*
                    #[#runtime::__private::#inherited(#passed_on)]
                    #visibility #keyword #mutability #ident: #kind #semicolon
                }),
            }
        }
        // So that a static's own `#[statistic]` is found. It comes last, since inner attributes must come first.
        body.extend(quote!(use #runtime::__private::attribute::*;));
    });
    output
}

fn validate(options: &Options) -> Result<()> {
    let fix = "`name` on a module would give all of its statistics one key: put it on a static";
    options.span("name").map_or(Ok(()), |span| Err(Error::new(span, fix)))
}
