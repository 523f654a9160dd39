//! Wraps a function's body in an attempt of its own counter.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::{Lifetime, Result};

use super::arguments::{self, Arguments};
use super::parse::Function;
use super::returns;
use crate::declaration::Declaration;
use crate::description::set_description;
use crate::options::Options;
use crate::tokens::{is_named, is_word, with_stream};

/// The runtime keeps one of two versions. Off, that has the body as it was, after an attempt that does nothing.
pub fn function(options: &Options, function: &Function) -> Result<TokenStream> {
    let Function { attributes, parameters, body, .. } = function;
    let runtime = options.runtime();
    let attempt = Ident::new("__stats_attempt", Span::mixed_site());
    let start = |destructured: &[_]| start(options, function, destructured, &attempt);
    let checks = start(&[]);
    let statements = body.stream();
    let off = assemble(function, parameters, &quote!({ #checks } #statements));

    // A closure catches every way out of the body, even a macro's. But it has no caller to track.
    let on = if attributes.iter().any(|attribute| is_named(attribute, "track_caller")) {
        let label = Lifetime::new("'__stats_body", body.span());
        let body = with_stream(body, returns::into_breaks(statements, &label));
        let run = quote! {
            #[allow(unused_labels, unreachable_code, clippy::diverging_sub_expression)]
            return #attempt.finish(#label: #body);
        };
        assemble(function, parameters, &quote!(#checks #run))
    } else {
        let all = Ident::new("__stats_arguments", Span::mixed_site());
        let Arguments { parameters, values, bindings, destructured, owned_receiver } =
            arguments::hand_on(parameters, &all)?;
        let start = start(&destructured);
        let values = values.iter().map(generated);
        // The closure is `move`, since it could not return a borrow that goes through a variable that it only borrows.
        // It names all of `self`, or it would take just the fields that it uses, and drop those before the others.
        let whole = owned_receiver.filter(|_| mentions_self(body.stream())).map(|this| quote!(let _ = &#this;));
        let body = with_stream(body, quote!(#whole #bindings #statements));
        assemble(function, &parameters, &quote!(#start #attempt.run((#(#values,)*), move |#all| #body)))
    };
    Ok(quote!(#runtime::__stats_switch! { { #on } else { #off } }))
}

/// A body that does not use `self` must not be made to, or lints would differ on and off.
fn mentions_self(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => mentions_self(group.stream()),
        _ => is_word(&token, "self"),
    })
}

/// The same variable, where lints take its use for ours.
fn generated(name: &Ident) -> TokenStream {
    quote!(#[allow(clippy::used_underscore_binding)] #name)
}

fn assemble(function: &Function, parameters: &Group, statements: &TokenStream) -> TokenStream {
    let Function { attributes, visibility, head, tail, inner_attributes, body, .. } = function;
    let body = with_stream(body, quote!(#(#inner_attributes)* #statements));
    quote!(#(#attributes)* #visibility #head #parameters #tail #body)
}

/// Declares the counter, and binds `attempt` unless that is refused.
fn start(
    options: &Options,
    function: &Function,
    destructured: &[(TokenStream, Ident)],
    attempt: &Ident,
) -> TokenStream {
    let runtime = options.runtime();
    let Function { attributes, ident, output, .. } = function;
    let [counter, here] = ["__STATS_REWRITE", "__StatsHere"].map(|name| Ident::new(name, Span::call_site()));
    let [result, text] = ["__stats_result", "__stats_text"].map(|name| Ident::new(name, Span::mixed_site()));
    // The path of a type that is declared in the function tells it from its namesakes, unless it is given a name.
    let (marker, kind) = match options.get("name") {
        Some(_) => (None, quote!(#runtime::__private::Rewrite<()>)),
        None => (Some(quote!(enum #here {})), quote!(#runtime::__private::Rewrite<#here>)),
    };
    let initializer = Declaration { ident, attributes, options }.initializer(&counter, &kind);
    let describe = options.get("describe").map(|value| {
        let set = set_description(&text, value);
        let parts =
            destructured.iter().map(|(pattern, whole)| quote!(#[allow(unused_variables)] let #pattern = &#whole;));
        quote!(#(#parts)* #set)
    });
    // An error about the return type is shown at that.
    let method = Ident::new("attempt", *output);
    let describe = quote!(|#text: &mut #runtime::__private::Description<'_>| { #describe });
    let ask = quote_spanned!(*output=> #counter.#method(#describe));
    // The `return` comes before the body, so that a closure's type is the function's own.
    quote! {
        #marker
        static #counter: #kind = #initializer;
        let #attempt = match #ask {
            #runtime::__private::Break(#result) => return #result,
            #runtime::__private::Continue(#attempt) => #attempt,
        };
    }
}
