//! How native code leaves: it stores its live values, and a description says what frames they make.

use smallvec::SmallVec;

use crate::bytecode::{Mode, Place};
use crate::heap::Header;
use crate::interpreter::Context;
use crate::value::{Shape, Tag, Value};
use crate::vm::Vm;

/// The most values that one exit may store.
pub const MOST_EXIT_VALUES: usize = 512;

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

/// How to make a value. A number is the position of a stored word, or in a list an earlier recipe.
#[derive(Clone)]
pub enum Recipe {
    Constant(Value),
    Word(usize),
    Int(usize),
    Float(usize),
    Bool(usize),
    /// An object that native code did not need to allocate.
    Record(Header, Vec<usize>),
    List(Vec<usize>),
    /// The template, and then the values.
    Dict(Vec<usize>),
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
    /// A limit is near, or a signal has come. No assumption was wrong.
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
            Cause::Limit => "a limit is near",
            Cause::Call => "a call gave something new",
        }
    }
}

pub struct Exit {
    /// Where the code that it belongs to is entered.
    pub entry: Place,
    pub version: u32,
    pub cause: Cause,
    /// The recipe of what the call gave, under [`Cause::Call`].
    pub result: Option<usize>,
    /// Innermost first.
    pub frames: Vec<ExitFrame>,
    pub recipes: Vec<Recipe>,
}

/// Records the frames of an exit, and gives [`Value::STOPPED`].
///
/// # Safety
/// The values that the recipes name have been stored, and are of the kinds that they say.
pub unsafe extern "C" fn leave(vm: &mut Vm, exit: &Exit, context: Context) -> Value {
    let mut made: SmallVec<[Value; 32]> = SmallVec::with_capacity(exit.recipes.len());
    for recipe in &exit.recipes {
        let stored = |position: &usize| vm.native.transfer[*position];
        made.push(match recipe {
            Recipe::Constant(value) => *value,
            Recipe::Word(position) => Value::from_bits(stored(position)),
            Recipe::Int(position) => Value::int(stored(position) as i64),
            Recipe::Float(position) => {
                vm.heap.float(f64::from_bits(stored(position))).expect("only checked Floats reach an exit")
            }
            Recipe::Bool(position) => Value::bool(stored(position) as u8 != 0),
            Recipe::Record(header, fields) => {
                let id = if header.tag == Tag::STRUCT { Shape(header.id).plain().0 } else { header.id };
                let record =
                    vm.heap.record(Header { id, ..*header }, fields.iter().map(|field| made[*field]));
                record.as_struct().inspect(|instance| _ = instance.make_bare(Shape(header.id)));
                record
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
