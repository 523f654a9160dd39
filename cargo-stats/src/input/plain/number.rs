//! One plain number, as a statistic.

use stats_runtime::value::Value;

use crate::dataset::{Decimal, Declaration, Origin};
use crate::input::baseline::split_key;
use crate::input::flat::{billionths, has_fraction};
use crate::input::merges::{Merge, Merges};

/// The numbers of one file that names no input. `None` is no data.
pub type Numbers = Vec<(Declaration<'static>, Option<Value>)>;

pub fn declaration(key: &str, unit: Option<&str>) -> Declaration<'static> {
    let (group, name) = split_key(key, Origin::Plain);
    let [group, name, description] = [group, name, unit.unwrap_or(name)].map(|text| text.to_owned().into());
    Declaration { group, name, description, origin: Origin::Plain, ..Declaration::default() }
}

/// Whole numbers are decimals too, so that a key has one kind in every file. The error says what `text` is instead.
pub fn value(key: &str, text: &str, merges: &Merges) -> Result<Value, &'static str> {
    let number = billionths(text).ok_or("no number")?;
    if number == 0 && text.parse() != Ok(0.0) {
        return Err("below a billionth; write it in a smaller unit");
    }
    let whole = || {
        let whole = i64::try_from(number / Decimal::ONE).ok().filter(|_| !has_fraction(number));
        whole.ok_or("not a whole number of 64 bits, which --max and --min need; write it in another unit")
    };
    Ok(match merges.stated(key) {
        Some(Merge::Max) => Value::Max(Some(whole()?)),
        Some(Merge::Min) => Value::Min(Some(whole()?)),
        Some(Merge::Sum) | None => Value::Decimal(Decimal(number)),
    })
}
