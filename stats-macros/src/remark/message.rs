//! Splits a format string into LLVM's arguments: literal text, and named values.

use proc_macro2::Span;
use syn::{Error, LitStr, Result};

pub struct Message {
    pub pieces: Vec<Piece>,
    /// Names that are not given as arguments are looked up here.
    pub span: Span,
}

pub enum Piece {
    Text(String),
    Value {
        /// A format string with positional arguments.
        format: String,
        /// What each position stands for: the value, then any width and precision.
        names: Vec<String>,
    },
}

impl Message {
    pub fn parse(literal: &LitStr) -> Result<Self> {
        let pieces = split(&literal.value()).map_err(|message| Error::new(literal.span(), message))?;
        Ok(Self { pieces, span: literal.span() })
    }
}

fn split(mut rest: &str) -> std::result::Result<Vec<Piece>, String> {
    let mut pieces = Vec::new();
    while let Some(character) = rest.chars().next() {
        if rest.starts_with("{{") || rest.starts_with("}}") {
            rest = &rest[1..];
        } else if character == '}' {
            return Err("unmatched `}` in the message: write `}}` for a brace".into());
        } else if character == '{' {
            let (inside, after) =
                rest[1..].split_once('}').ok_or("unclosed `{` in the message: write `{{` for a brace")?;
            pieces.push(placeholder(inside)?);
            rest = after;
            continue;
        }
        rest = &rest[character.len_utf8()..];
        match pieces.last_mut() {
            Some(Piece::Text(text)) => text.push(character),
            _ => pieces.push(Piece::Text(character.into())),
        }
    }
    Ok(pieces)
}

fn placeholder(inside: &str) -> std::result::Result<Piece, String> {
    let named = |name: &str| match name {
        "DebugLoc" => Err("LLVM reserves the name `DebugLoc`: choose another, or use `loc: …`".to_owned()),
        _ if is_identifier(name) => Ok(name.to_owned()),
        _ => Err(format!(
            "`{{{inside}}}` needs a name, which tools show it by: write `{{cost}}`, with a variable or `cost = …`"
        )),
    };
    let (name, mut spec) = inside.split_once(':').unwrap_or((inside, ""));
    let mut names = vec![named(name.trim_end())?];
    if spec.contains(".*") {
        named("")?;
    }

    let mut format = "{0:".to_owned();
    // First, `$` is a fill character.
    if let Some(rest) = spec.strip_prefix('$') {
        (format, spec) = (format + "$", rest);
    }
    while let Some((before, after)) = spec.split_once('$') {
        let word =
            before.rsplit(|character: char| !character.is_alphanumeric() && character != '_').next().unwrap_or("");
        // A zero before the name is the padding flag.
        let name = word.strip_prefix('0').filter(|name| !name.is_empty()).unwrap_or(word);
        format += &format!("{}{}$", &before[..before.len() - name.len()], names.len());
        names.push(named(name)?);
        spec = after;
    }
    Ok(Piece::Value { format: format + spec + "}", names })
}

fn is_identifier(name: &str) -> bool {
    // The prefix gets keywords, which `format!` accepts, past the parser.
    let is_word = !name.contains(char::is_whitespace) && syn::parse_str::<syn::Ident>(&format!("_x{name}")).is_ok();
    is_word && name != "_" && name.starts_with(|first: char| first.is_alphabetic() || first == '_')
}
