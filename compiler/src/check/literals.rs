//! Literals that are certain to be of the wrong kind where they stand.

use aipo_syntax::ast::{Expr, ExprKind};
use aipo_syntax::{Code, Diagnostic, Span};

use crate::hir::{Accepts, Class, Kind, Program, TypeForm};
use crate::tables::Contract;

/// The kind of a number, a plain string, `true`, `false` or `none`.
pub fn kind(expr: &Expr) -> Option<Kind> {
    match expr.unparenthesized().kind {
        ExprKind::None => Some(Kind::None),
        ExprKind::Bool(_) => Some(Kind::Bool),
        ExprKind::Int(_) => Some(Kind::Int),
        ExprKind::Float(_) => Some(Kind::Float),
        ExprKind::String(_) => Some(Kind::String),
        _ => None,
    }
}

pub fn condition(expr: &Expr) -> Option<Diagnostic> {
    let kind = kind(expr).filter(|kind| *kind != Kind::Bool)?;
    let message = format!("expected a Bool condition, found {}", kind.name());
    Some(
        Diagnostic::new(Code::NonBoolCondition, expr.span, message)
            .with_note("there is no truthiness: write a comparison"),
    )
}

/// `position` is as in the run-time fault: ``parameter `n` `` or `return`.
pub fn against_contract(
    program: &Program,
    (literal, span): (Kind, Span),
    contract: &Contract,
    position: impl FnOnce() -> String,
) -> Option<Diagnostic> {
    let violates = match contract.test.accepts {
        _ if literal == Kind::None => !contract.test.or_none,
        Accepts::Class(Class::Builtin(kind)) => kind != literal && kind != Kind::Function,
        Accepts::Class(Class::Declared(ty)) => program.types[ty].form == TypeForm::Opaque,
        _ => false,
    };
    violates.then(|| {
        let (position, written, got) = (position(), &contract.written, literal.name());
        let message = format!("contract violation at {position}: expected {written}, got {got}");
        let diagnostic = Diagnostic::new(Code::ContractViolation, span, message);
        match (literal, contract.test.accepts) {
            (Kind::None, _) => diagnostic.with_note(format!("annotate it `{written}?` to allow none")),
            (Kind::Int, Accepts::Class(Class::Builtin(Kind::Float))) => {
                diagnostic.with_note("an Int is not promoted here: write it with `.0`")
            }
            _ => diagnostic,
        }
    })
}
