//! How often the interpreter has run each instruction, from the counts that it keeps at jumps.
//!
//! Native code counts nothing, so a loop's counts need not be in proportion to those around it.

use aipo_vm::bytecode::{Code, Instr};

pub struct Counts {
    pub runs: Vec<f32>,
    /// How often a jump has led back to each.
    repeats: Vec<f32>,
}

/// Whether its feedback says how often it was taken, and how often not.
pub fn is_counted_jump(instr: Instr) -> bool {
    instr.target().is_some() && !matches!(instr, Instr::Jump { .. } | Instr::TryIndex { .. })
}

impl Counts {
    pub fn of(code: &Code) -> Counts {
        let [mut runs, mut repeats] = [(); 2].map(|()| vec![0.0; code.ops.len() + 1]);
        for (pc, op) in code.ops.iter().enumerate() {
            let [x, y] = [&op.feedback.x, &op.feedback.y].map(|count| count.get() as f32);
            if let Instr::Enter {} | Instr::Loop {} = op.instr {
                runs[pc] = x;
            }
            let (taken, passed) = match op.instr {
                Instr::Jump { .. } => (runs[pc], 0.0),
                instr if is_counted_jump(instr) => (x, y),
                instr => (0.0, if instr.falls_through() { runs[pc] } else { 0.0 }),
            };
            runs[pc + 1] += passed;
            match op.instr.target().map(|target| target.from(pc)) {
                Some(target) if target > pc => runs[target] += taken,
                Some(target) => repeats[target] += taken,
                None => {}
            }
        }
        Counts { runs, repeats }
    }

    /// How many iterations the loop that starts at an instruction makes each time that it is entered.
    pub fn trips(&self, start: usize) -> f32 {
        self.runs[start] / (self.runs[start] - self.repeats[start]).max(1.0)
    }
}
