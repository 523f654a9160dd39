//! `#[statistic]` on a static.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Error, Result};

use super::parse::Static;
use super::{INHERITED, OPTIONS};
use crate::declaration::Declaration;
use crate::options::Options;
use crate::tokens::is_named;

pub fn expand(options: TokenStream, mut item: Static) -> TokenStream {
    let (ours, attributes): (Vec<_>, Vec<_>) = std::mem::take(&mut item.attributes)
        .into_iter()
        .partition(|attribute| is_named(attribute, "statistic") || is_named(attribute, INHERITED));
    let Static { visibility, keyword, ident, kind, semicolon, .. } = &item;
    // An error takes the initializer's place: the static still exists, so it is the only error.
    let initializer = match validate(&item).and_then(|()| all_options(options, &ours)) {
        Ok(options) => Declaration { ident, attributes: &attributes, options: &options }.initializer(ident, kind),
        Err(error) => error.into_compile_error(),
    };
    // When on, registration uses every statistic. The `allow` gives the same warnings when off.
    quote! {
        #(#attributes)*
        #[allow(dead_code)]
        #visibility #keyword #ident: #kind = #initializer #semicolon
    }
}

fn validate(item: &Static) -> Result<()> {
    if item.is_const {
        return Err(Error::new(item.keyword.span, "a statistic needs an address: write `static` in place of `const`"));
    }
    if let Some(mutability) = &item.mutability {
        let fix = "a statistic is updated through a shared reference: remove `mut`";
        return Err(Error::new(mutability.span, fix));
    }
    if !item.initializer.is_empty() {
        let fix = "a statistic takes no initializer: end the declaration after its type";
        return Err(Error::new_spanned(&item.initializer, fix));
    }
    Ok(())
}

/// The static's own options, then those of its module.
fn all_options(own: TokenStream, others: &[Attribute]) -> Result<Options> {
    let mut options = Options::default();
    options.parse(own, OPTIONS)?;
    for attribute in others {
        if !is_named(attribute, INHERITED) {
            let fix = "`#[statistic]` is given twice: put all the options in one";
            return Err(Error::new_spanned(attribute, fix));
        }
        let mut defaults = Options::default();
        defaults.parse(attribute.meta.require_list()?.tokens.clone(), OPTIONS)?;
        options.inherit(defaults);
    }
    Ok(options)
}
