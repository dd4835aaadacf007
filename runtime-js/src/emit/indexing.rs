//! Reading and assigning by index. Lists have their fast path written in place.

use aipo_compiler::hir::{Expr, Kind};
use aipo_syntax::Span;

use super::Emitter;
use super::value::{Purity, Shape, Value, list};
use crate::analysis::{Case, Node, Ty};

impl<'p> Emitter<'_, 'p> {
    pub fn index(
        &mut self,
        node: Node,
        object: &'p Expr,
        index: &'p Expr,
        ty: &Ty,
        span: Span,
    ) -> Option<Value> {
        let operands = self.operands([object, index])?;
        self.unless_failure(operands, ty, |emitter, operands| {
            let [object, index] = <[Value; 2]>::try_from(emitter.atoms(operands)).ok()?;
            let program = emitter.program;
            let is_fast = |case| case == Case::Kind(Kind::List) && index.ty.is(Kind::Int);
            let groups = vec![
                object.ty.filter(is_fast),
                object.ty.filter(|case| case.is_opaque(program)),
                object.ty.filter(|case| !is_fast(case) && !case.is_opaque(program)),
            ];
            emitter.split(object, groups, ty, |emitter, group, object| match group {
                0 => Some(emitter.element(&object, &index, span)),
                1 => emitter.call_hook(node, vec![object, index.clone()], span),
                _ => {
                    let function = match () {
                        () if object.ty.is(Kind::Dict) => "entryOf",
                        () if object.ty.is(Kind::String) && index.ty.is(Kind::Int) => "characterAt",
                        () if object.ty.is(Kind::Bytes) && index.ty.is(Kind::Int) => "byteAt",
                        () => "indexValue",
                    };
                    let args = list([object, index.clone()], false);
                    Some(Value::call(format!("{}{function}({args})", emitter.at(span)), ty))
                }
            })
        })
    }

    /// An element's place in its List's array, and the condition under which the index means that.
    fn slot_in(&self, list: &Value, index: &Value) -> (String, String) {
        let slot = if self.analysis.may_be_shifted(&list.ty) {
            format!("{list}.head + {index}")
        } else {
            index.to_string()
        };
        let sign = if index.ty.ints.low < 0 { format!("{index} >= 0 && ") } else { String::new() };
        (format!("{list}.items[{slot}]"), format!("{sign}{slot} < {list}.items.length"))
    }

    fn element(&mut self, list: &Value, index: &Value, span: Span) -> Value {
        let (element, in_range) = self.slot_in(list, index);
        let otherwise = format!("{}storedAt({list}, {index})", self.at(span));
        let code = match index.ty.ints {
            bounds if bounds.high < 0 => otherwise,
            _ => format!("{in_range} ? {element} : {otherwise}"),
        };
        let ty = self.analysis.items_of(&list.ty);
        Value::new(code, &ty, Shape::Compound, Purity::Acts)
            .bare_if(self.analysis.holds_bare_floats(&list.ty))
    }

    pub fn set_index(&mut self, operands: [&'p Expr; 3], span: Span) -> Option<()> {
        let operands = self.operands(operands)?;
        let [object, index, value] = <[Value; 3]>::try_from(self.atoms(operands)).ok()?;
        let (object, index) = (self.check(object, span)?, self.check(index, span)?);
        let containers =
            object.ty.filter(|case| matches!(case, Case::Kind(Kind::List | Kind::Dict | Kind::Bytes)));
        self.refuse_self_storage(&object, &value, &containers, "a collection into itself", span);
        self.note_resized(&object.ty.only(Kind::Dict));
        let at = self.at(span);
        if object.ty.is(Kind::Dict) {
            self.line(format!("{object}.{at}set({});", list([index, value], false)));
            return Some(());
        }
        let function =
            if object.ty.is(Kind::Bytes) && index.ty.is(Kind::Int) { "setByte" } else { "setIndex" };
        let general =
            format!("{at}{function}({});", list([object.clone(), index.clone(), value.clone()], false));
        if object.ty.is(Kind::List) && index.ty.is(Kind::Int) {
            let (element, in_range) = self.slot_in(&object, &index);
            let value = value.converted(self.analysis.holds_bare_floats(&object.ty));
            self.line(format!("if ({in_range}) {element} = {};\nelse {general}", value.code));
        } else {
            self.line(general);
        }
        Some(())
    }
}
