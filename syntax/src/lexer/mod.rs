//! Turns text into tokens, and pairs their brackets.
//!
//! An f-string becomes a run of tokens, with the ordinary tokens of each placeholder among them.
//! Open f-strings are kept on a stack, so the lexer never recurses and reads each byte once.

pub(crate) mod numbers;
pub(crate) mod strings;
mod token;

use std::ops::Range;

use logos::Logos;
pub use token::{KEYWORDS, is_name_character};
pub(crate) use token::{Kind, Token, is_capitalized};

use crate::{Code, Diagnostic, FileId, MAX_ERRORS, Span, habits};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Comments {
    Drop,
    Keep,
}

/// The tokens of a range of the text. The last is [`Kind::End`].
pub(crate) fn tokenize(
    file: FileId,
    text: &str,
    range: Range<usize>,
    comments: Comments,
) -> (Vec<Token>, Vec<Diagnostic>) {
    let mut lexer = Lexer {
        file,
        text: &text[..range.end],
        at: range.start,
        comments,
        tokens: Vec::with_capacity(range.len() / 4 + 1),
        brackets: Vec::new(),
        interpolations: Vec::new(),
        diagnostics: Vec::new(),
    };
    while lexer.next_token() {}
    lexer.push(Kind::End, lexer.at);
    (lexer.tokens, lexer.diagnostics)
}

struct Lexer<'a> {
    file: FileId,
    text: &'a str,
    at: usize,
    comments: Comments,
    tokens: Vec<Token>,
    /// The tokens of the brackets that are open.
    brackets: Vec<usize>,
    /// The f-strings with an open placeholder, innermost last.
    interpolations: Vec<strings::Interpolation>,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Adds the token that runs from `start` to the current position.
    fn push(&mut self, kind: Kind, start: usize) {
        self.tokens.push(Token { kind, start: start as u32, end: self.at as u32, closer: 0 });
    }

    fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.file, range)
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        if self.diagnostics.len() < MAX_ERRORS {
            self.diagnostics.push(diagnostic);
        }
    }

    fn line_end(&self) -> usize {
        memchr::memchr(b'\n', self.rest().as_bytes()).map_or(self.text.len(), |length| self.at + length)
    }

    /// Returns false at the end of the text.
    fn next_token(&mut self) -> bool {
        while let Some(b' ' | b'\t') = self.text.as_bytes().get(self.at) {
            self.at += 1;
        }
        if !self.interpolations.is_empty() && self.placeholder_boundary() {
            return true;
        }
        let start = self.at;
        let mut automaton = Kind::lexer(self.rest());
        let kind = match automaton.next() {
            None => return false,
            Some(Ok(kind)) => kind,
            Some(Err(())) => {
                self.other_character();
                return true;
            }
        };
        self.at += automaton.span().end;
        match kind {
            Kind::Int => self.number(start),
            Kind::String => self.string(start),
            Kind::Comment | Kind::Directive => self.comment(kind, start),
            Kind::Newline if self.tokens.last().is_some_and(|last| last.kind == Kind::Newline) => {}
            Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace => {
                self.brackets.push(self.tokens.len());
                self.push(kind, start);
            }
            Kind::CloseParen => self.close(Kind::OpenParen, kind, start),
            Kind::CloseBracket => self.close(Kind::OpenBracket, kind, start),
            Kind::CloseBrace => self.close(Kind::OpenBrace, kind, start),
            _ if self.text.as_bytes().get(self.at).is_some_and(|next| !next.is_ascii())
                && (kind.is_word() || kind == Kind::Discard)
                && self.rest().starts_with(is_name_character) =>
            {
                self.name(start);
            }
            _ => self.push(kind, start),
        }
        true
    }

    fn name(&mut self, start: usize) {
        self.at = self.text.len() - self.rest().trim_start_matches(is_name_character).len();
        self.push(Kind::Ident, start);
    }

    fn comment(&mut self, kind: Kind, start: usize) {
        self.at = self.line_end();
        let is_shebang = start == 0 && self.text.starts_with("#!/");
        if kind == Kind::Directive && !is_shebang {
            self.push(kind, start);
        } else if self.comments == Comments::Keep {
            self.push(Kind::Comment, start);
        }
    }

    /// A `}` abandons any `(` or `[` left open in its block, so that one missing `)` does not
    /// upset the pairs in the rest of the file.
    fn close(&mut self, opener: Kind, kind: Kind, start: usize) {
        let floor = self.interpolations.last().map_or(0, |open| open.brackets);
        while self.brackets.len() > floor {
            let top = self.brackets[self.brackets.len() - 1];
            if self.tokens[top].kind == opener {
                self.tokens[top].closer = self.tokens.len() as u32;
                self.brackets.pop();
                break;
            }
            if kind != Kind::CloseBrace {
                break;
            }
            self.brackets.pop();
        }
        self.push(kind, start);
    }

    /// A name that starts outside ASCII, or a character that starts no token.
    fn other_character(&mut self) {
        let start = self.at;
        let rest = self.rest();
        let first = rest.chars().next().unwrap_or_default();
        if first.is_alphabetic() {
            return self.name(start);
        }
        self.at += match first {
            // Take all of a string in the wrong quotes, so that its text gives no further errors.
            '\'' | '`' | '“' | '‘' => {
                let mut inside = rest.char_indices().skip(1).take_while(|&(_, c)| c != '\n').take(200);
                let closer = inside.find(|&(_, c)| c == first || c == '”' || c == '’');
                closer.map_or(first.len_utf8(), |(at, c)| at + c.len_utf8())
            }
            '&' | '|' if rest[1..].starts_with(first) => 2,
            _ => first.len_utf8(),
        };
        let shown = if first.is_ascii_graphic() {
            format!("`{first}`")
        } else {
            format!("{first:?} (U+{:04X})", u32::from(first))
        };
        let span = self.span(start..self.at);
        let diagnostic =
            Diagnostic::new(Code::UnexpectedCharacter, span, format!("unexpected character {shown}"));
        let in_placeholder = !self.interpolations.is_empty();
        self.report(habits::explain_character(diagnostic, span, &self.text[start..self.at], in_placeholder));
        self.push(Kind::Error, start);
    }
}
