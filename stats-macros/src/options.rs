//! The grammar that every attribute shares: `flag, key = value, …`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Error, Lit, LitStr, Path, Result, Token};

use crate::tokens;

/// An option that an attribute accepts.
pub struct Known {
    pub key: &'static str,
    /// How to write it, for error messages. It has an `=` if the option takes a value.
    pub example: &'static str,
    pub check: fn(&TokenStream) -> Result<()>,
}

pub const GROUP: Known = Known { key: "group", example: "group = \"my-pass\"", check: text };
pub const NAME: Known = Known { key: "name", example: "name = \"NumFolded\"", check: name };
pub const DESC: Known = Known { key: "desc", example: "desc = \"Number of folds\"", check: description };
pub const BETTER: Known =
    Known { key: "better", example: "better = higher", check: |value| one_of(value, "better", &["higher", "lower"]) };
pub const NOISY: Known = flag("noisy");
pub const UNIT: Known =
    Known { key: "unit", example: "unit = bytes", check: |value| one_of(value, "unit", &["bytes", "nanoseconds"]) };
pub const CRATE: Known = Known { key: "crate", example: "crate = ::stats_runtime", check: crate_path };

pub const fn flag(key: &'static str) -> Known {
    Known { key, example: key, check: |_| Ok(()) }
}

/// The options given to one item, already checked. A flag's value is empty.
#[derive(Clone, Default)]
pub struct Options(Vec<(&'static str, Ident, TokenStream)>);

impl Options {
    /// Adds the options in `tokens`. On an error, those before it are kept.
    pub fn parse(&mut self, tokens: TokenStream, known: &[Known]) -> Result<()> {
        let list = |input: ParseStream| {
            while !input.is_empty() {
                self.parse_one(input, known)?;
                input.parse::<Option<Token![,]>>()?;
            }
            Ok(())
        };
        list.parse2(tokens)
    }

    /// Adds the options of each `#[stats(…)]`, the attribute of the derives.
    pub fn parse_attributes(&mut self, attributes: &[Attribute], known: &[Known]) -> Result<()> {
        let mut ours = attributes.iter().filter(|attribute| attribute.path().is_ident("stats"));
        ours.try_for_each(|attribute| self.parse(attribute.meta.require_list()?.tokens.clone(), known))
    }

    fn parse_one(&mut self, input: ParseStream, known: &[Known]) -> Result<()> {
        if input.peek(LitStr) {
            let text: LitStr = input.parse()?;
            let fix = format!("a description needs its key: write `desc = {}`", text.token());
            return Err(Error::new(text.span(), fix));
        }
        let expected = || list_of(known.iter().map(|option| format!("`{}`", option.key)));
        let key = Ident::parse_any(input)
            .map_err(|error| Error::new(error.span(), format!("expected an option: {}", expected())))?;
        let fail = |message| Err(Error::new(key.span(), message));
        let Some(option) = known.iter().find(|option| key == option.key) else {
            return fail(format!("unknown option `{key}`: use {}", expected()));
        };
        if self.get(option.key).is_some() {
            return fail(format!("`{key}` is given twice: remove one"));
        }

        let has_equals = input.parse::<Option<Token![=]>>()?.is_some();
        let value = until_comma(input)?;
        if !option.example.contains('=') {
            if has_equals || !value.is_empty() {
                return fail(format!("`{key}` takes no value: write `{key}` alone"));
            }
        } else if !has_equals || value.is_empty() {
            return fail(format!("`{key}` needs a value, such as `{}`", option.example));
        }
        (option.check)(&value)?;
        self.0.push((option.key, key, value));
        Ok(())
    }

    /// Uses `defaults` for each option that was not given.
    pub fn inherit(&mut self, defaults: Options) {
        self.0.extend(defaults.0);
    }

    pub fn get(&self, key: &str) -> Option<&TokenStream> {
        self.find(key).map(|(_, _, value)| value)
    }

    /// Where the option's key was written.
    pub fn span(&self, key: &str) -> Option<Span> {
        self.find(key).map(|(_, key, _)| key.span())
    }

    /// The value of an option that is one word out of a fixed list.
    pub fn word(&self, key: &str) -> Option<String> {
        self.get(key).and_then(word)
    }

    /// The path of the runtime crate.
    pub fn runtime(&self) -> TokenStream {
        self.get("crate").cloned().unwrap_or_else(|| quote!(::stats_runtime))
    }

    fn find(&self, key: &str) -> Option<&(&'static str, Ident, TokenStream)> {
        self.0.iter().find(|(known, ..)| *known == key)
    }
}

/// Takes a value as plain tokens, so that any constant expression is allowed.
pub fn until_comma(input: ParseStream) -> Result<TokenStream> {
    let mut tokens = TokenStream::new();
    // In `if let None = value`, the word before `=` is not the key of an option.
    let mut is_in_pattern = false;
    while !input.is_empty() && !input.peek(Token![,]) {
        is_in_pattern = input.peek(Token![let]) || is_in_pattern && !input.peek(Token![=]);
        if !is_in_pattern && is_at_key(input) {
            return Err(input.error("expected `,` before this option"));
        }
        tokens::advance(input, &mut tokens)?;
    }
    Ok(tokens)
}

/// Whether the input starts with `key =`.
pub fn is_at_key(input: ParseStream) -> bool {
    input.peek(Ident::peek_any) && input.peek2(Token![=]) && !input.peek2(Token![==])
}

/// The string, if `value` is a string literal.
pub fn literal(value: &TokenStream) -> Option<LitStr> {
    syn::parse2(value.clone()).ok()
}

fn word(value: &TokenStream) -> Option<String> {
    syn::parse2::<Ident>(value.clone()).ok().map(|word| word.to_string())
}

fn text(value: &TokenStream) -> Result<()> {
    checked_text(value, |_| None)
}

fn name(value: &TokenStream) -> Result<()> {
    checked_text(value, |name| match name {
        "" => Some("a name cannot be empty: give one, or remove `name` to use the identifier"),
        _ if name.contains('.') => {
            Some("a name cannot contain `.`, since the key is `group.name`: move the prefix to `group`, or use `_`")
        }
        _ => None,
    })
}

fn description(value: &TokenStream) -> Result<()> {
    checked_text(value, |text| {
        text.contains(['\n', '\r']).then_some("a description is one line: remove the line break")
    })
}

/// Checks a literal. Any other expression is left to the compiler.
fn checked_text(value: &TokenStream, fault: fn(&str) -> Option<&'static str>) -> Result<()> {
    let fault = match syn::parse2(value.clone()) {
        Ok(Lit::Str(text)) => fault(&text.value()),
        Ok(_) => Some("expected a string: put this in double quotes"),
        Err(_) => None,
    };
    fault.map_or(Ok(()), |fault| Err(Error::new_spanned(value, fault)))
}

pub fn one_of(value: &TokenStream, key: &str, words: &[&str]) -> Result<()> {
    if word(value).is_some_and(|word| words.contains(&word.as_str())) {
        return Ok(());
    }
    let choices = list_of(words.iter().map(|word| format!("`{key} = {word}`")));
    Err(Error::new_spanned(value, format!("unknown value for `{key}`: write {choices}")))
}

fn crate_path(value: &TokenStream) -> Result<()> {
    let fix = "expected a path without quotes, such as `crate = ::stats_runtime`";
    syn::parse2::<Path>(value.clone()).map(drop).map_err(|_| Error::new_spanned(value, fix))
}

/// "a, b or c"
fn list_of(items: impl Iterator<Item = String>) -> String {
    let items: Vec<String> = items.collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => items.concat(),
    }
}
