//! The primitives that have inline code.

use aipo_compiler::hir::PrimId;
use aipo_vm::Value;
use aipo_vm::bytecode::{CallSite, Mode};
use aipo_vm::interpreter::Context;
use aipo_vm::kinds::Kinds;

use aipo_vm::object::record::UNFINISHED;
use aipo_vm::value::{Shape, Tag};

use super::access::STORABLE;
use super::indexing::PLAIN_KEYS;
use super::text::Side;
use super::{Builder, Ended, Path, Trust};
use crate::ir::{FloatOp, Id, IntOp, Location, Op, Repr, Rounding, TextPart, Width};

const LOW_32: i64 = u32::MAX as i64;
const TABLES: Kinds = Kinds(Kinds::DICT.0 | Kinds::SET.0);

type Intrinsic = fn(&mut Builder, &[Id]) -> Path<Id>;

/// The inline cases of a primitive, and whether only a fault fails them all.
fn intrinsic(name: &str) -> Option<(Vec<Intrinsic>, bool)> {
    let always: Intrinsic = match name {
        "list_len" => |b, args| b.length(args[0], Kinds::LIST, Location::ListLength),
        "bytes_len" => |b, args| b.length(args[0], Kinds::BYTES, Location::BytesLength),
        "string_len" => |b, args| {
            let text = b.require_text(args[0])?;
            let length = b.text_part(text, TextPart::Length);
            Ok(b.boxed(length))
        },
        "dict_len" => |b, args| b.length(args[0], TABLES, Location::TableSize),
        "list_add" => |b, args| b.list_add(args[0], args[1]),
        "list_remove_last" => |b, args| b.list_remove_last(args[0]),
        "require_unlocked" => {
            |b, args| b.require_unlocked(args[0], Kinds::LOCKABLE).map(|_| b.graph.word(Value::NONE))
        }
        "range_start" => |b, args| b.bound(args[0], 0),
        "range_end" => |b, args| b.bound(args[0], 1),
        "byte_to_int" => |b, args| b.whole(args[0], Kinds::BYTE).map(|int| b.boxed(int)),
        "byte" => {
            |b, args| b.require_unboxed(args[0], Repr::Int).map(|int| b.add(Op::Immediate(Tag::BYTE), &[int]))
        }
        "bit_and" => |b, args| b.bitwise(IntOp::And, args),
        "bit_or" => |b, args| b.bitwise(IntOp::Or, args),
        "bit_xor" => |b, args| b.bitwise(IntOp::Xor, args),
        "mul32" => |b, args| b.bitwise(IntOp::Multiply, args),
        "popcount" => |b, args| {
            let bits = b.low_bits(args[0])?;
            let count = b.add(Op::Popcount, &[bits]);
            Ok(b.boxed(count))
        },
        "identical" => |b, args| {
            let same = b.add(Op::Same, args);
            Ok(b.boxed(same))
        },
        "may_suspend" => |b, _| {
            let context = b.inherit(b.scope.context);
            let in_callback = b.int_with(IntOp::And, context, Context::CALLBACK.into());
            let allowed = b.is_null(in_callback);
            b.guard(allowed, true).map(|_| b.graph.word(Value::NONE))
        },
        "task_current" => |b, _| {
            Ok(b.add(Op::Load(Location::Runtime(b.addresses.running_task, Width::Word), Kinds::TASK), &[]))
        },
        "finish_construction" => |b, args| {
            let instance = b.require_kinds(args[0], Kinds::STRUCT)?;
            b.add(Op::Finish(UNFINISHED), &[instance]);
            b.checkpoint = None;
            Ok(instance)
        },
        _ => return usual_cases(name).map(|cases| (cases, false)),
    };
    Some((vec![always], true))
}

pub(super) fn is_intrinsic(name: &str) -> bool {
    intrinsic(name).is_some()
}

/// Those that leave something rare to the primitive itself.
fn usual_cases(name: &str) -> Option<Vec<Intrinsic>> {
    let only: Intrinsic = match name {
        "string_starts_with" => |b, args| b.has_affix(args, Side::Start),
        "string_ends_with" => |b, args| b.has_affix(args, Side::End),
        "string_contains" => |b, args| b.has_character(args[0], args[1]),
        "list_remove_at" => |b, args| b.list_remove_first(args[0], args[1]),
        "string_code_points" => |b, args| b.only_code_point(args[0]),
        "string_from_code_points" => |b, args| b.only_character(args[0]),
        "parse_int" => |b, args| b.digit_value(args[0], args[1]),
        "float" => {
            let int: Intrinsic = |b, args| b.number(args[0], Kinds::INT).map(|float| b.boxed(float));
            return Some(vec![int, |b, args| b.require_kinds(args[0], Kinds::FLOAT)]);
        }
        "is_struct" => {
            let other: Intrinsic = |b, args| {
                b.require_kinds(args[0], Kinds::ANY - Kinds::STRUCT).map(|_| b.graph.word(Value::FALSE))
            };
            return Some(vec![|b, args| b.is_plain_struct(args[0]), other]);
        }
        "dict_has" => {
            return Some(vec![|b, args| b.dict_has(args, PLAIN_KEYS), |b, args| {
                b.dict_has(args, Kinds::STRUCT)
            }]);
        }
        "dict_get" => {
            return Some(vec![|b, args| b.dict_get(args, PLAIN_KEYS), |b, args| {
                b.dict_get(args, Kinds::STRUCT)
            }]);
        }
        "sqrt" => |b, args| b.float_function(FloatOp::Sqrt, args[0]),
        "float_abs" => |b, args| b.float_function(FloatOp::Abs, args[0]),
        "floor" => |b, args| b.round(Rounding::Down, args[0]),
        "ceil" => |b, args| b.round(Rounding::Up, args[0]),
        "truncate" => |b, args| b.round(Rounding::TowardZero, args[0]),
        "shl" => |b, args| b.shift(IntOp::ShiftLeft, args),
        "shr" => |b, args| b.shift(IntOp::ShiftRight, args),
        _ => return None,
    };
    Some(vec![only])
}

impl Builder<'_> {
    pub(super) fn primitive(&mut self, site: CallSite, primitive: PrimId) -> Path {
        let program = self.vm.program.clone();
        let name = program.primitives[primitive].name.as_str();
        let args = self.get_all(site.args);
        if name == "fault" {
            return self.exit();
        }
        if let Some(result) = self.journal_primitive(name, &args).or_else(|| self.type_fact(name, &args)) {
            return self.answer(site, |_| Ok(result));
        }
        if name == "copy_struct" {
            let instance = args[0];
            let (shapes, cover) = self.copied_shapes(instance);
            let fast = |this: &mut Self, shape| this.answer(site, |this| this.copy_struct(instance, shape));
            return self.alternatives(shapes, cover, fast, |this| this.call_primitive(site, primitive));
        }
        let is_traced = name == "may_suspend" && self.vm.tasks.has_listener();
        let Some((mut cases, always)) = intrinsic(name).filter(|_| !is_traced) else {
            return self.call_primitive(site, primitive);
        };
        let fast = |this: &mut Self, case: Intrinsic| this.answer(site, |this| case(this, &args));
        // What the cases leave out is rare for numbers, and common for Strings, keys and positions.
        let numeric = !["string", "parse", "dict", "list"].iter().any(|prefix| name.starts_with(prefix));
        let plain_keys =
            matches!(name, "dict_has" | "dict_get") && self.seen_key(args[1]).is_only(PLAIN_KEYS);
        if plain_keys {
            cases.truncate(1);
        }
        let is_queue = name == "list_remove_at" && self.graph.as_word(args[1]) == Some(Value::int(0));
        let cover = always || (numeric || plain_keys || is_queue) && self.scope.trust == Trust::Full;
        self.alternatives(cases, cover, fast, |this| this.call_primitive(site, primitive))
    }

    /// The kinds that a key has had, if it is the argument of a method such as `has`.
    fn seen_key(&self, key: Id) -> Kinds {
        let is_argument = |_: &&_| self.graph.root(self.scope.registers[1]) == self.graph.root(key);
        self.scope
            .code
            .arguments
            .get(1)
            .filter(is_argument)
            .map_or(Kinds::ANY, |seen| seen.get() & Kinds::ANY)
    }

    /// What a primitive tells of a struct whose type is known.
    fn type_fact(&mut self, name: &str, args: &[Id]) -> Option<Id> {
        let (ty, program) = (self.graph[*args.first()?].ty, self.vm.program.clone());
        let declared = &program.types[Shape(ty.id.filter(|_| ty.kinds == Kinds::STRUCT)?).declared()?];
        let fact = match name {
            "invariant_of" => Value::function(declared.invariant?),
            "type_name" => self.vm.heap.string(&declared.name).value(),
            _ => return None,
        };
        Some(self.new_constant(fact))
    }

    fn answer(&mut self, site: CallSite, build: impl FnOnce(&mut Self) -> Path<Id>) -> Path {
        let value = build(self)?;
        let waiting = self.waiting_state();
        self.receive(site, value, waiting)
    }

    fn length(&mut self, value: Id, kinds: Kinds, location: Location) -> Path<Id> {
        let collection = self.require_kinds(value, kinds)?;
        let length = self.load(location, &[collection]);
        Ok(self.boxed(length))
    }

    fn bound(&mut self, range: Id, bound: u32) -> Path<Id> {
        let range = self.require_kinds(range, Kinds::RANGE)?;
        let bound = self.range_bound(range, bound);
        Ok(self.boxed(bound))
    }

    pub(super) fn require_unlocked(&mut self, collection: Id, kinds: Kinds) -> Path<Id> {
        let collection = self.require_kinds(collection, kinds)?;
        let locks = self.load(Location::Locks, &[collection]);
        let unlocked = self.is_null(locks);
        self.guard(unlocked, true).map(|_| collection)
    }

    fn dict_has(&mut self, args: &[Id], keys: Kinds) -> Path<Id> {
        let table = self.require_kinds(args[0], TABLES)?;
        let entry = self.find_entry(table, args[1], keys)?;
        let missing = self.is_null(entry);
        let found = self.add(Op::Not, &[missing]);
        Ok(self.boxed(found))
    }

    fn dict_get(&mut self, args: &[Id], keys: Kinds) -> Path<Id> {
        let (dict, default) = (self.require_kinds(args[0], TABLES)?, args[2]);
        let entry = self.find_entry(dict, args[1], keys)?;
        let missing = self.is_null(entry);
        let site = self.scope.code.ops[self.scope.pc].instr.call_site().ok_or(Ended)?;
        let [missing, found] = self.split(missing, 0.3);
        self.resume_path(missing.ok_or(Ended)?.0);
        if self.store_result(site.dst, site.mode.has(Mode::CHECKED), default).is_ok() {
            _ = self.next();
        }
        let (edge, token) = found.ok_or(Ended)?;
        self.resume_path(edge);
        let entry = self.after(entry, token);
        Ok(self.add(Op::Load(Location::EntryValue, STORABLE | Kinds::ABSENT), &[dict, entry]))
    }

    fn float_function(&mut self, operator: FloatOp, value: Id) -> Path<Id> {
        let float = self.require_unboxed(value, Repr::Float)?;
        self.float_result(operator, &[float])
    }

    fn round(&mut self, rounding: Rounding, value: Id) -> Path<Id> {
        let float = self.require_unboxed(value, Repr::Float)?;
        let int = self.add(Op::ToInt(rounding), &[float]);
        self.int_result(int)
    }

    fn low_bits(&mut self, value: Id) -> Path<Id> {
        let int = self.require_unboxed(value, Repr::Int)?;
        Ok(self.int_with(IntOp::And, int, LOW_32))
    }

    fn low_result(&mut self, operator: IntOp, operands: [Id; 2]) -> Id {
        let result = self.add(Op::Int(operator), &operands);
        let result = self.int_with(IntOp::And, result, LOW_32);
        self.boxed(result)
    }

    fn bitwise(&mut self, operator: IntOp, args: &[Id]) -> Path<Id> {
        let operands = [self.require_unboxed(args[0], Repr::Int)?, self.require_unboxed(args[1], Repr::Int)?];
        Ok(self.low_result(operator, operands))
    }

    fn shift(&mut self, operator: IntOp, args: &[Id]) -> Path<Id> {
        let bits = if operator == IntOp::ShiftLeft {
            self.require_unboxed(args[0], Repr::Int)?
        } else {
            self.low_bits(args[0])?
        };
        let (count, width) = (self.require_unboxed(args[1], Repr::Int)?, self.graph.int(32));
        let count = self.require_within(count, width)?;
        Ok(self.low_result(operator, [bits, count]))
    }
}
