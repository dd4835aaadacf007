//! The growing types of variables, fields and elements, and which instances depend on each.
//!
//! Containers that can meet in one place share their [`Contents`], as in Steensgaard's analysis. So
//! all the Lists that an expression can give store their elements in the same way.

use std::collections::BTreeSet;

use cranelift_entity::{PrimaryMap, entity_impl};

use super::ty::BOUNDED;
use super::{InstanceId, Ty};

/// Somewhere that values are kept.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cell(u32);
entity_impl!(Cell, "cell");

/// What a family of containers holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Contents(u32);
entity_impl!(Contents, "contents");

#[derive(Default)]
struct CellData {
    ty: Ty,
    readers: BTreeSet<InstanceId>,
}

#[derive(Clone, Copy)]
pub struct Family {
    merged_into: Option<Contents>,
    /// Elements, Dict values and the outcomes of Tasks.
    pub items: Cell,
    /// Dict keys and Set members.
    pub keys: Cell,
    /// One of its Lists may have lost an element from the front.
    pub shifted: bool,
    /// The runtime makes some of its Lists out of the emitter's sight, so none holds bare Floats.
    pub foreign: bool,
}

#[derive(Default)]
pub struct Store {
    cells: PrimaryMap<Cell, CellData>,
    families: PrimaryMap<Contents, Family>,
    /// Families that have been merged, and whose cells have yet to be.
    merges: Vec<(Cell, Cell)>,
    /// The instances that read something which has since grown.
    pub stale: BTreeSet<InstanceId>,
}

impl Store {
    pub fn new_cell(&mut self) -> Cell {
        self.cells.push(CellData::default())
    }

    pub fn new_contents(&mut self) -> Contents {
        let (items, keys) = (self.new_cell(), self.new_cell());
        self.families.push(Family { merged_into: None, items, keys, shifted: false, foreign: false })
    }

    pub fn peek(&self, cell: Cell) -> &Ty {
        &self.cells[cell].ty
    }

    pub fn read(&mut self, cell: Cell, reader: InstanceId) -> Ty {
        self.cells[cell].readers.insert(reader);
        self.cells[cell].ty.clone()
    }

    /// Adds values to a cell that may be part of a cycle.
    pub fn write(&mut self, cell: Cell, ty: &Ty) {
        self.grow(cell, ty, true);
        self.finish_merges();
    }

    /// Adds values to a cell that cannot feed itself except through another.
    pub fn write_exactly(&mut self, cell: Cell, ty: &Ty) {
        self.grow(cell, ty, false);
        self.finish_merges();
    }

    pub fn join(&mut self, a: &Ty, b: &Ty) -> Ty {
        self.merge(a.contents, b.contents);
        self.finish_merges();
        a.union(b)
    }

    pub fn family(&self, contents: Contents) -> Family {
        self.families[self.root(contents)]
    }

    pub fn family_mut(&mut self, contents: Contents) -> &mut Family {
        let root = self.root(contents);
        &mut self.families[root]
    }

    pub fn root(&self, mut contents: Contents) -> Contents {
        while let Some(parent) = self.families[contents].merged_into {
            contents = parent;
        }
        contents
    }

    fn grow(&mut self, cell: Cell, ty: &Ty, widen: bool) {
        self.merge(self.cells[cell].ty.contents, ty.contents);
        let data = &mut self.cells[cell];
        let mut grown = data.ty.union(ty);
        if grown != data.ty {
            if widen && data.ty.bits & BOUNDED != 0 {
                grown.ints = grown.ints.widened(data.ty.ints);
            }
            data.ty = grown;
            self.stale.extend(std::mem::take(&mut data.readers));
        }
    }

    fn merge(&mut self, a: Option<Contents>, b: Option<Contents>) {
        let (Some(a), Some(b)) = (a, b) else { return };
        let (a, b) = (self.root(a), self.root(b));
        if a == b {
            return;
        }
        // The older family survives, which keeps the chains to it short.
        let (kept, dropped) = (a.min(b), self.families[a.max(b)]);
        self.families[a.max(b)].merged_into = Some(kept);
        let kept = &mut self.families[kept];
        kept.shifted |= dropped.shifted;
        kept.foreign |= dropped.foreign;
        self.merges.extend([(kept.items, dropped.items), (kept.keys, dropped.keys)]);
    }

    /// Takes merges in the order they arose: a cell receives all that it will before it is emptied.
    fn finish_merges(&mut self) {
        let mut next = 0;
        while let Some(&(kept, dropped)) = self.merges.get(next) {
            let dropped = std::mem::take(&mut self.cells[dropped]);
            self.stale.extend(dropped.readers);
            self.grow(kept, &dropped.ty, true);
            next += 1;
        }
        self.merges.clear();
    }
}
