//! Statements and blocks.

use super::{Context, MAX_STATEMENT_DEPTH, Parsed, Parser, with_stack};
use crate::ast::{BinaryOp, Block, Expr, ExprKind, LinkKind, Stmt, StmtKind};
use crate::lexer::Kind;
use crate::{Code, Diagnostic};

impl Parser<'_> {
    /// Applies a rule one level of statement deeper.
    pub(super) fn inner<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.statement_depth == MAX_STATEMENT_DEPTH {
            return Err(self.too_deep("statements", MAX_STATEMENT_DEPTH));
        }
        self.statement_depth += 1;
        let result = with_stack(|| rule(self));
        self.statement_depth -= 1;
        result
    }

    pub(super) fn block(&mut self) -> Parsed<Block> {
        self.inner(|p| p.body(Context::FREE, Self::statement))
    }

    pub(super) fn block_in_loop(&mut self, in_loop: bool) -> Parsed<Block> {
        let outer = std::mem::replace(&mut self.in_loop, in_loop);
        let block = self.block();
        self.in_loop = outer;
        block
    }

    /// The expression between a keyword and its block.
    pub(super) fn head(&mut self) -> Parsed<Expr> {
        self.within(Context::HEADER, Self::expression)
    }

    pub(super) fn statement(&mut self) -> Parsed<Stmt> {
        let start = self.span();
        let kind = match self.peek() {
            Kind::Let | Kind::Var => self.let_statement(),
            Kind::If => self.if_statement(),
            Kind::Match => self.match_statement(),
            Kind::Fn | Kind::Async => self.local_function(),
            Kind::Loop | Kind::While | Kind::Repeat => self.counted_loop(),
            Kind::Each => self.each_loop(),
            Kind::Break | Kind::Continue | Kind::Return | Kind::Fail => self.exit(),
            Kind::Attempt => self.attempt(),
            Kind::Await => self.await_statement(),
            Kind::Struct | Kind::Enum | Kind::Interface | Kind::Import | Kind::Export | Kind::Directive => {
                let note = "this belongs at the top level of the file; is a `}` missing above?";
                Err(self.expected_because("a statement", note))
            }
            _ => self.expression_statement(),
        }?;
        Ok(Stmt { kind, span: self.since(start) })
    }

    fn local_function(&mut self) -> Parsed<StmtKind> {
        let (name, function) = self.named_function()?;
        Ok(StmtKind::Function { name, function: Box::new(function) })
    }

    fn let_statement(&mut self) -> Parsed<StmtKind> {
        let mutable = self.peek() == Kind::Var;
        let keyword = self.bump();
        if self.text_at(self.at) == "mut" && self.peek_next() == Kind::Ident {
            let span = keyword.to(self.span());
            return Err(self.suggest(span, "there is no `let mut`", "declare a variable with `var`", "var"));
        }
        Ok(StmtKind::Let { mutable, binding: self.binding()?, value: self.initializer()? })
    }

    pub(super) fn initializer(&mut self) -> Parsed<Expr> {
        if !self.eat(Kind::Assign) {
            let note = match self.peek() {
                Kind::Colon => "a variable takes no annotation",
                Kind::Comma => "to declare several names at once, write `let [a, b] = [1, 2]`",
                _ => "a variable needs a first value, which may be `none`",
            };
            return Err(self.expected_because("`=`", note));
        }
        self.skip_newline();
        self.expression()
    }

    fn expression_statement(&mut self) -> Parsed<StmtKind> {
        let target = self.expression()?;
        let op = match self.peek() {
            Kind::Assign => None,
            Kind::PlusAssign => Some(BinaryOp::Add),
            Kind::MinusAssign => Some(BinaryOp::Subtract),
            Kind::StarAssign => Some(BinaryOp::Multiply),
            Kind::SlashAssign => Some(BinaryOp::Divide),
            Kind::SlashSlashAssign => Some(BinaryOp::Quotient),
            Kind::PercentAssign => Some(BinaryOp::Remainder),
            _ => return Ok(StmtKind::Expr(target)),
        };
        if !is_target(&target) {
            self.report(
                Diagnostic::new(Code::InvalidTarget, target.span, "this cannot be assigned to")
                    .with_note("a target is a name, or `.field` and `[index]` after a name or `self`"),
            );
        }
        self.bump();
        self.skip_newline();
        Ok(StmtKind::Assign { target, op, value: self.expression()? })
    }

    fn if_statement(&mut self) -> Parsed<StmtKind> {
        let mut arms = Vec::with_capacity(1);
        loop {
            let may_be_inline = self.peek() == Kind::If;
            self.bump();
            let condition = self.head()?;
            let inline = may_be_inline && self.eat(Kind::Then);
            arms.push((condition, self.branch(inline)?));
            let next = if inline { self.at } else { self.past_newline(self.at) };
            let after = if inline { next + 1 } else { self.past_newline(next + 1) };
            match (self.kind_at(next), self.kind_at(after)) {
                (Kind::Elif, _) if !inline => self.at = next,
                (Kind::Else, Kind::If) => self.at = after,
                (Kind::Else, follower) if inline || follower == Kind::OpenBrace => {
                    self.at = after;
                    return Ok(StmtKind::If { arms, otherwise: Some(self.branch(inline)?) });
                }
                _ => return Ok(StmtKind::If { arms, otherwise: None }),
            }
        }
    }

    fn branch(&mut self, inline: bool) -> Parsed<Block> {
        if !inline {
            return self.block();
        }
        if matches!(self.peek(), Kind::OpenBrace | Kind::Newline) {
            let note =
                "`if ... then` holds one statement on one line; for a block, write `if condition { ... }`";
            return Err(self.expected_because("a statement", note));
        }
        Ok(vec![self.inner(Self::statement)?])
    }

    /// `loop`, `while` or `repeat`.
    fn counted_loop(&mut self) -> Parsed<StmtKind> {
        let keyword = self.peek();
        self.bump();
        Ok(match keyword {
            Kind::Loop => StmtKind::Loop(self.block_in_loop(true)?),
            Kind::While => StmtKind::While { condition: self.head()?, body: self.block_in_loop(true)? },
            _ => StmtKind::Repeat {
                count: self.head()?,
                counter: self.eat(Kind::As).then(|| self.name()).transpose()?,
                body: self.block_in_loop(true)?,
            },
        })
    }

    fn each_loop(&mut self) -> Parsed<StmtKind> {
        self.bump();
        let first = self.name()?;
        let (key, item) = if self.eat(Kind::Comma) { (Some(first), self.name()?) } else { (None, first) };
        self.expect(Kind::In)?;
        Ok(StmtKind::Each { key, item, operand: self.head()?, body: self.block_in_loop(true)? })
    }

    /// `break`, `continue`, `return` or `fail`.
    fn exit(&mut self) -> Parsed<StmtKind> {
        let keyword = self.peek();
        let span = self.bump();
        if matches!(keyword, Kind::Break | Kind::Continue) && !self.in_loop {
            let message = format!("`{}` is outside a loop", keyword.spelling());
            self.error(span, &message, "the loop must be in the same function; a `do` block is a function");
        }
        let bare = matches!(self.peek(), Kind::Newline | Kind::CloseBrace | Kind::Else | Kind::End);
        Ok(match keyword {
            Kind::Break => StmtKind::Break,
            Kind::Continue => StmtKind::Continue,
            Kind::Return if bare => StmtKind::Return(None),
            Kind::Return => StmtKind::Return(Some(self.expression()?)),
            _ => StmtKind::Fail(self.expression()?),
        })
    }

    fn attempt(&mut self) -> Parsed<StmtKind> {
        self.bump();
        let body = self.block()?;
        if !self.eat_past_newline(Kind::Failed) {
            return Err(self.expected_because("`failed`", "write `attempt { ... } failed error { ... }`"));
        }
        let failure = matches!(self.peek(), Kind::Ident | Kind::Discard).then(|| self.word());
        Ok(StmtKind::Attempt { body, failure, handler: self.block()? })
    }

    /// Here `await` takes the whole expression, up to an `or_else`.
    fn await_statement(&mut self) -> Parsed<StmtKind> {
        let keyword = self.bump();
        if self.eat(Kind::Do) {
            return Ok(StmtKind::AwaitDo(self.block()?));
        }
        let awaited =
            |task: Expr| Expr { span: keyword.to(task.span), kind: ExprKind::Await(Box::new(task)) };
        Ok(StmtKind::Expr(match self.nested(Self::expression)? {
            Expr { kind: ExprKind::OrElse(mut operands), span } => {
                let task = operands.remove(0);
                operands.insert(0, awaited(task));
                Expr { kind: ExprKind::OrElse(operands), span: keyword.to(span) }
            }
            task => awaited(task),
        }))
    }
}

fn is_target(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Name(name) => name != "self",
        ExprKind::Postfix(base, links) => {
            matches!(base.kind, ExprKind::Name(_))
                && links.iter().all(|link| matches!(link.kind, LinkKind::Member(_) | LinkKind::Index(_)))
        }
        _ => false,
    }
}
