//! The initializer of a statistic's static: a call of the runtime's `initializer!`, which knows whether statistics are on.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Attribute, Expr, ExprLit, Lit, Meta};

use crate::options::{Options, literal};

/// What the user wrote about one statistic.
pub struct Declaration<'a> {
    /// Gives the default name, and the source location.
    pub ident: &'a Ident,
    pub attributes: &'a [Attribute],
    pub options: &'a Options,
}

impl Declaration<'_> {
    /// The value of `static #this: #kind`.
    pub fn initializer(&self, this: &Ident, kind: &TokenStream) -> TokenStream {
        let options = self.options;
        let runtime = options.runtime();
        let group = options.get("group").cloned().unwrap_or_else(|| quote!(::core::module_path!()));
        let name = self.name();
        let description = options.get("desc").cloned().unwrap_or_else(|| first_paragraph(self.attributes));
        let flags = self.flags();
        let line = quote_spanned!(self.ident.span()=> ::core::line!());
        quote!(#runtime::__private::initializer!(#this, #kind, (#group, #name, #description), #flags, #line))
    }

    /// The other options, as the letters of the runtime's `Flag`.
    fn flags(&self) -> String {
        let better = self.options.word("better").map(|better| if better == "higher" { 'h' } else { 'l' });
        let unit = self.options.word("unit").map(|unit| if unit == "bytes" { 'b' } else { 't' });
        let letters = [("noisy", 'n'), ("desc", 'd')].into_iter();
        letters.filter_map(|(key, letter)| self.options.get(key).map(|_| letter)).chain(better).chain(unit).collect()
    }

    /// A constant expression for the statistic's name.
    pub fn name(&self) -> TokenStream {
        match self.options.get("name") {
            Some(name) if literal(name).is_some() => name.clone(),
            Some(name) => {
                let runtime = self.options.runtime();
                quote!(#runtime::__private::checked_name(#name))
            }
            None => {
                let name = self.ident.unraw().to_string();
                quote!(#name)
            }
        }
    }
}

/// A constant that starts with the doc comment's first paragraph. The runtime makes it one line, since a `#[doc]`
/// may hold a macro call whose text is unknown here; stopping at a blank line only keeps the rest out of the binary.
fn first_paragraph(attributes: &[Attribute]) -> TokenStream {
    let is_blank =
        |line: &&Expr| matches!(line, Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) if text.value().trim().is_empty());
    let lines: Vec<&Expr> = attributes
        .iter()
        .filter_map(|attribute| match &attribute.meta {
            Meta::NameValue(doc) if doc.path.is_ident("doc") => Some(&doc.value),
            _ => None,
        })
        .skip_while(is_blank)
        .take_while(|line| !is_blank(line))
        .collect();
    match lines[..] {
        [] => quote!(""),
        [line] => quote!(#line),
        _ => quote!(::core::concat!(#(#lines, "\n"),*)),
    }
}
