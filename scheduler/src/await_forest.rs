//! Finds the end of a chain of awaits in amortised logarithmic time.
//!
//! Each task awaits at most one other, so awaits form a forest, whose roots are the ends of the
//! chains. It is kept as a link-cut tree (Sleator and Tarjan): the forest is split into paths, and
//! each path is a splay tree with the tasks nearer the root on the left. Until somebody awaits a
//! task that is itself awaiting, every path is one task, and linking or cutting is one store.

use crate::arena::Id;
use crate::tasks::{Scheduler, State, TaskId};

const LEFT: usize = 0;
const RIGHT: usize = 1;

/// The children of each task in its splay tree. Most programs never give one any, so they are kept
/// apart from the tasks.
#[derive(Default)]
pub(crate) struct Children(Vec<[TaskId; 2]>);

impl Children {
    #[inline(always)]
    fn of(&self, task: TaskId) -> [TaskId; 2] {
        self.0.get(task.index()).copied().unwrap_or([TaskId::NONE; 2])
    }

    /// Gives the child that was there.
    fn replace(&mut self, task: TaskId, side: usize, child: TaskId) -> TaskId {
        if task.index() >= self.0.len() {
            self.0.resize(task.index() + 1, [TaskId::NONE; 2]);
        }
        std::mem::replace(&mut self.0[task.index()][side], child)
    }
}

impl<P: Copy> Scheduler<P> {
    /// The first task that is not in an `await`, going from `task` to what it awaits.
    #[inline(always)]
    pub(crate) fn end_of_chain(&mut self, task: TaskId) -> TaskId {
        if matches!(self.tasks[task].state, State::Awaiting(_)) { self.find_root(task) } else { task }
    }

    /// Records that `task`, which awaited nothing, awaits `target`.
    #[inline(always)]
    pub(crate) fn link(&mut self, task: TaskId, target: TaskId) {
        if self.tasks[task].up != TaskId::NONE {
            self.splay(task);
        }
        self.tasks[task].up = target;
    }

    /// Records that `task` no longer awaits anything.
    #[inline(always)]
    pub(crate) fn cut(&mut self, task: TaskId) {
        if self.side_of(task).is_some() {
            self.splay(task);
        }
        let up = std::mem::replace(&mut self.tasks[task].up, TaskId::NONE);
        if self.children.of(task)[LEFT] != TaskId::NONE {
            let nearer = self.children.replace(task, LEFT, TaskId::NONE);
            self.tasks[nearer].up = up;
        }
    }

    #[inline(never)]
    fn find_root(&mut self, task: TaskId) -> TaskId {
        // Join the paths from `task` to the root into one, and take its leftmost task.
        let (mut top, mut above) = (TaskId::NONE, task);
        while above != TaskId::NONE {
            self.splay(above);
            self.children.replace(above, RIGHT, top);
            (top, above) = (above, self.tasks[above].up);
        }
        while self.children.of(top)[LEFT] != TaskId::NONE {
            top = self.children.of(top)[LEFT];
        }
        self.splay(task);
        self.splay(top);
        top
    }

    /// Which child of its parent a task is, unless it is the top of its splay tree.
    #[inline(always)]
    fn side_of(&self, task: TaskId) -> Option<usize> {
        self.children.of(self.tasks[task].up).iter().position(|child| *child == task)
    }

    #[inline(never)]
    fn splay(&mut self, task: TaskId) {
        while let Some(side) = self.side_of(task) {
            let parent = self.tasks[task].up;
            if let Some(parent_side) = self.side_of(parent) {
                self.rotate_up(if side == parent_side { parent } else { task });
            }
            self.rotate_up(task);
        }
    }

    fn rotate_up(&mut self, task: TaskId) {
        let side = self.side_of(task).expect("only a child is rotated");
        let parent = self.tasks[task].up;
        let above = self.tasks[parent].up;
        if let Some(parent_side) = self.side_of(parent) {
            self.children.replace(above, parent_side, task);
        }
        let inner = self.children.replace(task, 1 - side, parent);
        if inner != TaskId::NONE {
            self.tasks[inner].up = parent;
        }
        self.children.replace(parent, side, inner);
        self.tasks[parent].up = task;
        self.tasks[task].up = above;
    }
}
