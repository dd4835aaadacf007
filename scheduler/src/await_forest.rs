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

#[derive(Clone, Copy)]
pub(crate) struct Branches {
    /// The parent in the splay tree or, at its top, the task that the whole path hangs from.
    up: TaskId,
    children: [TaskId; 2],
}

impl Branches {
    pub const NONE: Self = Self { up: TaskId::NONE, children: [TaskId::NONE; 2] };
}

impl<P: Copy> Scheduler<P> {
    /// The first task that is not in an `await`, going from `task` to what it awaits.
    #[inline]
    pub(crate) fn end_of_chain(&mut self, task: TaskId) -> TaskId {
        if matches!(self.tasks[task].state, State::Awaiting(_)) { self.find_root(task) } else { task }
    }

    /// Records that `task`, which awaited nothing, awaits `target`.
    #[inline]
    pub(crate) fn link(&mut self, task: TaskId, target: TaskId) {
        if self.tasks[task].branches.up != TaskId::NONE {
            self.splay(task);
        }
        self.tasks[task].branches.up = target;
    }

    /// Records that `task` no longer awaits anything.
    #[inline]
    pub(crate) fn cut(&mut self, task: TaskId) {
        if self.side_of(task).is_some() {
            self.splay(task);
        }
        let branches = &mut self.tasks[task].branches;
        let up = std::mem::replace(&mut branches.up, TaskId::NONE);
        let nearer = std::mem::replace(&mut branches.children[LEFT], TaskId::NONE);
        if nearer != TaskId::NONE {
            self.tasks[nearer].branches.up = up;
        }
    }

    #[inline(never)]
    fn find_root(&mut self, task: TaskId) -> TaskId {
        // Join the paths from `task` to the root into one, and take its leftmost task.
        let (mut top, mut above) = (TaskId::NONE, task);
        while above != TaskId::NONE {
            self.splay(above);
            let branches = &mut self.tasks[above].branches;
            branches.children[RIGHT] = top;
            (top, above) = (above, branches.up);
        }
        while self.tasks[top].branches.children[LEFT] != TaskId::NONE {
            top = self.tasks[top].branches.children[LEFT];
        }
        self.splay(task);
        self.splay(top);
        top
    }

    /// Which child of its parent a task is, unless it is the top of its splay tree.
    #[inline]
    fn side_of(&self, task: TaskId) -> Option<usize> {
        let up = self.tasks[task].branches.up;
        if up == TaskId::NONE {
            return None;
        }
        self.tasks[up].branches.children.iter().position(|child| *child == task)
    }

    #[inline(never)]
    fn splay(&mut self, task: TaskId) {
        while let Some(side) = self.side_of(task) {
            let parent = self.tasks[task].branches.up;
            if let Some(parent_side) = self.side_of(parent) {
                self.rotate_up(if side == parent_side { parent } else { task });
            }
            self.rotate_up(task);
        }
    }

    fn rotate_up(&mut self, task: TaskId) {
        let side = self.side_of(task).expect("only a child is rotated");
        let parent = self.tasks[task].branches.up;
        let above = self.tasks[parent].branches.up;
        if let Some(parent_side) = self.side_of(parent) {
            self.tasks[above].branches.children[parent_side] = task;
        }
        let inner = std::mem::replace(&mut self.tasks[task].branches.children[1 - side], parent);
        if inner != TaskId::NONE {
            self.tasks[inner].branches.up = parent;
        }
        self.tasks[parent].branches.children[side] = inner;
        self.tasks[parent].branches.up = task;
        self.tasks[task].branches.up = above;
    }
}
