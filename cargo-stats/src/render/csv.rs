//! CSV in which users' text stays text, also in a spreadsheet.

use std::borrow::Cow;

use anyhow::Result;

#[derive(Clone)]
pub enum Field<'a> {
    Text(&'a str),
    /// Written as it is. Empty if there is no data.
    Number(String),
}

pub struct Writer(csv::Writer<Vec<u8>>);

impl Writer {
    pub fn new(headings: &[&str]) -> Result<Self> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(headings)?;
        Ok(Self(writer))
    }

    pub fn row(&mut self, fields: &[Field<'_>]) -> Result<()> {
        for field in fields {
            match field {
                Field::Text(text) => self.0.write_field(inert(text).as_bytes())?,
                Field::Number(number) => self.0.write_field(number)?,
            }
        }
        Ok(self.0.write_record(None::<&[u8]>)?)
    }

    pub fn finish(self) -> Result<String> {
        Ok(String::from_utf8(self.0.into_inner()?)?)
    }
}

/// A spreadsheet runs what starts like a formula, quoted or not, unless an apostrophe comes first.
fn inert(text: &str) -> Cow<'_, str> {
    let text = crate::dataset::printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}").into() } else { text }
}
