//! The numbers of LLVM's formats, read exactly.

use stats_runtime::__tooling::Decimal;

/// Above any sum of 64-bit values that a process makes, and low enough that 10^8 of them add up in an `i128`.
const LIMIT: i128 = 10_i128.pow(21) * Decimal::ONE;

/// A number in JSON's syntax, in billionths, to which it is rounded. `None` if it is malformed, or 10^21 or more.
pub fn billionths(text: &str) -> Option<i128> {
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

/// The number that `text` starts with, in billionths, and what follows it.
#[inline]
pub fn leading(text: &str) -> Option<(i128, &str)> {
    let is_in_number = |byte: &u8| matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-');
    // Nearly all are small integers.
    let (mut integer, mut length) = (0_u64, 0);
    while let (Some(digit @ b'0'..=b'9'), ..19) = (text.as_bytes().get(length), length) {
        (integer, length) = (integer * 10 + u64::from(digit - b'0'), length + 1);
    }
    if length > 0 && !text.as_bytes().get(length).is_some_and(is_in_number) {
        return Some((i128::from(integer) * Decimal::ONE, &text[length..]));
    }
    let (number, rest) = text.split_at(text.bytes().take_while(is_in_number).count());
    Some((billionths(number)?, rest))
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
            assert_eq!(leading(&format!("{text},")), Some((expected, ",")), "{text}");
        }
    }

    #[test]
    fn malformed_and_huge_numbers_are_refused() {
        for text in ["", "-", "+1", "1.", ".5", "1e", "1.2.3", "1-2", "1e21", "1e99999", "nan"] {
            assert_eq!(leading(text), None, "{text}");
        }
    }
}
