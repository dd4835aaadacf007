//! The frames that native code records as it leaves, innermost first, and their way onto the stack.

use crate::bytecode::Place;
use crate::fault::Outcome;
use crate::interpreter::Context;
use crate::journal::Slot;
use crate::value::Value;
use crate::vm::Vm;

/// Nothing collects while it holds values.
#[derive(Default)]
pub struct Unwound {
    /// Each with the position of its first register in `registers`.
    frames: Vec<(Place, Context, usize)>,
    registers: Vec<(u16, Value)>,
    /// What native code had kept out of the journal.
    pub(super) records: Vec<(Slot, Value)>,
}

impl Unwound {
    pub fn push(&mut self, place: Place, context: Context, registers: impl Iterator<Item = (u16, Value)>) {
        self.frames.push((place, context, self.registers.len()));
        self.registers.extend(registers);
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }
}

impl Vm {
    /// The outermost frame is the one that native code was entered on, which the cursor is in.
    pub(super) fn rebuild_frames(&mut self) -> Outcome<()> {
        self.journal.insert(&mut self.native.unwound.records);
        let mut outermost = true;
        while let Some((place, context, start)) = self.native.unwound.frames.pop() {
            if !std::mem::take(&mut outermost) {
                let site = self.cursor.op().instr.call_site().expect("a caller waits at a call");
                if let Err(stop) = self.push_frame(site, place.function, context) {
                    self.native.unwound = Unwound::default();
                    return Err(stop);
                }
            }
            self.cursor.op = self.routine(place.function).first.wrapping_add(place.pc);
            let frame = self.cursor.frame;
            let registers = self.native.unwound.registers.drain(start..);
            registers.for_each(|(register, value)| frame.store(register.into(), value));
        }
        Ok(())
    }
}
