//! The numbers of LLVM's formats, read exactly.

use crate::dataset::Decimal;

/// Above any sum of 64-bit values that a process makes, and low enough that 10^8 of them add up in an `i128`.
const LIMIT: i128 = 10_i128.pow(21) * Decimal::ONE;

/// A number in JSON's syntax, in billionths, to which it is rounded. `None` if it is malformed, or 10^21 or more.
#[inline]
pub fn billionths(text: &str) -> Option<i128> {
    match text.parse::<u64>() {
        Ok(count) if !text.starts_with('+') => Some(i128::from(count) * Decimal::ONE),
        _ => signed_or_fractional(text),
    }
}

fn signed_or_fractional(text: &str) -> Option<i128> {
    let (sign, unsigned) = text.strip_prefix('-').map_or((1, text), |unsigned| (-1, unsigned));
    let (mantissa, exponent) = match unsigned.split_once(['e', 'E']) {
        Some((mantissa, exponent)) => (mantissa, exponent.parse::<i32>().ok()?),
        None => (unsigned, 0),
    };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    if !is_digits(whole) || !is_digits(fraction) {
        return None;
    }

    let mut digits = whole.bytes().chain(fraction.bytes()).map(|digit| i128::from(digit - b'0'));
    let Ok(kept) = usize::try_from(whole.len() as i64 + i64::from(exponent) + 9) else { return Some(0) };
    let mut size = 0;
    // Thirty places past its digits, any number but zero is over the limit.
    for _ in 0..kept.min(mantissa.len() + 30) {
        size = Some(size * 10 + digits.next().unwrap_or(0)).filter(|size| *size < LIMIT)?;
    }
    Some(sign * (size + i128::from(digits.next().is_some_and(|digit| digit >= 5))))
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_exact_to_a_billionth() {
        for (text, expected) in [
            ("0", 0),
            ("-3", -3_000_000_000),
            ("18446744073709551615", 18_446_744_073_709_551_615_000_000_000),
            ("9007199254740993.000000001", 9_007_199_254_740_993_000_000_001),
            ("3.0994415283203125e-06", 3_099),
            ("2.9999999999995308e-06", 3_000),
            ("1E+3", 1_000_000_000_000),
            ("5e-10", 1),
            ("9e-11", 0),
        ] {
            assert_eq!(billionths(text), Some(expected), "{text}");
        }
    }

    #[test]
    fn malformed_and_huge_numbers_are_refused() {
        for text in ["", "-", "+1", "1.", ".5", "1e", "1.2.3", "1-2", "1e21", "1e99999", "nan"] {
            assert_eq!(billionths(text), None, "{text}");
        }
    }
}
