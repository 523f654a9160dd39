//! `count!` and `attempt!`, which declare a counter where they stand.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Error, Result, Token};

use crate::declaration::Declaration;
use crate::description::set_description;
use crate::options::{self, Known, NOISY, Options};
use crate::tokens::is_mark;
use crate::{rewrite, statistic};

/// `count!(NAME, amount, options…)`, where the amount may be left out.
pub fn count(arguments: TokenStream) -> TokenStream {
    let parse = |input: ParseStream| {
        let name = name(input)?;
        refuse_lone_noisy(input)?;
        let amount = if is_at_options(input) { None } else { Some(amount(input)?) };
        Ok((Counter::with_options(name, input, statistic::OPTIONS)?, amount))
    };
    let (counter, amount) = match parse.parse2(without_doubled_commas(arguments)) {
        Ok(parsed) => parsed,
        Err(error) => return error.into_compile_error(),
    };
    let runtime = counter.options.runtime();
    let declaration = counter.declaration();
    let this = Counter::ident();
    let update = match amount {
        // An `if` rather than a closure, so that the amount may use `?` and `.await`.
        Some(amount) => quote!(if #runtime::ENABLED { #this.add(#amount); }),
        None => quote!(#this.inc();),
    };
    quote!({ #declaration #update })
}

/// `attempt!(NAME, options…)`.
pub fn attempt(arguments: TokenStream) -> TokenStream {
    let parse = |input: ParseStream| Counter::with_options(name(input)?, input, rewrite::OPTIONS);
    let counter = match parse.parse2(without_doubled_commas(arguments)) {
        Ok(counter) => counter,
        Err(error) => return error.into_compile_error(),
    };
    let runtime = counter.options.runtime();
    let declaration = counter.declaration();
    let this = Counter::ident();
    let text = Ident::new("__stats_text", Span::mixed_site());
    let describe = counter.options.get("describe").map(|value| set_description(&text, value));
    quote!({ #declaration #runtime::__private::allow_described(&#this, |#text| { #describe }) })
}

/// A macro of the user's may add `, group = …` to arguments that end in a comma already.
fn without_doubled_commas(arguments: TokenStream) -> TokenStream {
    let mut tokens = Vec::from_iter(arguments);
    tokens.dedup_by(|next, previous| is_mark(next, ",") && is_mark(previous, ","));
    tokens.into_iter().collect()
}

/// What the user wrote about the counter.
struct Counter {
    name: Ident,
    options: Options,
}

impl Counter {
    /// Takes the rest of the input as its options.
    fn with_options(name: Ident, input: ParseStream, known: &[Known]) -> Result<Self> {
        let mut options = Options::default();
        options.parse(input.parse()?, known)?;
        Ok(Self { name, options })
    }

    /// The static does not take the counter's name, which would hide a constant of that name from the arguments.
    fn ident() -> Ident {
        Ident::new("__STATS_INLINE", Span::call_site())
    }

    fn declaration(&self) -> TokenStream {
        let runtime = self.options.runtime();
        let this = Self::ident();
        let kind = quote!(#runtime::Counter);
        let declaration = Declaration { ident: &self.name, attributes: &[], options: &self.options };
        let initializer = declaration.initializer(&this, &kind);
        quote!(static #this: #kind = #initializer;)
    }
}

/// The first argument, and the comma after it.
fn name(input: ParseStream) -> Result<Ident> {
    let fix = "the first argument names the counter: write an identifier, such as `NUM_FOLDED`";
    let name: Ident = input.parse().map_err(|error| Error::new(error.span(), fix))?;
    if input.peek(Token![=]) {
        return Err(Error::new(name.span(), fix));
    }
    if !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
        return Err(input.error("expected `,` after the counter's name, which is one identifier"));
    }
    Ok(name)
}

/// The second argument, and the comma after it.
fn amount(input: ParseStream) -> Result<TokenStream> {
    let amount = options::until_comma(input)?;
    input.parse::<Option<Token![,]>>()?;
    Ok(amount)
}

/// Whether no amount comes before the options.
fn is_at_options(input: ParseStream) -> bool {
    if input.is_empty() || options::is_at_key(input) {
        return true;
    }
    // A string is no amount, and the parser of options explains that it needs `desc =`.
    options::until_comma(&input.fork()).is_ok_and(|argument| options::literal(&argument).is_some())
}

/// In the amount's place, the word could be the option or a variable.
fn refuse_lone_noisy(input: ParseStream) -> Result<()> {
    if options::until_comma(&input.fork()).is_ok_and(|argument| argument.to_string() == NOISY.key) {
        return Err(input.error("for the option, write `1, noisy`; for a variable of this name, write `noisy as u64`"));
    }
    Ok(())
}
