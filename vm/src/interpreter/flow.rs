//! Control that leaves an instruction: results, raises, returns and changes of tier.

use aipo_compiler::hir::Role;

use super::Cursor;
use crate::bytecode::{Mode, Out, Place, Site, Target};
use crate::fault::{Outcome, Stop};
use crate::native::NativeCode;
use crate::value::Value;
use crate::vm::Vm;

/// What happens next, at the cursor.
pub enum Flow {
    Interpret,
    Next,
    Jump(Target),
    /// The call or primitive here gives this.
    Give(Value),
    Raise(Value),
    /// A raise has left the function called here.
    CalleeRaised(Value),
    Return(Value),
    /// A raise leaves this frame.
    Leave(Value),
    Native(NativeCode),
}

impl Vm {
    /// Stores a result, or raises it if it is a Failure at a check point.
    #[inline(always)]
    pub(super) fn result(&mut self, dst: Out, checked: bool, value: Value) -> Flow {
        if checked && value.is_failure() {
            return self.raise_anew(value);
        }
        self.cursor.frame.set(dst, value);
        Flow::Next
    }

    /// Raises a Failure that was a value until here.
    #[cold]
    pub(super) fn raise_anew(&mut self, failure: Value) -> Flow {
        let origin = self.origin(self.place_of(self.cursor));
        failure.as_failure().inspect(|failure| failure.stamp(&mut self.heap, origin));
        self.site().irregular.set(true);
        Flow::Raise(failure)
    }

    /// What a Failure that is made or first raised at a place records of it.
    pub fn origin(&self, place: Place) -> Value {
        let hidden = matches!(self.program.functions[place.function].role, Role::Library | Role::Constructor);
        if hidden { Value::NONE } else { place.to_value() }
    }

    #[inline(always)]
    pub(crate) fn site<'a>(&self) -> &'a Site {
        let code = self.code_of(self.cursor.frame);
        &code.sites[code.pc_of(self.cursor.op)]
    }

    /// Follows a flow until there is an instruction to interpret, or the task's result.
    ///
    /// While `resuming`, each frame that gets its result goes on in native code if it can.
    #[inline(always)]
    pub(super) fn follow(&mut self, mut flow: Flow, resuming: bool) -> Outcome<Option<Value>> {
        loop {
            flow = match flow {
                Flow::Interpret => return Ok(None),
                Flow::Next => {
                    self.cursor.step();
                    if resuming { self.resumption() } else { return Ok(None) }
                }
                Flow::Jump(target) => {
                    self.cursor.jump(target);
                    if resuming { self.resumption() } else { return Ok(None) }
                }
                Flow::Give(value) => {
                    let op = self.cursor.op();
                    let site = op.instr.call_site().expect("only a call waits for a result");
                    op.feedback.right.update(|seen| seen | value.profile());
                    self.result(site.dst, site.mode.has(Mode::CHECKED), value)
                }
                Flow::Raise(failure) => self.raise(failure),
                Flow::CalleeRaised(failure) => self.callee_raised(failure),
                Flow::Return(value) | Flow::Leave(value) => {
                    let Some((caller, _)) = self.cursor.frame.caller() else { return Ok(Some(value)) };
                    self.cursor = caller;
                    if matches!(flow, Flow::Return(_)) {
                        Flow::Give(value)
                    } else {
                        Flow::CalleeRaised(value)
                    }
                }
                Flow::Native(code) => self.run_native(code)?,
            }
        }
    }

    fn raise(&mut self, failure: Value) -> Flow {
        let Cursor { op, frame } = self.cursor;
        let code = self.code_of(frame);
        let pc = code.pc_of(op);
        let Some(pad) = code.pad_at(pc) else { return Flow::Leave(failure) };
        frame.set(pad.failure.into(), failure);
        Flow::Jump(Target::between(pc, pad.pc))
    }

    fn callee_raised(&mut self, failure: Value) -> Flow {
        let site = self.cursor.op().instr.call_site().expect("a caller waits at a call");
        self.site().raised.set(true);
        if site.mode.has(Mode::CHECKED) || self.cursor.frame.context().handles(site.mode) {
            Flow::Raise(failure)
        } else {
            Flow::Give(failure)
        }
    }

    /// Takes the reason why something gave [`Value::STOPPED`].
    #[inline(always)]
    pub(crate) fn take_stop(&mut self) -> Stop {
        if std::mem::take(&mut self.suspended) {
            return Stop::Suspend;
        }
        self.stop.take().expect("whatever stops says why")
    }
}
