//! Loops, and the locks that iteration holds.

use aipo_compiler::hir::{Block, Expr, Kind, LocalId};
use aipo_syntax::Span;

use super::Emitter;
use super::control::Scope;
use super::value::{Purity, Shape, Value};
use crate::analysis::{Case, Interval, Node, Place, Ty};

const LOCKABLE: [Kind; 3] = [Kind::List, Kind::Dict, Kind::Set];

/// The names that one `each` binds.
#[derive(Clone, Copy)]
struct Bindings {
    key: Option<LocalId>,
    item: LocalId,
}

impl<'p> Emitter<'_, 'p> {
    /// A value that statements cannot change.
    pub fn pinned(&mut self, value: Value) -> Value {
        if value.code.parse::<i64>().is_ok() { value } else { self.spill(value) }
    }

    /// Writes a loop's body and its closing brace.
    fn loop_body(&mut self, body: &'p Block) {
        self.function.scopes.push(Scope::Loop);
        self.block(body);
        self.function.scopes.pop();
        self.line("}");
    }

    pub fn while_loop(&mut self, condition: &'p Expr, body: &'p Block) -> Option<()> {
        let (setup, test) = self.capture(|emitter| emitter.condition(condition));
        let Some(test) = test.clone().filter(|test| test.ty.may_be(true)) else {
            self.function.code.push_str(&setup);
            return test.map(drop);
        };
        if setup.is_empty() {
            self.line(format!("while ({}) {{", test.code));
        } else {
            self.line(format!("for (;;) {{\n{setup}if (!{test}) break;"));
        }
        self.loop_body(body);
        Some(())
    }

    /// A name for a loop's counter, which also serves as a local that is never assigned.
    fn counter(&mut self, local: Option<LocalId>) -> Value {
        let name = self.variables.names.fresh(local.map_or("i", |local| &self.program.locals[local].name));
        Value::atom(name, &Ty::int(Interval::ANY))
    }

    fn bind_counter(&mut self, local: Option<LocalId>, counter: &Value) {
        match local {
            Some(local) if self.program.locals[local].assigned => self.declare_local(local, counter.clone()),
            Some(local) => self.bind(Place::Local(self.function.activation.instance, local), counter.clone()),
            None => {}
        }
    }

    pub fn repeat(&mut self, count: &'p Expr, local: Option<LocalId>, body: &'p Block) -> Option<()> {
        let mut limit = self.expr(count)?;
        if !limit.ty.is(Kind::Int) {
            limit = limit.canonical().passed_to(&format!("{}repeatCount", self.at(count.span)));
        }
        let (limit, counter) = (self.pinned(limit), self.counter(local));
        self.line(format!("for (let {counter} = 0; {counter} < {limit}; {counter}++) {{"));
        self.bind_counter(local, &counter);
        self.loop_body(body);
        Some(())
    }

    /// Holds a value's iteration lock, if it has one. Abandoning a task runs its `finally` blocks.
    pub fn locked<T>(&mut self, collection: &Value, body: impl FnOnce(&mut Self) -> T) -> T {
        let lockable =
            collection.ty.filter(|case| matches!(case, Case::Kind(kind) if LOCKABLE.contains(&kind)));
        if lockable.is_never() {
            return body(self);
        }
        let has_lock = self.test(collection, &lockable);
        self.when(&has_lock, |emitter| emitter.line(format!("{collection}.locks++;")));
        self.line("try {");
        let result = body(self);
        self.line("} finally {");
        self.when(&has_lock, |emitter| emitter.line(format!("{collection}.locks--;")));
        self.line("}");
        result
    }

    pub fn each(
        &mut self,
        node: Node,
        key: Option<LocalId>,
        item: LocalId,
        operand: &'p Expr,
        body: &'p Block,
    ) -> Option<()> {
        let source = self.expr(operand)?;
        let source = self.spill(source);
        let (bindings, items) = (Bindings { key, item }, self.facts().types.get(&node)?);
        self.locked(&source, |emitter| {
            if source.ty.is(Kind::List) {
                emitter.open_list_loop(&source, bindings, items);
            } else if source.ty.is(Kind::Range) && key.is_none() {
                let (counter, end) = (emitter.counter(Some(item)), emitter.temporary());
                emitter.line(format!("{end} = {source}.end;"));
                emitter
                    .line(format!("for (let {counter} = {source}.start; {counter} < {end}; {counter}++) {{"));
                emitter.bind_counter(Some(item), &counter);
            } else {
                emitter.open_cursor_loop(node, &source, bindings, items, operand.span);
            }
            emitter.loop_body(body);
        });
        Some(())
    }

    fn open_list_loop(&mut self, list: &Value, bindings: Bindings, items: &Ty) {
        let position = self.counter(bindings.key);
        let slot = if self.analysis.may_be_shifted(&list.ty) {
            format!("{list}.head + {position}")
        } else {
            position.code.clone()
        };
        self.line(format!("for (let {position} = 0; {slot} < {list}.items.length; {position}++) {{"));
        self.bind_counter(bindings.key, &position);
        let element = Value::new(format!("{list}.items[{slot}]"), items, Shape::Primary, Purity::Reads);
        self.declare_local(bindings.item, element.bare_if(self.analysis.holds_bare_floats(&list.ty)));
    }

    /// For any operand: the runtime's cursor walks built-in kinds, and the hook opaque structs.
    fn open_cursor_loop(&mut self, node: Node, source: &Value, bindings: Bindings, items: &Ty, span: Span) {
        let opaque = source.ty.filter(|case| case.is_opaque(self.program));
        let builtin = source.ty.filter(|case| !case.is_opaque(self.program));
        let cursor = self.temporary();
        if !builtin.is_never() {
            let (is_builtin, at) = (self.test(source, &builtin), self.at(span));
            let open = format!(
                "{cursor} = {at}openCursor({}, {});",
                source.clone().canonical().code,
                bindings.key.is_some()
            );
            self.when(&is_builtin, |emitter| emitter.line(open));
        }
        let position = self.counter(None);
        self.line(format!("for (let {position} = 0; ; {position}++) {{"));
        let next = items.union(&Ty::absent());
        let element =
            self.split(source.clone(), vec![opaque, builtin], &next, |emitter, group, object| match group {
                0 => emitter.call_hook(node, vec![object, position.clone()], span),
                _ => Some(Value::call(format!("{cursor}.advance()"), &next)),
            });
        let Some(element) = element.map(|element| self.atom(element)) else { return };
        self.line(format!("if ({element} === undefined) break;"));
        if let Some(key) = bindings.key {
            let ty = self.analysis.type_at(Place::Local(self.function.activation.instance, key));
            let code = match self.test(source, &Ty::of(Kind::Dict)).as_str() {
                "false" => position.code,
                "true" => format!("{cursor}.key"),
                is_dict => format!("{is_dict} ? {cursor}.key : {position}"),
            };
            self.declare_local(key, Value::new(code, &ty, Shape::Compound, Purity::Reads));
        }
        self.declare_local(bindings.item, element);
    }
}
