//! Tasks. A task is its saved frames, in a buffer that grows as it calls deeper.

use super::{Buffer, handle};
use crate::bytecode::Site;
use crate::heap::{Header, Heap, Marker};
use crate::tasks::TaskState;
use crate::value::{Tag, Value};

#[repr(C)]
pub struct TaskCell {
    /// Its `id` is the capacity of the stack.
    pub header: Header,
    pub frames: Frames,
    /// Absent until the scheduler's driver sets it.
    pub outcome: Value,
    pub state: TaskState,
}

/// A task's stack, and where it stopped. Positions count values from the start.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Frames {
    /// Null once the task can run no more.
    pub stack: *mut Value,
    /// The instruction that the innermost frame goes on at: its first, or the one after a call.
    pub next: *const Site,
    /// The first register of the innermost frame.
    pub base: u32,
    /// The end of the innermost frame's registers.
    pub top: u32,
}

handle!(Task, as_task, |value| value.has_tag(Tag::TASK));

impl Heap {
    /// A task without frames, such as one that a host completes.
    #[inline]
    pub fn task(&mut self) -> Task {
        let header = Header::new(Tag::TASK, 0, 0);
        let cell = self.allocate(header, size_of::<TaskCell>());
        let frames = Frames { stack: std::ptr::null_mut(), next: std::ptr::null(), base: 0, top: 0 };
        let task = TaskCell { header, frames, outcome: Value::ABSENT, state: TaskState::default() };
        // SAFETY: the cell has that size.
        unsafe { cell.cast::<TaskCell>().write(task) };
        Task(Value::object(Tag::TASK, cell))
    }
}

impl Task {
    #[inline(always)]
    fn cell<'a>(self) -> &'a mut TaskCell {
        // SAFETY: the tag gives the layout, and no reference is kept across another use.
        unsafe { &mut *self.0.header().cast() }
    }

    #[inline(always)]
    pub fn state(self) -> TaskState {
        self.cell().state
    }

    #[inline(always)]
    pub fn update<T>(self, change: impl FnOnce(&mut TaskState) -> T) -> T {
        let mut state = self.state();
        let result = change(&mut state);
        self.cell().state = state;
        result
    }

    /// The one value that a task holds for the scheduler's driver.
    #[inline(always)]
    pub fn outcome(self) -> Value {
        self.cell().outcome
    }

    #[inline(always)]
    pub fn set_outcome(self, heap: &mut Heap, outcome: Value) {
        self.cell().outcome = outcome;
        heap.remember(self.0.header());
    }

    #[inline(always)]
    pub(crate) fn frames<'a>(self) -> &'a mut Frames {
        &mut self.cell().frames
    }

    /// How many values its stack has room for.
    #[inline(always)]
    pub(crate) fn capacity(self) -> usize {
        self.cell().header.id as usize
    }

    /// Where an unfinished task goes on.
    #[inline(always)]
    pub(crate) fn next_site<'a>(self) -> &'a Site {
        assert!(!self.frames().stack.is_null(), "the task is unfinished");
        // SAFETY: a task with a stack has a site, and bytecode lives as long as the `Vm`.
        unsafe { &*self.frames().next }
    }

    /// Moves the frames to a stack of at least `capacity` values.
    #[inline]
    pub(crate) fn grow_stack(self, heap: &mut Heap, capacity: usize) {
        let (old, count) = (self.frames().stack, self.capacity());
        self.new_stack(heap, capacity);
        // SAFETY: the new buffer is larger than the old one.
        unsafe { std::ptr::copy_nonoverlapping(old, self.frames().stack, count) };
        heap.remember(self.0.header());
    }

    /// Gives it an empty stack. Unless the task is new, the caller has it remembered.
    #[inline(always)]
    pub(crate) fn new_stack(self, heap: &mut Heap, capacity: usize) {
        let (buffer, size) = Buffer::new(heap, capacity * size_of::<Value>());
        (self.frames().stack, self.cell().header.id) = (buffer.start(), (size / size_of::<Value>()) as u32);
    }

    /// Starts to bring the task into the cache.
    #[inline(always)]
    pub(crate) fn prefetch(self) {
        let cell = self.0.header().cast::<u8>();
        prefetch(cell);
        prefetch(cell.wrapping_add(size_of::<TaskCell>() - 1));
    }

    /// The same for the start of its innermost frame.
    #[inline(always)]
    pub(crate) fn prefetch_frame(self) {
        let frame = self.frames().stack.wrapping_add(self.frames().base as usize);
        prefetch(frame.wrapping_sub(1).cast());
        prefetch(frame.wrapping_add(6).cast());
    }
}

#[inline(always)]
pub(crate) fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every such processor has SSE, and a prefetch cannot fault.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// # Safety
/// The cell is a task.
pub(super) unsafe fn trace(cell: *mut Header, marker: &mut Marker) {
    let task = Task(Value::object(Tag::TASK, cell));
    marker.mark(task.outcome());
    let frames = *task.frames();
    if !frames.stack.is_null() {
        Buffer::holding(frames.stack).mark(marker);
        // SAFETY: `top` is within the stack. Registers may hold stale words, which the marker allows.
        let registers = unsafe { std::slice::from_raw_parts(frames.stack, frames.top as usize) };
        registers.iter().for_each(|register| marker.mark_register(*register));
    }
}
