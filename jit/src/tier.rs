//! When to compile, and when to compile again.
//!
//! Code checks all that it assumes, but for the contents of fields. Once it has missed often enough, or
//! those have changed, it is compiled again from the newer feedback, and after several such rounds with
//! less trust in it.

use std::cell::Cell;
use std::io::Write;
use std::time::Instant;

use aipo_compiler::hir::FuncId;
use aipo_vm::Vm;
use aipo_vm::bytecode::{Instr, Place};
use aipo_vm::kinds::Kinds;
use aipo_vm::native::{Cause, Exit, Tier};
use aipo_vm::trace::function_name;
use rustc_hash::FxHashMap;

use crate::backend::{Compiled, Job};
use crate::build::{Request, Trust, build};
use crate::ir::Bet;
use crate::lower::Target;
use crate::worker::Worker;
use crate::{Options, Stats};

const DEFAULT_THRESHOLD: u32 = 500;
/// Starting the compiler costs about as much as the interpreter does between this many requests, so a
/// program that ends sooner is better off without it.
const FIRST_REQUEST: u32 = 2_000;
/// The versions from which code that has not run is compiled too, and from which nothing is assumed.
const THOROUGH_VERSION: u32 = 7;
const LAST_VERSION: u32 = 11;
/// Code that has been dropped this often tests the fields that it reads.
const MOST_OUTDATINGS: u32 = 5;
/// How many SSA nodes all the entries of one function may cost together.
const FUNCTION_BUDGET: usize = 400_000;

/// A place that finds the compiler this busy asks again later. So what runs most is compiled first,
/// from the newest feedback, and what its caller has inlined meanwhile is never compiled at all.
const MOST_IN_FLIGHT: usize = 2;

/// The native code for one entry.
struct Unit {
    request: Request,
    version: u32,
    misses: u32,
    /// Its next version is being compiled, or there will be none.
    settled: bool,
    /// No earlier version may be installed.
    first_valid: u32,
    /// It has no valid code, and none is being compiled.
    is_outdated: bool,
    outdatings: u32,
}

impl Unit {
    /// How many of its versions were replaced because they missed.
    fn round(&self) -> u32 {
        self.version - self.outdatings
    }
}

/// The native tier.
pub struct Jit {
    options: Options,
    worker: Option<Result<Worker, String>>,
    units: FxHashMap<Place, Unit>,
    spent: FxHashMap<FuncId, usize>,
    /// The counts at which loops get entries of their own after all.
    postponed: FxHashMap<Place, u32>,
    /// How many compilations have not been installed.
    in_flight: usize,
    /// How many more requests go unanswered.
    patience: u32,
    guard_countdown: Box<Cell<u32>>,
    /// Where native code writes the bits of the bet that it has lost.
    lost_bet: Box<Cell<u64>>,
    /// Shared by all entries, so that none has to lose the same bet again.
    lost_bets: Vec<(Place, Bet)>,
    pub(crate) stats: Stats,
    pub(crate) dumps: String,
}

impl Jit {
    /// `None` on a machine that there is no native code for.
    pub fn new(options: Options) -> Option<Jit> {
        cfg!(any(target_arch = "x86_64", target_arch = "aarch64")).then(|| Jit {
            guard_countdown: Box::new(Cell::new(options.fail_guards.unwrap_or(0).max(1))),
            lost_bet: Box::default(),
            lost_bets: Vec::new(),
            options,
            patience: if options.threshold.is_some() { 0 } else { FIRST_REQUEST },
            worker: None,
            units: FxHashMap::default(),
            spent: FxHashMap::default(),
            postponed: FxHashMap::default(),
            in_flight: 0,
            stats: Stats::default(),
            dumps: String::new(),
        })
    }

    fn log(&self, message: impl FnOnce() -> String) {
        if self.options.log {
            _ = writeln!(std::io::stderr(), "jit: {}", message());
        }
    }

    fn compile(&mut self, vm: &mut Vm, entry: Place) {
        let (started, Some(unit)) = (Instant::now(), self.units.get_mut(&entry)) else { return };
        (unit.settled, unit.misses, unit.is_outdated) = (true, 0, false);
        unit.request.lost_bets.clone_from(&self.lost_bets);
        unit.request.relies_on_contents = unit.outdatings < MOST_OUTDATINGS;
        unit.request.trust = match unit.round() {
            _ if self.options.threshold == Some(0) => Trust::None,
            ..THOROUGH_VERSION => Trust::Full,
            THOROUGH_VERSION..LAST_VERSION => Trust::Kinds,
            LAST_VERSION.. => Trust::None,
        };
        let spent = self.spent.entry(entry.function).or_default();
        let building = || stacker::maybe_grow(256 << 10, 2 << 20, || build(vm, &unit.request));
        let Some(built) = (*spent < FUNCTION_BUDGET).then(building).flatten() else {
            return self.log(|| format!("{} is too large, and stays interpreted", describe(vm, entry)));
        };
        *spent += built.graph.nodes.len();
        built.outer_loop.inspect(|&pc| _ = vm.hasten(Place { pc, ..entry }));
        let failing_guards =
            self.options.fail_guards.map(|period| (period.max(1), self.guard_countdown.as_ptr() as usize));
        let lost_bet = self.lost_bet.as_ptr() as usize;
        let target =
            Target { entry, version: unit.version, addresses: vm.addresses(), failing_guards, lost_bet };
        self.stats.instructions.extend(built.instructions);
        self.stats.compile_ms += started.elapsed().as_secs_f64() * 1e3;
        self.log(|| {
            let mut names: Vec<&str> =
                built.inlined.iter().map(|id| function_name(&vm.program.functions[*id])).collect();
            names.sort_unstable();
            names.dedup();
            let inlining =
                if names.is_empty() { String::new() } else { format!(", inlining {}", names.join(", ")) };
            format!("compiling {}, version {}{inlining}", describe(vm, entry), target.version)
        });
        match self
            .worker
            .get_or_insert_with(|| Worker::start(!self.options.is_synchronous(), target.addresses))
        {
            Ok(worker) => {
                self.in_flight += 1;
                worker.submit(Job {
                    name: describe(vm, entry),
                    graph: built.graph,
                    target,
                    dump: self.options.dump,
                });
            }
            Err(error) => {
                let error = error.clone();
                self.log(|| format!("cannot compile: {error}"));
            }
        }
    }

    /// A short loop in a function that is called often needs no entry of its own. The function is
    /// compiled instead, and the loop only if it is still interpreted much after that.
    fn awaits_next_call(&mut self, vm: &mut Vm, entry: Place) -> bool {
        let Some(code) = vm.routine(entry.function).code.clone() else { return false };
        let [calls, iterations] = [0, entry.pc].map(|pc| code.ops[pc].feedback.x.get());
        let is_loop = matches!(code.ops[entry.pc].instr, Instr::Loop {});
        if !is_loop
            || calls < 4
            || self.options.is_synchronous()
            || vm.program.functions[entry.function].is_async
        {
            return false;
        }
        self.request(vm, Place { pc: 0, ..entry });
        let is_coming = vm.routine(entry.function).native.is_none() && self.in_flight > 0;
        let due = self.postponed.entry(entry).or_default();
        if is_coming || *due == 0 {
            *due = iterations.saturating_add(8 * DEFAULT_THRESHOLD);
        }
        iterations < *due
    }

    fn install_finished(&mut self, vm: &mut Vm) {
        while let Some(Ok(worker)) = &mut self.worker
            && let Some(compiled) = worker.take_finished()
        {
            self.in_flight -= 1;
            self.install(vm, compiled);
        }
    }

    fn install(&mut self, vm: &mut Vm, Compiled { target, code, time, dump }: Compiled) {
        let (milliseconds, name) = (time.as_secs_f64() * 1e3, |vm: &Vm| describe(vm, target.entry));
        self.stats.compile_ms += milliseconds;
        let (code, size) = match code {
            Ok(_) if self.units.get(&target.entry).is_some_and(|unit| target.version < unit.first_valid) => {
                return;
            }
            Ok(code) => code,
            Err(error) => return self.log(|| format!("{} stays interpreted: {error}", name(vm))),
        };
        // SAFETY: the code was built from this `Vm`'s bytecode, and the worker keeps it until `discard`.
        unsafe { vm.install(target.entry, code) };
        self.stats.compiled += 1;
        self.units.entry(target.entry).and_modify(|unit| unit.settled = unit.round() >= LAST_VERSION);
        self.log(|| {
            format!("installed {}: {size} bytes in {milliseconds:.2} ms\n{dump}", name(vm))
                .trim_end()
                .to_owned()
        });
        if self.options.dump.is_some() {
            self.dumps += &format!("{}:\n{dump}\n", name(vm));
        }
    }

    /// Tells the feedback what the interpreter, which carries on after the exit, will not see.
    fn note(&mut self, vm: &Vm, exit: &Exit) {
        let (frame, registers) = (&exit.frames[0], vm.running_registers());
        let live = frame.registers.iter().map(|entry| usize::from(entry.0));
        if let (Cause::Entry, Some(unit)) = (exit.cause, self.units.get_mut(&exit.entry)) {
            live.for_each(|register| unit.request.registers[register] |= registers[register].profile());
        } else if let (1, Some(code)) = (frame.place.pc, &vm.routine(frame.place.function).code) {
            let parameters =
                live.filter_map(|register| Some((code.arguments.get(register)?, registers[register])));
            parameters.for_each(|(seen, argument)| seen.update(|seen| seen | argument.profile()));
        }
    }
}

fn describe(vm: &Vm, place: Place) -> String {
    let name = function_name(&vm.program.functions[place.function]);
    if place.pc == 0 { name.to_owned() } else { format!("{name} at instruction {}", place.pc) }
}

impl Tier for Jit {
    fn threshold(&self) -> u32 {
        self.options.threshold.unwrap_or(DEFAULT_THRESHOLD)
    }

    fn request(&mut self, vm: &mut Vm, entry: Place) {
        if self.patience > 0 {
            self.patience -= 1;
            return;
        }
        self.install_finished(vm);
        if !self.units.contains_key(&entry)
            && !self.awaits_next_call(vm, entry)
            && self.in_flight < MOST_IN_FLIGHT
        {
            let kinds = || vm.running_registers().iter().map(|value| value.profile()).collect();
            let registers: Vec<Kinds> = if entry.pc == 0 { Vec::new() } else { kinds() };
            let request = Request::first(entry, registers);
            self.units.insert(
                entry,
                Unit {
                    request,
                    version: 0,
                    misses: 0,
                    settled: false,
                    first_valid: 0,
                    is_outdated: false,
                    outdatings: 0,
                },
            );
            self.compile(vm, entry);
        } else if self.units.get(&entry).is_some_and(|unit| unit.is_outdated)
            && self.in_flight < MOST_IN_FLIGHT
        {
            self.compile(vm, entry);
        }
        self.install_finished(vm);
    }

    fn missed(&mut self, vm: &mut Vm, exit: &Exit) {
        self.stats.exits.insert(exit.cause.name());
        self.note(vm, exit);
        let (place, bet) = (exit.frames[0].place, Bet::from_bits(self.lost_bet.take()));
        let lost = bet.map(|bet| (place, bet)).filter(|lost| !self.lost_bets.contains(lost));
        self.lost_bets.extend(lost);
        let current = |unit: &&mut Unit| unit.version == exit.version && !unit.settled;
        if let Some(unit) = self.units.get_mut(&exit.entry).filter(current) {
            unit.misses += 1;

            // Waiting longer each time lets the interpreter see more of what was missing.
            if unit.misses >= 3 << unit.round().min(7) && self.in_flight < MOST_IN_FLIGHT {
                unit.version += 1;
                if exit.cause == Cause::Hoisted {
                    unit.request.missed_loops.push(Place { pc: place.pc - 1, ..place });
                } else if exit.cause == Cause::Miss {
                    unit.request.missed_places.push(place);
                }
                self.log(|| {
                    let source =
                        bet.map(|bet| format!(", from {}", describe(vm, bet.place))).unwrap_or_default();
                    format!(
                        "{} keeps leaving to {}: {}{source}",
                        describe(vm, exit.entry),
                        describe(vm, place),
                        exit.cause.name()
                    )
                });
                self.compile(vm, exit.entry);
            }
        }
        self.install_finished(vm);
    }

    fn outdate(&mut self, vm: &Vm, entry: Place) {
        if let Some(unit) = self.units.get_mut(&entry).filter(|unit| !unit.is_outdated) {
            (unit.version, unit.outdatings) = (unit.version + 1, unit.outdatings + 1);
            (unit.first_valid, unit.is_outdated, unit.settled) = (unit.version, true, true);
            self.log(|| format!("{} is dropped: a field holds something new", describe(vm, entry)));
        }
    }

    fn discard(&mut self) {
        self.worker = None;
        self.units.clear();
        self.spent.clear();
        self.postponed.clear();
        self.in_flight = 0;
    }
}
