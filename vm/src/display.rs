//! The display of a value: what `io.print` writes.
//!
//! Containers are walked with an explicit stack, so data of any depth has a display.

use std::fmt::Write;

use aipo_compiler::hir::{Kind, Program, Symbol};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::fault::{Outcome, Stop};
use crate::float_text::{is_whole, write_float, write_whole};
use crate::object::string::{push_int, push_text};
use crate::object::{MAX_LENGTH, Struct};
use crate::value::Value;

/// Appends the display, which may not be in NFC. Faults if it is longer than a String can be.
#[inline(always)]
pub fn display(program: &Program, value: Value, out: &mut String) -> Outcome<()> {
    if let Some(text) = value.as_str() {
        text.push_to(out);
    } else if let Some(int) = value.as_int() {
        push_int(out, int);
    } else {
        return Printer { program, out, quoting: false }.print(value);
    }
    Ok(())
}

/// Appends the display with every String quoted and escaped.
pub fn display_quoted(program: &Program, value: Value, out: &mut String) -> Outcome<()> {
    Printer { program, out, quoting: true }.print(value)
}

struct Printer<'a> {
    program: &'a Program,
    out: &'a mut String,
    quoting: bool,
}

/// A container whose display is in progress.
struct Step {
    container: Value,
    /// How many of its parts are written.
    written: usize,
    /// Where a Dict or Set goes on.
    position: usize,
    /// The value of the Dict key that was written last.
    value: Option<Value>,
}

/// The outermost containers are searched one by one, and only deeper ones go in a hash set.
const SCANNED_STEPS: usize = 8;

/// Such a struct, as most payloads of Failures are, has a short display that needs no stack.
fn is_flat(instance: Struct) -> bool {
    !instance.is_opaque() && instance.fields().all(|field| !field.is_object())
}

impl Printer<'_> {
    #[inline(always)]
    fn print(&mut self, root: Value) -> Outcome<()> {
        if let Some(instance) = root.as_struct().filter(|instance| is_flat(*instance)) {
            self.write_flat(instance);
        } else if !self.write_leaf(root) {
            return self.walk(root);
        }
        Ok(())
    }

    #[inline(never)]
    fn walk(&mut self, root: Value) -> Outcome<()> {
        let start = self.out.len();
        let mut next_check = start + MAX_LENGTH;
        let mut path = SmallVec::<[Step; SCANNED_STEPS]>::new();
        let mut deep = FxHashSet::default();
        path.push(self.open(root));
        while let Some(step) = path.last_mut() {
            match self.next_part(step) {
                Some(part) if self.write_leaf(part) => {}
                Some(part) => {
                    let step = self.open(part);
                    if path.iter().take(SCANNED_STEPS).any(|outer| outer.container == part)
                        || path.len() >= SCANNED_STEPS && !deep.insert(part)
                    {
                        self.out.push_str("...");
                        self.close(part);
                    } else {
                        path.push(step);
                    }
                }
                None => {
                    self.close(step.container);
                    deep.remove(&step.container);
                    path.pop();
                }
            }
            if self.out.len() > next_check {
                let length = self.out[start..].chars().count();
                let room = MAX_LENGTH.checked_sub(length).ok_or_else(|| {
                    Stop::fault("OVERFLOW", format!("a display exceeds the limit of {MAX_LENGTH} characters"))
                })?;
                next_check = self.out.len() + room;
            }
        }
        Ok(())
    }

    fn write_flat(&mut self, instance: Struct) {
        let ty = &self.program.types[instance.type_id()];
        push_text(self.out, &ty.name);
        self.out.push('{');
        for (position, (field, value)) in ty.fields.iter().zip(instance.fields()).enumerate() {
            self.write_before_part(position, Some(field.name));
            self.write_leaf(value);
        }
        self.out.push('}');
    }

    #[inline(always)]
    fn write_before_part(&mut self, position: usize, label: Option<Symbol>) {
        if position > 0 {
            self.out.push_str(", ");
        }
        if let Some(name) = label {
            push_text(self.out, &self.program.symbols[name]);
            self.out.push_str(": ");
        }
    }

    fn open(&mut self, container: Value) -> Step {
        match container.kind() {
            Kind::List => self.out.push('['),
            Kind::Dict => self.out.push_str("#{"),
            Kind::Set => self.out.push('{'),
            _ => self.out.extend([self.program.class_name(container.class()), "{"]),
        }
        Step { container, written: 0, position: 0, value: None }
    }

    fn close(&mut self, container: Value) {
        self.out.push(if container.as_list().is_some() { ']' } else { '}' });
    }

    /// Writes what stands before a container's next part, and gives that part.
    fn next_part(&mut self, step: &mut Step) -> Option<Value> {
        if let Some(value) = step.value.take() {
            self.out.push_str(": ");
            return Some(value);
        }
        let mut label = None;
        let part = if let Some(list) = step.container.as_list() {
            list.get(step.written)?
        } else if let Some(table) = step.container.as_table() {
            let (position, entry) = table.next_entry(step.position)?;
            step.position = position + 1;
            step.value = (!table.is_set()).then_some(entry.value);
            entry.key
        } else {
            let instance = step.container.as_struct()?;
            label = Some(self.program.types[instance.type_id()].fields.get(step.written)?.name);
            instance.field(step.written)
        };
        self.write_before_part(step.written, label);
        step.written += 1;
        Some(part)
    }

    /// Writes a value unless it shows other values, and says whether it did.
    fn write_leaf(&mut self, value: Value) -> bool {
        let out = &mut *self.out;
        if let Some(whole) = value.as_whole() {
            push_int(out, whole);
        } else if let Some(text) = value.as_str() {
            if self.quoting { write_quoted(text.as_str(), out) } else { text.push_to(out) }
        } else if let Some(float) = value.as_float() {
            write_float(float, out);
        } else if value.as_list().is_some() || value.as_table().is_some() {
            return false;
        } else if let Some(instance) = value.as_struct() {
            if instance.is_opaque() {
                self.write_opaque(instance);
            }
            return instance.is_opaque();
        } else if let Some(flag) = value.as_bool() {
            out.push_str(if flag { "true" } else { "false" });
        } else if let Some(range) = value.as_range() {
            _ = write!(out, "{}..{}", range.start(), range.end());
        } else if let Some(seconds) = value.as_duration() {
            // Adding zero drops the sign of a negative one.
            if is_whole(seconds) {
                write_whole(seconds + 0.0, out)
            } else {
                write_float(seconds, out)
            }
            out.push('s');
        } else if let Some(class) = value.as_type() {
            out.push_str(self.program.class_name(class));
        } else if let Some(failure) = value.as_failure() {
            out.extend(["fail(\"", failure.message().as_str(), "\")"]);
        } else if let Some(function) = value.as_function() {
            let name = &self.program.functions[function.id()].name;
            out.extend(["<fn", if name.is_empty() { "" } else { " " }, name, ">"]);
        } else if let Some(task) = value.as_task() {
            out.push_str(&format!("<task #{}>", task.state().number));
        } else {
            out.push_str(if value.as_bytes().is_some() { "<bytes>" } else { "none" });
        }
        true
    }

    fn write_opaque(&mut self, instance: Struct) {
        let ty = &self.program.types[instance.type_id()];
        self.out.extend(["<", &ty.name.to_lowercase()]);
        if ty.fields.first().is_some_and(|field| self.program.symbols[field.name] == "__number") {
            self.out.push_str(" #");
            self.write_leaf(instance.field(0));
        }
        self.out.push('>');
    }
}

fn write_quoted(text: &str, out: &mut String) {
    out.push('"');
    for character in text.chars() {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' | '\0' => out.extend(character.escape_debug()),
            _ if character.is_control() => out.extend(character.escape_unicode()),
            _ => out.push(character),
        }
    }
    out.push('"');
}
