//! Takes JSON apart, with errors that name the field.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::{String, ToString};

use crate::data::json::Json;

pub type Result<T> = core::result::Result<T, String>;

/// A JSON value, and the name by which errors refer to it.
#[derive(Clone, Copy)]
pub struct Field<'a, 'text> {
    pub name: &'a str,
    /// `None` if it is missing.
    pub json: Option<&'a Json<'text>>,
}

impl<'a, 'text> Field<'a, 'text> {
    #[inline]
    pub fn new(name: &'a str, json: &'a Json<'text>) -> Self {
        Self { name, json: Some(json) }
    }

    #[inline]
    pub fn get(self, name: &'a str) -> Result<Self> {
        let json = self.fields()?.iter().find(|(key, _)| key == name).map(|(_, json)| json);
        Ok(Self { name, json })
    }

    #[inline]
    pub fn fields(self) -> Result<&'a [(Cow<'text, str>, Json<'text>)]> {
        if let Some(Json::Object(fields)) = self.json { Ok(fields) } else { self.expected("an object") }
    }

    pub fn items(self) -> Result<impl ExactSizeIterator<Item = Self>> {
        let Some(Json::Array(items)) = self.json else { return self.expected("an array") };
        Ok(items.iter().map(move |json| Self { json: Some(json), ..self }))
    }

    #[inline]
    pub fn text(self) -> Result<&'a Cow<'text, str>> {
        if let Some(Json::Text(text)) = self.json { Ok(text) } else { self.expected("a string") }
    }

    /// An optional string, as a `&str` to match on.
    #[inline]
    pub fn word(self) -> Result<Option<&'a str>> {
        Ok(self.optional(Self::text)?.map(|word| &**word))
    }

    #[inline]
    pub fn bool(self) -> Result<bool> {
        if let Some(Json::Bool(value)) = self.json { Ok(*value) } else { self.expected("true or false") }
    }

    /// An optional `bool`, false by default.
    #[inline]
    pub fn is_set(self) -> Result<bool> {
        Ok(self.optional(Self::bool)? == Some(true))
    }

    pub fn integer<T: TryFrom<i128>>(self) -> Result<T> {
        let integer = match self.json {
            Some(Json::Integer(integer)) => Some(*integer),
            Some(Json::Text(digits)) => digits.parse().ok(),
            _ => None,
        };
        match integer.map(T::try_from) {
            Some(Ok(integer)) => Ok(integer),
            _ => self.expected(&format!("an integer that fits in {}", core::any::type_name::<T>())),
        }
    }

    /// `None` for `null`.
    pub fn nullable<T>(self, read: impl FnOnce(Self) -> Result<T>) -> Result<Option<T>> {
        if matches!(self.json, Some(Json::Null)) { Ok(None) } else { read(self).map(Some) }
    }

    /// `None` for `null`, and for a field that is missing.
    pub fn optional<T>(self, read: impl FnOnce(Self) -> Result<T>) -> Result<Option<T>> {
        self.json.map_or(Ok(None), |_| self.nullable(read))
    }

    #[cold]
    pub fn expected<T>(self, what: &str) -> Result<T> {
        let Some(json) = self.json else { return Err(format!("`{}` is missing", self.name)) };
        let found: String = json.to_string().chars().take(40).collect();
        Err(format!("`{}` should be {what}, but is {found}", self.name))
    }
}
