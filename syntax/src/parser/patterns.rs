//! `match` with its arms and patterns, and the bindings of `let`.

use super::operators::precedence;
use super::{Context, Parsed, Parser};
use crate::ast::{Arm, Binding, Block, Expr, Ident, Pattern, PayloadPattern, StmtKind};
use crate::lexer::{Kind, is_capitalized};

fn ends_arm(kind: Kind) -> bool {
    matches!(kind, Kind::When | Kind::Else | Kind::CloseBrace)
}

impl Parser<'_> {
    pub(super) fn binding(&mut self) -> Parsed<Binding> {
        let (opener, start) = (self.at, self.span());
        if self.eat(Kind::OpenBracket) {
            let elements = self.line(Kind::CloseBracket, |p| p.nested(Self::binding))?;
            self.close(opener, Kind::CloseBracket)?;
            Ok(Binding::List(elements, self.since(start)))
        } else if self.eat(Kind::OpenBrace) {
            let fields = self.line(Kind::CloseBrace, Self::ident)?;
            self.close(opener, Kind::CloseBrace)?;
            Ok(Binding::Fields(fields, self.since(start)))
        } else {
            Ok(Binding::Name(self.name()?))
        }
    }

    pub(super) fn match_statement(&mut self) -> Parsed<StmtKind> {
        self.bump();
        let subject = self.head()?;
        let opener = self.open_body()?;
        let arms = self.entries(|kind| matches!(kind, Kind::Else | Kind::CloseBrace), Self::arm);
        let otherwise = self.eat(Kind::Else).then(|| self.arm_body()).transpose()?;
        self.skip_newline();
        if self.peek() == Kind::When {
            return Err(self.expected_because("`}`", "`else` must be the last arm"));
        }
        self.close(opener, Kind::CloseBrace)?;
        Ok(StmtKind::Match { subject, arms, otherwise })
    }

    fn arm(&mut self) -> Parsed<Arm> {
        let start = self.at;
        let header = self.arm_header();
        if header.is_err() {
            self.recover(start);
        }
        let body = self.arm_body()?;
        let (patterns, guard) = header.unwrap_or_default();
        Ok(Arm { patterns, guard, body })
    }

    fn arm_header(&mut self) -> Parsed<(Vec<Pattern>, Option<Expr>)> {
        if !self.eat(Kind::When) {
            return Err(
                self.expected_because("`when`, `else` or `}`", "an arm is written `when 1, 2 { ... }`")
            );
        }
        let patterns = self.separated(Kind::Comma, Self::pattern)?;
        let guard = self.eat(Kind::If).then(|| self.head()).transpose()?;
        self.eat(Kind::Then);
        Ok((patterns, guard))
    }

    fn arm_body(&mut self) -> Parsed<Block> {
        if self.kind_at(self.past_newline(self.at)) == Kind::OpenBrace {
            return self.block();
        }
        self.inner(|p| Ok(p.entries(ends_arm, Self::statement)))
    }

    fn pattern(&mut self) -> Parsed<Pattern> {
        let start = self.span();
        if self.peek() == Kind::Discard && self.peek_next() != Kind::FatArrow {
            let help = "to match anything, end with an `else` arm";
            return Err(self.suggest(
                self.span_at(self.at - 1).to(start),
                "`_` is not a pattern",
                help,
                "else",
            ));
        }
        if self.peek() == Kind::OpenBrace && self.brackets_only_names(self.at) {
            return Ok(Pattern::Fields(self.field_names()?, self.since(start)));
        }
        if !self.at_variant_pattern() {
            return Ok(Pattern::Value(self.within(Context::PATTERN, Self::expression)?));
        }
        let path = self.separated(Kind::Dot, Self::ident)?;
        let payload = match self.peek() {
            Kind::OpenParen => {
                PayloadPattern::Positional(self.list(Kind::OpenParen, Kind::CloseParen, Self::name)?)
            }
            Kind::OpenBrace if self.at_field_list() => PayloadPattern::Named(self.field_names()?),
            _ => PayloadPattern::Any,
        };
        Ok(Pattern::Variant { path, payload, span: self.since(start) })
    }

    fn field_names(&mut self) -> Parsed<Vec<Ident>> {
        self.list(Kind::OpenBrace, Kind::CloseBrace, Self::ident)
    }

    /// Whether `[namespace.]E.V[(names)]` stands here, and is not the start of a longer expression.
    fn at_variant_pattern(&self) -> bool {
        let last = self.path_end(self.at);
        let shaped = matches!(last - self.at, 2 | 4)
            && self.peek() == Kind::Ident
            && is_capitalized(self.text_at(last))
            && is_capitalized(self.text_at(last - 2));
        let mut next = last + 1;
        if self.kind_at(next) == Kind::OpenParen && self.brackets_only_names(next) {
            next = self.past_group(next);
        }
        let next = self.kind_at(self.continuation(next));
        let postfix =
            matches!(next, Kind::OpenParen | Kind::OpenBracket | Kind::Dot | Kind::QuestionDot | Kind::With);
        shaped && !postfix && precedence(next).is_none()
    }

    /// Whether the braces here name a variant's fields. Otherwise they are the arm's body.
    fn at_field_list(&self) -> bool {
        let follower = self.kind_at(self.past_newline(self.past_group(self.at)));
        self.brackets_only_names(self.at)
            && matches!(follower, Kind::OpenBrace | Kind::If | Kind::Then | Kind::Comma)
    }

    fn brackets_only_names(&self, opener: usize) -> bool {
        self.tokens.get(opener + 1..self.tokens[opener].closer as usize).is_some_and(|inside| {
            inside
                .iter()
                .all(|token| matches!(token.kind, Kind::Ident | Kind::Discard | Kind::Comma | Kind::Newline))
        })
    }
}
