//! The hook for a native tier.
//!
//! Native code is entered on a frame, and runs it to its end or *leaves*: it records the frames that
//! it stood for, inlined ones too, and the interpreter carries on from them. That one path serves a
//! failed guard, a fault, a suspension, a callee without native code and a stack that runs low.
//! Native code never calls the interpreter.

pub(crate) mod calls;
mod characters;
mod exit;
pub mod helpers;
mod layout;
pub mod slow_paths;
mod unwind;

pub use exit::{Cause, Exit, ExitFrame, Inherited, Recipe, Write, leave};
pub use layout::Addresses;

use crate::bytecode::Place;
use crate::fault::{Outcome, Stop};
use crate::heap::stack_pointer;
use crate::interpreter::{Context, Flow};
use crate::object::list::Packing;
use crate::value::Value;
use crate::vm::Vm;
use unwind::Unwound;

/// Takes the first register of a frame. Gives the function's result, or [`Value::RAISED`], or
/// [`Value::STOPPED`] when it has left.
pub type NativeCode = unsafe extern "C" fn(*mut Value, Context) -> Value;

/// What the helpers that native code calls may use of the thread's stack.
const STACK_RESERVE: usize = 96 << 10;
const MOST_NATIVE_STACK: usize = 6 << 20;
/// While code is being compiled, the interpreter looks for it once in this many rounds.
const POLL_INTERVAL: u32 = 32;

/// A compiler of hot code.
pub trait Tier: std::any::Any {
    /// How many calls, iterations or resumptions make a place hot.
    fn threshold(&self) -> u32;

    /// The running frame stands at a hot place that has no native code. The tier installs whatever
    /// it has ready, with [`Vm::install`].
    fn request(&mut self, vm: &mut Vm, place: Place);

    /// Native code has left because something that it assumed was false.
    fn missed(&mut self, vm: &mut Vm, exit: &Exit);

    /// The code of an entry, and any that is being compiled for it, relied on what no longer holds.
    fn outdate(&mut self, vm: &Vm, entry: Place);

    /// The `Vm` has dropped all its references to native code.
    fn discard(&mut self);
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Counters {
    pub osr_entries: u64,
    /// Exits to the interpreter, for a failed guard or a fault.
    pub deopts: u64,
    pub native_suspends: u64,
    pub native_resumes: u64,
    /// All resumptions, native or not.
    pub resumes: u64,
}

pub(crate) struct Native {
    tier: Option<Box<dyn Tier>>,
    profiling: bool,
    threshold: u32,
    pub counters: Counters,
    /// No frame has run yet since the task was resumed.
    pub is_resuming: bool,
    /// Where the native frames end, while there are any.
    pub stack_base: Option<usize>,
    /// Native code leaves rather than call when its stack pointer is below this.
    pub stack_limit: usize,
    /// The Failure of [`Value::RAISED`], and otherwise absent.
    pub raised: Value,
    /// The exit by which native code has just left, if it was a miss.
    pub missed: Option<*const Exit>,
    /// The result of the call at which native code has just left, if it has one.
    pub given: Option<Value>,
    /// Passes the arguments of a slow path, and further results of a helper.
    pub transfer: [u64; 3],
    pub unwound: Unwound,
}

impl Native {
    pub fn new(tier: Option<Box<dyn Tier>>) -> Native {
        Native {
            profiling: tier.is_some(),
            threshold: tier.as_ref().map_or(u32::MAX, |tier| tier.threshold()),
            tier,
            counters: Counters::default(),
            is_resuming: false,
            stack_base: None,
            stack_limit: 0,
            raised: Value::ABSENT,
            missed: None,
            given: None,
            transfer: [0; 3],
            unwound: Unwound::default(),
        }
    }
}

impl Vm {
    #[inline(always)]
    pub(crate) fn is_profiling(&self) -> bool {
        self.native.profiling
    }

    pub(crate) fn threshold(&self) -> u32 {
        self.native.threshold
    }

    /// Code that is compiled without feedback can assume nothing about how values are laid out.
    pub(crate) fn has_feedback(&self) -> bool {
        self.is_profiling() && self.threshold() > 0
    }

    #[cold]
    pub(crate) fn begin_packing(&mut self) {
        self.discard_native_code();
        self.heap.packing = Packing::Begun;
    }

    pub fn counters(&self) -> Counters {
        self.native.counters
    }

    pub fn tier(&self) -> Option<&dyn Tier> {
        self.native.tier.as_deref()
    }

    /// Those of the innermost interpreter frame. One that is not live may hold a stale word.
    pub fn running_registers(&self) -> &[Value] {
        let count = self.routine(self.cursor.frame.function()).frame_size as u16;
        self.cursor.frame.values(crate::bytecode::Regs { start: 0, count })
    }

    pub(crate) fn with_tier(&mut self, action: impl FnOnce(&mut dyn Tier, &mut Vm)) {
        if let Some(mut tier) = self.native.tier.take() {
            action(&mut *tier, self);
            self.native.tier = Some(tier);
        }
    }

    /// Makes `code` take over every frame that reaches a place. The first place serves calls.
    ///
    /// # Safety
    /// The code does what the bytecode does, for this `Vm`, and lives until [`Tier::discard`].
    pub unsafe fn install(&mut self, place: Place, native: NativeCode) {
        let routine = &mut self.linked.routines[place.function.as_u32() as usize];
        let Some(code) = &routine.code else { return };
        code.sites[place.pc].entry.set(Some(native));
        if let crate::bytecode::Instr::Enter {} | crate::bytecode::Instr::Loop {} = code.ops[place.pc].instr {
            code.ops[place.pc].feedback.y.set(0);
        }
        if place.pc == 0 {
            routine.native = Some(native);
            routine.entry = native as *const ();
        }
    }

    pub(crate) fn uninstall(&mut self, place: Place) {
        let routine = &mut self.linked.routines[place.function.as_u32() as usize];
        routine.code.as_ref().inspect(|code| code.sites[place.pc].entry.set(None));
        if place.pc == 0 {
            routine.drop_native();
        }
        self.with_tier(|tier, vm| tier.outdate(vm, place));
    }

    pub fn discard_native_code(&mut self) {
        for routine in &mut self.linked.routines {
            routine.drop_native();
            routine.code.iter().flat_map(|code| &code.sites).for_each(|site| site.entry.set(None));
        }
        self.with_tier(|tier, _| tier.discard());
    }

    #[cold]
    fn request(&mut self) -> Option<NativeCode> {
        self.with_tier(|tier, vm| tier.request(vm, vm.place_of(vm.cursor)));
        self.site().entry.get()
    }

    /// The cursor is at an `Enter` or a `Loop` whose count has come up.
    pub(crate) fn hot_spot(&mut self) -> Flow {
        let Some(code) = self.site().entry.get().or_else(|| self.request()) else {
            let feedback = &self.cursor.op().feedback;
            feedback.y.set(feedback.x.get().saturating_add(POLL_INTERVAL));
            return Flow::Next;
        };
        // The counts of the jumps that follow leave this round out, and must stay in proportion.
        self.cursor.op().feedback.x.update(|rounds| rounds.saturating_sub(1));
        self.native.counters.osr_entries += u64::from(self.place_of(self.cursor).pc != 0);
        Flow::Native(code)
    }

    /// How a task that has not run yet starts.
    #[inline(always)]
    pub(crate) fn start(&self) -> Flow {
        self.routine(self.cursor.frame.function()).native.map_or(Flow::Interpret, Flow::Native)
    }

    /// How a frame that has waited goes on from the cursor.
    #[inline(always)]
    pub(crate) fn resumption(&mut self) -> Flow {
        let site = self.site();
        let code = site.entry.get().or_else(|| {
            let beyond = site
                .resumptions
                .replace(site.resumptions.get().wrapping_add(1))
                .checked_sub(self.threshold())?;
            beyond.is_multiple_of(POLL_INTERVAL).then(|| self.request())?
        });
        let first = std::mem::take(&mut self.native.is_resuming);
        self.native.counters.native_resumes += u64::from(first && code.is_some());
        code.map_or(Flow::Interpret, Flow::Native)
    }

    #[inline(always)]
    pub(crate) fn run_native(&mut self, code: NativeCode) -> Outcome<Flow> {
        let result = self.call_native(code);
        self.after_native(result)
    }

    #[inline(always)]
    pub(crate) fn call_native(&mut self, code: NativeCode) -> Value {
        let (frame, base) = (self.cursor.frame, stack_pointer());
        if base.wrapping_sub(self.native.stack_limit) > MOST_NATIVE_STACK {
            self.measure_stack(base);
        }
        self.native.stack_base = Some(base);
        std::hint::black_box(&mut *self);
        // SAFETY: `install` was promised that the code stands for this frame's bytecode.
        let result = unsafe { code(frame.0, frame.context()) };
        std::hint::black_box(&mut *self);
        self.native.stack_base = None;
        result
    }

    /// Whether native code that has stopped did so to suspend, and wrote the running frame itself.
    #[inline(always)]
    pub(crate) fn suspended_in_place(&mut self) -> bool {
        let in_place = self.suspended && self.native.unwound.is_empty();
        self.native.counters.native_suspends += u64::from(in_place);
        in_place
    }

    #[inline(always)]
    pub(crate) fn after_native(&mut self, result: Value) -> Outcome<Flow> {
        match result {
            Value::RAISED => Ok(Flow::Leave(self.take_raised())),
            Value::STOPPED if self.suspended_in_place() => Err(self.take_stop()),
            Value::STOPPED => self.take_over(),
            _ => Ok(Flow::Return(result)),
        }
    }

    #[cold]
    fn measure_stack(&mut self, here: usize) {
        let room = stacker::remaining_stack().unwrap_or(0).saturating_sub(STACK_RESERVE);
        self.native.stack_limit = here - room.min(MOST_NATIVE_STACK / 2);
    }

    fn take_raised(&mut self) -> Value {
        std::mem::replace(&mut self.native.raised, Value::ABSENT)
    }

    /// Carries on from the frames that native code has left.
    #[inline(never)]
    fn take_over(&mut self) -> Outcome<Flow> {
        let rebuilt = self.rebuild_frames();
        if let Some(exit) = self.native.missed.take() {
            self.native.counters.deopts += 1;
            // SAFETY: an exit lives as long as its code, which is until `Tier::discard`.
            self.with_tier(|tier, vm| tier.missed(vm, unsafe { &*exit }));
        }
        let (raised, given) = (self.take_raised(), self.native.given.take());
        let suspension = std::mem::take(&mut self.suspended).then_some(Stop::Suspend);
        if let Some(stop) = rebuilt.err().or(self.stop.take()).or(suspension) {
            self.native.counters.native_suspends += u64::from(matches!(stop, Stop::Suspend));
            return Err(stop);
        }
        Ok(if raised.is_absent() {
            given.map_or(Flow::Interpret, Flow::Give)
        } else {
            Flow::CalleeRaised(raised)
        })
    }
}
