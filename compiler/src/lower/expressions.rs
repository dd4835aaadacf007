//! Lowers operators, collection literals, conditional values and f-strings.

use aipo_syntax::ast::{self, FormatSpec, Ident, Operation, Segment};
use aipo_syntax::{Code, Diagnostic, Span};

use super::names::accepted_by;
use super::postfix::{Form, Operand};
use super::temporaries::{CHAIN_DEPTH, Chain};
use super::{Lowerer, nodes};
use crate::check::literals;
use crate::hir::{Accepts, Class, Constant, Expr, ExprKind, Kind, LogicalOp, Stmt, TypeTest, UnaryOp};
use crate::tables::Origin;

impl Lowerer<'_> {
    pub(super) fn expr(&mut self, expr: &ast::Expr) -> Expr {
        let operand = self.operand(expr);
        self.value(operand)
    }

    /// Something that must be a Bool.
    pub(super) fn condition(&mut self, expr: &ast::Expr) -> Expr {
        self.diagnostics.extend(literals::condition(expr));
        self.expr(expr)
    }

    pub(super) fn operand(&mut self, expr: &ast::Expr) -> Operand {
        if let Some(value) = self.in_library().then(|| self.intrinsic_value(expr)).flatten() {
            return value.into();
        }
        match self.constant(expr) {
            Some(text @ Constant::String(_)) => {
                Operand::Value(nodes::constant(text, expr.span), Form::Literal(Kind::String))
            }
            Some(value) => nodes::constant(value, expr.span).into(),
            None => self.nested(|this| this.compound(expr)),
        }
    }

    fn compound(&mut self, expr: &ast::Expr) -> Operand {
        use ast::ExprKind as Written;
        let span = expr.span;
        let kind = match &expr.kind {
            Written::Name(text) => {
                let entity = self.resolve(&Ident { text: text.clone(), span });
                return entity.map_or(nodes::none(span).into(), |entity| Operand::Named(entity, span));
            }
            Written::Paren(inner) => return self.operand(inner),
            Written::Postfix(base, links) => return self.postfix(base, links, None),
            Written::Pipeline(stages) => return self.pipeline(stages),
            Written::Construct { path, fields } => return self.construction(path, fields, span),
            Written::List(items) => {
                let kind = ExprKind::List(items.iter().map(|item| self.expr(item)).collect());
                return Operand::Value(Expr { kind, span }, Form::Literal(Kind::List));
            }
            Written::Binary(first, steps) => return self.operations(first, steps).into(),
            Written::If { arms, otherwise } => return self.choice(arms, otherwise, span).into(),
            Written::OrElse(operands) => {
                let operands = operands.iter().map(|operand| self.expr(operand)).collect();
                return self.or_else(operands).into();
            }
            Written::Await(task) => {
                let diagnostic = Diagnostic::new(
                    Code::AwaitInSubexpression,
                    span,
                    "`await` cannot stand inside a larger expression",
                );
                self.diagnostics
                    .push(diagnostic.with_note("bind the result first: `let result = await ...`"));
                return self.expr(task).into();
            }
            Written::Unary(ast::UnaryOp::Plus, operand) => return self.expr(operand).into(),
            Written::Unary(ast::UnaryOp::Negate, operand) => {
                ExprKind::Unary(UnaryOp::Negate, Box::new(self.expr(operand)))
            }
            Written::Unary(ast::UnaryOp::Not, operand) => {
                ExprKind::Unary(UnaryOp::Not, Box::new(self.condition(operand)))
            }
            Written::And(operands) | Written::Or(operands) => {
                let op = if matches!(expr.kind, Written::And(_)) { LogicalOp::And } else { LogicalOp::Or };
                ExprKind::Logical(op, operands.iter().map(|operand| self.condition(operand)).collect())
            }
            Written::Dict(entries) => ExprKind::Dict(
                entries.iter().map(|(key, value)| (self.expr(key), self.expr(value))).collect(),
            ),
            Written::Interpolation(segments) => {
                ExprKind::Interpolate(segments.iter().map(|segment| self.segment(segment, span)).collect())
            }
            Written::Function(function) => ExprKind::Closure(self.closure(None, function)),
            Written::Fail(operand) => ExprKind::Fail(Box::new(self.expr(operand))),
            Written::None | Written::Bool(_) | Written::Int(_) | Written::Float(_) | Written::String(_) => {
                ExprKind::Constant(self.constant(expr).unwrap_or(Constant::None))
            }
        };
        Expr { kind, span }.into()
    }

    fn operations(&mut self, first: &ast::Expr, steps: &[Operation]) -> Expr {
        let (mut value, mut chain) = (self.expr(first), Chain::default());
        for Operation { op, operand } in steps {
            let (left, span) = (chain.step(self, value), first.span.to(operand.span));
            value = match op {
                ast::BinaryOp::Is | ast::BinaryOp::IsOrNone => {
                    self.type_test(left, operand, *op == ast::BinaryOp::IsOrNone, span)
                }
                _ => nodes::binary(*op, left, self.expr(operand), span),
            };
        }
        chain.finish(value)
    }

    fn type_test(&mut self, value: Expr, ty: &ast::Expr, or_none: bool, span: Span) -> Expr {
        let type_only = match &ty.unparenthesized().kind {
            ast::ExprKind::Name(name) if self.find(name).is_none() => self.type_only_name(name),
            _ => None,
        };
        let right = type_only.map_or_else(|| self.operand(ty), |entity| Operand::Named(entity, ty.span));
        let accepts = match right {
            Operand::Named(entity, _) => accepted_by(entity),
            Operand::Value(..) => {
                (literals::kind(ty) == Some(Kind::None)).then_some(Accepts::Class(Class::Builtin(Kind::None)))
            }
        };
        if let Some(accepts) = accepts {
            return Expr { kind: ExprKind::Is(Box::new(value), TypeTest { accepts, or_none }), span };
        }
        let mut statements = Vec::new();
        let value = self.saved(value, &mut statements);
        let is_none = or_none.then(|| nodes::is_kind(value.clone(), Kind::None));
        let args = vec![value, self.value(right)];
        let tests = [self.library_call("__is", args, span)].into_iter().chain(is_none).collect();
        nodes::after(statements, nodes::logical(LogicalOp::Or, tests, span))
    }

    /// `if a then b else if c then d else e`
    fn choice(&mut self, arms: &[(ast::Expr, ast::Expr)], otherwise: &ast::Expr, span: Span) -> Expr {
        let arms: Vec<_> =
            arms.iter().map(|(condition, value)| (self.expr(condition), self.expr(value))).collect();
        let otherwise = self.expr(otherwise);
        if arms.len() <= CHAIN_DEPTH {
            return arms
                .into_iter()
                .rfold(otherwise, |rest, (condition, value)| nodes::choose(condition, value, rest, span));
        }
        let mut statements = Vec::new();
        let result = self.temporary(nodes::none(span), &mut statements);
        let mut giving = |value| {
            let mut body = Vec::new();
            self.set_temporary(result, value, &mut body);
            body
        };
        let arms = arms.into_iter().map(|(condition, value)| (condition, giving(value))).collect();
        statements.push(Stmt::If { arms, otherwise: giving(otherwise) });
        nodes::after(statements, nodes::local(result, span))
    }

    /// `or_else` is associative, so a long chain becomes a balanced tree.
    pub(super) fn or_else(&mut self, mut operands: Vec<Expr>) -> Expr {
        if operands.len() == 1 {
            return operands.remove(0);
        }
        let right = operands.split_off(operands.len() / 2);
        let right = self.or_else(right);
        let left = self.or_else(operands);
        let span = left.span.to(right.span);
        let right = nodes::after(self.commit_on_catch(span), self.propagated(right));
        Expr { kind: ExprKind::OrElse(Box::new(left), Box::new(right)), span }
    }

    fn segment(&mut self, segment: &Segment, span: Span) -> Expr {
        let (value, spec) = match segment {
            Segment::Text(text) => return nodes::string(text.as_str(), span),
            Segment::Placeholder(value, spec) => (self.expr(value), spec),
        };
        self.warn_if_caught(&value);
        let Some(FormatSpec { fill, align, sign, zero, width, grouped, precision, style }) = *spec else {
            return value;
        };
        let span = value.span;
        let letter =
            |letter: Option<char>| letter.map_or(nodes::none(span), |letter| nodes::string(letter, span));
        let number = |number: Option<u32>| {
            nodes::constant(number.map_or(Constant::None, |n| Constant::Int(n.into())), span)
        };
        let flag = |flag| nodes::boolean(flag, span);
        let args = vec![
            value,
            letter(fill),
            letter(align),
            flag(sign),
            flag(zero),
            number(width),
            flag(grouped),
            number(precision),
            letter(style),
        ];
        self.library_call("__format", args, span)
    }

    /// Displaying the name bound by `failed` raises it again, which is rarely what was meant.
    pub(super) fn warn_if_caught(&mut self, value: &Expr) {
        if let ExprKind::Local(local) = value.kind
            && self.locals[local].origin == Origin::Caught
        {
            let name = &self.tables.program.locals[local].name;
            let message = format!("'{name}' is a live Failure: this passes it on, and does not display it");
            let warning = Diagnostic::new(Code::FailureDisplayed, value.span, message);
            self.diagnostics.push(warning.with_suggestion(
                value.span,
                "display its message",
                format!("{name}.message"),
            ));
        }
    }
}
