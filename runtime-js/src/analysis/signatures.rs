//! How values flow through primitives.
//!
//! One that is not listed may keep its arguments, and give any of those or any plain data. It does
//! not call functions, or move values into or out of fields.

use aipo_compiler::hir::{Effect, Kind, Primitive};

use super::statements::Walk;
use super::{Case, Interval, Node, Origin, Part, Place, Purpose, Ty};

const PLAIN_DATA: [Kind; 13] = {
    use Kind::*;
    [None, Bool, Int, Float, Byte, String, Range, Duration, Failure, List, Bytes, Dict, Set]
};

/// Whether a primitive may fault on an argument that is locked.
pub fn minds_locks(primitive: &Primitive) -> bool {
    primitive.effect == Effect::Writes || primitive.name == "require_unlocked"
}

impl Walk<'_, '_> {
    pub fn primitive(&mut self, node: Node, primitive: &Primitive, args: &[Ty]) -> Ty {
        self.facts.blocks |= primitive.effect == Effect::Suspends;
        self.facts.minds_callbacks |= primitive.effect == Effect::Suspends || primitive.name == "may_suspend";
        self.facts.uses_tasks |=
            ["await", "task_", "permit_"].iter().any(|prefix| primitive.name.starts_with(prefix));
        self.facts.resizes |= minds_locks(primitive);
        let name = primitive.name.as_str();
        let listed = (self.scalar_primitive(name, args))
            .or_else(|| self.collection_primitive(node, name, args))
            .or_else(|| self.task_primitive(node, name, args))
            .or_else(|| self.struct_primitive(node, name, args));
        listed.unwrap_or_else(|| self.unknown_primitive(primitive, args))
    }

    fn scalar_primitive(&self, name: &str, args: &[Ty]) -> Option<Ty> {
        Some(match name {
            "fault" | "exit" => Ty::never(),
            "print" | "println" | "write_error" | "require" | "require_unlocked" | "write_float" => {
                Ty::of(Kind::None)
            }
            "list_len" | "dict_len" | "string_len" | "bytes_len" => Ty::int(Interval::UNSIGNED_32),
            "bit_and" | "bit_or" | "bit_xor" | "shl" | "shr" | "mul32" => Ty::int(Interval::UNSIGNED_32),
            "byte_to_int" => Ty::int(Interval::new(0, 255)),
            "parse_int" | "string_find" | "string_rfind" | "list_text_position" => {
                Ty::of_kinds(&[Kind::Int, Kind::None])
            }
            "parse_float" => Ty::of_kinds(&[Kind::Float, Kind::String]),
            "wide_integer_text" => Ty::of_kinds(&[Kind::String, Kind::None]),
            "string_join" | "json_stringify" => Ty::of_kinds(&[Kind::String, Kind::Failure, Kind::None]),
            "is_struct" => {
                let is_struct = |case: &Case| case.is_struct(self.program);
                let cases = args[0].cases();
                Ty::bool(cases.iter().any(is_struct), !cases.iter().all(is_struct))
            }
            _ => return None,
        })
    }

    fn list_of(&mut self, node: Node, items: &Ty) -> Ty {
        let list = self.allocate(node, Kind::List);
        self.store_item(&list, items);
        list
    }

    fn collection_primitive(&mut self, node: Node, name: &str, args: &[Ty]) -> Option<Ty> {
        let none = Ty::of(Kind::None);
        Some(match (name, args) {
            ("list_with_capacity", _) => self.allocate(node, Kind::List),
            ("set_new", _) => self.allocate(node, Kind::Set),
            (
                "list_copy" | "list_snapshot" | "list_reversed" | "list_repeat" | "sort_by_scalars",
                [list, ..],
            ) => list.only(Kind::List),
            ("dict_copy", [table]) => table.only(Kind::Dict).union(&table.only(Kind::Set)),
            ("list_add" | "list_insert", [list, .., item]) => {
                self.store_item(list, item);
                none
            }
            ("list_extend", [list, other]) => {
                let items = self.items(other);
                self.store_item(list, &items);
                none
            }
            ("set_add", [set, member]) => {
                self.store_key(set, member);
                none
            }
            ("list_remove_last", [list]) => self.items(list),
            ("list_remove_at", [list, _]) => {
                list.contents.inspect(|&contents| self.analysis.store.family_mut(contents).shifted = true);
                self.items(list)
            }
            ("list_clear" | "dict_clear", _) => none,
            ("dict_remove", _) => Ty::of(Kind::Bool),
            ("dict_get", [dict, _, default]) => {
                let values = self.items(dict);
                self.join(&values, default)
            }
            ("dict_keys", [table]) => {
                let keys = self.keys(table);
                self.list_of(node, &keys)
            }
            ("dict_values", [dict]) => {
                let values = self.items(dict);
                self.list_of(node, &values)
            }
            ("string_code_points", _) => self.list_of(node, &Ty::int(Interval::new(0, char::MAX as i64))),
            (
                "arguments"
                | "string_graphemes"
                | "string_lines"
                | "string_split"
                | "string_split_whitespace"
                | "string_words",
                _,
            ) => self.list_of(node, &Ty::of(Kind::String)),
            _ => return None,
        })
    }

    fn task_primitive(&mut self, node: Node, name: &str, args: &[Ty]) -> Option<Ty> {
        let none_or_failure = Ty::of_kinds(&[Kind::None, Kind::Failure]);
        Some(match (name, args) {
            ("task_spawn", [function, arguments]) => {
                let argument = self.items(arguments).without(Kind::Failure);
                self.spawn(node, function, &argument)
            }
            ("await", [task]) => self.items(&task.only(Kind::Task)).union(&task.only(Kind::Failure)),
            ("task_timeout", [task, _]) => self.items(task).union(&Ty::of(Kind::Failure)),
            ("task_all", [members]) => {
                let outcomes = self.items(members);
                let outcomes = self.items(&outcomes.only(Kind::Task));
                self.list_of(node, &outcomes.without(Kind::Failure)).union(&outcomes.only(Kind::Failure))
            }
            ("task_outcome", [task]) => self.items(task).union(&Ty::absent()),
            // Nothing asks for the outcome of the running task.
            ("task_current", _) => self.allocate(node, Kind::Task),
            ("ticks", _) => Ty::int(Interval::NATURAL).union(&Ty::of(Kind::Failure)),
            ("task_park", _) => self.read(Place::Mail).union(&none_or_failure),
            ("task_wake", [_, _, result]) => {
                self.write(Place::Mail, result);
                Ty::of(Kind::Bool)
            }
            ("task_sleep" | "permit_wait", _) => none_or_failure,
            ("task_completion" | "task_now", _) => Ty::int(Interval::NATURAL),
            ("task_extend_wait" | "task_is_parked", _) => Ty::of(Kind::Bool),
            ("may_suspend" | "task_cancel" | "task_observe" | "task_wait_all" | "task_withdraw", _) => {
                Ty::of(Kind::None)
            }
            _ => return None,
        })
    }

    fn struct_primitive(&mut self, node: Node, name: &str, args: &[Ty]) -> Option<Ty> {
        Some(match (name, args) {
            ("copy_struct", [instance]) => instance.filter(|case| matches!(case, Case::Struct(_))),
            ("finish_construction", [instance]) => instance.union(&Ty::of(Kind::None)),
            ("journal_clear" | "journal_rollback", _) => Ty::of(Kind::None),
            ("journal_instance", _) => self.read(Place::Journaled).union(&Ty::of(Kind::None)),
            ("journal_instances", _) => {
                let instances = self.read(Place::Journaled);
                self.list_of(node, &instances)
            }
            ("invariant_of", [instance]) => {
                instance.parts().iter().fold(Ty::never(), |hooks, part| match part {
                    Part::Struct(id) if let Some(hook) = self.program.types[*id].invariant => {
                        hooks.union(&Ty::part(Part::Function(self.analysis.instance(hook, Purpose::Value))))
                    }
                    _ => hooks,
                })
            }
            _ => return None,
        })
    }

    fn unknown_primitive(&mut self, primitive: &Primitive, args: &[Ty]) -> Ty {
        use Kind::*;
        let simple = primitive
            .result
            .filter(|kind| !matches!(kind, List | Dict | Set | Task | Failure | Function | Struct | Type));
        if let Some(kind) = simple.filter(|_| primitive.effect <= Effect::Reads) {
            return Ty::of(kind);
        }
        let contents = self.analysis.contents(Origin::Unknown);
        let family = self.analysis.store.family_mut(contents);
        (family.foreign, family.shifted) = (true, true);
        let mut data = Ty::of_kinds(&PLAIN_DATA);
        data.contents = Some(contents);
        args.iter().chain([&data]).for_each(|ty| self.store_item(&data, ty));
        let anything = self.items(&data);
        self.store_key(&data, &anything);
        self.write(Place::Payloads, &anything);
        primitive.result.map_or(anything.clone(), |kind| anything.only(kind))
    }
}
