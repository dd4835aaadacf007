//! Primary expressions and the postfix links that follow them.

use super::{Braces, Context, Parsed, Parser, Reported, push_compactly};
use crate::ast::{Argument, BinaryOp, Expr, ExprKind, Ident, Link, LinkKind, Operation};
use crate::habits;
use crate::lexer::{Kind, is_capitalized, numbers, strings};

/// Where a slice ends if its end is left out: the largest Int.
const OPEN_END: u64 = (1 << 53) - 1;

impl Parser<'_> {
    pub(super) fn postfix(&mut self) -> Parsed<Expr> {
        let base = self.primary()?;
        let mut links = Vec::new();
        while let Some(link) = self.link()? {
            push_compactly(&mut links, link, 1 + usize::from(self.peek() == Kind::OpenParen));
        }
        if self.peek() == Kind::OpenBrace && self.context.braces == Braces::Construct {
            self.refuse_construction()?;
        }
        if links.is_empty() {
            return Ok(base);
        }
        Ok(Expr { span: self.since(base.span), kind: ExprKind::Postfix(Box::new(base), links) })
    }

    /// Reports a `{` after a name or member that is not a type.
    #[cold]
    fn refuse_construction(&mut self) -> Parsed<()> {
        if let Some(index) = self.foreign_statement()
            && let Some((help, replacement)) = habits::foreign_word(self.text_at(index))
        {
            let message = format!("`{}` is not a keyword of Aipo", self.text_at(index));
            return Err(self.suggest(self.span_at(index), &message, help, replacement));
        }
        if self.kind_at(self.at - 1) != Kind::Ident {
            return Ok(());
        }
        let (name, span) = (self.text_at(self.at - 1), self.span_at(self.at - 1));
        if is_capitalized(name) {
            return Err(self.error(
                span,
                "this cannot be constructed",
                "name a type, as in `shapes.Box{ w: 1 }`",
            ));
        }
        let mut rest = name.chars();
        let capitalized: String = rest.next().into_iter().flat_map(char::to_uppercase).chain(rest).collect();
        let message = format!("`{{` cannot follow `{name}`");
        Err(self.suggest(span, &message, "a type that is constructed starts with a capital", &capitalized))
    }

    fn link(&mut self) -> Parsed<Option<Link>> {
        let at = self.continuation(self.at);
        let start = self.span_at(at);
        let kind = match self.kind_at(at) {
            Kind::OpenParen | Kind::Do => LinkKind::Call(self.arguments()?),
            Kind::Dot => LinkKind::Member(self.member(at)?),
            Kind::QuestionDot => LinkKind::OptionalMember(self.member(at)?),
            Kind::OpenBracket => LinkKind::Index(self.index()?),
            Kind::With => LinkKind::With(self.updates()?),
            Kind::Question if self.context.braces != Braces::Type => {
                self.bump();
                LinkKind::Propagate
            }
            _ => return Ok(None),
        };
        Ok(Some(Link { kind, span: self.since(start) }))
    }

    fn member(&mut self, dot: usize) -> Parsed<Ident> {
        self.at = dot + 1;
        if self.peek().is_word() { Ok(self.word()) } else { Err(self.expected("a member name")) }
    }

    /// Arguments in parentheses, a trailing block, or both.
    fn arguments(&mut self) -> Parsed<Vec<Argument>> {
        let mut arguments = Vec::new();
        if self.peek() == Kind::OpenParen {
            arguments = self.list(Kind::OpenParen, Kind::CloseParen, |p| {
                if p.peek() == Kind::Ident && p.peek_next() == Kind::Colon {
                    let (span, help) = (p.span_at(p.at + 1), "name an argument with `=`");
                    return Err(p.suggest(span, "expected `,` or `)`, found `:`", help, " ="));
                }
                p.argument()
            })?;
        }
        if self.peek() == Kind::Do {
            arguments.push(Argument { name: None, value: self.nested(Self::trailing_block)? });
        }
        self.check_order(arguments.split_last().map_or(&[], |(_, earlier)| earlier));
        Ok(arguments)
    }

    fn argument(&mut self) -> Parsed<Argument> {
        let mut name = None;
        if self.peek() == Kind::Ident && matches!(self.peek_next(), Kind::Assign | Kind::Colon) {
            name = Some(self.word());
            self.bump();
            self.skip_newline();
        }
        Ok(Argument { name, value: self.nested(Self::expression)? })
    }

    fn check_order(&mut self, arguments: &[Argument]) {
        let mut from_first_named = arguments.iter().skip_while(|argument| argument.name.is_none());
        if let Some(late) = from_first_named.find(|argument| argument.name.is_none()) {
            self.error(
                late.value.span,
                "a positional value follows a named one",
                "name it, or move it forward",
            );
        }
    }

    fn updates(&mut self) -> Parsed<Vec<(Ident, Expr)>> {
        self.bump();
        self.list(Kind::OpenBrace, Kind::CloseBrace, |p| match p.argument()? {
            Argument { name: Some(name), value } => Ok((name, value)),
            Argument { value, .. } => {
                Err(p.error(value.span, "`with` needs the name of each field", "write `p with { x: 1 }`"))
            }
        })
    }

    fn index(&mut self) -> Parsed<Expr> {
        let opener = self.at;
        self.bump();
        let index = self.within(Context::FREE, |p| p.nested(Self::index_or_slice))?;
        self.close(opener, Kind::CloseBracket)?;
        Ok(index)
    }

    fn index_or_slice(&mut self) -> Parsed<Expr> {
        let bound = |value, span| Expr { kind: ExprKind::Int(value), span };
        let start = if self.peek() == Kind::DotDot { bound(0, self.span()) } else { self.expression()? };
        if self.peek() != Kind::DotDot {
            return Ok(start);
        }
        let dots = self.bump();
        let end = if self.peek() == Kind::CloseBracket { bound(OPEN_END, dots) } else { self.expression()? };
        let operations = vec![Operation { op: BinaryOp::Range, operand: end }];
        Ok(Expr { span: self.since(start.span), kind: ExprKind::Binary(Box::new(start), operations) })
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let kind = match self.peek() {
            Kind::Ident | Kind::Discard | Kind::OpenParen
                if self.kind_at(self.past_group(self.at)) == Kind::FatArrow =>
            {
                return self.lambda();
            }
            Kind::Fn | Kind::Async => return self.anonymous_function(),
            Kind::Ident if self.at_construction() => self.construction(),
            Kind::InterpolationStart => self.interpolation(),
            Kind::OpenParen => self.parenthesized().map(ExprKind::Paren),
            Kind::OpenBracket => self
                .list(Kind::OpenBracket, Kind::CloseBracket, |p| p.nested(Self::expression))
                .map(ExprKind::List),
            Kind::OpenBrace => {
                self.list(Kind::OpenBrace, Kind::CloseBrace, Self::dict_entry).map(ExprKind::Dict)
            }
            Kind::If => self.nested(Self::if_value),
            Kind::Fail => self.fail_value(),
            _ => self.atom(),
        }?;
        Ok(Expr { kind, span: self.since(start) })
    }

    fn atom(&mut self) -> Parsed<ExprKind> {
        let text = self.text_at(self.at);
        let kind = match self.peek() {
            Kind::Ident | Kind::SelfValue => ExprKind::Name(text.into()),
            Kind::Int => ExprKind::Int(numbers::int_value(text)),
            Kind::Float => ExprKind::Float(numbers::float_value(text)),
            Kind::String => ExprKind::String(strings::string_value(text)),
            Kind::True => ExprKind::Bool(true),
            Kind::False => ExprKind::Bool(false),
            Kind::None => ExprKind::None,
            _ => return Err(self.expected_expression()),
        };
        self.bump();
        Ok(kind)
    }

    #[cold]
    fn expected_expression(&mut self) -> Reported {
        let note = match self.peek() {
            Kind::Discard => "`_` discards a value, so it cannot be read",
            Kind::Match | Kind::Attempt | Kind::Loop | Kind::While | Kind::Repeat | Kind::Each => {
                "this starts a statement, which has no value; assign to a `var` inside it"
            }
            Kind::CloseBrace | Kind::CloseParen | Kind::CloseBracket if self.closes_nothing() => {
                "no bracket is open here"
            }
            Kind::Else | Kind::Elif => {
                "after `if ... { }` comes `else { }`; `if ... then ... else` stays on one line"
            }
            Kind::In => "test membership with `values.contains(v)` or `dict.has(key)`",
            Kind::Colon if self.kind_at(self.at.saturating_sub(2)) == Kind::Question => {
                "choose between values with `if condition then a else b`"
            }
            _ => return self.expected("an expression"),
        };
        self.expected_because("an expression", note)
    }

    fn closes_nothing(&self) -> bool {
        self.statement_depth + self.expression_depth == 0
            && self.at > 0
            && self.kind_at(self.at - 1) == Kind::Newline
    }

    /// The index of the last name of the dotted path that starts at `first`.
    pub(super) fn path_end(&self, first: usize) -> usize {
        let mut last = first;
        while self.kind_at(last + 1) == Kind::Dot && self.kind_at(last + 2) == Kind::Ident {
            last += 2;
        }
        last
    }

    fn at_construction(&self) -> bool {
        let last = self.path_end(self.at);
        self.kind_at(last + 1) == Kind::OpenBrace
            && is_capitalized(self.text_at(last))
            && match self.context.braces {
                Braces::Construct | Braces::Condition => true,
                Braces::Header => self.token(last).end == self.token(last + 1).start,
                Braces::Type => false,
            }
    }

    fn construction(&mut self) -> Parsed<ExprKind> {
        let path = self.separated(Kind::Dot, Self::ident)?;
        let fields = self.list(Kind::OpenBrace, Kind::CloseBrace, Self::argument)?;
        self.check_order(&fields);
        Ok(ExprKind::Construct { path, fields })
    }

    /// The expression between two brackets, with line breaks allowed just inside them.
    pub(super) fn enclosed(&mut self) -> Parsed<Expr> {
        self.skip_newline();
        let inner = self.within(Context::FREE, |p| p.nested(Self::expression))?;
        if matches!(self.kind_at(self.past_newline(self.at)), Kind::CloseParen | Kind::PlaceholderEnd) {
            self.skip_newline();
        }
        Ok(inner)
    }

    fn parenthesized(&mut self) -> Parsed<Box<Expr>> {
        let opener = self.at;
        self.bump();
        let inner = self.enclosed()?;
        if self.peek() == Kind::Comma {
            return Err(self.expected_because("`)`", "there are no tuples; use a List, as in `[a, b]`"));
        }
        self.close(opener, Kind::CloseParen)?;
        Ok(Box::new(inner))
    }

    fn dict_entry(&mut self) -> Parsed<(Expr, Expr)> {
        let note =
            "where a value is expected, `{` starts a Dict; a function with a block is `fn (x) { ... }`";
        if matches!(self.peek(), Kind::Let | Kind::Var | Kind::Return) {
            return Err(self.expected_because("a key", note));
        }
        let key = self.nested(Self::expression)?;
        if !self.eat_past_newline(Kind::Colon) {
            return Err(self.expected_because("`:`", note));
        }
        self.skip_newline();
        Ok((key, self.nested(Self::expression)?))
    }

    fn if_value(&mut self) -> Parsed<ExprKind> {
        let note = "as a value, `if` is written `if condition then a else b`, on one line";
        let braces =
            if self.context.braces == Braces::Construct { Braces::Condition } else { self.context.braces };
        let mut arms = Vec::with_capacity(1);
        while self.eat(Kind::If) {
            let condition = self.within(Context { braces, ..self.context }, Self::expression)?;
            if !self.eat(Kind::Then) {
                return Err(self.expected_because("`then`", note));
            }
            arms.push((condition, self.expression()?));
            if !self.eat(Kind::Else) {
                return Err(self.expected_because("`else`", note));
            }
        }
        Ok(ExprKind::If { arms, otherwise: Box::new(self.expression()?) })
    }

    fn fail_value(&mut self) -> Parsed<ExprKind> {
        self.bump();
        let reason = match self.peek() {
            Kind::OpenParen => self.parenthesized()?,
            _ => Box::new(self.nested(Self::expression)?),
        };
        Ok(ExprKind::Fail(reason))
    }
}
