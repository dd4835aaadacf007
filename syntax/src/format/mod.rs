//! The formatter. It works on tokens, so a file need not parse, and it changes only whitespace.
//!
//! Spacing has a meaning in two places, and both are kept: tokens that would fuse stay apart, and
//! in a block header a `{` keeps its distance from a capitalised name.

mod spacing;
mod structure;

use structure::Structure;

use crate::lexer::{self, Comments, Kind, Token};
use crate::{Code, Diagnostic, FileId, Span};

const INDENT: &str = "    ";

/// No file that parses comes near it, and it keeps the output linear in the input.
const MAX_INDENT: usize = 256;

/// Formats normalised text, or gives its first lexical error.
pub fn format(file: FileId, text: &str) -> Result<String, Diagnostic> {
    let (tokens, errors) = lexer::tokenize(file, text, 0..text.len(), Comments::Keep);
    if let Some(error) = errors.into_iter().next().or_else(|| unclosed_placeholder(file, &tokens)) {
        return Err(error);
    }
    let source = Source::new(text, &tokens);
    let mut structure = Structure::default();
    let mut output = String::with_capacity(text.len() + text.len() / 8);
    for (index, word) in source.words.iter().enumerate() {
        if word.line_breaks > 0 {
            structure.line_break(&source, index);
        }
        let constructs = word.kind == Kind::OpenBrace && structure.is_construction(&source, index);
        if index > 0 && word.line_breaks == 0 {
            if spacing::space_before(&source, &structure, index, constructs) {
                output.push(' ');
            }
        } else {
            let indent = structure.indent(&source, index);
            if indent > MAX_INDENT {
                let span = Span::new(file, word.start..word.end);
                let message = format!("braces nest more than {MAX_INDENT} deep");
                return Err(Diagnostic::new(Code::NestingTooDeep, span, message));
            }
            output.extend(std::iter::repeat_n('\n', if index == 0 { 0 } else { word.line_breaks.min(2) }));
            output.extend(std::iter::repeat_n(INDENT, indent));
        }
        output.push_str(source.text(index));
        structure.advance(&source, index, constructs);
    }
    if !output.is_empty() {
        output.push('\n');
    }
    Ok(output)
}

/// Where an f-string with an unclosed placeholder ends is a guess, which respacing could change.
fn unclosed_placeholder(file: FileId, tokens: &[Token]) -> Option<Diagnostic> {
    let mut open = Vec::new();
    for token in tokens {
        match token.kind {
            Kind::PlaceholderStart => open.push(token),
            Kind::PlaceholderEnd => _ = open.pop(),
            _ => {}
        }
    }
    let span = Span::new(file, open.first()?.range());
    Some(Diagnostic::new(Code::UnexpectedToken, span, "this f-string has a placeholder that is never closed"))
}

/// A token as the formatter sees it: an f-string is one string, and a keyword after a dot is a name.
struct Word {
    kind: Kind,
    start: usize,
    end: usize,
    /// How many stand between it and the word before.
    line_breaks: usize,
    /// The nearest earlier word that is not a comment, or `usize::MAX`.
    previous: usize,
    /// The word that closes this bracket, or else this word.
    closer: usize,
}

struct Source<'a> {
    text: &'a str,
    words: Vec<Word>,
}

impl<'a> Source<'a> {
    fn new(text: &'a str, tokens: &[Token]) -> Source<'a> {
        let mut words: Vec<Word> = Vec::with_capacity(tokens.len());
        // For each open bracket, its word and the token that closes it.
        let mut open: Vec<(usize, usize)> = Vec::new();
        let (mut at, mut previous) = (0, usize::MAX);
        while tokens[at].kind != Kind::End {
            let Token { mut kind, start, closer, .. } = tokens[at];
            let (index, start) = (words.len(), start as usize);
            if kind == Kind::InterpolationStart {
                (kind, at) = (Kind::String, closer as usize);
            } else if closer != 0 {
                open.push((index, closer as usize));
            } else if let Some((opener, _)) = open.pop_if(|&mut (_, closer)| closer == at) {
                words[opener].closer = index;
            } else if kind.is_keyword()
                && at > 0
                && matches!(tokens[at - 1].kind, Kind::Dot | Kind::QuestionDot)
            {
                kind = Kind::Ident;
            }
            if kind != Kind::Newline {
                let gap = &text.as_bytes()[words.last().map_or(0, |last| last.end)..start];
                let line_breaks = gap.iter().filter(|&&byte| byte == b'\n').count();
                words.push(Word {
                    kind,
                    start,
                    end: tokens[at].end as usize,
                    line_breaks,
                    previous,
                    closer: index,
                });
                if kind != Kind::Comment {
                    previous = index;
                }
            }
            at += 1;
        }
        Source { text, words }
    }

    /// [`Kind::End`] outside the file, at either end.
    fn kind(&self, index: usize) -> Kind {
        self.words.get(index).map_or(Kind::End, |word| word.kind)
    }

    fn text(&self, index: usize) -> &'a str {
        self.words.get(index).map_or("", |word| &self.text[word.start..word.end])
    }

    fn previous(&self, index: usize) -> usize {
        self.words.get(index).map_or(usize::MAX, |word| word.previous)
    }

    fn kind_before(&self, index: usize) -> Kind {
        self.kind(self.previous(index))
    }

    /// The nearest later word that is not a comment.
    fn next(&self, index: usize) -> usize {
        (index + 1..self.words.len())
            .find(|&next| self.kind(next) != Kind::Comment)
            .unwrap_or(self.words.len())
    }

    fn starts_line(&self, index: usize) -> bool {
        index == 0 || self.words.get(index).is_none_or(|word| word.line_breaks > 0)
    }

    fn touches_previous(&self, index: usize) -> bool {
        self.words[index - 1].end == self.words[index].start
    }
}

fn ends_operand(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, Ident | Discard | Int | Float | String | SelfValue | True | False | None | Question)
        || matches!(kind, CloseParen | CloseBracket | CloseBrace)
}
