//! A remark is a call site, and an `if` around everything that is evaluated.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::{Error, LitStr, Result};

use super::message::Piece;
use super::parse::Remark;

pub fn expand(remark: Remark) -> Result<TokenStream> {
    check_all_used(&remark)?;
    let Remark { runtime, kind, pass, name, function, location, hotness, message, arguments } = &remark;

    // Each argument is evaluated once, in order, however often the message shows it.
    let bindings: Vec<Ident> =
        (0..arguments.len()).map(|index| format_ident!("argument{index}", span = Span::mixed_site())).collect();
    let values = arguments.iter().map(|(_, value)| value);
    let lookup = |name: &String| match arguments.iter().position(|(given, _)| given == name) {
        Some(index) => {
            let binding = &bindings[index];
            quote!(*#binding)
        }
        None => captured(name, message.span),
    };
    let pieces = message.pieces.iter().map(|piece| match piece {
        Piece::Text(text) => quote!(("String", &#text)),
        Piece::Value { format, names } => {
            let key = &names[0];
            let format = LitStr::new(format, message.span);
            let values = names.iter().map(lookup);
            quote!((#key, &::core::format_args!(#format, #(#values),*)))
        }
    });
    let function = function.clone().unwrap_or_else(|| quote!(#runtime::__private::case_name()));
    let location = location.as_ref().map_or(
        quote!(::core::option::Option::None),
        |location| quote!(#runtime::__private::AsLocation::as_location(&(#location))),
    );
    let hotness = hotness
        .as_ref()
        .map_or(quote!(::core::option::Option::None), |hotness| quote!(#runtime::__private::hotness(#hotness)));

    // Two borrows, because `str` cannot become a `dyn Display`.
    let emit = quote! {
        match (#(&(#values),)*) {
            (#(#bindings,)*) => __STATS_CALL_SITE.emit(&#runtime::__private::Draft {
                name: &&(#name),
                function: &&(#function),
                location: #location,
                hotness: #hotness,
                arguments: &[#(#pieces),*],
            }),
        };
    };
    // The guard belongs to the thread, so it cannot be held while a task is suspended.
    let muted = Ident::new("_muted", Span::mixed_site());
    let mute = (!may_suspend(emit.clone())).then(|| quote!(let #muted = __STATS_CALL_SITE.mute();));
    Ok(quote! {{
        static __STATS_CALL_SITE: #runtime::__private::CallSite =
            #runtime::__private::CallSite::new(#runtime::RemarkKind::#kind, #pass);
        if #runtime::__private::REMARKS && __STATS_CALL_SITE.is_wanted() {
            #mute
            #emit
        }
    }})
}

/// An unknown macro may hide an `await`, as `join!` does.
fn may_suspend(tokens: TokenStream) -> bool {
    const PLAIN_MACROS: [&str; 8] = ["format", "format_args", "vec", "matches", "stringify", "file", "line", "column"];
    let tokens = Vec::from_iter(tokens);
    (0..tokens.len()).any(|index| match &tokens[index..] {
        [TokenTree::Ident(name), TokenTree::Punct(bang), TokenTree::Group(_), ..] if bang.as_char() == '!' => {
            !PLAIN_MACROS.iter().any(|plain| name == plain)
        }
        [TokenTree::Ident(word), ..] => word == "await" || word == "yield",
        [TokenTree::Group(group), ..] => may_suspend(group.stream()),
        _ => false,
    })
}

fn captured(name: &str, span: Span) -> TokenStream {
    let is_plain = matches!(name, "self" | "Self" | "super" | "crate") || syn::parse_str::<Ident>(name).is_ok();
    let variable = if is_plain { Ident::new(name, span) } else { Ident::new_raw(name, span) };
    quote!(#variable)
}

fn check_all_used(remark: &Remark) -> Result<()> {
    let is_used = |name: &Ident| {
        let mut pieces = remark.message.pieces.iter();
        pieces.any(|piece| matches!(piece, Piece::Value { names, .. } if names.iter().any(|used| name == used)))
    };
    match remark.arguments.iter().find(|(name, _)| !is_used(name)) {
        Some((name, _)) => Err(Error::new(
            name.span(),
            format!("`{name}` is never used: add `{{{name}}}` to the message, or remove it"),
        )),
        None => Ok(()),
    }
}
