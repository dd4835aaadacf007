//! The types of expressions.

use aipo_compiler::hir::{Constant, Expr, ExprKind, Kind};

use super::statements::{Walk, reached};
use super::{Dispatch, Interval, Node, Origin, Part, Place, Purpose, Ty, operators};
use crate::with_stack;

impl Walk<'_, '_> {
    /// Walks an expression and records its type. Gives `None` if it never gives a value.
    pub fn expr(&mut self, expr: &Expr) -> Option<Ty> {
        let ty = with_stack(|| self.infer(expr)).unwrap_or_default();
        self.facts.types.insert(expr.into(), ty.clone());
        reached(ty)
    }

    pub fn exprs(&mut self, exprs: &[Expr]) -> Option<Vec<Ty>> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    /// The containers that are made at a node.
    pub fn allocate(&mut self, node: Node, kind: Kind) -> Ty {
        Ty::container(kind, self.analysis.contents(Origin::Node(self.instance, node)))
    }

    fn infer(&mut self, expr: &Expr) -> Option<Ty> {
        let node = Node::from(expr);
        Some(match &expr.kind {
            ExprKind::Constant(constant) => self.constant(constant),
            ExprKind::Local(local) => self.local(*local),
            ExprKind::Global(global) => {
                self.note_global_use(node, *global);
                self.read(Place::Global(*global))
            }
            ExprKind::Closure(function) => {
                let closure = self.analysis.instance(*function, Purpose::Closure(self.instance));
                self.facts.needs_own_function = true;
                self.facts.dispatch.insert(node, Dispatch::Direct(closure));
                Ty::part(Part::Function(closure))
            }
            ExprKind::List(elements) => {
                let list = self.allocate(node, Kind::List);
                for element in self.exprs(elements)? {
                    self.store_item(&list, &element);
                }
                list
            }
            ExprKind::Dict(entries) => {
                let dict = self.allocate(node, Kind::Dict);
                for (key, value) in entries {
                    let (key, value) = (self.expr(key)?, self.expr(value)?);
                    self.store_key(&dict, &key);
                    self.store_item(&dict, &value);
                }
                dict
            }
            ExprKind::New { ty, fields, unfinished } => {
                for (position, field) in (0..).zip(self.exprs(fields)?) {
                    self.write(Place::Field(*ty, position), &field);
                }
                if *unfinished {
                    self.analysis.unfinished.insert(*ty);
                }
                Ty::part(Part::Struct(*ty))
            }
            ExprKind::Interpolate(parts) => {
                let fails = self.exprs(parts)?.iter().any(|part| part.has(Kind::Failure));
                Ty::of_kinds(if fails { &[Kind::String, Kind::Failure] } else { &[Kind::String] })
            }
            ExprKind::Unary(op, operand) => operators::unary(*op, &self.expr(operand)?),
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.expr(left)?, self.expr(right)?);
                self.binary(*op, &left, &right)
            }
            ExprKind::Logical(op, operands) => self.logical(*op, operands).0,
            ExprKind::If { condition, then, otherwise } => {
                let outcomes = self.condition(condition);
                let [then, otherwise] =
                    [(outcomes.if_true, then), (outcomes.if_false, otherwise)].map(|(known, branch)| {
                        self.scoped(|walk| {
                            walk.narrowings.assume(known?);
                            walk.expr(branch)
                        })
                    });
                self.join(&then.unwrap_or_default(), &otherwise.unwrap_or_default())
            }
            ExprKind::Is(operand, test) => {
                let cases = self.expr(operand)?.cases();
                let some = |outcome| cases.iter().any(|case| case.passes(*test, self.program) == outcome);
                Ty::bool(some(true), some(false))
            }
            ExprKind::Member(object, name) => {
                let object = self.expr(object)?;
                self.member(&object, *name)
            }
            ExprKind::Field(object, ty, position) => {
                self.expr(object)?;
                self.read(Place::Field(*ty, *position))
            }
            ExprKind::Index(object, index) => {
                let (object, index) = (self.expr(object)?, self.expr(index)?);
                self.index(node, &object, &index)
            }
            ExprKind::Call(call) => self.call(node, call)?,
            ExprKind::Primitive(primitive, args) => {
                let args = self.exprs(args)?;
                self.primitive(node, &self.program.primitives[*primitive], &args)
            }
            ExprKind::Fail(operand) => {
                let payload = self.expr(operand)?.without(Kind::String).without(Kind::Failure);
                self.write(Place::Payloads, &payload);
                Ty::of(Kind::Failure)
            }
            ExprKind::Check(operand) => {
                let ty = self.expr(operand)?;
                self.check(&ty)?
            }
            ExprKind::OrElse(left, right) => {
                let (left, caught) = self.handled(|walk| walk.expr(left).and_then(|ty| walk.check(&ty)));
                let right = caught.then(|| self.scoped(|walk| walk.expr(right))).flatten();
                self.join(&left.unwrap_or_default(), &right.unwrap_or_default())
            }
            ExprKind::Block(statements, value) => {
                self.block(statements)?;
                self.expr(value)?
            }
        })
    }

    fn constant(&mut self, constant: &Constant) -> Ty {
        match *constant {
            Constant::Absent => Ty::absent(),
            Constant::None => Ty::of(Kind::None),
            Constant::Bool(truth) => Ty::bool(truth, !truth),
            Constant::Int(value) => Ty::int(Interval::new(value, value)),
            Constant::Float(_) => Ty::of(Kind::Float),
            Constant::String(_) => Ty::of(Kind::String),
            Constant::Function(id) => Ty::part(Part::Function(self.analysis.instance(id, Purpose::Value))),
            Constant::Type(class) => Ty::type_value(class),
            Constant::Unit(variant) => Ty::part(Part::Struct(variant)),
        }
    }
}
