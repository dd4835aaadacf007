//! Keeps the journal's newest records out of the journal.
//!
//! A path carries the old values that it has replaced. A commit or a raise on that path settles them in
//! registers. They are handed to the `Vm` only by an exit, or where the path can no longer follow them.

use aipo_vm::Value;
use aipo_vm::bytecode::Target;
use aipo_vm::interpreter::Context;
use aipo_vm::kinds::Kinds;
use aipo_vm::value::Shape;

use super::{Builder, Path};
use crate::ir::{Args, Comparison, Effects, Graph, Id, IntOp, Location, Op, Repr, Width};

const MOST_RECORDS: usize = 12;

/// A depth is what the inlined calls so far have added to the context.
#[derive(Clone, Copy, PartialEq)]
struct Record {
    instance: Id,
    shape: Shape,
    index: u32,
    old: Id,
    depth: u32,
}

/// An activation that has records here has none in the `Vm`. Two may turn out to be of one field.
#[derive(Clone, Default)]
pub(super) struct Journal {
    records: Vec<Record>,
    /// No deeper activation has records in the `Vm`.
    deepest_stored: Option<u32>,
}

impl Journal {
    pub fn agrees_with(&self, other: &Journal) -> bool {
        self.records == other.records
    }

    /// For journals that agree.
    pub fn merge(&mut self, other: &Journal) {
        self.deepest_stored = self.deepest_stored.max(other.deepest_stored);
    }

    pub fn return_to(&mut self, depth: u32) {
        self.deepest_stored = self.deepest_stored.map(|deepest| deepest.min(depth));
    }

    /// What an exit must record.
    pub fn writes(&self) -> Vec<(Location, Args)> {
        let write = |&Record { instance, index, old, depth, .. }| {
            (Location::Journal { index, depth }, [instance, old][..].into())
        };
        self.records.iter().map(write).collect()
    }
}

impl Builder<'_> {
    fn depth(&self) -> u32 {
        self.scope.context.added
    }

    fn own_records(&self) -> &[Record] {
        let records = &self.journal.records;
        &records[records.partition_point(|record| record.depth < self.depth())..]
    }

    /// Whether the path knows all of this activation's journal.
    pub(super) fn follows_journal(&self) -> bool {
        !self.own_records().is_empty() || self.journal.deepest_stored < Some(self.depth())
    }

    pub(super) fn can_record(&self) -> bool {
        self.journal.records.len() < MOST_RECORDS
    }

    /// From here on this activation may have records in the `Vm`.
    pub(super) fn forget_journal(&mut self) {
        self.store_journal();
        self.journal.deepest_stored = Some(self.depth());
    }

    pub(super) fn store_journal(&mut self) {
        for Record { instance, index, old, depth, .. } in std::mem::take(&mut self.journal.records) {
            let context = self.int_with(IntOp::Add, Graph::CONTEXT, depth.into());
            let args = [instance, self.int_word(index), old, self.boxed(context)];
            self.call_helper("record", Effects::NONE, Kinds::NONE, &args);
            (self.journal.deepest_stored, self.checkpoint) =
                (self.journal.deepest_stored.max(Some(depth)), None);
        }
    }

    fn has_none_stored(&mut self) -> Id {
        let owner = self.load(Location::Runtime(self.addresses.journal_owner, Width::Half), &[]);
        let context = self.scope_context();
        let depth = self.int_with(IntOp::ShiftRight, context, Context::DEPTH_STEP.ilog2().into());
        self.compare(Comparison::LessEqual, owner, depth)
    }

    pub(super) fn branch_on_journal(&mut self, unjournaled: Target) -> Path {
        let is_empty = if self.follows_journal() {
            self.graph.flag(self.own_records().is_empty())
        } else {
            self.has_none_stored()
        };
        self.branch(is_empty, (true, unjournaled))
    }

    /// To be called last before the field is assigned.
    pub(super) fn record(&mut self, instance: Id, shape: Shape, index: u32) -> Path {
        if !self.follows_journal() {
            let is_empty = self.has_none_stored();
            self.require(is_empty, true)?;
        }
        let is_known = |other: &Record| {
            self.graph.root(other.instance) == self.graph.root(instance) && other.index == index
        };
        if self.own_records().iter().any(is_known) {
            return Ok(());
        }
        let (old, depth) = (self.read_field(instance, shape, index), self.depth());
        self.journal.records.push(Record { instance, shape, index, old, depth });
        Ok(())
    }

    /// Empties a journal that the path follows, and first restores its fields if it `rolls_back`.
    pub(super) fn end_journal(&mut self, rolls_back: bool) {
        let kept = self.journal.records.len() - self.own_records().len();
        for Record { instance, shape, index, old, .. } in
            self.journal.records.split_off(kept).into_iter().rev()
        {
            if rolls_back {
                self.add(Op::Store(Location::Field { shape: shape.0, index }), &[instance, old]);
            }
        }
        self.checkpoint = None;
    }

    /// What a primitive gives for a journal that the path follows.
    pub(super) fn journal_primitive(&mut self, name: &str, args: &[Id]) -> Option<Id> {
        if !name.starts_with("journal") || !self.follows_journal() {
            return None;
        }
        let mut instances: Vec<Id> = Vec::new();
        for record in self.own_records() {
            if instances.iter().all(|earlier| self.graph.root(*earlier) != self.graph.root(record.instance)) {
                instances.push(record.instance);
            }
        }
        let none = self.graph.word(Value::NONE);
        let position = args.first().and_then(|position| self.graph.as_word(*position)?.as_int());
        match (name, position, &instances[..]) {
            ("journal_clear" | "journal_rollback", ..) => {
                self.end_journal(name == "journal_rollback");
                Some(none)
            }
            (_, Some(1), &[first, second]) => {
                let same = self.add(Op::Same, &[first, second]);
                Some(self.add(Op::Select(Repr::Word), &[same, none, second]))
            }
            (_, Some(position), [] | [_] | [_, _]) => {
                Some(instances.get(position as usize).copied().unwrap_or(none))
            }
            // More are checked in a loop.
            _ => {
                self.store_journal();
                None
            }
        }
    }
}
