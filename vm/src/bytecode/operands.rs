//! The operand types of instructions. A type says what an instruction does with the operand, so
//! liveness, jump patching and disassembly need no table of their own.

use std::fmt::{self, Debug};
use std::ops::Range;

use aipo_compiler::hir::{
    BinaryOp, FuncId, GlobalId, InterfaceId, PrimId, Program, Symbol, TypeForm, UnaryOp,
};

use crate::kinds::Kinds;
use crate::value::{Shape, Value};

/// A register that is read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Reg(pub u16);

/// A register that is written, unless the instruction raises.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Out(pub u16);

/// A register that is read and then written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct InOut(pub u16);

/// Consecutive registers that are read.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct Regs {
    pub start: u16,
    pub count: u16,
}

impl Regs {
    pub fn range(self) -> Range<usize> {
        usize::from(self.start)..usize::from(self.start) + usize::from(self.count)
    }
}

/// The distance to a jump's destination, in bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Target(pub i32);

impl Target {
    pub fn between(from: usize, to: usize) -> Target {
        Target((to as i32 - from as i32) * size_of::<super::Op>() as i32)
    }

    pub fn from(self, pc: usize) -> usize {
        pc.wrapping_add_signed(self.0 as isize / size_of::<super::Op>() as isize)
    }
}

/// A struct, a variant, or all the variants of an enum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shapes {
    pub first: u32,
    pub count: u32,
}

impl Shapes {
    pub fn of(program: &Program, shape: Shape) -> Shapes {
        match shape.declared().map(|id| program.types[id].form) {
            Some(TypeForm::Enum { variants }) => Shapes { first: shape.0 + 1, count: variants },
            _ => Shapes { first: shape.plain().0, count: 1 },
        }
    }

    #[inline(always)]
    pub fn contains(self, shape: Shape) -> bool {
        shape.plain().0.wrapping_sub(self.first) < self.count
    }
}

/// How a call is made.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Mode(pub u8);

impl Mode {
    /// A handler of this function is active. The first two bits are those of a `Context`.
    pub const HANDLED: Mode = Mode(1);
    pub const CALLBACK: Mode = Mode(2);
    /// The callee sees no handler.
    pub const HOOK: Mode = Mode(4);
    /// The result is a check point.
    pub const CHECKED: Mode = Mode(8);
    pub const CHECKS_ARGUMENTS: Mode = Mode(16);
    /// The site has argument names.
    pub const NAMED: Mode = Mode(32);
    /// A `Probe` has read the member.
    pub const PROBED: Mode = Mode(64);
    /// Library code returns the result at once, so its frame need not wait.
    pub const TAIL: Mode = Mode(128);

    #[inline(always)]
    pub fn has(self, flag: Mode) -> bool {
        self.0 & flag.0 != 0
    }

    pub fn with(self, flag: Mode, wanted: bool) -> Mode {
        Mode(self.0 | if wanted { flag.0 } else { 0 })
    }
}

/// What all calls have. A callee's frame starts at its first argument, after a two-word header.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct CallSite {
    pub mode: Mode,
    pub dst: Out,
    pub args: Regs,
}

/// `dst = a OP b`, where `b` is a register or a constant. If `checked`, a Failure is raised instead.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct Compute<B> {
    pub checked: bool,
    pub dst: Out,
    pub a: Reg,
    pub b: B,
}

/// Jumps if `a OP b` is `when`. It raises a Failure.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct Test<B> {
    pub when: bool,
    pub a: Reg,
    pub target: Target,
    pub b: B,
}

/// The right operand of a [`Compute`] or a [`Test`].
#[derive(Clone, Copy, Debug)]
pub enum Source {
    Reg(Reg),
    Constant(Value),
}

impl From<Reg> for Source {
    fn from(reg: Reg) -> Source {
        Source::Reg(reg)
    }
}

impl From<Value> for Source {
    fn from(value: Value) -> Source {
        Source::Constant(value)
    }
}

impl<B> Compute<B> {
    pub fn map<C>(self, convert: impl FnOnce(B) -> C) -> Compute<C> {
        Compute { checked: self.checked, dst: self.dst, a: self.a, b: convert(self.b) }
    }
}

impl<B> Test<B> {
    pub fn map<C>(self, convert: impl FnOnce(B) -> C) -> Test<C> {
        Test { when: self.when, a: self.a, target: self.target, b: convert(self.b) }
    }
}

/// One operand, by what is done with it.
pub enum Role<'a> {
    Read(Range<usize>),
    Write(usize),
    Jump(&'a mut Target),
    Function(FuncId),
    Name(Symbol),
    Global(GlobalId),
    Primitive(PrimId),
    Shape(Shape),
    Constant(Value),
    /// Shown by its name, when true.
    Flag(bool),
    Other(&'a dyn Debug),
}

pub type Visitor<'a> = &'a mut dyn FnMut(&'static str, Role);

pub trait Operand {
    fn visit(&mut self, name: &'static str, visitor: Visitor);
}

macro_rules! roles {
    ($($($ty:ty),+ => |$this:ident| $role:expr;)*) => {$($(
        impl Operand for $ty {
            fn visit(&mut self, name: &'static str, visitor: Visitor) {
                let $this = self;
                visitor(name, $role);
            }
        }
    )+)*};
}
roles! {
    Reg => |reg| Role::Read(Regs { start: reg.0, count: 1 }.range());
    Regs => |regs| Role::Read(regs.range());
    Out => |out| Role::Write(out.0.into());
    Target => |target| Role::Jump(target);
    FuncId => |id| Role::Function(*id);
    Symbol => |name| Role::Name(*name);
    GlobalId => |id| Role::Global(*id);
    PrimId => |id| Role::Primitive(*id);
    Shape => |shape| Role::Shape(*shape);
    Value => |value| Role::Constant(*value);
    bool => |flag| Role::Flag(*flag);
    u8, u16, u32, Kinds, Shapes, InterfaceId, BinaryOp, UnaryOp => |other| Role::Other(other);
}

impl Operand for InOut {
    fn visit(&mut self, name: &'static str, visitor: Visitor) {
        Out(self.0).visit(name, visitor);
        Reg(self.0).visit(name, visitor);
    }
}

impl Operand for Mode {
    fn visit(&mut self, _: &'static str, visitor: Visitor) {
        let names = ["handled", "callback", "hook", "checked", "checks-arguments", "named", "probed", "tail"];
        for (bit, name) in names.into_iter().enumerate() {
            visitor(name, Role::Flag(self.0 >> bit & 1 != 0));
        }
    }
}

/// The fields of a packed struct cannot be borrowed, so each is visited as a copy.
macro_rules! packed_operands {
    ($($ty:ty { $($field:ident),* })*) => {$(
        impl Operand for $ty {
            fn visit(&mut self, _: &'static str, visitor: Visitor) {
                $(
                    let mut field = self.$field;
                    field.visit(stringify!($field), visitor);
                    self.$field = field;
                )*
            }
        }
    )*};
}
packed_operands! {
    CallSite { dst, args, mode }
    Compute<Reg> { dst, a, b, checked }
    Compute<Value> { dst, a, b, checked }
    Test<Reg> { a, b, when, target }
    Test<Value> { a, b, when, target }
}

impl Debug for Reg {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "r{}", self.0)
    }
}
