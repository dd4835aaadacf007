//! Register bytecode, with what the interpreter learns while it runs it.
//!
//! A function is generated when it is first called. Control flow keeps the shape of the source: the
//! only backward jumps are those of loops, each to the loop's first instruction, and a raise goes
//! forward to a landing pad that is ordinary code.

mod disassemble;
mod generate;
mod instr;
mod operands;

use std::cell::{Cell, RefCell};

use aipo_compiler::hir::{FuncId, Symbol, TypeTest};
use aipo_syntax::Span;
pub use disassemble::disassemble;
pub(crate) use generate::generate;
pub use instr::Instr;
pub use operands::*;
use smallvec::SmallVec;

use crate::kinds::Kinds;
use crate::native::NativeCode;
use crate::value::Value;

/// An instruction beside its feedback, which the interpreter reaches without a look-up.
#[repr(C, align(32))]
pub struct Op {
    pub instr: Instr,
    pub feedback: Feedback,
}

const _: () = assert!(size_of::<Op>() == 32);

/// | Instruction | `left` | `right` | `x`, `y` |
/// |---|---|---|---|
/// | operator | its operands | | |
/// | conditional jump | its operands | | times taken, and not |
/// | `Next` | subject | item | the same |
/// | member, call | receiver or callee | result | cached shape, and its field or method |
/// | index | object | result, or stored value | `x`: the index's kinds |
/// | other load | | result | |
/// | `New` | | | `x`: times that its values did not fit the bare shape |
/// | `Enter`, `Loop` | | | times run, and when to look for native code |
#[derive(Default)]
pub struct Feedback {
    pub left: Cell<Kinds>,
    pub right: Cell<Kinds>,
    pub x: Cell<u32>,
    pub y: Cell<u32>,
}

impl Feedback {
    #[inline(always)]
    pub(crate) fn note(&self, left: Kinds, right: Kinds) {
        self.left.update(|seen| seen | left);
        self.right.update(|seen| seen | right);
    }

    #[inline(always)]
    pub(crate) fn count(&self, taken: bool) {
        (if taken { &self.x } else { &self.y }).update(|count| count.saturating_add(1));
    }
}

/// A site that has seen more targets than this is megamorphic.
pub const MOST_TARGETS: usize = 8;

/// Marks the id of a function that was called as a bound method.
pub const BOUND_CALLEE: u32 = 1 << 31;

/// What is needed less often about an instruction.
#[derive(Default)]
pub struct Site {
    pub span: Span,
    /// Where a raise goes, as an index into [`Code::pads`]; otherwise it leaves the function.
    pub pad: Option<u32>,
    /// The shapes of the receivers that it has seen.
    pub shapes: Targets,
    /// The ids of the function values that it has called.
    pub callees: Targets,
    /// The length of the short Lists of Ints that it has compared, or 0.
    pub compared_length: Cell<u8>,
    /// Native code that takes over a frame standing here.
    pub entry: Cell<Option<NativeCode>>,
    /// The address of the instruction.
    pub op: usize,
    /// If the instruction before is a call, where its result goes.
    pub result_before: Option<Out>,
    /// How often a waiting frame has resumed here without native code.
    pub resumptions: Cell<u32>,
    /// A raise has happened here, or come back from the callee.
    pub raised: Cell<bool>,
    /// It has met something that the fast paths of its kinds do not cover.
    pub irregular: Cell<bool>,
}

/// Up to one more than [`MOST_TARGETS`], in the order they came.
#[derive(Default)]
pub struct Targets(RefCell<SmallVec<[u32; 4]>>);

impl Targets {
    pub fn to_vec(&self) -> Vec<u32> {
        self.0.borrow().to_vec()
    }

    pub(crate) fn note(&self, target: u32) {
        let mut targets = self.0.borrow_mut();
        if targets.len() <= MOST_TARGETS && !targets.contains(&target) {
            targets.push(target);
        }
    }
}

/// The code that a raise inside some region runs first.
#[derive(Clone, Copy)]
pub struct Pad {
    pub pc: usize,
    /// Receives the Failure.
    pub failure: Reg,
    /// The collection whose lock the region holds.
    pub lock: Option<Reg>,
    pub outer: Option<u32>,
}

pub struct Contract {
    pub test: TypeTest,
    pub position: String,
    pub written: String,
}

/// One function's bytecode. Its parameters are the first registers, and a closure follows them.
pub struct Code {
    pub function: FuncId,
    pub ops: Box<[Op]>,
    pub sites: Box<[Site]>,
    pub pads: Vec<Pad>,
    pub registers: usize,
    pub contracts: Vec<Contract>,
    /// The argument names of the calls that have some, in order of position.
    pub names: Vec<(usize, Vec<Option<Symbol>>)>,
    /// The kinds that each parameter has been given.
    pub arguments: Box<[Cell<Kinds>]>,
}

impl Code {
    #[inline(always)]
    pub fn pc_of(&self, op: *const Op) -> usize {
        (op as usize - self.ops.as_ptr() as usize) / size_of::<Op>()
    }

    pub fn pad_at(&self, pc: usize) -> Option<Pad> {
        self.sites[pc].pad.map(|index| self.pads[index as usize])
    }

    pub fn names_at(&self, pc: usize) -> &[Option<Symbol>] {
        self.names.binary_search_by_key(&pc, |entry| entry.0).map_or(&[], |index| &self.names[index].1)
    }
}

/// An instruction of some function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub function: FuncId,
    pub pc: usize,
}

impl Place {
    const PC_BITS: u32 = 27;

    /// As an Int, so that a Failure or native code can hold it.
    pub fn to_value(self) -> Value {
        Value::int(i64::from(self.function.as_u32()) << Self::PC_BITS | self.pc as i64)
    }

    pub fn from_value(value: Value) -> Option<Place> {
        let bits = value.as_int()?;
        let function = FuncId::from_u32((bits >> Self::PC_BITS) as u32);
        Some(Place { function, pc: (bits & ((1 << Self::PC_BITS) - 1)) as usize })
    }
}
