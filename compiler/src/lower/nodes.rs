//! Short ways to write HIR nodes, and questions about their shape.

use aipo_syntax::{Span, ast};

use crate::hir::{
    Accepts, BinaryOp, Block, Call, CallMode, Callee, Class, Constant, Expr, ExprKind, FuncId, Kind, LocalId,
    LogicalOp, Stmt, TypeTest, UnaryOp,
};

pub fn constant(value: Constant, span: Span) -> Expr {
    Expr { kind: ExprKind::Constant(value), span }
}

pub fn none(span: Span) -> Expr {
    constant(Constant::None, span)
}

pub fn boolean(value: bool, span: Span) -> Expr {
    constant(Constant::Bool(value), span)
}

pub fn string(text: impl Into<String>, span: Span) -> Expr {
    constant(Constant::String(text.into()), span)
}

pub fn local(local: LocalId, span: Span) -> Expr {
    Expr { kind: ExprKind::Local(local), span }
}

/// Makes a node over one operand, with that operand's span.
pub fn wrap(operand: Expr, kind: impl FnOnce(Box<Expr>) -> ExprKind) -> Expr {
    Expr { span: operand.span, kind: kind(Box::new(operand)) }
}

pub fn not(operand: Expr) -> Expr {
    wrap(operand, |operand| ExprKind::Unary(UnaryOp::Not, operand))
}

pub fn is(value: Expr, accepts: Accepts) -> Expr {
    wrap(value, |value| ExprKind::Is(value, TypeTest { accepts, or_none: false }))
}

pub fn is_kind(value: Expr, kind: Kind) -> Expr {
    is(value, Accepts::Class(Class::Builtin(kind)))
}

pub fn choose(condition: Expr, then: Expr, otherwise: Expr, span: Span) -> Expr {
    let (condition, then, otherwise) = (Box::new(condition), Box::new(then), Box::new(otherwise));
    Expr { kind: ExprKind::If { condition, then, otherwise }, span }
}

pub fn after(statements: Block, value: Expr) -> Expr {
    if statements.is_empty() { value } else { wrap(value, |value| ExprKind::Block(statements, value)) }
}

pub fn when(condition: Expr, body: Block) -> Stmt {
    Stmt::If { arms: vec![(condition, body)], otherwise: Vec::new() }
}

pub fn direct_call(function: FuncId, args: Vec<Expr>, checks_arguments: bool, span: Span) -> Expr {
    let callee = Callee::Function(function);
    let call = Call { callee, args, names: Vec::new(), checks_arguments, mode: CallMode::Plain };
    Expr { kind: ExprKind::Call(Box::new(call)), span }
}

/// Whether evaluating it certainly runs no Aipo code, and so changes no variable.
pub fn runs_no_code(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Constant(_) | ExprKind::Local(_) | ExprKind::Global(_) => true,
        ExprKind::Unary(_, operand) | ExprKind::Member(operand, _) | ExprKind::Field(operand, ..) => {
            runs_no_code(operand)
        }
        ExprKind::Binary(_, left, right) => runs_no_code(left) && runs_no_code(right),
        _ => false,
    }
}

pub fn binary(op: ast::BinaryOp, left: Expr, right: Expr, span: Span) -> Expr {
    use ast::BinaryOp as Written;
    let op = match op {
        Written::Add => BinaryOp::Add,
        Written::Subtract => BinaryOp::Subtract,
        Written::Multiply => BinaryOp::Multiply,
        Written::Divide => BinaryOp::Divide,
        Written::Quotient => BinaryOp::Quotient,
        Written::Remainder => BinaryOp::Remainder,
        Written::Equal => BinaryOp::Equal,
        Written::NotEqual => BinaryOp::NotEqual,
        Written::Less => BinaryOp::Less,
        Written::LessEqual => BinaryOp::LessEqual,
        Written::Greater => BinaryOp::Greater,
        Written::GreaterEqual => BinaryOp::GreaterEqual,
        Written::Range => BinaryOp::Range,
        Written::Is | Written::IsOrNone => {
            unreachable!("`is` has no compound assignment, and is lowered as a type test")
        }
    };
    Expr { kind: ExprKind::Binary(op, Box::new(left), Box::new(right)), span }
}

/// Joins any number of conditions. None at all give `true`.
pub fn logical(op: LogicalOp, mut operands: Vec<Expr>, span: Span) -> Expr {
    match operands.len() {
        0 | 1 => operands.pop().unwrap_or(boolean(true, span)),
        _ => Expr { kind: ExprKind::Logical(op, operands), span },
    }
}
