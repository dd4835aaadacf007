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
    // `std` rounds halves to even. A half is exactly the case that one more decimal holds it all.
    let doubled = libm::scalbn(magnitude, decimals as i32 + 1);
    if doubled % 2.0 != 1.0 {
        _ = write!(out, "{magnitude:.decimals$}");
    } else if decimals == 0 {
        write_whole(magnitude + 0.5, out);
    } else {
        // Such a number ends in 25 or 75, so rounding up carries nothing.
        _ = write!(out, "{magnitude:.*}", decimals + 1);
        let last = if out.ends_with("25") { '3' } else { '8' };
        out.truncate(out.len() - 2);
        out.push(last);
    }
}
