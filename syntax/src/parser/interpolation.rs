//! The segments of an f-string, and their format specs.

use super::{Parsed, Parser};
use crate::ast::{ExprKind, FormatSpec, Segment};
use crate::lexer::Kind;
use crate::lexer::strings::Style;

impl Parser<'_> {
    pub(super) fn interpolation(&mut self) -> Parsed<ExprKind> {
        let (style, _) = Style::of(self.text_at(self.at));
        self.bump();
        let mut segments = Vec::new();
        while !self.eat(Kind::InterpolationEnd) {
            match self.peek() {
                Kind::Text => {
                    segments.push(Segment::Text(style.decode(self.text_at(self.at))));
                    self.bump();
                }
                Kind::PlaceholderStart => segments.push(self.placeholder()?),
                _ => {
                    let message = "this `}` closes no placeholder";
                    return Err(self.suggest(self.span(), message, "for a brace, double it", "}}"));
                }
            }
        }
        Ok(match segments.as_slice() {
            [] => ExprKind::String("".into()),
            [Segment::Text(text)] => ExprKind::String(text.clone()),
            _ => ExprKind::Interpolation(segments),
        })
    }

    fn placeholder(&mut self) -> Parsed<Segment> {
        let opener = self.bump();
        if matches!(self.peek(), Kind::PlaceholderEnd | Kind::InterpolationEnd) {
            return Err(self.suggest(opener, "this placeholder is empty", "for a brace, double it", "{{"));
        }
        let value = self.enclosed()?;
        let mut spec = None;
        if self.peek() == Kind::FormatSpec {
            spec = Some(format_spec(&self.text_at(self.at)[1..]).map_err(|problem| {
                self.error(self.span(), problem, "a format spec is [[fill]<^>][+][0][width][,][.N][fxb%]")
            })?);
            self.bump();
        }
        if !self.eat(Kind::PlaceholderEnd) {
            return Err(
                self.expected_because("`}`", "a placeholder holds one expression; `{{` gives a brace")
            );
        }
        Ok(Segment::Placeholder(value, spec))
    }
}

fn format_spec(mut rest: &str) -> Result<FormatSpec, &'static str> {
    let is_align = |c: &char| "<^>".contains(*c);
    let mut spec = FormatSpec::default();
    if rest.chars().nth(1).is_some_and(|second| is_align(&second)) {
        spec.fill = take(&mut rest, |_| true);
    }
    spec.align = take(&mut rest, is_align);
    spec.sign = take(&mut rest, |&c| c == '+').is_some();
    spec.zero = take(&mut rest, |&c| c == '0').is_some();
    spec.width = number(&mut rest)?;
    spec.grouped = take(&mut rest, |&c| c == ',').is_some();
    if take(&mut rest, |&c| c == '.').is_some() {
        spec.precision = Some(number(&mut rest)?.ok_or("the `.` of this format spec needs digits after it")?);
    }
    spec.style = take(&mut rest, |&c| "fxb%".contains(c));
    if !rest.is_empty() {
        return Err("this format spec is malformed");
    }
    if matches!(spec.style, Some('x' | 'b')) && (spec.grouped || spec.precision.is_some()) {
        return Err("`,` and `.N` cannot go with `x` or `b` in a format spec");
    }
    Ok(spec)
}

fn take(rest: &mut &str, accepts: impl FnOnce(&char) -> bool) -> Option<char> {
    let first = rest.chars().next().filter(accepts)?;
    *rest = &rest[first.len_utf8()..];
    Some(first)
}

/// The largest width or precision.
const MAX_FORMAT_NUMBER: u32 = 1_000_000;

fn number(rest: &mut &str) -> Result<Option<u32>, &'static str> {
    let digits;
    (digits, *rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    match digits.parse() {
        _ if digits.is_empty() => Ok(None),
        Ok(value @ ..=MAX_FORMAT_NUMBER) => Ok(Some(value)),
        _ => Err("a width or precision may be at most 1000000"),
    }
}
