//! A recursive-descent parser. This file holds its state and its moves over the tokens.
//!
//! A rule that fails reports once and returns [`Reported`], up to the enclosing list of statements,
//! which skips to the next one. Every recursion passes a depth limit.

mod errors;
mod functions;
mod interpolation;
mod items;
mod operands;
mod operators;
mod patterns;
mod statements;

use std::ops::Range;

use crate::ast::{File, Ident};
use crate::lexer::{self, Comments, Kind, Token};
use crate::{Code, Diagnostic, FileId, Mode, Span};

/// How deep expressions, binding patterns and f-strings may nest.
const MAX_EXPRESSION_DEPTH: u32 = 128;
/// How deep statements may nest.
const MAX_STATEMENT_DEPTH: u32 = 64;

/// Parses a file. If it adds any diagnostics, they are errors, and the tree lacks parts.
pub fn parse(file: FileId, text: &str, mode: Mode, diagnostics: &mut Vec<Diagnostic>) -> File {
    parse_range(file, text, 0..text.len(), mode, diagnostics)
}

/// Parses whole items and statements within a file. Spans count from the start of `text`.
pub fn parse_range(
    file: FileId,
    text: &str,
    range: Range<usize>,
    mode: Mode,
    diagnostics: &mut Vec<Diagnostic>,
) -> File {
    let (tokens, mut found) = lexer::tokenize(file, text, range, Comments::Drop);
    let mut parser = Parser {
        file,
        text,
        mode,
        tokens,
        at: 0,
        context: Context::FREE,
        in_loop: false,
        expression_depth: 0,
        statement_depth: 0,
        repeats: Vec::new(),
        abandoned: false,
        diagnostics: Vec::new(),
    };
    let tree = parser.file();
    found.append(&mut parser.diagnostics);
    found.sort_by_key(|diagnostic| diagnostic.span.map(|span| span.start));
    diagnostics.append(&mut found);
    tree
}

/// Whether the text has no mistake so far, but stops in the middle of something that more lines could
/// finish.
pub fn is_unfinished(text: &str) -> bool {
    let mut diagnostics = Vec::new();
    parse(FileId::default(), text, Mode::User, &mut diagnostics);
    let Some(Diagnostic { code, span: Some(span), labels, .. }) = diagnostics.first() else { return false };
    let rest = &text[span.start as usize..];
    if *code == Code::UnterminatedString {
        return rest.trim_start_matches(['f', 'r']).starts_with(r#"""""#);
    }
    // A line break is a mistake in itself, unless a label points at a bracket that is still open.
    let (tokens, _) = lexer::tokenize(span.file, rest, 0..rest.len(), Comments::Drop);
    (tokens[0].kind != Kind::Newline || !labels.is_empty())
        && tokens.iter().all(|token| matches!(token.kind, Kind::Newline | Kind::Directive | Kind::End))
}

struct Parser<'a> {
    file: FileId,
    text: &'a str,
    mode: Mode,
    tokens: Vec<Token>,
    at: usize,
    context: Context,
    in_loop: bool,
    expression_depth: u32,
    statement_depth: u32,
    /// Where an operand was copied for an elided or shared test, and the bytes copied so far. Nested
    /// copies would grow exponentially without a limit.
    repeats: Vec<(u32, usize)>,
    /// A limit was passed, so the rest of the file is skipped in silence.
    abandoned: bool,
    diagnostics: Vec<Diagnostic>,
}

/// Proof that an error is already in the diagnostics.
struct Reported;

type Parsed<T> = Result<T, Reported>;

/// What the surroundings of an expression claim for themselves. Each bracket starts afresh.
#[derive(Clone, Copy)]
struct Context {
    braces: Braces,
    /// A comma ends the expression, so it cannot join the subjects of an `is`.
    comma_separates: bool,
}

/// What a `{` after a name means.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Braces {
    /// A construction, or an error if the name is not capitalised.
    Construct,
    /// As `Construct`, but the enclosing `if` value words the error.
    Condition,
    /// A construction if it touches a capitalised name, and otherwise the statement's body.
    Header,
    /// Never a construction: the right of `is`, which also keeps a final `?` for itself.
    Type,
}

impl Context {
    const FREE: Context = Context { braces: Braces::Construct, comma_separates: false };
    const LISTED: Context = Context { braces: Braces::Construct, comma_separates: true };
    const HEADER: Context = Context { braces: Braces::Header, comma_separates: false };
    const PATTERN: Context = Context { braces: Braces::Header, comma_separates: true };
}

/// Runs one level of recursion. Built without optimisation, the deepest source takes over a megabyte.
fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 2 << 20, level)
}

/// Starts a list at its usual length. `Vec` would start at four, which doubles the size of a tree.
fn push_compactly<T>(list: &mut Vec<T>, element: T, usual_length: usize) {
    if list.is_empty() {
        list.reserve_exact(usual_length);
    }
    list.push(element);
}

impl<'a> Parser<'a> {
    fn token(&self, index: usize) -> Token {
        self.tokens[index.min(self.tokens.len() - 1)]
    }

    fn kind_at(&self, index: usize) -> Kind {
        self.tokens.get(index).map_or(Kind::End, |token| token.kind)
    }

    fn text_at(&self, index: usize) -> &'a str {
        &self.text[self.token(index).range()]
    }

    fn span_at(&self, index: usize) -> Span {
        let token = self.token(index);
        Span { file: self.file, start: token.start, end: token.end }
    }

    fn peek(&self) -> Kind {
        self.kind_at(self.at)
    }

    fn peek_next(&self) -> Kind {
        self.kind_at(self.at + 1)
    }

    fn span(&self) -> Span {
        self.span_at(self.at)
    }

    /// From `start` to the end of the last token taken.
    fn since(&self, start: Span) -> Span {
        start.to(self.span_at(self.at - 1))
    }

    fn bump(&mut self) -> Span {
        self.at += 1;
        self.span_at(self.at - 1)
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.peek() == kind;
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, kind: Kind) -> Parsed<Span> {
        if self.peek() == kind {
            Ok(self.bump())
        } else {
            Err(self.expected(&format!("`{}`", kind.spelling())))
        }
    }

    /// The index of the first token from `index` on that is not a line break.
    fn past_newline(&self, index: usize) -> usize {
        index + usize::from(self.kind_at(index) == Kind::Newline)
    }

    fn skip_newline(&mut self) {
        self.eat(Kind::Newline);
    }

    /// Takes a token that may stand on this line or the next.
    fn eat_past_newline(&mut self, kind: Kind) -> bool {
        let next = self.past_newline(self.at);
        let found = self.kind_at(next) == kind;
        if found {
            self.at = next + 1;
        }
        found
    }

    /// The index of the token that may continue an expression that ends before `index`.
    fn continuation(&self, index: usize) -> usize {
        index + usize::from(self.kind_at(index) == Kind::Newline && self.kind_at(index + 1).continues_line())
    }

    /// The index after the token at `index`, and after all that it brackets.
    fn past_group(&self, index: usize) -> usize {
        index.max(self.token(index).closer as usize) + 1
    }

    fn within<T>(&mut self, context: Context, rule: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let result = rule(self);
        self.context = outer;
        result
    }

    /// Applies a rule one level of expression deeper.
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.expression_depth == MAX_EXPRESSION_DEPTH {
            return Err(self.too_deep("expressions", MAX_EXPRESSION_DEPTH));
        }
        self.expression_depth += 1;
        let result = with_stack(|| rule(self));
        self.expression_depth -= 1;
        result
    }

    /// Takes the current token, whatever it is, as a name.
    fn word(&mut self) -> Ident {
        Ident { text: self.text_at(self.at).into(), span: self.bump() }
    }

    fn ident(&mut self) -> Parsed<Ident> {
        if self.peek() == Kind::Ident { Ok(self.word()) } else { Err(self.expected_name()) }
    }

    /// A name or `_`.
    fn name(&mut self) -> Parsed<Ident> {
        if self.peek() == Kind::Discard { Ok(self.word()) } else { self.ident() }
    }

    /// Bracketed elements, with commas between them and free line breaks.
    fn list<T>(
        &mut self,
        open: Kind,
        close: Kind,
        mut element: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let opener = self.at;
        self.expect(open)?;
        self.within(Context::LISTED, |p| {
            let mut elements = Vec::new();
            while !p.eat_past_newline(close) {
                p.skip_newline();
                push_compactly(&mut elements, element(p)?, 1);
                if !p.eat_past_newline(Kind::Comma) && p.kind_at(p.past_newline(p.at)) != close {
                    return Err(p.unclosed(opener, &format!("`,` or `{}`", close.spelling())));
                }
            }
            Ok(elements)
        })
    }

    /// Elements on one line, with commas between them, up to `close` or the end of the line.
    fn line<T>(&mut self, close: Kind, mut element: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut elements = Vec::new();
        while self.peek() != close && self.peek() != Kind::Newline {
            elements.push(element(self)?);
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        Ok(elements)
    }

    /// One or more elements on one line.
    fn separated<T>(&mut self, by: Kind, mut element: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut elements = vec![element(self)?];
        while self.eat(by) {
            elements.push(element(self)?);
        }
        Ok(elements)
    }

    /// Takes the bracket that closes the token at `opener`.
    fn close(&mut self, opener: usize, kind: Kind) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.unclosed(opener, &format!("`{}`", kind.spelling()))) }
    }

    /// The `{` of a block or declaration, which may stand on the next line. Gives its index.
    fn open_body(&mut self) -> Parsed<usize> {
        if self.eat_past_newline(Kind::OpenBrace) { Ok(self.at - 1) } else { Err(self.expected_body()) }
    }

    /// Applies a rule up to the end of the file or a token that `ends` accepts, recovering from errors.
    fn entries<T>(
        &mut self,
        ends: impl Fn(Kind) -> bool,
        mut entry: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Vec<T> {
        let mut entries = Vec::new();
        loop {
            self.skip_newline();
            if self.peek() == Kind::End || ends(self.peek()) {
                return entries;
            }
            let start = self.at;
            match entry(self) {
                Ok(parsed) => push_compactly(&mut entries, parsed, 1),
                Err(Reported) => self.recover(start),
            }
        }
    }

    /// Entries in braces.
    fn body<T>(&mut self, context: Context, entry: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let opener = self.open_body()?;
        let entries = self.within(context, |p| p.entries(|kind| kind == Kind::CloseBrace, entry));
        self.close(opener, Kind::CloseBrace)?;
        Ok(entries)
    }
}
