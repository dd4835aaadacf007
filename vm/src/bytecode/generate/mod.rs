//! HIR to bytecode: registers, labels and the regions that a jump or a raise must clean up.

mod calls;
mod conditions;
mod expressions;
mod loops;
mod statements;

use aipo_compiler::hir::{self, Block, FuncId, GlobalId, LocalId, Program, Symbol};
use aipo_syntax::Span;
use rustc_hash::FxHashMap;

use super::{Code, Contract, Feedback, Instr, Op, Out, Pad, Reg, Regs, Role, Site, Target};
use crate::fault::{Outcome, Stop};
use crate::value::Value;
use crate::vm::Vm;

const MOST_REGISTERS: usize = 65_000;

/// Where a variable lives.
#[derive(Clone, Copy)]
enum Home {
    Register(Reg),
    /// In the cell that the register holds.
    Cell(Reg),
    Capture(u16),
    CapturedCell(u16),
}

/// What encloses the code being generated.
#[derive(Clone, Copy)]
enum Region<'a> {
    Loop {
        exit: Label,
        next: Label,
    },
    Lock(Reg),
    Finally(&'a Block),
    Handler,
    /// The function's whole body, where a raise that leaves it has something to do.
    Body,
}

#[derive(Clone, Copy)]
struct Label(usize);

struct Generator<'a> {
    vm: &'a mut Vm,
    program: &'a Program,
    function: &'a hir::Function,
    instrs: Vec<Instr>,
    sites: Vec<Site>,
    /// Until the end, jumps and pads hold indices into this.
    labels: Vec<usize>,
    pads: Vec<Pad>,
    pad: Option<u32>,
    /// Each with the pad that was current outside it.
    regions: Vec<(Region<'a>, Option<u32>)>,
    contracts: Vec<Contract>,
    names: Vec<(usize, Vec<Option<Symbol>>)>,
    homes: FxHashMap<LocalId, Home>,
    /// The module variables that only this code uses, and that live in its registers.
    promoted: FxHashMap<GlobalId, Reg>,
    /// The module constants that this code has defined by now.
    constants: FxHashMap<GlobalId, Value>,
    /// How many blocks enclose the statement being generated.
    nesting: usize,
    free: usize,
    registers: usize,
    span: Span,
}

pub(crate) fn generate(vm: &mut Vm, id: FuncId) -> Outcome<Code> {
    let program = vm.program.clone();
    let function = &program.functions[id];
    let mut generator = Generator {
        vm,
        program: &program,
        function,
        instrs: Vec::new(),
        sites: Vec::new(),
        labels: Vec::new(),
        pads: Vec::new(),
        pad: None,
        regions: Vec::new(),
        contracts: Vec::new(),
        names: Vec::new(),
        homes: FxHashMap::default(),
        promoted: FxHashMap::default(),
        constants: FxHashMap::default(),
        nesting: 0,
        free: 0,
        registers: 0,
        span: function.span,
    };
    generator.function();
    generator.finish(id)
}

impl<'a> Generator<'a> {
    fn function(&mut self) {
        let function = self.function;
        let params = self.reserve(function.params.len() + 1);
        if self.vm.is_profiling() {
            self.emit(Instr::Enter {});
        }
        self.tick();
        for (index, &local) in function.captures.iter().enumerate() {
            let index = index as u16;
            let home = if self.needs_cell(local) { Home::CapturedCell(index) } else { Home::Capture(index) };
            self.homes.insert(local, home);
        }
        self.homes.extend(function.itself.map(|local| (local, Home::Register(self.closure()))));
        for (register, param) in params.range().zip(&function.params) {
            self.bind(param.local, Reg(register as u16));
        }
        let top_level = function.role == hir::Role::TopLevel;
        let pad = (top_level || function.journals).then(|| self.open(Region::Body));
        self.block(&function.body);
        self.span = function.span;
        let none = self.constant_register(Value::NONE);
        self.emit(Instr::Return { src: none });
        if let Some(pad) = pad {
            self.close();
            let src = self.land(pad);
            if top_level {
                self.emit(Instr::Uncaught { src });
            } else {
                self.emit(Instr::RollBack {});
                self.emit(Instr::Raise { src });
            }
        }
    }

    fn finish(mut self, function: FuncId) -> Outcome<Code> {
        if self.registers > MOST_REGISTERS {
            let name = crate::trace::function_name(self.function);
            let message = format!("{name} needs more than {MOST_REGISTERS} variables and operands at once");
            return Err(Stop::fault("OVERFLOW", message));
        }
        for (pc, instr) in self.instrs.iter_mut().enumerate() {
            instr.visit(&mut |_, role| {
                if let Role::Jump(target) = role {
                    *target = Target::between(pc, self.labels[target.0 as usize]);
                }
            });
        }
        self.pads.iter_mut().for_each(|pad| pad.pc = self.labels[pad.pc]);
        let threshold = self.vm.threshold();
        let op = |instr| {
            let feedback = Feedback::default();
            match instr {
                Instr::Enter {} | Instr::Loop {} => feedback.y.set(threshold),
                Instr::GetMember { .. }
                | Instr::SetField { .. }
                | Instr::Probe { .. }
                | Instr::Invoke { .. } => {
                    feedback.x.set(u32::MAX);
                }
                _ => {}
            }
            Op { instr, feedback }
        };
        let ops: Box<[Op]> = self.instrs.into_iter().map(op).collect();
        let mut result_before = None;
        for (site, op) in self.sites.iter_mut().zip(&ops) {
            (site.op, site.result_before) = (std::ptr::from_ref(op) as usize, result_before);
            result_before = op.instr.call_site().map(|call| call.dst);
        }
        Ok(Code {
            function,
            ops,
            sites: self.sites.into(),
            pads: self.pads,
            registers: self.registers,
            contracts: self.contracts,
            names: self.names,
            arguments: self.function.params.iter().map(|_| Default::default()).collect(),
        })
    }

    fn emit(&mut self, instr: Instr) {
        self.instrs.push(instr);
        self.sites.push(Site { span: self.span, pad: self.pad, ..Site::default() });
    }

    fn emit_at(&mut self, span: Span, instr: Instr) {
        self.span = span;
        self.emit(instr);
    }

    fn tick(&mut self) {
        if self.vm.is_watched() {
            self.emit(Instr::Tick {});
        }
    }

    fn label(&mut self) -> Label {
        self.labels.push(usize::MAX);
        Label(self.labels.len() - 1)
    }

    fn place(&mut self, label: Label) {
        self.labels[label.0] = self.instrs.len();
    }

    fn jump(&mut self, label: Label) {
        self.emit(Instr::Jump { target: label.into() });
    }

    /// Past the limit the numbers are wrong, and `finish` refuses the function.
    fn reserve(&mut self, count: usize) -> Regs {
        let start = self.free;
        self.free += count;
        self.registers = self.registers.max(self.free);
        Regs { start: start.min(MOST_REGISTERS) as u16, count: count.min(MOST_REGISTERS) as u16 }
    }

    fn temporary(&mut self) -> Reg {
        Reg(self.reserve(1).start)
    }

    /// Frees the registers that `generate` takes.
    fn scoped<T>(&mut self, generate: impl FnOnce(&mut Self) -> T) -> T {
        let free = self.free;
        let result = stacker::maybe_grow(32 << 10, 1 << 20, || generate(self));
        self.free = free;
        result
    }

    fn constant_register(&mut self, value: Value) -> Reg {
        let register = self.temporary();
        self.emit(Instr::Constant { dst: register.into(), value });
        register
    }

    fn copy(&mut self, dst: Reg, src: Reg) {
        if dst != src {
            self.emit(Instr::Move { dst: dst.into(), src });
        }
    }

    fn closure(&self) -> Reg {
        Reg(self.function.params.len() as u16)
    }

    fn needs_cell(&self, local: LocalId) -> bool {
        self.program.locals[local].captured && self.program.locals[local].assigned
    }

    /// Makes a register, which holds its first value, the home of a variable.
    fn bind(&mut self, local: LocalId, register: Reg) {
        let home = if self.needs_cell(local) {
            self.emit(Instr::NewCell { dst: register.into(), src: register });
            Home::Cell(register)
        } else {
            Home::Register(register)
        };
        self.homes.insert(local, home);
    }

    /// Starts a region that has a landing pad.
    fn open(&mut self, region: Region<'a>) -> u32 {
        let lock = if let Region::Lock(collection) = region { Some(collection) } else { None };
        let pad = Pad { pc: self.label().0, failure: self.temporary(), lock, outer: self.pad };
        self.pads.push(pad);
        self.regions.push((region, self.pad));
        *self.pad.insert(self.pads.len() as u32 - 1)
    }

    fn close(&mut self) {
        self.pad = self.regions.pop().and_then(|(_, outer)| outer);
    }

    /// Starts the code of a pad, and gives the register that holds the Failure.
    fn land(&mut self, pad: u32) -> Reg {
        let pad = self.pads[pad as usize];
        self.place(Label(pad.pc));
        pad.failure
    }

    fn clean_up(&mut self, region: Region<'a>) {
        match region {
            Region::Lock(src) => self.emit(Instr::Unlock { src }),
            Region::Finally(cleanup) => self.block(cleanup),
            Region::Loop { .. } | Region::Handler | Region::Body => {}
        }
    }

    /// Generates a body whose region is cleaned up however it is left.
    fn protected(&mut self, region: Region<'a>, body: impl FnOnce(&mut Self)) {
        let (pad, done) = (self.open(region), self.label());
        body(self);
        self.close();
        self.clean_up(region);
        self.jump(done);
        let src = self.land(pad);
        self.clean_up(region);
        self.emit(Instr::Raise { src });
        self.place(done);
    }

    /// Cleans up all but the outermost `kept` regions, and leaves them with `exit`.
    fn leave(&mut self, kept: usize, exit: Instr) {
        let (pad, left) = (self.pad, self.regions[kept..].to_vec());
        for _ in &left {
            let region = self.regions[self.regions.len() - 1].0;
            self.close();
            self.clean_up(region);
        }
        self.emit(exit);
        self.pad = pad;
        self.regions.extend(left);
    }
}

impl From<Label> for Target {
    fn from(label: Label) -> Target {
        Target(label.0 as i32)
    }
}

impl From<Reg> for Out {
    fn from(register: Reg) -> Out {
        Out(register.0)
    }
}
