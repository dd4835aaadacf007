//! Records addressed by small ids, and the doubly linked lists that run through them.
//!
//! A record is in at most one list at a time. Freed records are reused last in, first out, so a
//! program that keeps few tasks alive keeps touching the same cache lines.

use std::ops::{Index, IndexMut};

/// The position of a record in an [`Arena`].
pub(crate) trait Id: Copy + Eq {
    /// Names no record. Cheaper than an `Option`, since an index needs no decoding.
    const NONE: Self;
    fn new(index: u32) -> Self;
    fn index(self) -> usize;
}

macro_rules! id {
    ($(#[$doc:meta])* $visibility:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(pub u32);

        impl $crate::arena::Id for $name {
            const NONE: Self = Self(u32::MAX);

            #[inline(always)]
            fn new(index: u32) -> Self {
                Self(index)
            }

            #[inline(always)]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use id;

/// The two ends of a list of records.
#[derive(Clone, Copy)]
pub(crate) struct List<I> {
    first: I,
    last: I,
}

impl<I: Id> List<I> {
    pub const EMPTY: Self = Self { first: I::NONE, last: I::NONE };

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.first == I::NONE
    }

    #[inline(always)]
    pub fn first(self) -> Option<I> {
        (!self.is_empty()).then_some(self.first)
    }

    #[inline(always)]
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::EMPTY)
    }
}

struct Node<I, T> {
    /// Left stale in the first record of a list, so that popping touches one record only.
    previous: I,
    next: I,
    record: T,
}

pub(crate) struct Arena<I, T> {
    nodes: Vec<Node<I, T>>,
    /// The freed records, chained through `next`.
    free: I,
}

impl<I: Id, T> Arena<I, T> {
    pub fn new() -> Self {
        Self { nodes: Vec::new(), free: I::NONE }
    }

    /// The record is made in place, since copying one that was just written stalls the processor.
    #[inline(always)]
    pub fn insert(&mut self, record: impl FnOnce() -> T) -> I {
        let id = self.free;
        match self.nodes.get_mut(id.index()) {
            Some(node) => {
                self.free = node.next;
                node.record = record();
                id
            }
            None => self.grow(record()),
        }
    }

    #[cold]
    fn grow(&mut self, record: T) -> I {
        let index = u32::try_from(self.nodes.len() + 1).expect("memory runs out before ids do") - 1;
        self.nodes.push(Node { previous: I::NONE, next: I::NONE, record });
        I::new(index)
    }

    /// Makes the place of a record, which must be in no list, available again.
    #[inline(always)]
    pub fn free(&mut self, id: I) {
        self.nodes[id.index()].next = self.free;
        self.free = id;
    }

    /// Every record, the freed ones included.
    pub fn records(&self) -> impl Iterator<Item = &T> {
        self.nodes.iter().map(|node| &node.record)
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Where a record is. It reads nothing.
    #[inline(always)]
    pub fn address(&self, id: I) -> *const u8 {
        self.nodes.as_ptr().wrapping_add(id.index()).cast()
    }

    pub fn members(&self, list: List<I>) -> impl Iterator<Item = I> {
        std::iter::successors(list.first(), |id| self.after(*id))
    }

    #[inline(always)]
    pub fn after(&self, id: I) -> Option<I> {
        let next = self.nodes[id.index()].next;
        (next != I::NONE).then_some(next)
    }

    #[inline(always)]
    pub fn push_back(&mut self, list: &mut List<I>, id: I) {
        let node = &mut self.nodes[id.index()];
        node.next = I::NONE;
        node.previous = list.last;
        match self.nodes.get_mut(list.last.index()) {
            Some(last) => last.next = id,
            None => list.first = id,
        }
        list.last = id;
    }

    #[inline(always)]
    pub fn push_front(&mut self, list: &mut List<I>, id: I) {
        self.nodes[id.index()].next = list.first;
        match self.nodes.get_mut(list.first.index()) {
            Some(first) => first.previous = id,
            None => list.last = id,
        }
        list.first = id;
    }

    #[inline(always)]
    pub fn pop_front(&mut self, list: &mut List<I>) -> Option<I> {
        let id = list.first;
        list.first = self.nodes.get(id.index())?.next;
        if list.is_empty() {
            list.last = I::NONE;
        }
        Some(id)
    }

    #[inline(always)]
    pub fn remove(&mut self, list: &mut List<I>, id: I) {
        if list.first == id {
            self.pop_front(list);
            return;
        }
        let Node { previous, next, .. } = self.nodes[id.index()];
        self.nodes[previous.index()].next = next;
        match self.nodes.get_mut(next.index()) {
            Some(following) => following.previous = previous,
            None => list.last = previous,
        }
    }

    #[inline(always)]
    pub fn move_to_front(&mut self, list: &mut List<I>, id: I) {
        if list.first != id {
            self.remove(list, id);
            self.push_front(list, id);
        }
    }
}

impl<I: Id, T> Index<I> for Arena<I, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: I) -> &T {
        &self.nodes[id.index()].record
    }
}

impl<I: Id, T> IndexMut<I> for Arena<I, T> {
    #[inline(always)]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.nodes[id.index()].record
    }
}
