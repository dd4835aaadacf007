//! String literals: finding their ends and placeholders, and decoding their text.

use smol_str::SmolStr;
use unicode_normalization::UnicodeNormalization;

use super::{Kind, Lexer};
use crate::{Code, Diagnostic};

/// What the opening of a string says about its text.
#[derive(Clone, Copy)]
pub(crate) struct Style {
    raw: bool,
    interpolated: bool,
    /// One quote or three.
    quotes: &'static str,
}

impl Style {
    /// Reads the prefix and quotes that `literal` starts with, and gives their length too.
    pub fn of(literal: &str) -> (Style, usize) {
        let (prefix, rest) = literal.split_at(literal.bytes().take_while(|&b| b != b'"').count());
        let quotes = if rest.starts_with("\"\"\"") { "\"\"\"" } else { "\"" };
        let style = Style { raw: prefix.contains('r'), interpolated: prefix.contains('f'), quotes };
        (style, prefix.len() + quotes.len())
    }

    fn is_multiline(self) -> bool {
        self.quotes.len() > 1
    }

    /// The value of text between quotes or placeholders, in NFC.
    pub fn decode(self, mut text: &str) -> SmolStr {
        let is_special = |c| (c == '\\' && !self.raw) || ((c == '{' || c == '}') && self.interpolated);
        if text.is_ascii() && !text.contains(is_special) {
            return text.into();
        }
        let mut decoded = String::with_capacity(text.len());
        while let Some(at) = text.find(is_special) {
            decoded.push_str(&text[..at]);
            text = &text[at..];
            let (length, value) = match text.as_bytes()[0] {
                b'\\' => escape(text),
                doubled => (2, Ok(char::from(doubled))),
            };
            decoded.extend(value);
            text = &text[length..];
        }
        decoded.push_str(text);
        if decoded.is_ascii() { decoded.into() } else { decoded.nfc().collect() }
    }
}

/// The value of a [`Kind::String`] token.
pub(crate) fn string_value(literal: &str) -> SmolStr {
    let (style, opening) = Style::of(literal);
    style.decode(&literal[opening..literal.len() - style.quotes.len()])
}

/// The length and value of the escape that `text` starts with.
fn escape(text: &str) -> (usize, Result<char, Code>) {
    let simple = |value| (2, Ok(value));
    match text[1..].chars().next() {
        Some('n') => simple('\n'),
        Some('r') => simple('\r'),
        Some('t') => simple('\t'),
        Some('0') => simple('\0'),
        Some(same @ ('\\' | '"')) => simple(same),
        Some('u') if text[2..].starts_with('{') => {
            let end = 3 + text[3..].bytes().take_while(u8::is_ascii_alphanumeric).count();
            let closed = text[end..].starts_with('}');
            let value = u32::from_str_radix(&text[3..end], 16).ok().and_then(char::from_u32);
            (end + usize::from(closed), value.filter(|_| closed).ok_or(Code::InvalidUnicodeEscape))
        }
        Some('\n') | None => (1, Err(Code::UnknownEscape)),
        Some(other) => (1 + other.len_utf8(), Err(Code::UnknownEscape)),
    }
}

/// An f-string that is being read.
#[derive(Clone, Copy)]
pub(super) struct Interpolation {
    style: Style,
    first_token: usize,
    /// How many brackets were open outside it.
    pub brackets: usize,
}

/// What ended a run of text.
enum Stop {
    Quotes,
    Placeholder,
    LoneBrace,
    Unterminated,
}

impl Lexer<'_> {
    pub(super) fn string(&mut self, start: usize) {
        let (style, opening) = Style::of(&self.text[start..]);
        self.at = start + opening;
        if style.interpolated {
            let open = Interpolation { style, first_token: self.tokens.len(), brackets: self.brackets.len() };
            self.push(Kind::InterpolationStart, start);
            return self.continue_interpolation(open);
        }
        if let Stop::Quotes = self.scan_text(style) {
            self.at += style.quotes.len();
            return self.push(Kind::String, start);
        }
        let is_bare = opening == style.quotes.len();
        match self.interpolations.pop_if(|open| is_bare && open.style.quotes == style.quotes) {
            // In `f"{x"` the second quote was meant to end the f-string. The parser reports it.
            Some(open) => {
                self.at = start;
                self.end_interpolation(open);
            }
            None => self.unterminated(start, style),
        }
    }

    fn scan_text(&mut self, style: Style) -> Stop {
        loop {
            match self.text.as_bytes()[self.at..] {
                [] => return Stop::Unterminated,
                [b'\n', ..] if !style.is_multiline() => return Stop::Unterminated,
                [b'"', ..] if self.rest().starts_with(style.quotes) => return Stop::Quotes,
                [b'\\', ..] if !style.raw => self.check_escape(),
                [b'{', b'{', ..] | [b'}', b'}', ..] if style.interpolated => self.at += 2,
                [b'{', ..] if style.interpolated => return Stop::Placeholder,
                [b'}', ..] if style.interpolated => return Stop::LoneBrace,
                _ => self.at += 1,
            }
        }
    }

    fn check_escape(&mut self) {
        let (length, value) = escape(self.rest());
        let written = &self.rest()[..length];
        let span = self.span(self.at..self.at + length);
        self.at += length;
        match value {
            Ok(_) => {}
            Err(code @ Code::UnknownEscape) => self.report(
                Diagnostic::new(code, span, format!("unknown escape `{written}`"))
                    .with_note(
                        r#"the escapes are \n \r \t \\ \" \0 and \u{hex}; a raw string, r"...", has none"#,
                    )
                    .with_suggestion(span, "for a backslash, double it", format!("\\{written}")),
            ),
            Err(code) => self.report(
                Diagnostic::new(code, span, "invalid Unicode escape")
                    .with_note(r"write \u{hex}, at most 10FFFF and outside the surrogates D800 to DFFF"),
            ),
        }
    }

    fn unterminated(&mut self, start: usize, style: Style) {
        let mut diagnostic = Diagnostic::new(
            Code::UnterminatedString,
            self.span(start..self.at),
            "this string is never closed",
        );
        if !style.is_multiline() {
            diagnostic = diagnostic.with_note(r#"only a string in three quotes, """...""", may span lines"#);
        }
        self.report(diagnostic);
        self.push(Kind::Error, start);
    }

    /// Reads the text of an f-string up to its next placeholder or its end.
    fn continue_interpolation(&mut self, open: Interpolation) {
        loop {
            let start = self.at;
            let stop = self.scan_text(open.style);
            if self.at > start {
                self.push(Kind::Text, start);
            }
            match stop {
                Stop::Quotes => return self.end_interpolation(open),
                Stop::Unterminated => return self.abandon_interpolation(open),
                Stop::LoneBrace => self.single_byte(Kind::LoneBrace),
                Stop::Placeholder => {
                    self.single_byte(Kind::PlaceholderStart);
                    return self.interpolations.push(open);
                }
            }
        }
    }

    fn single_byte(&mut self, kind: Kind) {
        self.at += 1;
        self.push(kind, self.at - 1);
    }

    fn end_interpolation(&mut self, open: Interpolation) {
        self.brackets.truncate(open.brackets);
        self.tokens[open.first_token].closer = self.tokens.len() as u32;
        self.at += open.style.quotes.len();
        self.push(Kind::InterpolationEnd, self.at - open.style.quotes.len());
    }

    /// Replaces the tokens of an f-string that never ends with one error.
    fn abandon_interpolation(&mut self, open: Interpolation) {
        let start = self.tokens[open.first_token].start as usize;
        self.tokens.truncate(open.first_token);
        self.brackets.truncate(open.brackets);
        self.unterminated(start, open.style);
    }

    /// Handles what means something else inside a placeholder. Returns whether there was any.
    pub(super) fn placeholder_boundary(&mut self) -> bool {
        let Some(&open) = self.interpolations.last() else { return false };
        let unbracketed = self.brackets.len() == open.brackets;
        match self.rest().bytes().next() {
            Some(b'}') if unbracketed => {
                self.interpolations.pop();
                self.single_byte(Kind::PlaceholderEnd);
                self.continue_interpolation(open);
            }
            Some(b':') if unbracketed => self.format_spec(),
            Some(b'\n' | b'#') if open.style.is_multiline() => return false,
            Some(b'#') => self.single_byte(Kind::Comment),
            Some(b'\n') | None => {
                self.interpolations.pop();
                self.abandon_interpolation(open);
            }
            Some(_) => return false,
        }
        true
    }

    /// A quote ends a spec that lacks its `}`, unless it is the fill.
    fn format_spec(&mut self) {
        let start = self.at;
        self.at += if let [_, b'"', b'<' | b'^' | b'>', ..] = self.rest().as_bytes() { 2 } else { 1 };
        self.at += self.rest().find(['}', '"', '\n']).unwrap_or(self.rest().len());
        self.push(Kind::FormatSpec, start);
    }
}
