//! Wraps a function's body in an attempt of its own counter.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Lifetime;
use syn::spanned::Spanned;

use super::parse::{Function, with_stream};
use super::returns;
use crate::declaration::Declaration;
use crate::options::Options;
use crate::tokens::is_named;

pub fn function(options: &Options, function: Function) -> TokenStream {
    let Function { attributes, visibility, signature, ident, output, inner_attributes, body } = &function;
    let runtime = options.runtime();
    let [counter, here] = ["__STATS_REWRITE", "__StatsHere"].map(|name| Ident::new(name, Span::call_site()));
    let [attempt, result, text] = ["attempt", "result", "text"].map(|name| Ident::new(name, Span::mixed_site()));
    // The path of a type that is declared in the function tells it from its namesakes, unless it is given a name.
    let marker = options.get("name").is_none().then_some(&here).into_iter();
    let kind = options
        .get("name")
        .map_or(quote!(#runtime::__private::Rewrite<#here>), |_| quote!(#runtime::__private::Rewrite<()>));
    let initializer = Declaration { ident, attributes, options }.initializer(&counter, &kind);
    let describe = match options.get("describe") {
        Some(value) => {
            let set = Ident::new("set", value.span());
            let borrowed = quote_spanned!(value.span()=> &(#value));
            quote!(|#text: &mut #runtime::__private::Description<'_>| #text.#set(#borrowed))
        }
        None => quote!(|_: &mut #runtime::__private::Description<'_>| {}),
    };
    // An error about the return type is shown at that.
    let method = Ident::new("attempt", *output);
    let begin = quote_spanned!(*output=> #counter.#method(#describe));

    // A closure catches every way out of the body, even a macro's. But it has no caller to track.
    let run = if attributes.iter().any(|attribute| is_named(attribute, "track_caller")) {
        let label = Lifetime::new("'__stats_body", Span::mixed_site());
        let body = with_stream(body, returns::into_breaks(body.stream(), &label));
        quote! {
            #[allow(unused_labels, unreachable_code)]
            return #attempt.finish(#label: #body);
        }
    } else {
        quote!(#attempt.run(|| #body))
    };
    // The `return` comes first, so that the body is checked against the function's own return type.
    let statements = quote! {
        #(#inner_attributes)*
        #(enum #marker {})*
        static #counter: #kind = #initializer;
        let #attempt = match #begin {
            #runtime::__private::Break(#result) => return #result,
            #runtime::__private::Continue(#attempt) => #attempt,
        };
        #run
    };
    let body = with_stream(body, statements);
    quote!(#(#attributes)* #visibility #signature #body)
}
