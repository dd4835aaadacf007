//! The calls that native code cannot make directly.

use super::helpers::counted;
use crate::bytecode::{Mode, Place};
use crate::fault::{Outcome, Stop};
use crate::interpreter::{Bound, Context};
use crate::link::Routine;
use crate::primitives::Arguments;
use crate::value::Value;
use crate::vm::Vm;
use aipo_compiler::hir::FuncId;

/// Any call. It takes the call's place, its callee register and then its arguments.
pub(super) extern "C" fn call(vm: &mut Vm, arguments: Arguments) -> Value {
    let [place, callee, args @ ..] = counted(vm, arguments) else { unreachable!("there are two or more") };
    let place = Place::from_value(*place).expect("it is a place");
    let code = vm.routine(place.function).code.clone().expect("it has been compiled");
    let mode = code.ops[place.pc].instr.call_site().map_or(Mode::default(), |site| site.mode);
    match vm.bind_call(&code, place.pc, *callee, args) {
        Ok(Bound::Result(value)) => value,
        Ok(Bound::Frame(function, values)) => {
            let context = vm.context.callee(mode, vm.routine(function).depth_step);
            if context.0 >= Context::TOO_DEEP {
                return vm.stopped(Stop::too_deep());
            }
            // The collector must see them while the callee runs, on the native stack or through it.
            let (holder, mut frame) = (values.spilled().then(|| vm.heap.list(&values)), values);
            // SAFETY: these are the function's parameters and its closure.
            let result = unsafe { call_function(frame.as_mut_ptr(), context, vm, function) };
            std::hint::black_box(holder);
            result
        }
        Err(stop) => vm.stopped(stop),
    }
}

/// The [entry](Routine::entry) of a function that has no native code.
///
/// # Safety
/// As for `call_function`, and the routine is one of a `Vm` whose native code is running.
pub unsafe extern "C" fn call_without_code(
    frame: *mut Value,
    context: Context,
    routine: *const Routine,
) -> Value {
    // SAFETY: by the caller's promise. Native code has no reference to its `Vm`, only the address.
    unsafe {
        let vm = &mut *(*routine).vm;
        let position = routine.offset_from(vm.linked.routines.as_ptr());
        call_function(frame, context, vm, FuncId::from_u32(position as u32))
    }
}

/// Calls a function's native code if it has or can get some, and otherwise leaves into it.
///
/// # Safety
/// `frame` holds the function's parameters and then its closure.
#[inline]
unsafe fn call_function(frame: *mut Value, context: Context, vm: &mut Vm, function: FuncId) -> Value {
    if vm.routine(function).native.is_none()
        && let Err(stop) = vm.hurry(function)
    {
        return vm.stopped(stop);
    }
    let routine = vm.routine(function);
    // SAFETY: by the caller's promise, and that made to `install`.
    unsafe {
        if let Some(code) = routine.native {
            return code(frame, context);
        }
        let registers = (0..=routine.params as u16).map(|register| (register, *frame.add(register.into())));
        vm.native.unwound.push(Place { function, pc: 0 }, context, registers);
    }
    Value::STOPPED
}

impl Vm {
    /// Native code calls a function that has none. Each such call is costly, so it is hot sooner.
    #[cold]
    fn hurry(&mut self, function: FuncId) -> Outcome<()> {
        let start = Place { function, pc: 0 };
        self.code(function)?;
        if self.hasten(start) {
            self.with_tier(|tier, vm| tier.request(vm, start));
        }
        Ok(())
    }

    /// Makes an `Enter` or a `Loop` hot after only a few rounds, and says whether it has had those.
    pub fn hasten(&self, place: Place) -> bool {
        const PATIENCE: u32 = 24;
        self.routine(place.function).code.as_ref().is_some_and(|code| {
            let feedback = &code.ops[place.pc].feedback;
            feedback.y.update(|due| due.min(feedback.x.get().max(PATIENCE)));
            feedback.x >= feedback.y
        })
    }
}
