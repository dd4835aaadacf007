//! Wording syntax errors, and finding where to go on after one.

use super::{Parser, Reported};
use crate::lexer::Kind;
use crate::{Code, Diagnostic, MAX_ERRORS, Span, habits};

impl Parser<'_> {
    #[cold]
    pub(super) fn report(&mut self, diagnostic: Diagnostic) -> Reported {
        let repeated = self.diagnostics.last().is_some_and(|last| last.span == diagnostic.span);
        if self.abandoned || repeated {
            return Reported;
        }
        if self.diagnostics.len() + 1 < MAX_ERRORS {
            self.diagnostics.push(diagnostic);
            return Reported;
        }
        self.abandon(diagnostic.with_note("there are too many errors; the rest of the file was not read"))
    }

    /// Reports a last error, and skips the rest of the file.
    pub(super) fn abandon(&mut self, diagnostic: Diagnostic) -> Reported {
        if !std::mem::replace(&mut self.abandoned, true) {
            self.diagnostics.push(diagnostic);
        }
        self.at = self.tokens.len() - 1;
        Reported
    }

    #[cold]
    pub(super) fn too_deep(&mut self, what: &str, limit: u32) -> Reported {
        let message = format!("{what} nest more than {limit} deep");
        let diagnostic = Diagnostic::new(Code::NestingTooDeep, self.span(), message);
        self.abandon(diagnostic.with_note("move the inner part into a variable or a function"))
    }

    #[cold]
    pub(super) fn error(&mut self, span: Span, message: &str, note: &str) -> Reported {
        self.report(Diagnostic::new(Code::UnexpectedToken, span, message).with_note(note))
    }

    #[cold]
    pub(super) fn suggest(&mut self, span: Span, message: &str, help: &str, replacement: &str) -> Reported {
        let diagnostic = Diagnostic::new(Code::UnexpectedToken, span, message);
        self.report(diagnostic.with_suggestion(span, help, replacement))
    }

    #[cold]
    pub(super) fn expected(&mut self, what: &str) -> Reported {
        let diagnostic = self.mismatch(what);
        self.report(diagnostic)
    }

    /// As [`Self::expected`], with a note for when no habit explains the mistake.
    #[cold]
    pub(super) fn expected_because(&mut self, what: &str, note: &str) -> Reported {
        let diagnostic = self.mismatch(what);
        let explained = !diagnostic.notes.is_empty() || !diagnostic.suggestions.is_empty();
        self.report(if explained || self.peek() == Kind::Error {
            diagnostic
        } else {
            diagnostic.with_note(note)
        })
    }

    #[cold]
    pub(super) fn expected_name(&mut self) -> Reported {
        if !self.peek().is_keyword() {
            return self.expected("a name");
        }
        let note = format!("`{}` is reserved, so choose another name", self.text_at(self.at));
        self.expected_because("a name", &note)
    }

    #[cold]
    pub(super) fn expected_body(&mut self) -> Reported {
        if self.peek() == Kind::Assign {
            return self.suggest(self.span(), "expected `{`, found `=`", "to compare, use `==`", "==");
        }
        self.expected_because("`{`", "a block is written in braces, without `:`, `do` or `end`")
    }

    /// Reports that the bracket at `opener` needs `what` here.
    #[cold]
    pub(super) fn unclosed(&mut self, opener: usize, what: &str) -> Reported {
        let mut diagnostic = self.mismatch(what);
        if self.token(opener).closer == 0 {
            let text = format!("this `{}` is never closed", self.text_at(opener));
            diagnostic = diagnostic.with_label(self.span_at(opener), text);
        } else if self.peek() == Kind::Newline {
            diagnostic = diagnostic.with_note(
                "a line break ends an expression; add a comma, or break the line after an operator",
            );
        }
        self.report(diagnostic)
    }

    fn mismatch(&self, what: &str) -> Diagnostic {
        let found = match self.peek() {
            Kind::End => "the end of the file".to_owned(),
            Kind::Newline => "the end of the line".to_owned(),
            Kind::String | Kind::InterpolationStart => "a string".to_owned(),
            Kind::InterpolationEnd => "the end of the string".to_owned(),
            Kind::Int | Kind::Float => "a number".to_owned(),
            Kind::Directive => "a directive".to_owned(),
            Kind::Error => "invalid text".to_owned(),
            _ => format!("`{}`", self.text_at(self.at)),
        };
        let message = format!("expected {what}, found {found}");
        self.explain_habit(Diagnostic::new(Code::UnexpectedToken, self.span(), message))
    }

    /// Looks near the current token for something from another language.
    fn explain_habit(&self, diagnostic: Diagnostic) -> Diagnostic {
        if self.peek() == Kind::Error {
            return diagnostic;
        }
        if self.peek() == Kind::Bang {
            return diagnostic.with_suggestion(self.span(), "negate a condition with `not`", "not ");
        }
        for index in (self.at.saturating_sub(2)..=self.at).rev() {
            let start = self.token(index).start as usize;
            if let Some((length, help, replacement)) = habits::foreign_operator(&self.text[start..])
                && (index == self.at || length > self.text_at(index).len())
            {
                let span = Span::new(self.file, start..start + length);
                return match replacement {
                    Some(replacement) => diagnostic.with_suggestion(span, help, replacement),
                    None => diagnostic.with_note(help),
                };
            }
        }
        if let Some(index) = self.foreign_statement()
            && let Some((help, replacement)) = habits::foreign_word(self.text_at(index))
        {
            return diagnostic.with_suggestion(self.span_at(index), help, replacement);
        }
        diagnostic
    }

    /// The name that starts the current line, if it is followed as a keyword would be.
    pub(super) fn foreign_statement(&self) -> Option<usize> {
        let starts_line = |&index: &usize| index == 0 || self.kind_at(index - 1) == Kind::Newline;
        // The search is short, or a very long line would take quadratic time.
        let line = (0..=self.at).rev().take(64).find(starts_line)?;
        let first = line + usize::from(self.kind_at(line) == Kind::CloseBrace);
        let followed = matches!(self.kind_at(first + 1), Kind::Ident | Kind::OpenParen | Kind::OpenBrace);
        (self.kind_at(first) == Kind::Ident && followed).then_some(first)
    }

    /// Skips the rest of the entry that began at `start`. Whatever it has in brackets goes with it,
    /// since the inside of a literal or a declaration would not parse as statements.
    #[cold]
    pub(super) fn recover(&mut self, start: usize) {
        if self.abandoned {
            self.at = self.tokens.len() - 1;
            return;
        }
        let mut next = self.past_group(start);
        while next < self.at || !self.is_resumption(next) {
            next = self.past_group(next);
        }
        self.at = next.min(self.tokens.len() - 1);
    }

    fn is_resumption(&self, index: usize) -> bool {
        use Kind::*;
        match self.kind_at(index) {
            End | CloseBrace => true,
            Newline => {
                let next = self.kind_at(index + 1);
                let after_block = self.kind_at(index - 1) == CloseBrace;
                !(next.continues_line()
                    || next == OpenBrace
                    || (after_block && matches!(next, Else | Elif | Failed)))
            }
            Let | Var | Return | While | Loop | Each | Repeat | Match | Attempt | Struct | Enum
            | Interface | Import | Export | When => match self.kind_at(index - 1) {
                Newline => true,
                Dot | QuestionDot => false,
                _ => index > self.at,
            },
            _ => false,
        }
    }
}
