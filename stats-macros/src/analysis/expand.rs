//! The `Statistics` impl.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{DeriveInput, Generics};

use super::parse::{Field, STRUCT_OPTIONS, fields};
use crate::declaration::Declaration;
use crate::options::Options;

pub fn expand(input: &DeriveInput) -> TokenStream {
    let mut options = Options::default();
    // After an error the trait is still implemented, so that the type's uses do not fail too.
    let (error, fields) =
        match options.parse_attributes(&input.attrs, STRUCT_OPTIONS).and_then(|()| fields(input, &options)) {
            Ok(fields) => (None, fields),
            Err(error) => (Some(error.into_compile_error()), Vec::new()),
        };
    let runtime = options.runtime();
    let [out, other] = ["_out", "_other"].map(|name| Ident::new(name, Span::mixed_site()));

    let lines = fields.iter().map(|field| {
        let ident = field.ident;
        let name = declaration(field).name();
        let number = number(field);
        quote!(#runtime::__private::write_field(#out, #name, #number::shown(self.#ident))?;)
    });
    let published = || fields.iter().filter(|field| field.options.get("print_only").is_none());
    let publications = published().map(publication);
    let merges = published().map(|field| {
        let ident = field.ident;
        let number = number(field);
        let rule = format_ident!("{}_with", rule(field));
        quote!(self.#ident = #number::#rule(self.#ident, #other.#ident);)
    });

    let ident = &input.ident;
    let (parameters, arguments, _) = input.generics.split_for_impl();
    let written_bounds = input.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let types = fields.iter().map(|field| field.ty.to_token_stream());
    let generic_types = types.filter(|ty| mentions_parameter(ty.clone(), &input.generics));
    quote! {
        #error
        #[automatically_derived]
        impl #parameters #runtime::Statistics for #ident #arguments
        where
            #(#written_bounds,)*
            #(#generic_types: #runtime::__private::Number,)*
        {
            fn __write(&self, #out: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                #(#lines)*
                ::core::result::Result::Ok(())
            }

            #[inline]
            fn publish(&self) {
                #(#publications)*
            }

            fn merge(&mut self, #other: &Self) {
                #(#merges)*
            }
        }
    }
}

/// Declares the field's statistic, and updates it.
fn publication(field: &Field<'_>) -> TokenStream {
    let runtime = field.options.runtime();
    let (kind, update, amount) = match &*rule(field) {
        "max" => (quote!(#runtime::Max), quote!(update), quote!(signed)),
        "min" => (quote!(#runtime::Min), quote!(update), quote!(signed)),
        _ => (quote!(#runtime::Counter), quote!(add), quote!(unsigned)),
    };
    let this = Ident::new("__STATS_FIELD", Span::call_site());
    let initializer = declaration(field).initializer(&this, &kind);
    let ident = field.ident;
    let number = number(field);
    quote!({
        static #this: #kind = #initializer;
        #this.#update(#number::#amount(self.#ident));
    })
}

fn declaration<'a>(field: &'a Field<'_>) -> Declaration<'a> {
    Declaration { ident: field.ident, attributes: field.attributes, options: &field.options }
}

fn rule(field: &Field<'_>) -> String {
    field.options.word("merge").unwrap_or_else(|| "sum".to_owned())
}

/// Every use of a field goes through this one path, so an unsupported type is reported once.
fn number(field: &Field<'_>) -> TokenStream {
    let ty = field.ty;
    let runtime = field.options.runtime();
    quote!(<#ty as #runtime::__private::Number>)
}

fn mentions_parameter(tokens: TokenStream, generics: &Generics) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => generics.type_params().any(|parameter| parameter.ident == ident),
        TokenTree::Group(group) => mentions_parameter(group.stream(), generics),
        TokenTree::Punct(_) | TokenTree::Literal(_) => false,
    })
}
