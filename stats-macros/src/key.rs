//! `#[derive(Key)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Error, Result, Variant};

use crate::options::{CRATE, Options};

pub fn expand(input: &DeriveInput) -> TokenStream {
    let mut options = Options::default();
    let checked = options.parse_attributes(&input.attrs, &[CRATE]).and_then(|()| variants(input));
    // After an error the trait is still implemented, so that the type's uses do not fail too.
    let (error, variants, otherwise) = match checked {
        Ok(variants) => (None, variants, None),
        Err(error) => (Some(error.into_compile_error()), Vec::new(), Some(quote!(_ => 0,))),
    };

    let runtime = options.runtime();
    let ident = &input.ident;
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    let names = variants.iter().map(|variant| variant.ident.unraw().to_string());
    let arms = variants.iter().enumerate().map(|(index, Variant { ident, .. })| quote!(Self::#ident {} => #index,));
    quote! {
        #error
        #[automatically_derived]
        impl #parameters #runtime::Key for #ident #arguments #bounds {
            const __NAMES: &'static [&'static ::core::primitive::str] = &[#(#names),*];

            #[inline]
            fn __index(&self) -> ::core::primitive::usize {
                match *self { #(#arms)* #otherwise }
            }
        }
    }
}

fn variants(input: &DeriveInput) -> Result<Vec<&Variant>> {
    let Data::Enum(data) = &input.data else {
        let fix = "`Key` is derived for an enum without fields: for keys known only at run time, use `Keyed<str>`";
        return Err(Error::new(input.ident.span(), fix));
    };
    for variant in &data.variants {
        if !variant.fields.is_empty() {
            let fix = "a key cannot have fields: remove them, or count by a separate enum that has none";
            return Err(Error::new_spanned(&variant.fields, fix));
        }
        if let Some(attribute) = variant.attrs.iter().find(|attribute| attribute.path().is_ident("stats")) {
            return Err(Error::new_spanned(attribute, "a variant takes no options: remove this attribute"));
        }
    }
    Ok(data.variants.iter().collect())
}
