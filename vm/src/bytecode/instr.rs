//! The instruction set. This table is its only declaration.

use aipo_compiler::hir::{BinaryOp, FuncId, GlobalId, InterfaceId, PrimId, Symbol, UnaryOp};

use super::operands::*;
use crate::kinds::Kinds;
use crate::value::{Shape, Value};

macro_rules! instructions {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $ty:ty),* })*) => {
        #[derive(Clone, Copy)]
        #[repr(u8)]
        pub enum Instr {
            $($(#[$doc])* $name { $($field: $ty),* },)*
        }

        impl Instr {
            pub const NAMES: &[&str] = &[$(stringify!($name)),*];

            pub fn name(&self) -> &'static str {
                match self {
                    $(Instr::$name { .. } => stringify!($name),)*
                }
            }

            pub fn visit(&mut self, visitor: Visitor) {
                match self {
                    $(Instr::$name { $($field),* } => { $($field.visit(stringify!($field), visitor);)* })*
                }
            }
        }
    };
}

instructions! {
    /// Starts a function when there is a native tier: notes the arguments' kinds, and counts.
    Enter {}
    /// Starts an iteration when there is a native tier, and counts.
    Loop {}
    /// Starts a function or an iteration when the host has set limits: burns fuel, and polls.
    Tick {}

    Move { dst: Out, src: Reg }
    Constant { dst: Out, value: Value }
    /// Faults if the declaration has not run.
    GetGlobal { dst: Out, global: GlobalId }
    /// Faults likewise, unless it `defines` the variable.
    SetGlobal { defines: bool, src: Reg, global: GlobalId }
    GetCapture { dst: Out, closure: Reg, index: u16 }
    /// Makes the home of a variable that is both captured and assigned.
    NewCell { dst: Out, src: Reg }
    GetCell { dst: Out, cell: Reg }
    SetCell { cell: Reg, src: Reg }

    Add { op: Compute<Reg> }
    AddConstant { op: Compute<Value> }
    Subtract { op: Compute<Reg> }
    SubtractConstant { op: Compute<Value> }
    Multiply { op: Compute<Reg> }
    MultiplyConstant { op: Compute<Value> }
    Divide { op: Compute<Reg> }
    DivideConstant { op: Compute<Value> }
    Quotient { op: Compute<Reg> }
    QuotientConstant { op: Compute<Value> }
    Remainder { op: Compute<Reg> }
    RemainderConstant { op: Compute<Value> }
    /// Any other operator, for its value.
    Binary { operator: BinaryOp, op: Compute<Reg> }
    Unary { operator: UnaryOp, checked: bool, dst: Out, src: Reg }

    Jump { target: Target }
    /// Jumps if a condition is `when`. It raises a Failure, and faults on anything else but a Bool.
    JumpIf { when: bool, src: Reg, target: Target }
    JumpIfEqual { test: Test<Reg> }
    JumpIfEqualConstant { test: Test<Value> }
    JumpIfLess { test: Test<Reg> }
    JumpIfLessConstant { test: Test<Value> }
    JumpIfLessEqual { test: Test<Reg> }
    JumpIfLessEqualConstant { test: Test<Value> }
    JumpIfGreater { test: Test<Reg> }
    JumpIfGreaterConstant { test: Test<Value> }
    JumpIfGreaterEqual { test: Test<Reg> }
    JumpIfGreaterEqualConstant { test: Test<Value> }
    JumpIfKind { when: bool, src: Reg, target: Target, kinds: Kinds }
    JumpIfShape { when: bool, src: Reg, target: Target, shapes: Shapes }
    JumpIfConforms { when: bool, src: Reg, target: Target, interface: InterfaceId }
    /// Jumps unless this activation has recorded a field assignment.
    JumpIfUnjournaled { target: Target }
    /// Jumps unless awaiting a call of this `async fn` can be a plain call, which then uses up a
    /// task's number.
    JumpIfTaskNeeded { function: FuncId, target: Target }

    /// Checks the bounds of a counted loop as `..` would.
    Bounds { start: Reg, end: Reg }
    /// Adds 1 to the counter, an Int, and jumps if it is still below the limit.
    Step { counter: InOut, limit: Reg, target: Target }
    /// Takes a value's iteration lock, if it has one. If `iterated`, faults unless `each` accepts it.
    Lock { iterated: bool, src: Reg }
    Unlock { src: Reg }
    /// Fetches the element at the cursor, advances and jumps; goes on at the end, and for an opaque
    /// struct. With a `pair` of names, `key` gets a Dict's key or else is counted up.
    Next { pair: bool, subject: Reg, cursor: InOut, key: InOut, item: Out, target: Target }

    /// `flags` are those of the header.
    New { flags: u8, dst: Out, fields: Regs, shape: Shape }
    NewClosure { dst: Out, captures: Regs, function: FuncId }
    NewList { dst: Out, items: Regs }
    /// Adds to a List literal.
    Append { list: Reg, src: Reg }
    NewDict { dst: Out, capacity: u32 }
    /// Makes a Dict literal whose keys are those of a constant Dict.
    NewDictLike { dst: Out, values: Regs, template: Value }
    /// Adds to a Dict literal.
    Put { dict: Reg, key: Reg, src: Reg }
    /// Joins the displays of the parts, or gives the first Failure among them.
    Interpolate { checked: bool, dst: Out, parts: Regs }
    /// Replaces a value that can change by its display.
    Freeze { dst: Out, src: Reg }

    /// Reads a field of a value that is known to have the shape.
    GetField { checked: bool, dst: Out, object: Reg, index: u16, shape: Shape }
    GetMember { checked: bool, dst: Out, object: Reg, name: Symbol }
    SetField { object: Reg, src: Reg, name: Symbol }
    GetIndex { op: Compute<Reg> }
    GetIndexConstant { op: Compute<Value> }
    /// As `GetIndex`, and then jumps; but only goes on, to the call of a hook, for an opaque struct.
    TryIndex { op: Compute<Reg>, target: Target }
    SetIndex { object: Reg, index: Reg, src: Reg }

    /// Calls a function that has no captures, with an argument for each parameter.
    Call { site: CallSite, function: FuncId }
    /// The same for an `async fn`: makes a task.
    Spawn { site: CallSite, function: FuncId }
    CallValue { site: CallSite, callee: Reg }
    /// Reads a member before a call's arguments are evaluated. Gives absent for a method.
    Probe { dst: Out, object: Reg, name: Symbol }
    /// Calls a member of the first argument. `probed` counts only under [`Mode::PROBED`].
    Invoke { site: CallSite, probed: Reg, name: Symbol }
    Primitive { site: CallSite, primitive: PrimId }
    Return { src: Reg }

    /// `fail(x)`.
    Fail { dst: Out, src: Reg }
    /// Raises a Failure.
    Check { src: Reg }
    /// Raises what is known to be a Failure.
    Raise { src: Reg }
    /// Restores the fields in this activation's journal.
    RollBack {}
    /// Faults unless the value is a Bool or a Failure.
    RequireBool { src: Reg }
    /// Faults on a broken contract.
    Violation { src: Reg, contract: u32 }
    /// Faults on a Failure that left a module body.
    Uncaught { src: Reg }
}

/// Converts between the specialised forms of some operators and their general description.
macro_rules! specialised {
    ($form:ident, $field:ident, $make:ident, $split:ident: $($operator:ident $plain:ident $constant:ident,)*) => {
        impl Instr {
            pub(crate) fn $make(operator: BinaryOp, form: $form<Source>) -> Option<Instr> {
                match (operator, form.b) {
                    $(
                        (BinaryOp::$operator, Source::Reg(b)) => Some(Instr::$plain { $field: form.map(|_| b) }),
                        (BinaryOp::$operator, Source::Constant(b)) => {
                            Some(Instr::$constant { $field: form.map(|_| b) })
                        }
                    )*
                    _ => None,
                }
            }

            #[inline]
            pub fn $split(self) -> Option<(BinaryOp, $form<Source>)> {
                match self {
                    $(
                        Instr::$plain { $field } => Some((BinaryOp::$operator, $field.map(Source::from))),
                        Instr::$constant { $field } => Some((BinaryOp::$operator, $field.map(Source::from))),
                    )*
                    _ => None,
                }
            }
        }
    };
}
specialised! { Compute, op, arithmetic, as_arithmetic:
    Add Add AddConstant,
    Subtract Subtract SubtractConstant,
    Multiply Multiply MultiplyConstant,
    Divide Divide DivideConstant,
    Quotient Quotient QuotientConstant,
    Remainder Remainder RemainderConstant,
}
specialised! { Test, test, comparison, as_comparison:
    Equal JumpIfEqual JumpIfEqualConstant,
    Less JumpIfLess JumpIfLessConstant,
    LessEqual JumpIfLessEqual JumpIfLessEqualConstant,
    Greater JumpIfGreater JumpIfGreaterConstant,
    GreaterEqual JumpIfGreaterEqual JumpIfGreaterEqualConstant,
}

impl Instr {
    #[inline(always)]
    pub fn call_site(&self) -> Option<CallSite> {
        match *self {
            Instr::Call { site, .. }
            | Instr::Spawn { site, .. }
            | Instr::CallValue { site, .. }
            | Instr::Invoke { site, .. }
            | Instr::Primitive { site, .. } => Some(site),
            _ => None,
        }
    }

    pub fn target(mut self) -> Option<Target> {
        let mut found = None;
        self.visit(&mut |_, role| {
            if let Role::Jump(target) = role {
                found = Some(*target);
            }
        });
        found
    }

    /// Whether the next instruction can follow this one.
    pub fn falls_through(self) -> bool {
        use Instr::*;
        !matches!(self, Jump { .. } | Return { .. } | Raise { .. } | Violation { .. } | Uncaught { .. })
    }
}
