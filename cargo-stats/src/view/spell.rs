//! Numbers as people read them.

use num_traits::{Signed, ToPrimitive, Zero};

use crate::dataset::number::{Number, Scale, integer};
pub use crate::page::counted;
use crate::page::grouped;

/// Counts are always exact. Bytes, times and quotients have about three digits.
pub fn rounded(number: &Number, scale: Scale) -> String {
    match scale {
        // Seconds line up at six places.
        Scale::Decimal if !number.is_integer() && number.abs() * integer(1_000_000) >= integer(1) => {
            grouped(&fixed(number, 6))
        }
        Scale::Count | Scale::Decimal => exact(number, scale),
        Scale::Bytes => in_units(number, 1024, &["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"]),
        Scale::Nanoseconds => in_units(number, 1000, &["ns", "µs", "ms", "s"]),
        Scale::Quotient => hundredths(number, "%"),
    }
}

/// For a verdict, in which two numbers that differ should not look alike.
pub fn exact(number: &Number, scale: Scale) -> String {
    match scale {
        Scale::Count | Scale::Decimal => grouped(&plain(number, 9)),
        Scale::Bytes => grouped(&plain(number, 9)) + " B",
        Scale::Nanoseconds => grouped(&plain(number, 9)) + " ns",
        Scale::Quotient => grouped(&plain(&(number * integer(100)), 4)) + "%",
    }
}

/// Sizes and times in units that people read, and the rest exactly.
pub fn readable(number: &Number, scale: Scale) -> String {
    if matches!(scale, Scale::Bytes | Scale::Nanoseconds) { rounded(number, scale) } else { exact(number, scale) }
}

/// Such as `1.20 MiB -> 1.20 MiB (+5 B, +0.0004%)`. The difference is given where the units may hide it.
pub fn movement(base: &Number, new: &Number, scale: Scale) -> String {
    let [before, after] = [base, new].map(|side| readable(side, scale));
    if base == new {
        return format!("still {after}");
    }
    let is_rounded = before != exact(base, scale) || after != exact(new, scale);
    let sizes = [
        is_rounded.then(|| difference(&(new - base), scale)),
        (!base.is_zero()).then(|| percentage_change(&((new - base) / base.abs()))),
    ];
    match sizes.into_iter().flatten().collect::<Vec<_>>().join(", ").as_str() {
        "" => format!("{before} -> {after}"),
        sizes => format!("{before} -> {after} ({sizes})"),
    }
}

/// Cuts the middle out of a long text, since paths and the names of functions differ at either end.
pub fn clipped(text: &str, longest: usize) -> String {
    let letters: Vec<_> = text.chars().collect();
    if letters.len() <= longest {
        return text.into();
    }
    let start = &letters[..longest / 2];
    let end = &letters[letters.len() - longest / 2..];
    start.iter().chain(&['…']).chain(end).collect()
}

/// Such as "a, b and 3 more".
pub fn list(items: impl IntoIterator<Item = impl AsRef<str>>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut named: Vec<_> = items.by_ref().take(most).map(|item| item.as_ref().to_owned()).collect();
    if let more @ 1.. = items.count() {
        named.push(format!("{} more", whole(more)));
    }
    match named.pop() {
        Some(last) if !named.is_empty() => format!("{} and {last}", named.join(", ")),
        only => only.unwrap_or_default(),
    }
}

pub fn difference(number: &Number, scale: Scale) -> String {
    let size = number.abs();
    signed(number, if scale == Scale::Quotient { hundredths(&size, " pt") } else { rounded(&size, scale) })
}

pub fn percentage_change(share: &Number) -> String {
    signed(share, hundredths(&share.abs(), "%"))
}

pub fn whole(count: usize) -> String {
    grouped(&count.to_string())
}

/// With no separators and at most so many places, for programs.
pub fn plain(number: &Number, places: usize) -> String {
    if number.is_integer() {
        return number.to_string();
    }
    fixed(number, places).trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// `places` is at least 1.
fn fixed(number: &Number, places: usize) -> String {
    let scaled = (number * integer(10_i128.pow(places as u32))).round().to_integer();
    let mut digits = format!("{:01$}", scaled.abs(), places + 1);
    digits.insert(digits.len() - places, '.');
    if scaled.is_negative() { format!("-{digits}") } else { digits }
}

fn signed(number: &Number, size: String) -> String {
    if number.is_negative() { format!("-{size}") } else { format!("+{size}") }
}

/// Nothing but none is shown as 0, and nothing but all as 100.
fn hundredths(share: &Number, unit: &str) -> String {
    let percent = share * integer(100);
    let is_honest = |text: &String| match text.trim_end_matches('0') {
        "0." => percent.is_zero(),
        "100." => percent == integer(100),
        _ => true,
    };
    let fewest = if percent.abs() < integer(1) && !percent.is_zero() { 2 } else { 1 };
    match (fewest..=6).map(|places| fixed(&percent, places)).find(is_honest) {
        Some(text) => grouped(&text) + unit,
        None => format!("~{}{unit}", percent.round()),
    }
}

fn in_units(number: &Number, step: i32, units: &[&str]) -> String {
    let mut size = number.to_f64().unwrap_or(f64::NAN);
    let mut unit = 0;
    while size.abs().round() >= f64::from(step) && unit + 1 < units.len() {
        size /= f64::from(step);
        unit += 1;
    }
    let places = match size.abs() {
        _ if unit == 0 => 0,
        ..9.995 => 2,
        9.995..99.95 => 1,
        _ => 0,
    };
    format!("{} {}", grouped(&format!("{size:.places$}")), units[unit])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_at_the_edges_of_their_units() {
        let over = |part: i128, whole: i128| integer(part) / integer(whole);
        for (number, scale, text) in [
            (integer(999), Scale::Count, "999"),
            (integer(-100_000), Scale::Count, "-100,000"),
            (integer(u64::MAX), Scale::Count, "18,446,744,073,709,551,615"),
            (over(-12_345_005, 1000), Scale::Decimal, "-12,345.005000"),
            (over(1, 100_000_000), Scale::Decimal, "0.00000001"),
            (integer(1023), Scale::Bytes, "1,023 B"),
            (integer(-1536), Scale::Bytes, "-1.50 KiB"),
            (integer((1 << 20) - 1), Scale::Bytes, "1.00 MiB"),
            (integer(99_960), Scale::Nanoseconds, "100 µs"),
            (integer(7_200_000_000_000_i64), Scale::Nanoseconds, "7,200 s"),
            (integer(0), Scale::Quotient, "0.0%"),
            (integer(1), Scale::Quotient, "100.0%"),
            (over(99_999, 100_000), Scale::Quotient, "99.999%"),
            (over(1, 100_000), Scale::Quotient, "0.001%"),
            (over(1, 1 << 60), Scale::Quotient, "~0%"),
        ] {
            assert_eq!(rounded(&number, scale), text);
        }
    }
}
