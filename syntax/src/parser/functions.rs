//! Signatures, and every form of function: declared, anonymous, lambda and trailing block.

use super::{Parsed, Parser};
use crate::ast::{Annotation, Block, Expr, ExprKind, Function, Ident, Param, Signature, Stmt, StmtKind};
use crate::lexer::Kind;
use crate::{Code, Diagnostic, Mode, Span};

impl Parser<'_> {
    /// `[async] fn name(...) {...}`
    pub(super) fn named_function(&mut self) -> Parsed<(Ident, Function)> {
        let start = self.span();
        let is_async = self.eat(Kind::Async);
        self.expect(Kind::Fn)?;
        Ok((self.ident()?, self.function(start, is_async)?))
    }

    /// `[async] fn (...) {...}`
    pub(super) fn anonymous_function(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let is_async = self.eat(Kind::Async);
        self.expect(Kind::Fn)?;
        Ok(closure(self.function(start, is_async)?))
    }

    /// A signature and a body.
    pub(super) fn function(&mut self, start: Span, is_async: bool) -> Parsed<Function> {
        let signature = self.signature(is_async)?;
        let body = self.block_in_loop(false)?;
        Ok(Function { signature, body, span: self.since(start) })
    }

    pub(super) fn signature(&mut self, is_async: bool) -> Parsed<Signature> {
        Ok(Signature { is_async, params: self.params()?, result: self.annotation_after(Kind::Arrow)? })
    }

    fn params(&mut self) -> Parsed<Vec<Param>> {
        self.list(Kind::OpenParen, Kind::CloseParen, |p| {
            let mutable = p.eat(Kind::Var);
            let name = match p.peek() {
                Kind::SelfValue => p.word(),
                Kind::Discard if !mutable => p.word(),
                _ => p.ident()?,
            };
            Ok(Param { name, mutable, annotation: p.annotation_after(Kind::Colon)?, default: p.default()? })
        })
    }

    pub(super) fn default(&mut self) -> Parsed<Option<Expr>> {
        self.eat(Kind::Assign).then(|| self.nested(Self::expression)).transpose()
    }

    pub(super) fn annotation_after(&mut self, mark: Kind) -> Parsed<Option<Annotation>> {
        self.eat(mark).then(|| self.annotation()).transpose()
    }

    pub(super) fn annotation(&mut self) -> Parsed<Annotation> {
        if self.peek() != Kind::Ident {
            return Err(
                self.expected_because("a type", "a type is one name, with `?` after it to accept `none`")
            );
        }
        let name = self.word();
        if self.peek() == Kind::OpenBracket {
            let start = self.span();
            self.at = self.past_group(self.at);
            let span = self.since(start);
            let message = format!("the type `{}` takes no parameters", name.text);
            self.report(Diagnostic::new(Code::ParametricContract, span, message).with_suggestion(
                span,
                "a contract checks only the outer type; remove the brackets",
                "",
            ));
        }
        Ok(Annotation { name, or_none: self.eat(Kind::Question) })
    }

    /// `x => e` or `(x, y) => e`
    pub(super) fn lambda(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let params =
            if self.peek() == Kind::OpenParen { self.params()? } else { vec![plain_param(self.word())] };
        self.expect(Kind::FatArrow)?;
        self.skip_newline();
        let value = self.nested(Self::expression)?;
        let body = vec![Stmt { span: value.span, kind: StmtKind::Return(Some(value)) }];
        Ok(self.untyped_closure(start, params, body))
    }

    /// `do x, y {...}` or `do (x, y) {...}`
    pub(super) fn trailing_block(&mut self) -> Parsed<Expr> {
        let start = self.bump();
        let opener = self.at;
        let names = if self.eat(Kind::OpenParen) {
            let names = self.line(Kind::CloseParen, Self::name)?;
            self.close(opener, Kind::CloseParen)?;
            names
        } else {
            self.line(Kind::OpenBrace, Self::name)?
        };
        // The library's intrinsics run such a block in place, where it may leave a loop.
        let body = self.block_in_loop(self.in_loop && self.mode == Mode::Library)?;
        Ok(self.untyped_closure(start, names.into_iter().map(plain_param).collect(), body))
    }

    fn untyped_closure(&self, start: Span, params: Vec<Param>, body: Block) -> Expr {
        closure(Function {
            signature: Signature { params, ..Signature::default() },
            body,
            span: self.since(start),
        })
    }
}

fn plain_param(name: Ident) -> Param {
    Param { name, mutable: false, annotation: None, default: None }
}

fn closure(function: Function) -> Expr {
    Expr { span: function.span, kind: ExprKind::Function(Box::new(function)) }
}
