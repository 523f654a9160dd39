//! The options of a struct and its fields.

use proc_macro2::Ident;
use syn::{Attribute, Data, DataStruct, DeriveInput, Error, Fields, Result, Type};

use crate::options::{BETTER, CRATE, DESC, GROUP, Known, NAME, NOISY, Options, UNIT, flag, one_of};

pub const STRUCT_OPTIONS: &[Known] = &[GROUP, NOISY, CRATE];

const MERGE: Known =
    Known { key: "merge", example: "merge = max", check: |value| one_of(value, "merge", &["sum", "max", "min"]) };
const FIELD_OPTIONS: &[Known] = &[NAME, DESC, MERGE, BETTER, NOISY, UNIT, flag("print_only"), flag("skip")];

/// A field that is not skipped.
pub struct Field<'a> {
    pub ident: &'a Ident,
    pub ty: &'a Type,
    pub attributes: &'a [Attribute],
    /// Its own, then the struct's.
    pub options: Options,
}

pub fn fields<'a>(input: &'a DeriveInput, defaults: &Options) -> Result<Vec<Field<'a>>> {
    let Data::Struct(DataStruct { fields: Fields::Named(named), .. }) = &input.data else {
        let fix = "`Statistics` is derived for a struct with named fields: give each number a field";
        return Err(Error::new(input.ident.span(), fix));
    };
    let mut fields = Vec::new();
    for field in &named.named {
        let mut options = Options::default();
        options.parse_attributes(&field.attrs, FIELD_OPTIONS)?;
        exclude(&options, "skip", &["name", "desc", "merge", "better", "noisy", "unit", "print_only"])?;
        exclude(&options, "print_only", &["desc", "merge", "better", "noisy", "unit"])?;
        if let (None, Some(ident)) = (options.get("skip"), &field.ident) {
            options.inherit(defaults.clone());
            fields.push(Field { ident, ty: &field.ty, attributes: &field.attrs, options });
        }
    }
    Ok(fields)
}

fn exclude(options: &Options, flag: &str, others: &[&str]) -> Result<()> {
    match others.iter().find_map(|other| Some((other, options.span(other)?))) {
        Some((other, span)) if options.get(flag).is_some() => {
            Err(Error::new(span, format!("`{other}` has no effect with `{flag}`: remove one of them")))
        }
        _ => Ok(()),
    }
}
