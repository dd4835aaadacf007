//! Number literals. The scanner is greedy, and what it took is validated afterwards.

use super::{Kind, Lexer};
use crate::{Code, Diagnostic};

impl Lexer<'_> {
    pub(super) fn number(&mut self, start: usize) {
        let (radix, digits) = split_radix(&self.text[start..]);
        self.at = self.text.len() - digits.len();
        let mut kind = Kind::Int;
        let mut problem = self.digits(radix);
        if radix == 10 {
            if let [b'.', b'0'..=b'9' | b'_' | b'e' | b'E', ..] = self.rest().as_bytes() {
                self.at += 1;
                kind = Kind::Float;
                problem = problem.or(self.digits(10));
            }
            if let [b'e' | b'E', after @ ..] = self.rest().as_bytes() {
                self.at += 1 + usize::from(matches!(after, [b'+' | b'-', ..]));
                kind = Kind::Float;
                problem = problem.or(self.digits(10));
            }
        }
        if let Some(problem) = problem {
            let message = format!("invalid number: {problem}");
            self.report(Diagnostic::new(Code::InvalidNumber, self.span(start..self.at), message));
        }
        self.push(kind, start);
    }

    /// Takes a run of digits and `_`, and says what is wrong with it.
    fn digits(&mut self, radix: u32) -> Option<&'static str> {
        let rest = self.rest().as_bytes();
        let taken = |b: &&u8| **b == b'_' || b.is_ascii_digit() || (radix != 10 && b.is_ascii_hexdigit());
        let run = &rest[..rest.iter().take_while(taken).count()];
        self.at += run.len();
        if run.is_empty() {
            Some("digits are missing")
        } else if run.split(|&b| b == b'_').any(<[u8]>::is_empty) {
            Some("`_` may stand only between two digits")
        } else if run.iter().any(|&b| b != b'_' && !char::from(b).is_digit(radix)) {
            Some(if radix == 2 { "binary digits are 0 and 1" } else { "octal digits are 0 to 7" })
        } else {
            None
        }
    }
}

fn split_radix(literal: &str) -> (u32, &str) {
    match literal.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &literal[2..]),
        [b'0', b'o' | b'O', ..] => (8, &literal[2..]),
        [b'0', b'b' | b'B', ..] => (2, &literal[2..]),
        _ => (10, literal),
    }
}

/// Saturates at `u64::MAX`.
pub(crate) fn int_value(literal: &str) -> u64 {
    let (radix, digits) = split_radix(literal);
    let digits = digits.chars().filter_map(|c| c.to_digit(radix));
    digits.fold(0, |value: u64, digit| value.saturating_mul(radix.into()).saturating_add(digit.into()))
}

/// Gives 0 for a literal that was reported as invalid.
pub(crate) fn float_value(literal: &str) -> f64 {
    literal.parse().or_else(|_| literal.replace('_', "").parse()).unwrap_or_default()
}
