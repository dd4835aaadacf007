//! The frames on a task's stack.
//!
//! A frame is two header words and then registers: the call instruction that made it, which is null
//! in the outermost one, and its function beside its [`Context`]. The caller puts the arguments
//! where the callee's first registers will be.

use std::ptr;

use aipo_compiler::hir::FuncId;

use crate::bytecode::{CallSite, Code, Mode, Op, Out, Place, Reg, Regs, Target};
use crate::fault::{Outcome, Stop};
use crate::value::Value;
use crate::vm::Vm;

pub const MAX_DEPTH: u32 = 100_000;
pub const FRAME_HEADER: usize = 2;

/// What an activation inherits from its callers: its call depth, and two flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Context(pub u32);

impl Context {
    pub const HANDLED: u32 = Mode::HANDLED.0 as u32;
    pub const CALLBACK: u32 = Mode::CALLBACK.0 as u32;
    pub const DEPTH_STEP: u32 = 4;
    /// The least context that is too deep.
    pub const TOO_DEEP: u32 = (MAX_DEPTH + 1) * Context::DEPTH_STEP;

    pub fn depth(self) -> u32 {
        self.0 / Context::DEPTH_STEP
    }

    pub fn in_callback(self) -> bool {
        self.0 & Context::CALLBACK != 0
    }

    /// Whether a raise that comes back to a call in this activation goes on.
    pub fn handles(self, mode: Mode) -> bool {
        self.callee(mode, 0).0 & Context::HANDLED != 0
    }

    #[inline(always)]
    pub fn callee(self, mode: Mode, depth_step: u32) -> Context {
        let flags = u32::from(mode.0) & (Context::HANDLED | Context::CALLBACK);
        Context(((self.0 | flags) & !u32::from(mode.has(Mode::HOOK))) + depth_step)
    }
}

/// The address of a frame's first register. Bytecode names only registers that its frame has.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Frame(pub(crate) *mut Value);

impl Frame {
    #[inline(always)]
    pub fn get(self, register: Reg) -> Value {
        self.load(register.0.into())
    }

    #[inline(always)]
    pub fn set(self, register: Out, value: Value) {
        self.store(register.0.into(), value);
    }

    #[inline(always)]
    pub fn load(self, register: usize) -> Value {
        // SAFETY: the register is within the frame.
        unsafe { *self.0.add(register) }
    }

    #[inline(always)]
    pub fn store(self, register: usize, value: Value) {
        // SAFETY: the register is within the frame.
        unsafe { *self.0.add(register) = value }
    }

    /// The slice must be dropped before these registers are written.
    #[inline(always)]
    pub fn values<'a>(self, registers: Regs) -> &'a [Value] {
        // SAFETY: the registers are within the frame, and a stack that is outgrown stays until a collection.
        unsafe { std::slice::from_raw_parts(self.window(registers).0, registers.count.into()) }
    }

    /// The frame of a callee with these arguments.
    #[inline(always)]
    pub fn window(self, arguments: Regs) -> Frame {
        Frame(self.0.wrapping_add(arguments.start.into()))
    }

    #[inline(always)]
    pub fn open(self, call: *const Op, function: FuncId, context: Context) {
        // SAFETY: the caller has reserved the header's words.
        unsafe {
            self.0.sub(2).cast::<*const Op>().write(call);
            self.0.sub(1).cast::<[u32; 2]>().write([context.0, function.as_u32()]);
        }
    }

    #[inline(always)]
    fn activation(self) -> [u32; 2] {
        // SAFETY: `open` wrote it.
        unsafe { self.0.sub(1).cast::<[u32; 2]>().read() }
    }

    #[inline(always)]
    pub fn context(self) -> Context {
        Context(self.activation()[0])
    }

    #[inline(always)]
    pub fn function(self) -> FuncId {
        FuncId::from_u32(self.activation()[1])
    }

    /// Where the caller waits, and how it called.
    #[inline(always)]
    pub fn caller(self) -> Option<(Cursor, CallSite)> {
        // SAFETY: `open` wrote null or a call instruction, whose arguments start this frame.
        unsafe {
            let op = self.0.sub(2).cast::<*const Op>().read();
            let site = op.as_ref()?.instr.call_site().unwrap_unchecked();
            Some((Cursor { op, frame: Frame(self.0.sub(site.args.start.into())) }, site))
        }
    }
}

/// An instruction, and the frame that it runs in.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Cursor {
    pub op: *const Op,
    pub frame: Frame,
}

impl Default for Cursor {
    fn default() -> Cursor {
        Cursor { op: ptr::null(), frame: Frame(ptr::null_mut()) }
    }
}

impl Cursor {
    #[inline(always)]
    pub fn op<'a>(self) -> &'a Op {
        // SAFETY: bytecode lives as long as the `Vm`, ends in an instruction that leaves, and jumps
        // only within itself.
        unsafe { &*self.op }
    }

    #[inline(always)]
    pub fn step(&mut self) {
        self.op = self.op.wrapping_add(1);
    }

    #[inline(always)]
    pub fn jump(&mut self, target: Target) {
        self.op = self.op.wrapping_byte_offset(target.0 as isize);
    }
}

impl Vm {
    /// The bytecode that a frame runs.
    #[inline(always)]
    pub(crate) fn code_of<'a>(&self, frame: Frame) -> &'a Code {
        let code = self.routine(frame.function()).code.as_deref().expect("a frame's function is generated");
        // SAFETY: bytecode is never dropped or moved while the `Vm` lives.
        unsafe { &*ptr::from_ref(code) }
    }

    #[inline(always)]
    pub(crate) fn place_of(&self, cursor: Cursor) -> Place {
        Place { function: cursor.frame.function(), pc: self.code_of(cursor.frame).pc_of(cursor.op) }
    }

    /// A frame and its callers, innermost first.
    pub(crate) fn places(&self, innermost: Cursor) -> impl Iterator<Item = (Frame, Place)> {
        std::iter::successors(Some(innermost), |cursor| Some(cursor.frame.caller()?.0))
            .map(|cursor| (cursor.frame, self.place_of(cursor)))
    }

    #[inline(always)]
    pub(crate) fn stack_end(&self) -> *mut Value {
        self.running.map_or(ptr::null_mut(), |task| task.frames().stack.wrapping_add(task.capacity()))
    }

    /// Tells the collector how much of the running task's stack is in use.
    #[inline(always)]
    pub(crate) fn save_stack_extent(&mut self) {
        if let Some(task) = self.running {
            let frames = task.frames();
            frames.base =
                ((self.cursor.frame.0 as usize - frames.stack as usize) / size_of::<Value>()) as u32;
            frames.top = frames.base + self.routine(self.cursor.frame.function()).frame_size;
        }
    }

    /// Makes the frame of the call at the cursor, and moves to its start. The caller fills it.
    pub(crate) fn push_frame(
        &mut self,
        site: CallSite,
        function: FuncId,
        context: Context,
    ) -> Outcome<Frame> {
        if context.0 >= Context::TOO_DEEP {
            return Err(Stop::too_deep());
        }
        self.generate_once(function)?;
        let (first, size) = (self.routine(function).first, self.routine(function).frame_size as usize);
        let task = self.running.expect("only a running task calls");
        if self.cursor.frame.window(site.args).0.wrapping_add(size) > self.stack_end() {
            self.save_stack_extent();
            let (base, capacity) = (task.frames().base as usize, task.capacity());
            let needed = base + usize::from(site.args.start) + size;
            task.grow_stack(&mut self.heap, if capacity < 64 { needed } else { needed.max(2 * capacity) });
            self.cursor.frame = Frame(task.frames().stack.wrapping_add(base));
        }
        let frame = self.cursor.frame.window(site.args);
        frame.open(self.cursor.op, function, context);
        self.cursor = Cursor { op: first, frame };
        Ok(frame)
    }

    #[inline(always)]
    pub(crate) fn generate_once(&mut self, function: FuncId) -> Outcome<()> {
        if self.routine(function).code.is_none() {
            self.code(function)?;
        }
        Ok(())
    }
}
