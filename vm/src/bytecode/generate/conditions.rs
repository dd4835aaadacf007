//! Expressions as jumps.

use aipo_compiler::hir::{Accepts, BinaryOp, Class, Expr, ExprKind, LogicalOp, TypeTest, UnaryOp};

use super::{Generator, Label};
use crate::bytecode::{Instr, Reg, Shapes, Test};
use crate::kinds::Kinds;
use crate::value::{Shape, Value};

impl<'a> Generator<'a> {
    /// Jumps if a condition is `when`, and otherwise goes on.
    pub(super) fn jump_if(&mut self, condition: &'a Expr, when: bool, label: Label) {
        self.scoped(|this| this.condition(condition, when, label));
    }

    fn condition(&mut self, condition: &'a Expr, when: bool, label: Label) {
        use BinaryOp::*;
        let target = label.into();
        match &condition.kind {
            _ if let Some(constant) = self.constant(condition).and_then(Value::as_bool) => {
                if constant == when {
                    self.jump(label);
                }
            }
            ExprKind::Check(inner) | ExprKind::Unary(UnaryOp::Not, inner) => {
                self.jump_if(inner, when == matches!(condition.kind, ExprKind::Check(_)), label);
            }
            ExprKind::Logical(operator, operands) => {
                let (deciding, skip) = (*operator == LogicalOp::Or, self.label());
                let Some((last, others)) = operands.split_last() else { return };
                for operand in others {
                    self.jump_if(operand, deciding, if deciding == when { label } else { skip });
                }
                self.jump_if(last, when, label);
                self.place(skip);
            }
            ExprKind::Binary(
                operator @ (Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual),
                a,
                b,
            ) => {
                let (operator, when) = if *operator == NotEqual { (Equal, !when) } else { (*operator, when) };
                let test = Test { when, a: self.value(a), target, b: self.source(b) };
                self.emit_at(condition.span, Instr::comparison(operator, test).expect("it compares"));
            }
            ExprKind::Is(value, test) => {
                let src = self.value(value);
                self.jump_if_is(src, *test, when, label);
            }
            ExprKind::Block(statements, value) => {
                self.statements(statements);
                self.jump_if(value, when, label);
            }
            _ => {
                let src = self.value(condition);
                self.emit_at(condition.span, Instr::JumpIf { when, src, target });
            }
        }
    }

    pub(super) fn jump_if_is(&mut self, src: Reg, test: TypeTest, when: bool, label: Label) {
        let (target, skip) = (label.into(), self.label());
        let none = if test.or_none { Kinds::NONE } else { Kinds::EMPTY };
        let by_kind = |kinds| Instr::JumpIfKind { when, src, target, kinds: kinds | none };
        let instr = match test.accepts {
            Accepts::Class(Class::Builtin(kind)) => by_kind(Kinds::of(kind)),
            Accepts::AnythingButNone => by_kind(Kinds::ANY - Kinds::NONE - Kinds::FAILURE),
            Accepts::Absent => by_kind(Kinds::ABSENT),
            Accepts::Class(Class::Declared(id)) => {
                Instr::JumpIfShape { when, src, target, shapes: Shapes::of(self.program, Shape::of_type(id)) }
            }
            Accepts::Interface(interface) => Instr::JumpIfConforms { when, src, target, interface },
        };
        if test.or_none && !matches!(instr, Instr::JumpIfKind { .. }) {
            let target = if when { target } else { skip.into() };
            self.emit(Instr::JumpIfKind { when: true, src, target, kinds: none });
        }
        self.emit(instr);
        self.place(skip);
    }
}
