//! Expressions as values.
//!
//! An expression writes its destination last, and not at all if it raises, so the destination may
//! be a variable that the expression reads.

use aipo_compiler::hir::{BinaryOp, Constant, Expr, ExprKind, FuncId, LocalId, LogicalOp, TypeForm};

use super::{Generator, Home};
use crate::bytecode::{CallSite, Compute, Instr, Reg, Regs, Source};
use crate::object::record::{OPAQUE, UNFINISHED};
use crate::value::{Shape, Value};

/// The most elements of a literal that are held in registers at once.
const BATCH: usize = 64;

impl<'a> Generator<'a> {
    /// The value of an expression that is known now.
    pub(super) fn constant(&mut self, expr: &Expr) -> Option<Value> {
        match &expr.kind {
            ExprKind::Constant(constant) => Some(self.vm.constant(constant)),
            ExprKind::Global(global) if !self.program.open && !self.program.globals[*global].assigned => {
                self.constants.get(global).copied().or(self.vm.global(*global))
            }
            _ => None,
        }
    }

    pub(super) fn source(&mut self, expr: &'a Expr) -> Source {
        self.constant(expr).map_or_else(|| Source::Reg(self.value(expr)), Source::Constant)
    }

    /// The register of a variable that lives in one.
    pub(super) fn register_of(&self, expr: &Expr) -> Option<Reg> {
        match &expr.kind {
            ExprKind::Local(local) if let Home::Register(register) = self.homes[local] => Some(register),
            ExprKind::Global(global) => self.promoted.get(global).copied(),
            _ => None,
        }
    }

    /// Evaluates into any register, which may be a variable's.
    pub(super) fn value(&mut self, expr: &'a Expr) -> Reg {
        self.register_of(expr).unwrap_or_else(|| self.fresh_value(expr))
    }

    /// Evaluates into a new register.
    pub(super) fn fresh_value(&mut self, expr: &'a Expr) -> Reg {
        let register = self.temporary();
        self.value_into(expr, register);
        register
    }

    /// Evaluates into consecutive registers.
    pub(super) fn values(&mut self, exprs: &'a [Expr]) -> Regs {
        let registers: Option<Vec<Reg>> = exprs.iter().map(|expr| self.register_of(expr)).collect();
        if let Some(registers @ [first, ..]) = registers.as_deref()
            && registers.windows(2).all(|pair| pair[0].0 + 1 == pair[1].0)
        {
            return Regs { start: first.0, count: exprs.len() as u16 };
        }
        let start = self.reserve(0).start;
        exprs.iter().for_each(|expr| _ = self.fresh_value(expr));
        Regs { start, count: exprs.len() as u16 }
    }

    pub(super) fn value_into(&mut self, expr: &'a Expr, dst: Reg) {
        self.scoped(|this| this.expression(expr, dst, false));
    }

    /// What holds a variable: its cell, if it has one, or else its value.
    pub(super) fn storage(&mut self, local: LocalId) -> Reg {
        match self.homes[&local] {
            Home::Register(register) | Home::Cell(register) => register,
            Home::Capture(_) | Home::CapturedCell(_) => {
                let register = self.temporary();
                self.storage_into(local, register);
                register
            }
        }
    }

    fn storage_into(&mut self, local: LocalId, dst: Reg) {
        match self.homes[&local] {
            Home::Register(register) | Home::Cell(register) => self.copy(dst, register),
            Home::Capture(index) | Home::CapturedCell(index) => {
                self.emit(Instr::GetCapture { dst: dst.into(), closure: self.closure(), index });
            }
        }
    }

    pub(super) fn local(&mut self, local: LocalId) -> Reg {
        if let Home::Register(register) = self.homes[&local] {
            return register;
        }
        let register = self.temporary();
        self.local_into(local, register);
        register
    }

    fn local_into(&mut self, local: LocalId, dst: Reg) {
        if !self.needs_cell(local) {
            return self.storage_into(local, dst);
        }
        let cell = self.storage(local);
        self.emit(Instr::GetCell { dst: dst.into(), cell });
    }

    /// Whether the instruction that ends an expression can be its check point too.
    fn checks_itself(&self, expr: &Expr) -> bool {
        use ExprKind::*;
        match &expr.kind {
            Unary(..) | Binary(..) | Member(..) | Field(..) | Index(..) | Call(_) | Primitive(..) => true,
            Interpolate(_) | If { .. } | Block(..) | Check(_) | OrElse(..) => true,
            _ => !self.program.may_fail(expr),
        }
    }

    fn checked_into(&mut self, expr: &'a Expr, dst: Reg, checked: bool) {
        self.scoped(|this| {
            if checked && !this.checks_itself(expr) {
                let src = this.value(expr);
                this.emit_at(expr.span, Instr::Check { src });
                this.copy(dst, src);
            } else {
                this.expression(expr, dst, checked);
            }
        });
    }

    /// If `checked`, the expression checks itself.
    fn expression(&mut self, expr: &'a Expr, register: Reg, checked: bool) {
        let dst = register.into();
        let instr = match &expr.kind {
            _ if let Some(value) = self.constant(expr) => Instr::Constant { dst, value },
            _ if let Some(src) = self.register_of(expr) => return self.copy(register, src),
            ExprKind::Constant(_) => unreachable!("it is a constant"),
            ExprKind::Local(local) => return self.local_into(*local, register),
            ExprKind::Global(global) => Instr::GetGlobal { dst, global: *global },
            ExprKind::Closure(function) => self.closure_of(*function, register),
            ExprKind::List(items) => return self.list(items, register),
            ExprKind::Dict(pairs) => return self.dict(pairs, register),
            ExprKind::New { ty, fields, unfinished } => {
                let opaque = self.program.types[*ty].form == TypeForm::Opaque;
                let flags = if *unfinished { UNFINISHED } else { 0 } | if opaque { OPAQUE } else { 0 };
                Instr::New { flags, dst, fields: self.values(fields), shape: Shape::of_type(*ty) }
            }
            ExprKind::Interpolate(parts) => Instr::Interpolate { checked, dst, parts: self.parts(parts) },
            ExprKind::Unary(operator, operand) => {
                Instr::Unary { operator: *operator, checked, dst, src: self.value(operand) }
            }
            ExprKind::Binary(operator, a, b) => self.binary(*operator, a, b, register, checked),
            ExprKind::Logical(operator, operands) => return self.logical(*operator, operands, register),
            ExprKind::If { condition, then, otherwise } => {
                let then = |this: &mut Self| this.checked_into(then, register, checked);
                return self.choose(condition, then, |this| this.checked_into(otherwise, register, checked));
            }
            ExprKind::Is(..) => {
                let give = |value| move |this: &mut Self| this.emit(Instr::Constant { dst, value });
                return self.choose(expr, give(Value::TRUE), give(Value::FALSE));
            }
            ExprKind::Member(object, name) => {
                Instr::GetMember { checked, dst, object: self.value(object), name: *name }
            }
            ExprKind::Field(object, ty, index) => {
                let (index, shape) = (*index as u16, Shape::of_type(*ty));
                Instr::GetField { checked, dst, object: self.value(object), index, shape }
            }
            ExprKind::Index(object, index) => return self.index(expr, object, index, register, checked),
            ExprKind::Call(call) => return self.call(call, expr.span, register, checked),
            ExprKind::Primitive(primitive, args) if let Some(function) = self.awaited(*primitive, args) => {
                return self.await_call(expr, function, register, checked);
            }
            ExprKind::Primitive(primitive, args) => {
                let site = CallSite { mode: self.mode(checked), dst, args: self.values(args) };
                Instr::Primitive { site, primitive: *primitive }
            }
            ExprKind::Fail(operand) => Instr::Fail { dst, src: self.value(operand) },
            ExprKind::Check(operand) => return self.checked_into(operand, register, true),
            ExprKind::OrElse(value, fallback) => {
                let value = |this: &mut Self| this.checked_into(value, register, true);
                return self.handled(value, |this, _| this.checked_into(fallback, register, checked));
            }
            ExprKind::Block(statements, value) => {
                self.statements(statements);
                return self.checked_into(value, register, checked);
            }
        };
        self.emit_at(expr.span, instr);
    }

    fn choose(
        &mut self,
        condition: &'a Expr,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let (other, done) = (self.label(), self.label());
        self.jump_if(condition, false, other);
        then(self);
        self.jump(done);
        self.place(other);
        otherwise(self);
        self.place(done);
    }

    fn binary(&mut self, operator: BinaryOp, a: &'a Expr, b: &'a Expr, dst: Reg, checked: bool) -> Instr {
        let op = Compute { checked, dst: dst.into(), a: self.value(a), b: self.source(b) };
        Instr::arithmetic(operator, op).unwrap_or_else(|| {
            let op = op.map(|b| match b {
                Source::Reg(register) => register,
                Source::Constant(value) => self.constant_register(value),
            });
            Instr::Binary { operator, op }
        })
    }

    fn logical(&mut self, operator: LogicalOp, operands: &'a [Expr], dst: Reg) {
        let (deciding, decided, done) = (operator == LogicalOp::Or, self.label(), self.label());
        let Some((last, others)) = operands.split_last() else { return };
        others.iter().for_each(|operand| self.jump_if(operand, deciding, decided));
        let src = self.value(last);
        self.emit_at(last.span, Instr::RequireBool { src });
        self.copy(dst, src);
        self.jump(done);
        self.place(decided);
        self.emit(Instr::Constant { dst: dst.into(), value: Value::bool(deciding) });
        self.place(done);
    }

    fn closure_of(&mut self, function: FuncId, dst: Reg) -> Instr {
        self.vm.note_closure(function);
        let locals = &self.program.functions[function].captures;
        let captures = self.reserve(locals.len());
        for (register, &local) in captures.range().zip(locals) {
            self.storage_into(local, Reg(register as u16));
        }
        Instr::NewClosure { dst: dst.into(), captures, function }
    }

    fn list(&mut self, items: &'a [Expr], dst: Reg) {
        let (first, rest) = items.split_at(items.len().min(BATCH));
        let list = if rest.is_empty() { dst } else { self.temporary() };
        let items = self.values(first);
        self.emit(Instr::NewList { dst: list.into(), items });
        for item in rest {
            self.scoped(|this| {
                let src = this.value(item);
                this.emit(Instr::Append { list, src });
            });
        }
        self.copy(dst, list);
    }

    /// A Dict with a literal's keys, if they are few, distinct and constant.
    fn template(&mut self, pairs: &[(Expr, Expr)]) -> Option<Value> {
        let template = (1..=BATCH).contains(&pairs.len()).then(|| self.vm.heap.dict())?;
        template.reserve(&mut self.vm.heap, pairs.len());
        for (key, _) in pairs {
            let key = self.constant(key).filter(|key| key.is_int() || key.is_string())?;
            self.vm.linked.key_positions.entry(key).or_insert(template.len() as u32);
            template.insert(&mut self.vm.heap, key, Value::NONE).ok()?;
        }
        (template.len() == pairs.len()).then(|| self.vm.keep(template.value()))
    }

    fn dict(&mut self, pairs: &'a [(Expr, Expr)], dst: Reg) {
        if let Some(template) = self.template(pairs) {
            let start = self.reserve(0).start;
            pairs.iter().for_each(|pair| _ = self.fresh_value(&pair.1));
            let values = Regs { start, count: pairs.len() as u16 };
            return self.emit(Instr::NewDictLike { dst: dst.into(), values, template });
        }
        let dict = if pairs.is_empty() { dst } else { self.temporary() };
        self.emit(Instr::NewDict { dst: dict.into(), capacity: pairs.len() as u32 });
        for (key, value) in pairs {
            self.scoped(|this| {
                let (span, key, src) = (key.span, this.value(key), this.value(value));
                this.emit_at(span, Instr::Put { dict, key, src });
            });
        }
        self.copy(dst, dict);
    }

    /// Evaluates the parts of an f-string. Those that a later call could change are displayed at once.
    fn parts(&mut self, parts: &'a [Expr]) -> Regs {
        let last_effect = parts.iter().rposition(|part| !is_effect_free(part, 4)).unwrap_or(0);
        let (free, mut regs) = (self.free, self.reserve(0));
        for (index, part) in parts.iter().enumerate() {
            if usize::from(regs.count) == BATCH {
                self.emit(Instr::Interpolate { checked: false, dst: Reg(regs.start).into(), parts: regs });
                (self.free, regs.count) = (free + 1, 1);
            }
            let src = self.fresh_value(part);
            if index < last_effect && !matches!(part.kind, ExprKind::Constant(Constant::String(_))) {
                self.emit_at(part.span, Instr::Freeze { dst: src.into(), src });
            }
            regs.count += 1;
        }
        regs
    }

    fn index(&mut self, expr: &Expr, object: &'a Expr, index: &'a Expr, dst: Reg, checked: bool) {
        let (dst, a) = (dst.into(), self.value(object));
        let Some(function) = self.program.hooks.index else {
            let instr = match self.source(index) {
                Source::Reg(b) => Instr::GetIndex { op: Compute { checked, dst, a, b } },
                Source::Constant(b) => Instr::GetIndexConstant { op: Compute { checked, dst, a, b } },
            };
            return self.emit_at(expr.span, instr);
        };
        let (b, done) = (self.value(index), self.label());
        self.emit_at(expr.span, Instr::TryIndex { op: Compute { checked, dst, a, b }, target: done.into() });
        let args = self.window(2);
        self.copy(Reg(args.start), a);
        self.copy(Reg(args.start + 1), b);
        self.emit(Instr::Call { site: CallSite { mode: self.mode(checked), dst, args }, function });
        self.place(done);
    }
}

/// Whether an expression certainly changes no object. It looks only `depth` levels down.
fn is_effect_free(expr: &Expr, depth: usize) -> bool {
    let free = |inner| depth > 0 && is_effect_free(inner, depth - 1);
    match &expr.kind {
        ExprKind::Constant(_) | ExprKind::Local(_) | ExprKind::Global(_) => true,
        ExprKind::Unary(_, inner) | ExprKind::Member(inner, _) | ExprKind::Field(inner, ..) => free(inner),
        ExprKind::Binary(_, a, b) => free(a) && free(b),
        _ => false,
    }
}
