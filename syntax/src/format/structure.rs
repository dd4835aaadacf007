//! What the formatter knows of the syntax around a word: open brackets, block headers, match arms.

use super::{Source, ends_operand};
use crate::lexer::Kind::{self, *};
use crate::lexer::is_capitalized;

#[derive(Default)]
pub(super) struct Structure {
    frame: Frame,
    outer: Vec<Frame>,
    braces: usize,
    /// Open `(` and `[`.
    parentheses: usize,
    /// The keywords that still wait for their `{` or `then`, in all frames.
    headers: Vec<Kind>,
}

/// The inside of one pair of brackets, or the top level.
#[derive(Default)]
struct Frame {
    /// The keyword whose body this is.
    owner: Option<Kind>,
    /// How many headers belong to outer frames.
    outer_headers: usize,
    /// Between a `when` and its `then` or the end of its line.
    in_pattern: bool,
    /// The last word closed the block of an `if` or `elif`.
    after_if_block: bool,
}

impl Structure {
    pub fn is_top_level(&self) -> bool {
        self.outer.is_empty()
    }

    /// In doubt this says yes, which only keeps the spacing that the source has.
    pub fn in_header(&self) -> bool {
        self.frame.in_pattern || self.headers.len() > self.frame.outer_headers
    }

    fn end_header(&mut self) -> Option<Kind> {
        if self.headers.len() > self.frame.outer_headers { self.headers.pop() } else { Option::None }
    }

    /// A header ends with its line, unless the word at `index` continues it.
    pub fn line_break(&mut self, source: &Source, index: usize) {
        let (before, kind) = (source.kind_before(index), source.kind(index));
        let complete = ends_operand(before) || matches!(before, Return | Break | Continue);
        if complete && !kind.continues_line() && !matches!(kind, OpenBrace | Comment) {
            self.headers.truncate(self.frame.outer_headers);
            self.frame.in_pattern = false;
        }
    }

    pub fn advance(&mut self, source: &Source, index: usize, constructs: bool) {
        let kind = source.kind(index);
        if kind != Comment {
            self.frame.after_if_block = false;
        }
        match kind {
            If | Elif | While | Each | Repeat | Match | Fn | Do | With | Struct | Enum => {
                self.headers.push(kind)
            }
            When => self.frame.in_pattern = true,
            Then if self.end_header().is_none() => self.frame.in_pattern = false,
            OpenParen | OpenBracket => {
                self.parentheses += 1;
                self.enter(Option::None);
            }
            OpenBrace => {
                let before = source.kind_before(index);
                let is_body = !constructs && (ends_operand(before) || matches!(before, Do | With));
                let owner = if is_body { self.end_header() } else { Option::None };
                self.braces += 1;
                self.enter(owner);
            }
            CloseParen | CloseBracket => {
                self.parentheses = self.parentheses.saturating_sub(1);
                self.leave();
            }
            CloseBrace => {
                self.braces = self.braces.saturating_sub(1);
                self.leave();
            }
            _ => {}
        }
    }

    fn enter(&mut self, owner: Option<Kind>) {
        let inner = Frame { owner, outer_headers: self.headers.len(), ..Frame::default() };
        self.outer.push(std::mem::replace(&mut self.frame, inner));
    }

    fn leave(&mut self) {
        self.headers.truncate(self.frame.outer_headers);
        let inner = std::mem::replace(&mut self.frame, self.outer.pop().unwrap_or_default());
        self.frame.after_if_block = matches!(inner.owner, Some(If | Elif)) && !self.frame.in_pattern;
    }

    /// Whether the `{` at `index` starts the fields of a construction.
    pub fn is_construction(&self, source: &Source, index: usize) -> bool {
        let capitalized = |at: usize| source.kind(at) == Ident && is_capitalized(source.text(at));
        if source.starts_line(index) || !capitalized(index - 1) || self.frame.owner == Some(Enum) {
            return false;
        }
        let mut first = index - 1;
        while first >= 2 && source.kind(first - 1) == Dot && source.kind(first - 2) == Ident {
            first -= 2;
        }
        let before = source.previous(first);
        match source.kind(before) {
            Struct | Enum | Interface | Failed | As | Arrow | Do | Is => false,
            Ident if source.text(before) == "impl" && self.is_top_level() => false,
            // A variant pattern.
            When | Comma
                if self.frame.in_pattern && matches!(index - first, 3 | 5) && capitalized(index - 3) =>
            {
                false
            }
            _ => !self.in_header() || source.touches_previous(index),
        }
    }

    /// The indentation, in levels, of the line that starts at `index`.
    pub fn indent(&self, source: &Source, index: usize) -> usize {
        let on_line = |at: &usize| *at == index || !source.starts_line(*at);
        let closed_braces = (index..).take_while(|at| source.kind(*at) == CloseBrace && on_line(at)).count();
        let closed_parentheses = usize::from(matches!(source.kind(index), CloseParen | CloseBracket));
        let outdent = self.frame.owner == Some(Match) && self.starts_unbraced_arm(source, index);
        self.braces.saturating_sub(closed_braces + usize::from(outdent))
            + usize::from(self.parentheses > closed_parentheses)
    }

    fn starts_unbraced_arm(&self, source: &Source, index: usize) -> bool {
        match source.kind(index) {
            When => !has_block(source, index),
            Else => match source.kind(source.next(index)) {
                OpenBrace => false,
                If => !self.frame.after_if_block,
                _ => true,
            },
            _ => false,
        }
    }
}

/// Whether the body of the arm that starts at `when` is in braces.
fn has_block(source: &Source, when: usize) -> bool {
    let mut at = source.next(when);
    let mut guarded = false;
    loop {
        let (before, kind) = (source.kind_before(at), source.kind(at));
        let after_operand = ends_operand(before);
        match kind {
            Then => return source.kind(source.next(at)) == OpenBrace,
            OpenBrace if after_operand && !belongs_to_pattern(source, at) => return true,
            _ if after_operand && source.starts_line(at) && !kind.continues_line() => return false,
            If if !guarded => guarded = true,
            End | CloseBrace | When | Else | If | Let | Var | Return | Fail | Loop | While | Repeat
            | Each | Match | Attempt | Do | Fn | Assign => return false,
            _ => {}
        }
        at = source.next(source.words[at].closer);
    }
}

/// Whether braces in an arm's header hold a variant's fields or a construction's.
fn belongs_to_pattern(source: &Source, brace: usize) -> bool {
    let after = source.next(source.words[brace].closer);
    let continued = matches!(source.kind(after), OpenBrace | If | Then | Comma);
    continued && !source.starts_line(brace) && is_capitalized(source.text(brace - 1))
}
