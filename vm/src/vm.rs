//! One running program: its heap, its linked tables and the state of the task that runs.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use aipo_compiler::hir::{FuncId, Program, Role};
use rustc_hash::FxHashMap;
use slab::Slab;

use crate::bytecode::Targets;
use crate::fault::{Outcome, Stop};
use crate::heap::Heap;
use crate::host::Host;
use crate::interpreter::{Context, Cursor};
use crate::journal::Journal;
use crate::limits::{Limits, Watch};
use crate::link::Linked;
use crate::native::{Native, Tier};
use crate::object::list::Packing;
use crate::object::{List, Task};
use crate::primitives::regex::Patterns;
use crate::tasks::{self, Tasks};
use crate::value::Value;

pub type HostFunction = Rc<dyn Fn(&mut Vm, List) -> Outcome<Value>>;

#[derive(Default)]
pub struct Options {
    /// Compiles hot code. Without one, everything is interpreted.
    pub tier: Option<Box<dyn Tier>>,
    pub limits: Limits,
    /// Collects at every safe point.
    pub gc_stress: bool,
}

/// Native code holds its address, so it stays in the box that it is made in.
pub struct Vm {
    pub heap: Heap,
    pub program: Arc<Program>,
    pub host: Host,
    pub tasks: Tasks,
    /// What the primitive `call_host` calls, by index.
    pub host_functions: Vec<HostFunction>,
    /// The values that a host holds. They are shared because its handles may outlive the `Vm`.
    pub roots: Rc<RefCell<Slab<Value>>>,
    /// A buffer to build text in, to be taken and put back.
    pub scratch: String,
    /// That of the activation which called the running primitive.
    pub context: Context,
    /// The shapes of the structs that `copy` and `with` have met, as feedback for the native tier.
    pub copied_shapes: Targets,
    pub(crate) linked: Linked,
    pub(crate) cursor: Cursor,
    pub(crate) running: Option<Task>,
    /// The tasks made since the last collection.
    pub(crate) young_tasks: Vec<Task>,
    /// That of the running task.
    pub(crate) journal: Journal,
    /// Those of the waiting tasks that have recorded something.
    pub(crate) saved_journals: FxHashMap<Task, Journal>,
    /// Why something gave [`Value::STOPPED`].
    pub(crate) stop: Option<Stop>,
    /// The reason is [`Stop::Suspend`], which is too frequent to go through `stop`.
    pub(crate) suspended: bool,
    pub(crate) native: Native,
    pub(crate) watch: Watch,
    pub(crate) patterns: Patterns,
}

impl Vm {
    pub fn new(program: Arc<Program>, host: Host, options: Options) -> Box<Vm> {
        let mut vm = Box::new(Vm {
            heap: Heap::new(options.gc_stress),
            program: program.clone(),
            host,
            tasks: Tasks::default(),
            host_functions: Vec::new(),
            roots: Rc::default(),
            scratch: String::new(),
            context: Context::default(),
            copied_shapes: Targets::default(),
            linked: Linked::default(),
            cursor: Cursor::default(),
            running: None,
            young_tasks: Vec::new(),
            journal: Journal::default(),
            saved_journals: FxHashMap::default(),
            stop: None,
            suspended: false,
            native: Native::new(options.tier),
            watch: Watch::new(options.limits),
            patterns: Patterns::default(),
        });
        if vm.has_feedback() {
            vm.heap.packing = Packing::Allowed;
        }
        vm.link();
        vm
    }

    /// Takes over a program that extends the present one. No task may be running.
    pub fn load(&mut self, program: Arc<Program>) {
        self.discard_native_code();
        self.program = program;
        self.link();
    }

    /// Runs the module bodies that have not run yet.
    pub fn run_main(&mut self) -> Outcome<Value> {
        self.program.main.map_or(Ok(Value::NONE), |main| self.call(Value::function(main), &[]))
    }

    /// Runs a function as the main task, and gives its value or Failure. The caller flushes the host.
    #[inline]
    pub fn call(&mut self, callee: Value, arguments: &[Value]) -> Outcome<Value> {
        tasks::call(self, callee, arguments)
    }

    pub fn running(&self) -> Option<Task> {
        self.running
    }

    /// The bytecode of the program's own functions, and if asked that of the library's too.
    pub fn disassemble(&mut self, library: bool) -> Outcome<String> {
        let program = self.program.clone();
        let wanted =
            |id: &FuncId| library || matches!(program.functions[*id].role, Role::User | Role::TopLevel);
        let listing = |id| Ok(crate::bytecode::disassemble(&program, &*self.code(id)?));
        Ok(program.functions.keys().filter(wanted).map(listing).collect::<Outcome<Vec<_>>>()?.join("\n"))
    }

    /// `Int`, `Sequence`, and `struct` for any struct or enum value.
    pub fn kind_name(&self, value: Value) -> &str {
        if self.is_opaque(value) { self.program.class_name(value.class()) } else { value.kind().name() }
    }

    pub fn is_opaque(&self, value: Value) -> bool {
        value.as_struct().is_some_and(|instance| instance.is_opaque())
    }

    /// The mismatch fault that names a value's kind.
    #[cold]
    pub fn mismatch(&self, expected: &str, found: Value) -> Stop {
        Stop::mismatch(expected, self.kind_name(found))
    }

    #[inline(always)]
    pub(crate) fn value_or_stopped(&mut self, outcome: Outcome<Value>) -> Value {
        match outcome {
            Ok(value) => value,
            Err(Stop::Suspend) => {
                self.suspended = true;
                Value::STOPPED
            }
            Err(stop) => self.stopped(stop),
        }
    }

    #[cold]
    pub(crate) fn stopped(&mut self, stop: Stop) -> Value {
        self.stop = Some(stop);
        Value::STOPPED
    }

    /// A safe point: every live value is in a root, a frame or the hands of native code.
    #[inline(always)]
    pub fn collect_if_due(&mut self) {
        if self.heap.is_due() {
            self.collect(self.heap.wants_major());
            self.enforce_memory_limit();
        }
    }

    #[cold]
    pub(crate) fn collect(&mut self, major: bool) {
        self.save_stack_extent();
        let Vm { heap, roots, tasks, linked, running, young_tasks, journal, saved_journals, native, .. } =
            self;
        running.inspect(|task| heap.remember(task.value().header()));
        heap.collect(major, native.stack_base, |marker| {
            linked.mark(marker);
            roots.borrow().iter().for_each(|(_, value)| marker.mark(*value));
            marker.mark(native.raised);
            running.inspect(|task| marker.mark(task.value()));
            let unfinished = young_tasks.drain(..).filter(|task| !task.frames().stack.is_null());
            unfinished.for_each(|task| marker.mark(task.value()));
            saved_journals.values().chain([&*journal]).for_each(|journal| journal.mark(marker));
            tasks.mark_roots(marker);
        });
        running.inspect(|task| heap.remember(task.value().header()));
    }
}
