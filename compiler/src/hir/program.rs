//! The declarations of a linked program.

use aipo_syntax::Span;
use cranelift_entity::PrimaryMap;

use super::{Block, FuncId, GlobalId, InterfaceId, LocalId, PrimId, Symbol, TypeId};

/// A whole program. Loading more code into an open one only appends to its tables.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub functions: PrimaryMap<FuncId, Function>,
    pub locals: PrimaryMap<LocalId, Local>,
    pub globals: PrimaryMap<GlobalId, Global>,
    pub types: PrimaryMap<TypeId, Type>,
    pub interfaces: PrimaryMap<InterfaceId, Interface>,
    pub primitives: PrimaryMap<PrimId, Primitive>,
    pub symbols: PrimaryMap<Symbol, String>,
    /// The methods of built-in kinds whose names the program mentions.
    pub builtin_methods: Vec<(Kind, Symbol, FuncId)>,
    pub hooks: Hooks,
    /// What the main task runs: it calls each module body that has not run yet, in order.
    pub main: Option<FuncId>,
    /// More code may be loaded later, and a host may call any function and touch any variable.
    pub open: bool,
}

/// Library functions that back ends call on their own. Each is linked only if it can be needed.
#[derive(Clone, Debug, Default)]
pub struct Hooks {
    /// `(object, index)`: reads an index of an opaque struct.
    pub index: Option<FuncId>,
    /// `(object, position)`: the next element of an opaque struct under `each`, or absent.
    pub next: Option<FuncId>,
    /// `()`: commits the calling activation's journal, and raises if an invariant is violated.
    pub commit: Option<FuncId>,
    /// `()`: empties the calling activation's journal if its invariants hold.
    pub settle: Option<FuncId>,
    /// `(type, arguments)`: calls a built-in type value with a List of arguments.
    pub convert: Option<FuncId>,
}

#[derive(Clone, Debug)]
pub struct Function {
    /// The name as displayed: `area`, `Pt.norm`, `math.sqrt`, `add`. Empty if anonymous.
    pub name: String,
    pub span: Span,
    pub role: Role,
    /// With the receiver first, if there is one.
    pub params: Vec<Param>,
    /// The first parameter is `self`, which arity messages do not count.
    pub has_receiver: bool,
    /// The last parameter receives the remaining arguments as a List. Library only.
    pub variadic: bool,
    /// Runs even when an argument is a Failure. Library only.
    pub accepts_failures: bool,
    /// Calling it creates a task, which runs the body.
    pub is_async: bool,
    /// Variables of enclosing functions that it, or a closure inside it, uses.
    pub captures: Vec<LocalId>,
    /// For a local `fn` that names itself: the local that means the running closure.
    /// It is not among `captures`.
    pub itself: Option<LocalId>,
    /// It may record field assignments, so a raise that leaves it rolls its journal back.
    pub journals: bool,
    /// Starts with the defaults and contracts. Reaching the end returns `none`.
    pub body: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Counts toward the call depth and appears in call stacks.
    User,
    /// A module body: uncounted, but shown in call stacks. A raise that leaves it ends the program.
    TopLevel,
    /// Library code, or glue that the compiler wrote: uncounted and hidden. It ignores argument
    /// names, and its faults are reported at the user's call.
    Library,
    /// The function `E.V` of a tuple variant: as `Library`, but it takes arguments by name.
    Constructor,
}

#[derive(Clone, Debug)]
pub struct Param {
    pub local: LocalId,
    /// `None` for `_`.
    pub name: Option<Symbol>,
    /// May be left unbound, and then arrives absent.
    pub optional: bool,
}

#[derive(Clone, Debug)]
pub struct Local {
    pub name: String,
    /// Some [`Stmt::SetLocal`](super::Stmt::SetLocal) targets it.
    pub assigned: bool,
    /// Some closure uses it.
    pub captured: bool,
    pub may_hold_failure: bool,
}

#[derive(Clone, Debug)]
pub struct Global {
    pub name: String,
    /// Set anywhere but at its declaration.
    pub assigned: bool,
    /// Something other than its own module's top-level code may use it.
    pub shared: bool,
}

#[derive(Clone, Debug)]
pub struct Type {
    /// As displayed: `Pt`, `Shape`, `Shape.Dot`.
    pub name: String,
    pub form: TypeForm,
    /// An unnamed payload field is named by its position: `0`, `1`.
    pub fields: Vec<Field>,
    /// A variant repeats those of its enum.
    pub methods: Vec<(Symbol, FuncId)>,
    /// What `T.name` gives on the type value: methods, receiverless functions, tuple variants.
    pub statics: Vec<(Symbol, FuncId)>,
    /// Takes the instance. A variant repeats that of its enum.
    pub invariant: Option<FuncId>,
    /// Its instances start unfinished, so even their fixed fields can change.
    pub has_init: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeForm {
    Struct,
    /// A library struct that users see as a kind of its own, such as Sequence. Its name is its kind
    /// name, `==` is identity, and it displays as `<name>` in lower case, or as `<name #N>` when
    /// its first field, `__number`, holds N.
    Opaque,
    /// Its variants are the types that follow it.
    Enum {
        variants: u32,
    },
    Variant {
        of: TypeId,
        unit: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: Symbol,
    pub mutable: bool,
}

#[derive(Clone, Debug)]
pub struct Interface {
    pub name: String,
    pub methods: Vec<Signature>,
}

/// A method that an interface asks for. The counts leave out the receiver.
#[derive(Clone, Debug)]
pub struct Signature {
    pub name: Symbol,
    pub required: u32,
    pub total: u32,
}

/// An operation that each back end implements itself.
#[derive(Clone, Debug)]
pub struct Primitive {
    /// As declared, without the leading `__`.
    pub name: String,
    pub arity: u32,
    pub effect: Effect,
    /// The kind of every result, if there is just one.
    pub result: Option<Kind>,
}

/// The most that a primitive does, besides allocating and faulting. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Depends only on immutable arguments, and gives an immutable result.
    Pure,
    /// Reads mutable objects, or makes new ones.
    Reads,
    /// Changes only what Aipo code cannot read directly: output, the scheduler, the host.
    External,
    /// Changes collections or fields.
    Writes,
    /// May suspend the task.
    Suspends,
}

/// The kinds of value that the back ends represent themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    None,
    Bool,
    Int,
    Float,
    Byte,
    String,
    Range,
    Duration,
    Type,
    Failure,
    List,
    Bytes,
    Dict,
    Set,
    Function,
    Task,
    Struct,
}

impl Kind {
    pub const ALL: [Kind; 17] = {
        use Kind::*;
        [
            None, Bool, Int, Float, Byte, String, Range, Duration, Type, Failure, List, Bytes, Dict, Set,
            Function, Task, Struct,
        ]
    };

    /// The kind name of messages and displays.
    pub fn name(self) -> &'static str {
        [
            "none", "Bool", "Int", "Float", "Byte", "String", "Range", "Duration", "Type", "Failure", "List",
            "Bytes", "Dict", "Set", "Function", "Task", "struct",
        ][self as usize]
    }
}

/// What selects a value's methods, and what a Type value denotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Builtin(Kind),
    Declared(TypeId),
}

impl Program {
    pub fn class_name(&self, class: Class) -> &str {
        match class {
            Class::Builtin(kind) => kind.name(),
            Class::Declared(id) => &self.types[id].name,
        }
    }

    pub fn method(&self, class: Class, name: Symbol) -> Option<FuncId> {
        match class {
            Class::Builtin(kind) => self
                .builtin_methods
                .iter()
                .find(|entry| (entry.0, entry.1) == (kind, name))
                .map(|entry| entry.2),
            Class::Declared(id) => {
                self.types[id].methods.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
            }
        }
    }

    /// Why a class does not conform to an interface, as `expected E, got G`.
    pub fn nonconformity(&self, class: Class, interface: InterfaceId) -> Option<String> {
        let interface = &self.interfaces[interface];
        let class_name = self.class_name(class);
        interface.methods.iter().find_map(|wanted| {
            let name = &self.symbols[wanted.name];
            let got = match self.method(class, wanted.name) {
                None => format!("{class_name} without '{name}'"),
                Some(method) => {
                    let params = &self.functions[method].params[1..];
                    let required =
                        params.iter().rposition(|param| !param.optional).map_or(0, |last| last + 1);
                    if required <= wanted.required as usize && wanted.total as usize <= params.len() {
                        return None;
                    }
                    format!("{class_name}.{name}/{}", params.len())
                }
            };
            Some(format!("expected {}.{name}/{}, got {got}", interface.name, wanted.total))
        })
    }
}
