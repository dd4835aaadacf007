//! Writes JSON. Aipo's spacing and its exact whole Floats are not what `serde_json` writes.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use crate::fault::{Outcome, Stop};
use crate::float_text::write_float;
use crate::object::string::push_int;
use crate::object::{Str, check_built_length};
use crate::value::Value;
use crate::vm::Vm;

const MAX_DEPTH: usize = 10_000;
/// This many open containers are searched for a cycle one by one; deeper ones are hashed.
const SHALLOW: usize = 16;

pub(super) fn json_stringify(vm: &mut Vm, value: Value, pretty: bool) -> Outcome<Result<Str, String>> {
    let mut writer = Writer {
        vm,
        json: String::with_capacity(256),
        pretty,
        depth: 0,
        shallow: [Value::NONE; SHALLOW],
        deep: FxHashSet::default(),
        may_combine: false,
    };
    let written = writer.value(value).and_then(|()| writer.check_length());
    let Writer { json, may_combine, .. } = writer;
    match written {
        Ok(()) => Ok(Ok(if may_combine { vm.heap.text(&json) } else { vm.heap.string(&json) })),
        Err(problem) => match *problem {
            Problem::NotJson(reason) => Ok(Err(format!("json.stringify error: {reason}"))),
            Problem::Limit(stop) => Err(stop),
        },
    }
}

enum Problem {
    NotJson(String),
    Limit(Stop),
}

type Written = Result<(), Box<Problem>>;

struct Writer<'v> {
    vm: &'v Vm,
    json: String,
    pretty: bool,
    depth: usize,
    /// The open containers: the outermost, and the rest.
    shallow: [Value; SHALLOW],
    deep: FxHashSet<Value>,
    /// The letter of an escape came before a character that NFC may join to it.
    may_combine: bool,
}

impl Writer<'_> {
    fn value(&mut self, value: Value) -> Written {
        if let Some(text) = value.as_str() {
            self.string(text.as_str());
        } else if let Some(int) = value.as_int() {
            push_int(&mut self.json, int);
        } else if let Some(float) = value.as_float() {
            write_float(float, &mut self.json);
        } else if let Some(flag) = value.as_bool() {
            self.json.push_str(if flag { "true" } else { "false" });
        } else if value.is_none() {
            self.json.push_str("null");
        } else {
            self.enter(value)?;
            if self.depth <= SHALLOW {
                return self.container(value);
            }
            stacker::maybe_grow(64 << 10, 1 << 20, || self.container(value))?;
            self.deep.remove(&value);
        }
        Ok(())
    }

    fn enter(&mut self, container: Value) -> Written {
        let is_open = self.shallow[..self.depth.min(SHALLOW)].contains(&container);
        if is_open || self.depth >= SHALLOW && !self.deep.insert(container) {
            return Err(not_json("cyclic value cannot be serialized".into()));
        }
        if self.depth == MAX_DEPTH {
            let stop = Stop::fault("OVERFLOW", format!("JSON nests more than {MAX_DEPTH} levels deep"));
            return Err(Box::new(Problem::Limit(stop)));
        }
        if let Some(slot) = self.shallow.get_mut(self.depth) {
            *slot = container;
        }
        self.depth += 1;
        Ok(())
    }

    fn container(&mut self, value: Value) -> Written {
        let (vm, program) = (self.vm, &self.vm.program);
        if let Some(list) = value.as_list() {
            self.items(['[', ']'], list.iter(), Self::value)
        } else if let Some(dict) = value.as_table().filter(|table| !table.is_set()) {
            self.items(['{', '}'], dict.iter(), |writer, (key, value)| match key.as_str() {
                Some(key) => writer.member(key.as_str(), value),
                None => Err(not_json(format!("object keys must be strings, got {}", vm.kind_name(key)))),
            })
        } else if let Some(instance) = value.as_struct().filter(|_| !vm.is_opaque(value)) {
            let members = program.types[instance.type_id()].fields.iter().zip(instance.fields());
            self.items(['{', '}'], members, |writer, (field, value)| {
                writer.member(&program.symbols[field.name], value)
            })
        } else {
            Err(not_json(format!("{} is not serializable to JSON", vm.kind_name(value))))
        }
    }

    /// Writes the container that was just entered, and leaves it.
    fn items<T>(
        &mut self,
        [opener, closer]: [char; 2],
        items: impl Iterator<Item = T>,
        write: impl Fn(&mut Self, T) -> Written,
    ) -> Written {
        self.json.push(opener);
        let mut empty = true;
        for item in items {
            self.check_length()?;
            if !std::mem::take(&mut empty) {
                self.json.push(',');
                if !self.pretty {
                    self.json.push(' ');
                }
            }
            self.new_line();
            write(self, item)?;
        }
        self.depth -= 1;
        if !empty {
            self.new_line();
        }
        self.json.push(closer);
        Ok(())
    }

    #[inline]
    fn new_line(&mut self) {
        if self.pretty {
            self.json.push('\n');
            (0..self.depth).for_each(|_| self.json.push_str("  "));
        }
    }

    fn member(&mut self, name: &str, value: Value) -> Written {
        self.string(name);
        self.json.push_str(": ");
        self.value(value)
    }

    fn string(&mut self, mut text: &str) {
        self.json.push('"');
        while let Some(at) = text.bytes().position(|byte| byte < b' ' || byte == b'"' || byte == b'\\') {
            self.json.push_str(&text[..at]);
            match text.as_bytes()[at] {
                b'"' => self.json.push_str("\\\""),
                b'\\' => self.json.push_str("\\\\"),
                b'\n' => self.json.push_str("\\n"),
                b'\r' => self.json.push_str("\\r"),
                b'\t' => self.json.push_str("\\t"),
                0x08 => self.json.push_str("\\b"),
                0x0C => self.json.push_str("\\f"),
                control => _ = write!(self.json, "\\u{control:04x}"),
            }
            text = &text[at + 1..];
            self.may_combine |= text.starts_with(|next| next >= '\u{300}');
        }
        self.json.push_str(text);
        self.json.push('"');
    }

    #[inline]
    fn check_length(&self) -> Written {
        check_built_length(self.json.len()).map_err(|stop| Box::new(Problem::Limit(stop)))
    }
}

#[cold]
fn not_json(reason: String) -> Box<Problem> {
    Box::new(Problem::NotJson(reason))
}
