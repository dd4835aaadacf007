//! How native code leaves: it stores its live values, and a description says what frames they make.

use aipo_compiler::hir::GlobalId;
use smallvec::SmallVec;

use crate::bytecode::{Mode, Place};
use crate::contents::Holder;
use crate::heap::Header;
use crate::interpreter::Context;
use crate::journal::Slot;
use crate::object::record::Record;
use crate::value::{Shape, Tag, Value};
use crate::vm::Vm;

/// An inlined frame's [`Context`], in terms of that of the frame that native code was entered on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Inherited {
    /// The flags that some call in between has set.
    pub set: u32,
    pub cleared: u32,
    pub added: u32,
}

impl Inherited {
    pub fn callee(self, mode: Mode, depth_step: u32) -> Inherited {
        let cleared = self.cleared | if mode.has(Mode::HOOK) { Context::HANDLED } else { 0 };
        Inherited { set: Context(self.set).callee(mode, 0).0, cleared, added: self.added + depth_step }
    }

    fn apply(self, outermost: Context) -> Context {
        Context((outermost.0 & !self.cleared | self.set) + self.added)
    }
}

/// How to make a value. A `u32` is a slot of the native frame, and a `usize` an earlier recipe.
#[derive(Clone)]
pub enum Recipe {
    Constant(Value),
    Word(u32),
    Int(u32),
    Float(u32),
    Bool(u32),
    /// The word in the first if that is an Int, and otherwise the Float in the second.
    Number(u32, u32),
    /// By the address of its cell.
    Object(u32),
    /// Of the frame that native code was entered on, by the address of that.
    Register(u32, u16),
    /// An object that native code did not need to allocate.
    Record(Header, Vec<usize>),
    List(Vec<usize>),
    /// A copy of a List, for the library to walk. It stays locked, since the walk may have begun.
    Snapshot(usize),
    /// The displays of these, joined.
    Text(Vec<usize>),
    /// The template, and then the values.
    Dict(Vec<usize>),
}

/// A store that native code had put off, in terms of recipes. The value is the last.
pub enum Write {
    Global(GlobalId, usize),
    /// Of a struct, or of a shared variable.
    Field(usize, u32, usize),
    /// The old value of a field, for the activation that has added so much to the context.
    Journal(u32, usize, u32, usize),
}

pub struct ExitFrame {
    pub place: Place,
    pub context: Inherited,
    /// Each live register, with its recipe.
    pub registers: Vec<(u16, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// A guard failed. The interpreter runs the innermost frame from its place, and so finds any fault.
    Miss,
    /// The same, for a guard on the kinds of the registers at the entry.
    Entry,
    /// The same, for a guard that was moved out of the loop that starts just before the place.
    Hoisted,
    /// No assumption was wrong: a limit is near, a signal has come, or the code ends here.
    Limit,
    /// The call at the place gave something unexpected.
    Call,
}

impl Cause {
    /// Those that count as deoptimisations.
    pub const MISSES: [Cause; 4] = [Cause::Miss, Cause::Entry, Cause::Hoisted, Cause::Call];

    pub fn name(self) -> &'static str {
        match self {
            Cause::Miss => "a guard failed",
            Cause::Entry => "a register had another kind at the entry",
            Cause::Hoisted => "a guard before the loop failed",
            Cause::Limit => "a limit or the end of the code is reached",
            Cause::Call => "a call gave something new",
        }
    }
}

pub struct Exit {
    /// Where the code that it belongs to is entered.
    pub entry: Place,
    pub version: u32,
    pub cause: Cause,
    /// The slot of the context of the frame that the code was entered on.
    pub context: u32,
    /// The recipe of what the call gave, under [`Cause::Call`].
    pub result: Option<usize>,
    /// Innermost first.
    pub frames: Vec<ExitFrame>,
    pub writes: Vec<Write>,
    pub recipes: Vec<Recipe>,
}

/// Records the frames of an exit, and gives [`Value::STOPPED`].
///
/// # Safety
/// The slots that the exit names hold what it says.
pub unsafe extern "C" fn leave(vm: &mut Vm, exit: &Exit, slots: *const u64) -> Value {
    // SAFETY: by the caller's promise.
    let stored = |slot: &u32| unsafe { slots.add(*slot as usize).read() };
    let mut made: SmallVec<[Value; 32]> = SmallVec::with_capacity(exit.recipes.len());
    for recipe in &exit.recipes {
        made.push(match recipe {
            Recipe::Constant(value) => *value,
            Recipe::Number(slot, _) if Value::from_bits(stored(slot)).is_int() => {
                Value::from_bits(stored(slot))
            }
            Recipe::Word(slot) => Value::from_bits(stored(slot)),
            Recipe::Int(slot) => Value::int(stored(slot) as i64),
            Recipe::Float(slot) | Recipe::Number(_, slot) => {
                vm.heap.float(f64::from_bits(stored(slot))).expect("only checked Floats reach an exit")
            }
            // SAFETY: by the caller's promise. Only one byte of the slot has been written.
            Recipe::Bool(slot) => Value::bool(unsafe { slots.add(*slot as usize).cast::<u8>().read() } != 0),
            // SAFETY: by the caller's promise.
            Recipe::Object(slot) => unsafe { Value::of_cell(stored(slot) as *mut Header) },
            // SAFETY: by the caller's promise, and nothing changes a frame while native code runs on it.
            Recipe::Register(slot, register) => unsafe {
                *(stored(slot) as *const Value).add((*register).into())
            },
            Recipe::Record(header, fields) => {
                let id = if header.tag == Tag::STRUCT { Shape(header.id).plain().0 } else { header.id };
                let record =
                    vm.heap.record(Header { id, ..*header }, fields.iter().map(|field| made[*field]));
                record.as_struct().inspect(|instance| _ = instance.make_bare(Shape(header.id)));
                // A Float that only an exit needs may have grown too large for a word.
                if let Some(holder) = Holder::of(record) {
                    fields
                        .iter()
                        .enumerate()
                        .for_each(|(index, field)| vm.note_content(holder, index, made[*field]));
                }
                record
            }
            Recipe::Text(parts) => vm
                .interpolate(&parts.iter().map(|part| made[*part]).collect::<Vec<_>>())
                .expect("they are short"),
            Recipe::Snapshot(list) => {
                let list = made[*list].as_list().expect("only a List has a snapshot");
                let copy = list.slice(&mut vm.heap, 0..list.len()).value();
                copy.lock();
                copy
            }
            Recipe::List(items) => {
                vm.heap.list(&items.iter().map(|item| made[*item]).collect::<Vec<_>>()).value()
            }
            Recipe::Dict(parts) => {
                let values: Vec<Value> = parts[1..].iter().map(|value| made[*value]).collect();
                vm.new_dict_like(made[parts[0]], &values)
            }
        });
    }
    let context = Context(stored(&exit.context) as u32);
    for write in &exit.writes {
        match *write {
            Write::Journal(added, holder, field, old) => {
                let (instance, depth) = (
                    made[holder].as_struct().expect("only a struct is recorded"),
                    Context(context.0 + added).depth(),
                );
                vm.native.unwound.records.push((Slot { instance, field, depth }, made[old]));
            }
            Write::Global(global, value) => vm.set_global(global, made[value]),
            Write::Field(holder, index, value) => match made[holder].as_struct() {
                Some(instance) => {
                    vm.note_content(Holder::Struct(instance.type_id()), index as usize, made[value]);
                    instance.set_field(&mut vm.heap, index as usize, made[value]);
                }
                None => Record::of(made[holder]).set(&mut vm.heap, index as usize, made[value]),
            },
        }
    }

    let result = exit.result.map(|recipe| made[recipe]);
    let missed = match exit.cause {
        Cause::Limit => false,
        Cause::Call if result == Some(Value::STOPPED) => false,
        Cause::Call => {
            vm.native.given = result.filter(|result| *result != Value::RAISED);
            true
        }
        Cause::Miss | Cause::Entry | Cause::Hoisted => {
            // A helper's fault will happen again.
            vm.stop = None;
            true
        }
    };
    if missed {
        vm.native.missed = Some(exit);
    }
    for frame in &exit.frames {
        let registers = frame.registers.iter().map(|&(register, recipe)| (register, made[recipe]));
        vm.native.unwound.push(frame.place, frame.context.apply(context), registers);
    }
    Value::STOPPED
}
