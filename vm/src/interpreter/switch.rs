//! Starting, resuming and abandoning tasks.

use aipo_compiler::hir::FuncId;

use super::{Context, Cursor, FRAME_HEADER, Flow, Frame};
use crate::bytecode::{Mode, Op, Site};
use crate::fault::{Outcome, Stop};
use crate::native::NativeCode;
use crate::object::Task;
use crate::value::Value;
use crate::vm::Vm;

fn has_started(task: Task) -> bool {
    task.next_site().result_before.is_some()
}

impl Vm {
    /// Makes a task that will run a function's body, `async` or not. It is not queued.
    pub fn start_task(&mut self, callee: Value, arguments: &[Value]) -> Outcome<Task> {
        let (function, values) = self.bind(callee, None, arguments, &[])?;
        self.new_task(function, &values)
    }

    /// What calling an `async fn` does. `values` are the first registers of its frame.
    #[inline(always)]
    pub(crate) fn spawn(&mut self, function: FuncId, values: &[Value]) -> Outcome<Value> {
        let task = self.new_task(function, values)?;
        crate::tasks::schedule(self, task)?;
        Ok(task.value())
    }

    #[inline(always)]
    fn new_task(&mut self, function: FuncId, values: &[Value]) -> Outcome<Task> {
        self.generate_once(function)?;
        let task = self.heap.task();
        self.open_first_frame(task, function, values);
        self.young_tasks.push(task);
        Ok(task)
    }

    /// Gives a task that has ended a new call to run. If that fails, the task is unchanged.
    #[inline]
    pub(crate) fn restart_task(&mut self, task: Task, callee: Value, arguments: &[Value]) -> Outcome<()> {
        let unbound = callee.as_function().filter(|function| function.receiver().is_none());
        let exact = unbound.map(|function| function.id()).filter(|&function| {
            let routine = self.routine(function);
            routine.takes_plainly(arguments.len()) && routine.params as usize == arguments.len()
        });
        let bound;
        let (function, values) = match exact {
            Some(function) => (function, arguments),
            None => {
                bound = self.bind(callee, None, arguments, &[])?;
                (bound.0, &bound.1[..])
            }
        };
        self.generate_once(function)?;
        let frame = self.open_first_frame(task, function, values);
        self.heap.remember(task.value().header());
        if exact.is_some() {
            frame.store(values.len(), callee);
        }
        Ok(())
    }

    #[inline(always)]
    fn open_first_frame(&mut self, task: Task, function: FuncId, values: &[Value]) -> Frame {
        let routine = self.routine(function);
        let (top, context) = (FRAME_HEADER as u32 + routine.frame_size, Context(routine.depth_step));
        let start = routine.code.as_ref().map_or(std::ptr::null(), |code| code.sites.as_ptr());
        task.new_stack(&mut self.heap, top as usize);
        let frames = task.frames();
        (frames.base, frames.top, frames.next) = (FRAME_HEADER as u32, top, start);
        let frame = Frame(frames.stack.wrapping_add(FRAME_HEADER));
        frame.open(std::ptr::null(), function, context);
        // For so few values a loop is faster than the call of `memcpy` that it would become.
        for (register, value) in values.iter().enumerate() {
            frame.store(register, std::hint::black_box(*value));
        }
        frame
    }

    /// Where a task that is not running stands, unless it has ended.
    #[inline(always)]
    pub(crate) fn saved_cursor(&self, task: Task) -> Option<Cursor> {
        let frames = task.frames();
        (!frames.stack.is_null()).then(|| {
            let frame = Frame(frames.stack.wrapping_add(frames.base as usize));
            Cursor { op: (task.next_site().op as *const Op).wrapping_sub(has_started(task).into()), frame }
        })
    }

    /// The function that an unfinished task was started with.
    pub fn task_function(&self, task: Task) -> Option<FuncId> {
        let stack = task.frames().stack;
        (!stack.is_null()).then(|| Frame(stack.wrapping_add(FRAME_HEADER)).function())
    }

    /// As [`resume`](Self::resume), but a [`Stop`] comes in and goes out as [`Value::STOPPED`]. From
    /// native code to native code, a switch is no more than this.
    #[inline(always)]
    pub(crate) fn take_turn(&mut self, task: Task, input: Value) -> Value {
        let site = task.next_site();
        let Some(code) = self.native_continuation(task, site, input) else {
            return self.take_general_turn(task, input);
        };
        self.running = Some(task);
        self.heap.remember(task.value().header());
        let result = self.call_native(code);
        if result == Value::STOPPED {
            if !self.journal.is_empty() || !self.suspended_in_place() {
                return self.go_on_after_native(task, result);
            }
            let moved = (self.cursor.op as isize - site.op as isize) / size_of::<Op>() as isize;
            task.frames().next = task.frames().next.wrapping_offset(moved + 1);
        } else if result == Value::RAISED || task.frames().base != FRAME_HEADER as u32 {
            return self.go_on_after_native(task, result);
        } else {
            task.frames().stack = std::ptr::null_mut();
        }
        self.running = None;
        result
    }

    /// If native code can take a task on from where it stands, gives the task its input and moves the
    /// cursor there.
    #[inline(always)]
    fn native_continuation(&mut self, task: Task, site: &Site, input: Value) -> Option<NativeCode> {
        let native = site.entry.get()?;
        let frame = Frame(task.frames().stack.wrapping_add(task.frames().base as usize));
        if let Some(result) = site.result_before {
            if input == Value::STOPPED || input.is_failure() || !self.saved_journals.is_empty() {
                return None;
            }
            frame.set(result, input);
            self.native.counters.resumes += 1;
            self.native.counters.native_resumes += 1;
        }
        self.cursor = Cursor { op: site.op as *const Op, frame };
        Some(native)
    }

    #[inline(never)]
    fn take_general_turn(&mut self, task: Task, input: Value) -> Value {
        let input = if input == Value::STOPPED { Err(self.take_stop()) } else { Ok(input) };
        let outcome = self.resume(task, input);
        self.value_or_stopped(outcome)
    }

    #[inline(never)]
    fn go_on_after_native(&mut self, task: Task, result: Value) -> Value {
        let outcome = self.after_native(result).and_then(|flow| self.run_from(flow));
        let outcome = self.leave_task(task, outcome);
        self.value_or_stopped(outcome)
    }

    /// Runs an unfinished task until it waits, which is [`Stop::Suspend`], or ends. `input` is the
    /// result of the primitive that it waits in; a task that has not started ignores a value.
    #[inline(always)]
    pub fn resume(&mut self, task: Task, input: Outcome<Value>) -> Outcome<Value> {
        self.cursor = self.saved_cursor(task).expect("the task is unfinished");
        self.running = Some(task);
        self.heap.remember(task.value().header());
        if !self.saved_journals.is_empty() {
            self.journal = self.saved_journals.remove(&task).unwrap_or_default();
        }
        let outcome = input.and_then(|value| {
            let started = has_started(task);
            self.native.counters.resumes += u64::from(started);
            self.native.is_resuming = started;
            self.run_from(if started { Flow::Give(value) } else { self.start() })
        });
        self.leave_task(task, outcome)
    }

    #[inline(always)]
    fn run_from(&mut self, flow: Flow) -> Outcome<Value> {
        let result = self.follow(flow, self.is_profiling());
        self.native.is_resuming = false;
        result?.map_or_else(|| self.interpret(), Ok)
    }

    #[inline(always)]
    fn leave_task(&mut self, task: Task, mut outcome: Outcome<Value>) -> Outcome<Value> {
        match &mut outcome {
            Ok(_) => task.frames().stack = std::ptr::null_mut(),
            Err(Stop::Suspend) => self.save(task),
            Err(stop) => self.stop_for_good(task, stop),
        }
        self.running = None;
        outcome
    }

    #[inline(always)]
    fn save(&mut self, task: Task) {
        while self.cursor.op().instr.call_site().is_some_and(|site| site.mode.has(Mode::TAIL))
            && let Some((caller, _)) = self.cursor.frame.caller()
        {
            self.cursor = caller;
        }
        self.save_stack_extent();
        let code = self.code_of(self.cursor.frame);
        task.frames().next = &raw const code.sites[code.pc_of(self.cursor.op) + 1];
        if !self.journal.is_empty() {
            self.saved_journals.insert(task, std::mem::take(&mut self.journal));
        }
    }

    #[cold]
    fn stop_for_good(&mut self, task: Task, stop: &mut Stop) {
        if let Stop::Fault(fault) = stop {
            self.locate(fault);
        }
        self.release_locks(self.cursor);
        self.journal = Default::default();
        task.frames().stack = std::ptr::null_mut();
    }

    /// Ends a task that is not running. It releases its locks, and undoes nothing.
    pub fn abandon(&mut self, task: Task) {
        if let Some(cursor) = self.saved_cursor(task) {
            if has_started(task) {
                self.release_locks(cursor);
            }
            self.saved_journals.remove(&task);
            task.frames().stack = std::ptr::null_mut();
        }
    }

    fn release_locks(&self, innermost: Cursor) {
        for (frame, place) in self.places(innermost) {
            let code = self.code_of(frame);
            let outer = |pad: &crate::bytecode::Pad| pad.outer.map(|index| code.pads[index as usize]);
            let pads = std::iter::successors(code.pad_at(place.pc), outer);
            pads.filter_map(|pad| pad.lock).for_each(|register| frame.get(register).unlock());
        }
    }
}
