//! Expressions, but for operators, members, indexing, calls and primitives.

use aipo_compiler::hir::{Class, Constant, Expr, ExprKind, Kind, LogicalOp, TypeForm, TypeId};
use aipo_syntax::Span;

use super::Emitter;
use super::declarations::Declared;
use super::value::{Purity, Shape, Value, list};
use crate::analysis::{Case, Dispatch, Node, Place, Ty};
use crate::with_stack;

impl<'a, 'p> Emitter<'a, 'p> {
    /// `None` in unreachable code.
    pub fn type_of(&self, expr: &Expr) -> Option<&'a Ty> {
        self.facts().types.get(&Node::from(expr))
    }

    pub fn expr(&mut self, expr: &'p Expr) -> Option<Value> {
        self.unchecked(expr).map(Value::checked_finite)
    }

    /// Float arithmetic may come unchecked, for an operator that would pass on an infinity or a NaN.
    pub fn unchecked(&mut self, expr: &'p Expr) -> Option<Value> {
        self.translate(expr, false)
    }

    /// An expression at a check point.
    pub fn checked(&mut self, expr: &'p Expr) -> Option<Value> {
        let value = self.translate(expr, true)?;
        self.check(value, expr.span)
    }

    /// An expression that gives a Bool, or faults.
    pub fn condition(&mut self, expr: &'p Expr) -> Option<Value> {
        let value = self.checked(expr)?.checked_finite();
        let truth = self.truth(value, expr.span);
        let ty = truth.ty.clone();
        self.folded(truth, &ty)
    }

    pub fn truth(&mut self, value: Value, span: Span) -> Value {
        if value.ty.is(Kind::Bool) {
            return value;
        }
        let ty = value.ty.only(Kind::Bool);
        Value::call(format!("{}truth({})", self.at(span), value.canonical().code), &ty)
    }

    fn translate(&mut self, expr: &'p Expr, checked: bool) -> Option<Value> {
        let ty = self.type_of(expr)?;
        let mut value = with_stack(|| self.lower(expr, ty, checked))?;
        if !ty.cases().contains(&Case::Absent) {
            value.ty = value.ty.filter(|case| case != Case::Absent);
        }
        self.folded(value, ty)
    }

    /// Replaces a value by a literal if its type allows only one.
    fn folded(&mut self, value: Value, ty: &Ty) -> Option<Value> {
        let literal = match ty.ints.single() {
            _ if ty.is_never() => None,
            Some(int) if ty.is(Kind::Int) => Some(number(int.to_string(), ty)),
            _ if ty.is(Kind::None) => Some(Value::none()),
            _ if ty.is(Kind::Bool) && ty.may_be(true) != ty.may_be(false) => {
                Some(Value::atom(ty.may_be(true).to_string(), ty))
            }
            _ => return Some(value),
        };
        self.discard(value);
        literal
    }

    fn lower(&mut self, expr: &'p Expr, ty: &Ty, checked: bool) -> Option<Value> {
        let (node, span) = (Node::from(expr), expr.span);
        match &expr.kind {
            ExprKind::Constant(constant) => Some(self.constant(constant, ty)),
            ExprKind::Local(local) => self.local(*local, ty),
            ExprKind::Global(global) => {
                if self.facts().early.contains(&node) {
                    self.require_declared(*global, span);
                }
                Some(self.global(*global))
            }
            ExprKind::Closure(_) => self.closure(node, ty),
            ExprKind::List(elements) => {
                let (elements, bare) = (self.operands(elements)?, self.analysis.holds_bare_floats(ty));
                let code = format!(
                    "new List([{}]{})",
                    list(elements.clone(), bare),
                    if bare { ", true" } else { "" }
                );
                Some(Value::derived(code, ty, Shape::Primary, &elements))
            }
            ExprKind::Dict(entries) => {
                let pairs = self.operands(entries.iter().flat_map(|(key, value)| [key, value]))?;
                Some(Value::call(format!("{}dictOf([{}])", self.at(span), list(pairs, false)), ty))
            }
            ExprKind::New { ty: id, fields, unfinished } => {
                let fields = self.operands(fields)?;
                Some(self.construct(*id, fields, *unfinished, ty))
            }
            ExprKind::Interpolate(parts) => self.interpolate(parts, ty, span),
            ExprKind::Unary(op, operand) => self.unary(*op, operand, ty, span),
            ExprKind::Binary(op, left, right) => self.binary(*op, [left, right], ty, checked, span),
            ExprKind::Logical(op, operands) => self.logical(*op, operands, ty),
            ExprKind::If { condition, then, otherwise } => {
                let test = self.condition(condition)?;
                let arms: Vec<_> = [(true, then), (false, otherwise)]
                    .into_iter()
                    .filter(|(outcome, _)| test.ty.may_be(*outcome))
                    .map(|(_, branch)| (test.to_string(), self.branch(|emitter| emitter.expr(branch))))
                    .collect();
                let value = self.choose(arms, ty)?;
                Some(if value.shape == Shape::Atom { value } else { value.at_least(test.purity) })
            }
            ExprKind::Is(subject, test) => {
                let subject = self.expr(subject)?;
                Some(self.is(subject, *test, ty))
            }
            ExprKind::Member(object, name) => {
                let object = self.expr(object)?;
                self.member(object, *name, ty, span)
            }
            ExprKind::Field(object, id, position) => {
                let object = self.expr(object)?;
                Some(self.field(&object, *id, *position))
            }
            ExprKind::Index(object, index) => self.index(node, object, index, ty, span),
            ExprKind::Call(call) => self.call(node, call, ty, checked, span),
            ExprKind::Primitive(primitive, args)
                if let Some((callee, args)) = self.awaited_call(*primitive, args) =>
            {
                self.await_call(callee, args, ty, span)
            }
            ExprKind::Primitive(primitive, args) => {
                let args = self.operands(args)?;
                self.primitive(&self.program.primitives[*primitive], args, ty, span)
            }
            ExprKind::Fail(cause) => self.fail(cause, ty, span),
            ExprKind::Check(operand) => self.checked(operand),
            ExprKind::OrElse(left, right) => {
                let outlet = self.outlet(ty);
                self.attempt(
                    |emitter| emitter.checked(left).map(|value| emitter.put(&outlet, value.checked_finite())),
                    |emitter| emitter.expr(right).map(|value| emitter.put(&outlet, value)),
                )?;
                Some(outlet.0)
            }
            ExprKind::Block(statements, value) => self.within_expression(|emitter| {
                emitter.statements(statements)?;
                emitter.translate(value, checked)
            }),
        }
    }

    fn constant(&mut self, constant: &Constant, ty: &Ty) -> Value {
        let code = match constant {
            Constant::Absent => "undefined".to_owned(),
            Constant::None => "null".to_owned(),
            Constant::Bool(truth) => truth.to_string(),
            Constant::Int(int) => return number(int.to_string(), ty),
            Constant::Float(float) => {
                return Value { magnitude: float.abs(), ..number(format!("{float:?}"), ty).bare_if(true) };
            }
            Constant::String(text) => self.string(text),
            Constant::Function(function) => self.function_value(*function),
            Constant::Type(class) => self.type_name(*class),
            Constant::Unit(variant) => self.unit(*variant),
        };
        Value::atom(code, ty)
    }

    pub fn unit(&mut self, variant: TypeId) -> String {
        self.constant_named(Declared::Unit(variant), &self.program.types[variant].name, |emitter| {
            emitter.construct(variant, Vec::new(), false, &Ty::never()).code
        })
    }

    fn closure(&mut self, node: Node, ty: &Ty) -> Option<Value> {
        let &Dispatch::Direct(instance) = self.facts().dispatch.get(&node)? else { return None };
        let itself = self.source_of(instance).itself.map(|local| {
            let variable = Value::atom(self.variables.names.fresh(&self.program.locals[local].name), ty);
            self.bind(Place::Local(instance, local), variable.clone());
            variable
        });
        let code =
            format!("{} {}", self.keyword(instance), with_stack(|| self.function_text(instance, false).0));
        let closure = self.new_function(instance, &code, None);
        let Some(variable) = itself else {
            return Some(Value::new(closure, ty, Shape::Primary, Purity::Stable));
        };
        self.line(format!("const {variable} = {closure};"));
        Some(variable)
    }

    pub fn construct(&mut self, id: TypeId, fields: Vec<Value>, unfinished: bool, ty: &Ty) -> Value {
        let mut args = Vec::new();
        if matches!(self.program.types[id].form, TypeForm::Variant { .. }) {
            args.push(self.type_name(Class::Declared(id)));
        }
        for (field, position) in fields.iter().zip(0..) {
            args.push(
                field.clone().converted(self.analysis.type_at(Place::Field(id, position)).is_bare()).code,
            );
        }
        args.extend(unfinished.then(|| "true".to_owned()));
        Value::derived(
            format!("new {}({})", self.layout_name(id), args.join(", ")),
            ty,
            Shape::Primary,
            &fields,
        )
    }

    fn interpolate(&mut self, parts: &'p [Expr], ty: &Ty, span: Span) -> Option<Value> {
        let texts = self.sequence(parts, |emitter, part| {
            let value = emitter.expr(part)?;
            if value.ty.is_among(&[Kind::String, Kind::Int, Kind::Bool]) {
                return Some(value);
            }
            let shown = Ty::of(Kind::String).union(&value.ty.only(Kind::Failure));
            emitter.unless_failure(vec![value], &shown, |emitter, values| {
                Some(Value::call(
                    format!("{}display({})", emitter.at(span), list(values, false)),
                    &Ty::of(Kind::String),
                ))
            })
        })?;
        self.unless_failure(texts, ty, |emitter, texts| {
            let start = if texts.first().is_some_and(|first| first.ty.is(Kind::String)) {
                None
            } else {
                Some("\"\"".into())
            };
            let pieces: Vec<String> = start.into_iter().chain(texts.iter().map(Value::to_string)).collect();
            let code = format!("{}joined({})", emitter.at(span), pieces.join(" + "));
            Some(Value::derived(code, &Ty::of(Kind::String), Shape::Primary, &texts))
        })
    }

    fn logical(&mut self, op: LogicalOp, operands: &'p [Expr], ty: &Ty) -> Option<Value> {
        let (goes_on_if, operator, not) =
            if op == LogicalOp::And { (true, " && ", "") } else { (false, " || ", "!") };
        let mut branches = Vec::new();
        for (position, operand) in operands.iter().enumerate() {
            let branch = self.branch(|emitter| {
                if position + 1 < operands.len() {
                    return emitter.condition(operand);
                }
                let last = emitter.expr(operand)?;
                emitter.unless_failure(vec![last], ty, |emitter, mut last| {
                    Some(emitter.truth(last.pop()?, operand.span))
                })
            });
            let goes_on = branch.value.as_ref().is_some_and(|value| value.ty.may_be(goes_on_if));
            branches.push(branch);
            if !goes_on {
                break;
            }
        }
        if branches.iter().skip(1).all(|branch| branch.code.is_empty() && branch.value.is_some()) {
            self.function.code.push_str(&branches.first()?.code);
            let values: Vec<Value> =
                branches.into_iter().map(|branch| branch.value).collect::<Option<_>>()?;
            let code = values.iter().map(Value::to_string).collect::<Vec<_>>().join(operator);
            return Some(Value::derived(code, ty, Shape::Compound, &values));
        }
        let outlet = self.outlet(ty);
        for (position, branch) in branches.into_iter().enumerate() {
            let condition = if position == 0 { "true".to_owned() } else { format!("{not}{}", outlet.0) };
            self.when(&condition, |emitter| {
                emitter.function.code.push_str(&branch.code);
                branch.value.into_iter().for_each(|value| emitter.put(&outlet, value));
            });
        }
        Some(outlet.0)
    }

    fn fail(&mut self, cause: &'p Expr, ty: &Ty, span: Span) -> Option<Value> {
        let value = self.expr(cause)?.canonical();
        let (at, site) = (self.at(span), self.failure_site(span));
        if matches!(cause.kind, ExprKind::Constant(Constant::String(_))) && !at.is_empty() {
            // A Failure has no identity, so one that never varies is made once.
            let name = self.names.fresh("failure");
            self.constants += &format!("const {name} = new Failure({value}, null, {site});\n");
            return Some(Value::atom(name, ty));
        }
        // On a line of its own, which is what its site means.
        Some(self.spill(Value::call(format!("{at}failureOf({}, {site})", value.code), ty)))
    }
}

fn number(literal: String, ty: &Ty) -> Value {
    Value::atom(if literal.starts_with('-') { format!("({literal})") } else { literal }, ty)
}
