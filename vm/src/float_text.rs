//! Floats as positional text, never with an exponent.

use std::fmt::Write;
use std::iter::repeat_n;

use crate::value::MAX_INT;

/// Appends the display: a whole Float's exact value and `.0`, or else the plain text.
pub fn write_float(float: f64, out: &mut String) {
    if is_whole(float) {
        write_whole(float, out);
        out.push_str(".0");
    } else {
        write_plain(float, out);
    }
}

pub fn is_whole(float: f64) -> bool {
    float.abs() > MAX_INT as f64 || float as i64 as f64 == float
}

/// Appends the exact value of a whole Float.
pub fn write_whole(float: f64, out: &mut String) {
    if float != 0.0 && float.abs() <= MAX_INT as f64 {
        out.push_str(itoa::Buffer::new().format(float as i64));
    } else {
        _ = write!(out, "{float:.0}");
    }
}

/// Appends the shortest digits that read back to the Float, with no `.0`.
///
/// Between two that are equally close, `zmij` takes the even one as JavaScript does; `std` does not.
pub fn write_plain(float: f64, out: &mut String) {
    let mut buffer = zmij::Buffer::new();
    let text = buffer.format_finite(float);
    let exponent_at = text.bytes().rev().take(5).position(|byte| byte == b'e');
    let Some(after) = exponent_at else { return out.push_str(text.strip_suffix(".0").unwrap_or(text)) };
    let exponent: isize = text[text.len() - after..].parse().expect("an exponent is an integer");
    let digits = text[..text.len() - after - 1].chars().filter(char::is_ascii_digit);
    if float < 0.0 {
        out.push('-');
    }
    if exponent < 0 {
        out.push_str("0.");
        out.extend(repeat_n('0', exponent.unsigned_abs() - 1).chain(digits));
    } else {
        out.extend(digits.chain(std::iter::repeat('0')).take(exponent.unsigned_abs() + 1));
    }
}

/// Appends a Float that is not negative, with `decimals` decimals. Halves round up.
pub fn write_fixed(magnitude: f64, decimals: usize, out: &mut String) {
    if let Some(scaled) = scaled_by_tens(magnitude, decimals) {
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(scaled);
        let (whole, fraction) = digits.split_at(digits.len().saturating_sub(decimals));
        out.push_str(if whole.is_empty() { "0" } else { whole });
        out.extend((decimals > 0).then_some('.').into_iter().chain(repeat_n('0', decimals - fraction.len())));
        return out.push_str(fraction);
    }
    // `std` rounds halves to even. A half is exactly the case that one more decimal holds it all.
    let doubled = libm::scalbn(magnitude, decimals as i32 + 1);
    if doubled % 2.0 != 1.0 {
        _ = write!(out, "{magnitude:.decimals$}");
    } else {
        // The halves that get here have many decimals, and end in 25 or 75, so nothing carries.
        _ = write!(out, "{magnitude:.*}", decimals + 1);
        let last = if out.ends_with("25") { '3' } else { '8' };
        out.truncate(out.len() - 2);
        out.push(last);
    }
}

/// `magnitude * 10^decimals`, rounded, if exact 128-bit arithmetic can find it and it fits 64 bits.
fn scaled_by_tens(magnitude: f64, decimals: usize) -> Option<u64> {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    let bits = magnitude.to_bits();
    let significand = bits & ((1 << FRACTION_BITS) - 1) | 1 << FRACTION_BITS;
    // The magnitude is `significand / 2^(shift + 1)`. Zero and the subnormals shift out entirely.
    let shift = 1074_u32.checked_sub((bits >> FRACTION_BITS) as u32)?;
    let product = u128::from(significand) * u128::from(10_u64.checked_pow(decimals as u32)?);
    u64::try_from(product.checked_shr(shift).unwrap_or(0).div_ceil(2)).ok()
}
