//! What the builder needs to know about a function's bytecode: its live registers and its loops.

use aipo_vm::bytecode::{Code, Instr, Role};
use rustc_hash::FxHashMap;

use super::counts::{Counts, is_counted_jump};

#[derive(Clone, PartialEq)]
pub struct RegisterSet(Vec<u64>);

impl RegisterSet {
    fn new(registers: usize) -> RegisterSet {
        RegisterSet(vec![0; registers.div_ceil(64)])
    }

    pub fn contains(&self, register: usize) -> bool {
        self.0[register / 64] >> (register % 64) & 1 != 0
    }

    fn set(&mut self, register: usize, member: bool) {
        let (word, bit) = (&mut self.0[register / 64], 1 << (register % 64));
        *word = if member { *word | bit } else { *word & !bit };
    }

    fn add(&mut self, other: &RegisterSet) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word |= other);
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        (0..self.0.len() * 64).filter(|&register| self.contains(register))
    }
}

pub struct LoopInfo {
    /// The last instruction that jumps back.
    pub end: usize,
    pub assigned: RegisterSet,
    /// How many iterations it makes each time.
    pub trips: f32,
}

pub struct Analysis {
    live: Vec<RegisterSet>,
    /// By their first instruction.
    pub loops: FxHashMap<usize, LoopInfo>,
    /// How many instructions lie on the paths that have run.
    pub executed: usize,
}

fn for_each_write(mut instr: Instr, mut visit: impl FnMut(usize)) {
    instr.visit(&mut |_, role| {
        if let Role::Write(register) = role {
            visit(register);
        }
    });
}

impl Analysis {
    pub fn new(code: &Code) -> Analysis {
        let mut analysis = Analysis {
            live: vec![RegisterSet::new(code.registers); code.ops.len() + 1],
            loops: find_loops(code),
            executed: count_executed(code),
        };
        let targets: Vec<_> = code.ops.iter().map(|op| op.instr.target()).collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for pc in (0..code.ops.len()).rev() {
                let mut live = analysis.live_across(code, pc, targets[pc].map(|target| target.from(pc)));
                code.ops[pc].instr.clone().visit(&mut |_, role| {
                    if let Role::Read(registers) = role {
                        registers.for_each(|register| live.set(register, true));
                    }
                });
                changed |= live != analysis.live[pc] && analysis.loops.contains_key(&pc);
                analysis.live[pc] = live;
            }
        }
        analysis
    }

    /// The registers whose values, as they are before an instruction, may be read.
    pub fn live_at(&self, pc: usize) -> &RegisterSet {
        &self.live[pc]
    }

    /// Those whose values may be read after it, or by its landing pad.
    pub fn live_across(&self, code: &Code, pc: usize, target: Option<usize>) -> RegisterSet {
        let instr = code.ops[pc].instr;
        let mut live = RegisterSet::new(code.registers);
        for next in instr.falls_through().then_some(pc + 1).into_iter().chain(target) {
            live.add(&self.live[next]);
        }
        for_each_write(instr, |register| live.set(register, false));
        if let Some(pad) = code.pad_at(pc) {
            live.add(&self.live[pad.pc]);
            live.set(pad.failure.0.into(), false);
        }
        live
    }
}

fn find_loops(code: &Code) -> FxHashMap<usize, LoopInfo> {
    let jumps = code.ops.iter().enumerate().filter_map(|(pc, op)| Some((op.instr.target()?.from(pc), pc)));
    let ends: FxHashMap<usize, usize> = jumps.filter(|(target, pc)| target <= pc).collect();
    let counts = Counts::of(code);
    let info = |start: usize, end: usize| {
        let mut assigned = RegisterSet::new(code.registers);
        code.ops[start..=end]
            .iter()
            .for_each(|op| for_each_write(op.instr, |register| assigned.set(register, true)));
        LoopInfo { end, assigned, trips: counts.trips(start) }
    };
    ends.into_iter().map(|(start, end)| (start, info(start, end))).collect()
}

fn count_executed(code: &Code) -> usize {
    let mut reached = vec![false; code.ops.len() + 1];
    reached[0] = true;
    for (pc, op) in code.ops.iter().enumerate() {
        if !reached[pc] {
            continue;
        }
        let (taken, passed) = (op.feedback.x.get() > 0, op.feedback.y.get() > 0);
        let unknown = !is_counted_jump(op.instr) || !taken && !passed;
        reached[pc + 1] |= op.instr.falls_through() && (passed || unknown);
        if let Some(target) = op.instr.target() {
            reached[target.from(pc)] |= taken || unknown;
        }
    }
    reached.into_iter().filter(|reached| *reached).count()
}
