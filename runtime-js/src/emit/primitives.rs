//! Calls of primitives. A few that would box a Float or hide an array from V8 are written in place.

use aipo_compiler::hir::{Effect, Kind, Primitive, TypeForm};
use aipo_syntax::Span;

use super::Emitter;
use super::value::{Purity, Shape, Value, list};
use crate::analysis::{Case, Ty, minds_locks};

/// As in `runtime/core/lists.js`.
const MOST_ADDED: u32 = 89_000_000;

impl Emitter<'_, '_> {
    pub fn primitive(
        &mut self,
        primitive: &Primitive,
        args: Vec<Value>,
        ty: &Ty,
        span: Span,
    ) -> Option<Value> {
        let name = primitive.name.as_str();

        if minds_locks(primitive) {
            args.iter().for_each(|arg| self.note_resized(&arg.ty));
        }
        if name == "invariant_of" {
            return self.invariant_of(args.into_iter().next()?, ty);
        }
        if let Some(value) = self.primitive_in_place(name, &args, ty, span) {
            return Some(value);
        }
        let at = self.at(span);
        let mut value = Value::call(format!("{at}${name}({})", list(args, false)), ty);
        if primitive.effect == Effect::Suspends {
            value = self.suspend_if_blocked(value, span);
        } else if primitive.result == Some(Kind::List) && self.analysis.holds_bare_floats(ty) {
            value = value.passed_to("withBareFloats");
        }
        Some(value)
    }

    fn primitive_in_place(&mut self, name: &str, args: &[Value], ty: &Ty, span: Span) -> Option<Value> {
        let reading = |code: String| Value::derived(code, ty, Shape::Primary, args).at_least(Purity::Reads);
        let float = |value: Value| value.narrowed(ty.clone()).bare_if(true);
        Some(match (name, args) {
            ("float", [number]) => float(number.clone().number()),
            ("sqrt", [x]) => float(x.clone().number().passed_to("Math.sqrt")),
            ("float_abs", [x]) => float(x.clone().number().passed_to("Math.abs")),
            ("floor" | "ceil" | "truncate", [x]) => {
                Value::call(format!("{}${name}({})", self.at(span), x.clone().number().code), ty)
            }
            ("list_len", [list]) if !self.analysis.may_be_shifted(&list.ty) => {
                reading(format!("{list}.items.length"))
            }
            ("list_with_capacity", [count]) if count.purity < Purity::Acts => {
                reading(format!("new List([], {})", self.analysis.holds_bare_floats(ty)))
            }
            ("copy_struct", [instance])
                if let [Case::Struct(id)] = instance.ty.cases()[..]
                    && self.program.types[id].form == TypeForm::Struct =>
            {
                let instance = self.atom(instance.clone());
                let fields = (0..)
                    .take(self.program.types[id].fields.len())
                    .map(|position| self.field(&instance, id, position));
                self.construct(id, fields.collect(), false, ty)
            }
            ("dict_len", [table]) => reading(format!("{table}.size")),
            ("list_copy" | "list_snapshot", [list]) => reading(format!("copyOfList({})", list.code)),
            ("list_add", [_, _]) => {
                let [list, item] = <[Value; 2]>::try_from(self.atoms(args.to_vec())).ok()?;
                let (item, at) = (item.converted(self.analysis.holds_bare_floats(&list.ty)), self.at(span));
                let refused = format!("{list}.locks !== 0 || {list}.items.length >= {MOST_ADDED}");
                self.line(format!("if ({refused}) {at}checkGrowth({list});"));
                self.line(format!("{list}.items.push({});", item.code));
                Value::none()
            }
            _ => return None,
        })
    }

    fn invariant_of(&mut self, instance: Value, ty: &Ty) -> Option<Value> {
        let cases = instance.ty.cases();
        let groups = cases.iter().map(|&case| instance.ty.filter(|other| other == case)).collect();
        self.split(instance, groups, ty, |emitter, group, _| {
            let Case::Struct(id) = cases[group] else { return None };
            Some(Value::atom(emitter.function_value(emitter.program.types[id].invariant?), ty))
        })
    }
}
