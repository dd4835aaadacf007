//! The run-time tables of a program: functions, module variables, constants and members.

use std::rc::Rc;

use aipo_compiler::hir::{
    self, Constant, ExprKind, FuncId, GlobalId, InterfaceId, PrimId, Role, Stmt, Symbol, TypeId,
};
use rustc_hash::FxHashMap;

use crate::bytecode::{self, Code, Op};
use crate::contents::Contents;
use crate::fault::{Outcome, Stop};
use crate::heap::Marker;
use crate::interpreter::Context;
use crate::kinds::Kinds;
use crate::layouts::Layout;
use crate::native::NativeCode;
use crate::native::calls::call_without_code;
use crate::primitives::{self, Arguments, PrimitiveEntry};
use crate::value::{Shape, Value};
use crate::vm::Vm;

/// What a call needs to know about a function.
#[repr(C)]
pub struct Routine {
    /// What native code calls: `native`, or a helper that takes this `Routine` as a third argument.
    pub entry: *const (),
    pub native: Option<NativeCode>,
    pub(crate) vm: *mut Vm,
    /// How many registers it needs. Until it is generated, more than any stack has.
    pub(crate) frame_size: u32,
    /// What a call of it adds to a [`Context`].
    pub depth_step: u32,
    pub(crate) first: *const Op,
    pub params: u32,
    /// A call with at least this many positional arguments, and at most `params`, needs no more
    /// than absent for the rest. There is no such number for a variadic or `async` function.
    pub fewest_plain: u32,
    /// All it does is return this primitive's result for its parameters, so it needs no frame.
    pub(crate) forwards: Option<PrimitiveEntry>,
    /// Its values are closures, each with an identity of its own.
    is_closure: bool,
    pub code: Option<Rc<Code>>,
}

impl Routine {
    pub(crate) fn drop_native(&mut self) {
        (self.native, self.entry) = (None, call_without_code as *const ());
    }
    #[inline(always)]
    pub fn takes_plainly(&self, arguments: usize) -> bool {
        (self.fewest_plain..=self.params).contains(&(arguments as u32))
    }
}

/// What a name means on values of some shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Member {
    /// Assigning it is journaled if the type `is_guarded` by an invariant.
    Field {
        index: u32,
        mutable: bool,
        is_guarded: bool,
    },
    Method(FuncId),
    Missing,
}

#[derive(Default)]
pub(crate) struct Linked {
    pub routines: Vec<Routine>,
    /// Absent until defined.
    pub globals: Vec<Value>,
    pub primitives: Vec<PrimitiveEntry>,
    pub layouts: Vec<Layout>,
    pub contents: Contents,
    members: FxHashMap<(Shape, Symbol), Member>,
    conformities: FxHashMap<(Shape, InterfaceId), bool>,
    strings: FxHashMap<String, Value>,
    /// Each member's name as a Dict key, or absent until that is needed.
    pub names: Vec<Value>,
    units: FxHashMap<TypeId, Value>,
    /// Where each constant key stands in the first Dict literal that has it.
    pub key_positions: FxHashMap<Value, u32>,
    /// The heap values that bytecode or native code holds.
    constants: Vec<Value>,
    /// How many of them the last collection has seen.
    old_constants: usize,
}

impl Linked {
    pub fn mark(&mut self, marker: &mut Marker) {
        let start = if marker.is_major() { 0 } else { self.old_constants };
        self.globals.iter().chain(&self.constants[start..]).for_each(|value| marker.mark(*value));
        self.old_constants = self.constants.len();
    }
}

extern "C" fn missing_primitive(vm: &mut Vm, _: Arguments) -> Value {
    vm.stopped(Stop::fault("NOT_CALLABLE", "the library calls a primitive that this runtime lacks"))
}

/// The primitive that a library function only passes its parameters on to.
pub(crate) fn forwarded(function: &hir::Function) -> Option<PrimId> {
    let [Stmt::Return(hir::Expr { kind: ExprKind::Primitive(primitive, args), .. })] = &function.body[..]
    else {
        return None;
    };
    let passes = |(arg, param): (&hir::Expr, &hir::Param)| {
        !param.optional && matches!(arg.kind, ExprKind::Local(local) if local == param.local)
    };
    (args.len() == function.params.len() && args.iter().zip(&function.params).all(passes))
        .then_some(*primitive)
}

impl Vm {
    /// Extends the tables to cover the program.
    pub(crate) fn link(&mut self) {
        let (watched, vm) = (self.is_watched(), std::ptr::from_mut(self));
        let (program, linked) = (&self.program, &mut self.linked);
        linked.members.clear();
        linked.conformities.clear();
        linked.layouts.resize(program.types.len(), Layout::Undecided);
        linked.names.resize(program.symbols.len(), Value::ABSENT);
        linked.globals.resize(program.globals.len(), Value::ABSENT);
        for declared in program.primitives.values().skip(linked.primitives.len()) {
            let found =
                primitives::named(&declared.name).filter(|found| found.arity == declared.arity as usize);
            linked.primitives.push(found.map_or(missing_primitive, |found| found.entry));
        }
        for function in program.functions.values().skip(linked.routines.len()) {
            let required =
                function.params.iter().rposition(|param| !param.optional).map_or(0, |last| last + 1);
            let forwarded = forwarded(function).filter(|_| function.role == Role::Library && !watched);
            linked.routines.push(Routine {
                entry: call_without_code as *const (),
                native: None,
                vm,
                frame_size: u32::MAX,
                depth_step: if function.role == Role::User { Context::DEPTH_STEP } else { 0 },
                first: std::ptr::null(),
                params: function.params.len() as u32,
                fewest_plain: if function.variadic || function.is_async { u32::MAX } else { required as u32 },
                forwards: forwarded.map(|id| linked.primitives[id.as_u32() as usize]),
                is_closure: false,
                code: None,
            });
        }
    }

    #[inline(always)]
    pub fn routine(&self, function: FuncId) -> &Routine {
        &self.linked.routines[function.as_u32() as usize]
    }

    /// Known once the code that makes the function's values has been generated.
    pub fn is_closure(&self, function: FuncId) -> bool {
        self.routine(function).is_closure
    }

    pub(crate) fn note_closure(&mut self, function: FuncId) {
        self.linked.routines[function.as_u32() as usize].is_closure = true;
    }

    pub fn primitive_entry(&self, primitive: PrimId) -> PrimitiveEntry {
        self.linked.primitives[primitive.as_u32() as usize]
    }

    /// A function's bytecode, which is generated when it is first needed.
    pub fn code(&mut self, function: FuncId) -> Outcome<Rc<Code>> {
        if let Some(code) = &self.routine(function).code {
            return Ok(code.clone());
        }
        let code = Rc::new(bytecode::generate(self, function)?);
        let routine = &mut self.linked.routines[function.as_u32() as usize];
        (routine.first, routine.frame_size) = (code.ops.as_ptr(), code.registers as u32);
        Ok(routine.code.insert(code).clone())
    }

    /// `None` until its declaration has run.
    pub fn global(&self, global: GlobalId) -> Option<Value> {
        Some(self.linked.globals[global.as_u32() as usize]).filter(|value| !value.is_absent())
    }

    pub fn set_global(&mut self, global: GlobalId, value: Value) {
        self.linked.globals[global.as_u32() as usize] = value;
    }

    /// Keeps a value for as long as the `Vm` lives.
    pub fn keep(&mut self, value: Value) -> Value {
        if value.is_object() {
            self.linked.constants.push(value);
        }
        value
    }

    pub(crate) fn constant(&mut self, constant: &Constant) -> Value {
        match constant {
            Constant::Absent => Value::ABSENT,
            Constant::None => Value::NONE,
            Constant::Bool(flag) => Value::bool(*flag),
            Constant::Int(int) => Value::int(*int),
            Constant::Float(float) => {
                let value = self.heap.float(*float).expect("the compiler checks that literals are finite");
                self.keep(value)
            }
            Constant::String(text) => self.intern(text),
            Constant::Function(function) => Value::function(*function),
            Constant::Type(class) => Value::type_value(*class),
            Constant::Unit(variant) => self.unit(*variant),
        }
    }

    fn intern(&mut self, text: &str) -> Value {
        self.linked.strings.get(text).copied().unwrap_or_else(|| {
            let string = self.heap.string(text).value();
            if string.is_object() {
                self.linked.strings.insert(text.to_owned(), string);
            }
            self.keep(string)
        })
    }

    pub(crate) fn unit(&mut self, variant: TypeId) -> Value {
        self.linked.units.get(&variant).copied().unwrap_or_else(|| {
            let unit = self.heap.unit(variant);
            self.linked.units.insert(variant, unit);
            self.keep(unit)
        })
    }

    /// Where a Dict is likely to have a constant key.
    pub fn usual_position(&self, key: Value) -> Option<u32> {
        self.linked.key_positions.get(&key).copied()
    }

    /// A member's name as a Dict key.
    pub fn name_key(&mut self, name: Symbol) -> Value {
        let position = name.as_u32() as usize;
        if self.linked.names[position].is_absent() {
            let program = self.program.clone();
            self.linked.names[position] = self.intern(&program.symbols[name]);
        }
        self.linked.names[position]
    }

    pub fn conforms(&mut self, shape: Shape, interface: InterfaceId) -> bool {
        let conforms = || {
            !shape.kinds().overlaps(Kinds::NONE | Kinds::FAILURE | Kinds::ABSENT)
                && self.program.nonconformity(shape.class(), interface).is_none()
        };
        *self.linked.conformities.entry((shape, interface)).or_insert_with(conforms)
    }

    #[inline]
    pub fn member(&mut self, shape: Shape, name: Symbol) -> Member {
        let program = &self.program;
        *self.linked.members.entry((shape, name)).or_insert_with(|| {
            let field = shape.declared().and_then(|id| {
                let ty = &program.types[id];
                let index = ty.fields.iter().position(|field| field.name == name)?;
                let (mutable, is_guarded) = (ty.fields[index].mutable, ty.invariant.is_some());
                Some(Member::Field { index: index as u32, mutable, is_guarded })
            });
            field
                .or_else(|| program.method(shape.class(), name).map(Member::Method))
                .unwrap_or(Member::Missing)
        })
    }
}
