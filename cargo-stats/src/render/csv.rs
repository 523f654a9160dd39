//! CSV in which users' text stays text, also in a spreadsheet.

use std::borrow::Cow;

use anyhow::Result;

use crate::page::{CsvField, Sheet};

pub fn csv(Sheet { headings, rows }: Sheet<'_>) -> Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(headings)?;
    for row in rows {
        let fields = row.iter().map(|field| match field {
            CsvField::Text(text) => inert(text),
            CsvField::Number(number) => number.into(),
        });
        fields.into_iter().try_for_each(|field| writer.write_field(field.as_bytes()))?;
        writer.write_record(None::<&[u8]>)?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

/// A spreadsheet runs what starts like a formula, quoted or not, unless an apostrophe comes first.
fn inert(text: &str) -> Cow<'_, str> {
    let text = crate::dataset::printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}").into() } else { text }
}
