//! Which values are in registers, and which must be loaded from their slots.
//!
//! A value is given up at a call or before a loop unless `placement` keeps it. Its slot is written only
//! once something turns out to need it, at its definition or wherever that is cheaper.

use cranelift_codegen::cursor::{Cursor, CursorPosition};
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, types};
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;

use super::{Lowering, type_of};
use crate::ir::{BlockId, Id};
use crate::placement::REGISTERS;

#[derive(Clone, Copy, PartialEq, Eq, Default)]
struct SaveId(u32);
entity_impl!(SaveId);

/// How to make sure that a value is in its slot.
enum Save {
    Store {
        value: clif::Value,
        block: clif::Block,
        after: Option<clif::Inst>,
        frequency: f32,
    },
    /// One for each way to a block.
    All(SmallVec<[SaveId; 2]>),
    Done,
}

#[derive(Clone, Copy, Default)]
pub struct Holding {
    register: Option<clif::Value>,
    save: SaveId,
}

#[derive(Default)]
pub struct Holdings {
    current: SecondaryMap<Id, Holding>,
    in_registers: Vec<Id>,
    saves: PrimaryMap<SaveId, Save>,
    slots: SecondaryMap<Id, Option<u32>>,
    pub slot_count: u32,
}

/// A way into a block.
#[derive(Clone)]
pub struct Arrival {
    /// Those of the block's live values.
    holdings: Vec<Holding>,
    frequency: f32,
    /// The block that is still to jump there, and the arguments.
    open: Option<(clif::Block, Vec<BlockArg>)>,
}

impl Lowering<'_> {
    fn save_here(&mut self, value: clif::Value) -> SaveId {
        let block = self.code.current_block().expect("a block is being filled");
        let after = self.code.func.layout.last_inst(block);
        self.holdings.saves.push(Save::Store { value, block, after, frequency: self.frequency })
    }

    pub(super) fn define(&mut self, id: Id, value: clif::Value) {
        let save = self.save_here(value);
        self.hold(id, Holding { register: Some(value), save });
    }

    pub(super) fn hold(&mut self, id: Id, holding: Holding) {
        self.holdings.current[id] = holding;
        self.holdings.in_registers.extend(holding.register.map(|_| id));
    }

    pub(super) fn holding(&self, id: Id) -> Holding {
        self.holdings.current[id]
    }

    /// Never to be called on just one side of a branch within a node's code.
    pub(super) fn fetch(&mut self, id: Id) -> clif::Value {
        let holding = self.holding(id);
        holding.register.unwrap_or_else(|| {
            let offset = 8 * self.slot_of(id) as i32;
            let value =
                self.code.ins().stack_load(types::I64, type_of(self.graph[id].repr), self.slots, offset);
            let (nesting, region) = (&self.placement.nesting, self.placement.region(self.block));
            let is_own =
                self.graph[id].block.is_some_and(|own| nesting.header(own) == nesting.header(self.block));
            if is_own || region.residents.as_ref().is_none_or(|residents| residents.contains(&id)) {
                self.hold(id, Holding { register: Some(value), ..holding });
            }
            value
        })
    }

    /// The slot of a value that is there already, or is nowhere else.
    pub(super) fn existing_slot(&mut self, id: Id) -> Option<u32> {
        let Holding { register, save } = self.holding(id);
        (register.is_none() || matches!(self.holdings.saves[save], Save::Done)).then(|| self.slot_of(id))
    }

    fn slot_of(&mut self, id: Id) -> u32 {
        let Holdings { slots, slot_count, saves, current, .. } = &mut self.holdings;
        let slot = *slots[id].get_or_insert_with(|| std::mem::replace(slot_count, *slot_count + 1));
        let (mut work, position) =
            (SmallVec::<[SaveId; 4]>::from_elem(current[id].save, 1), self.code.position());
        while let Some(save) = work.pop() {
            match std::mem::replace(&mut saves[save], Save::Done) {
                Save::Store { value, block, after, .. } => {
                    let layout = &self.code.func.layout;
                    let next = after.map_or(layout.first_inst(block), |inst| layout.next_inst(inst));
                    self.code.set_position(next.map_or(CursorPosition::After(block), CursorPosition::At));
                    self.code.ins().stack_store(types::I64, value, self.slots, 8 * slot as i32);
                }
                Save::All(each) => work.extend(each),
                Save::Done => {}
            }
        }
        self.code.set_position(position);
        slot
    }

    fn give_up(&mut self, id: Id) {
        let Holding { register: Some(value), mut save } = self.holding(id) else { return };
        let is_cheaper_here = match self.holdings.saves[save] {
            Save::Store { frequency, .. } => self.frequency < 0.6 * frequency,
            Save::All(_) | Save::Done => false,
        };
        if is_cheaper_here {
            save = self.save_here(value);
        }
        self.holdings.current[id] = Holding { register: None, save };
    }

    /// To be called just before a call's instruction.
    pub(super) fn give_up_for_call(&mut self, call: Id) {
        let (kept, placement) = (std::mem::take(&mut self.holdings.in_registers), self.placement);
        for id in kept {
            if placement.kept[&call].contains(&id) {
                self.holdings.in_registers.push(id);
            } else {
                self.give_up(id);
            }
        }
        self.shared_exits.clear();
    }

    /// Notes a way into a block. Without `args` the current block has already branched there.
    pub(super) fn arrive(&mut self, target: BlockId, args: Option<Vec<BlockArg>>) {
        let holdings = self.placement.live_in[target].iter().map(|live| self.holding(live.id)).collect();
        let open = self.code.current_block().zip(args);
        self.arrivals[target].push(Arrival { holdings, frequency: self.frequency, open });
    }

    pub(super) fn residents(&self, header: BlockId) -> &[Id] {
        self.placement.region(header).residents.as_deref().unwrap_or_default()
    }

    /// Ends the blocks that jump to one, and starts it with the values that most of them have in registers.
    pub(super) fn enter(&mut self, block: BlockId) {
        let (mut arrivals, placement) = (std::mem::take(&mut self.arrivals[block]), self.placement);
        let (live_in, target) = (&placement.live_in[block], self.clif_block(block));
        let is_header = placement.nesting.header(block) == block;
        let total: f32 = arrivals.iter().map(|arrival| arrival.frequency).sum();
        let mut passed = Vec::new();
        let mut stays = vec![false; live_in.len()];
        for (position, live) in live_in.iter().enumerate() {
            let register = |arrival: &Arrival| arrival.holdings[position].register;
            let holders = arrivals.iter().filter(|arrival| register(arrival).is_some());
            if is_header {
                passed.extend(self.residents(block).contains(&live.id).then_some(position));
            } else if arrivals.iter().all(|arrival| register(arrival) == register(&arrivals[0])) {
                stays[position] = true;
            } else if live.is_used && holders.map(|arrival| arrival.frequency).sum::<f32>() > 0.6 * total {
                passed.push(position);
            }
        }
        if is_header {
            passed.sort_by_key(|position| {
                self.residents(block).iter().position(|id| *id == live_in[*position].id)
            });
        }
        for arrival in &mut arrivals {
            let Some((from, mut args)) = arrival.open.take() else { continue };
            self.code.goto_bottom(from);
            self.frequency = arrival.frequency;
            live_in
                .iter()
                .zip(&arrival.holdings)
                .for_each(|(live, holding)| self.holdings.current[live.id] = *holding);
            args.extend(passed.iter().map(|position| BlockArg::from(self.fetch(live_in[*position].id))));
            for (position, live) in live_in.iter().enumerate() {
                if !stays[position] {
                    self.give_up(live.id);
                }
                arrival.holdings[position] = self.holding(live.id);
            }
            self.code.ins().jump(target, &args);
        }

        (self.block, self.frequency) = (block, self.graph.blocks[block].frequency);
        self.switch_to(target, false);
        self.holdings.in_registers.clear();
        self.shared_exits.clear();
        for &param in &self.graph.blocks[block].params {
            let value = self.code.func.dfg.append_block_param(target, type_of(self.graph[param].repr));
            self.define(param, value);
        }
        for (position, live) in live_in.iter().enumerate() {
            let mut saves: SmallVec<[SaveId; 2]> =
                arrivals.iter().map(|arrival| arrival.holdings[position].save).collect();
            saves.dedup();
            let save = if let [only] = saves[..] { only } else { self.holdings.saves.push(Save::All(saves)) };
            self.hold(live.id, Holding { save, ..arrivals[0].holdings[position] });
        }
        for id in passed.into_iter().map(|position| live_in[position].id) {
            let value = self.code.func.dfg.append_block_param(target, type_of(self.graph[id].repr));
            self.hold(id, Holding { register: Some(value), ..self.holding(id) });
        }
        self.relieve(block);
    }

    /// Gives up the least used values, if there are more than registers.
    fn relieve(&mut self, block: BlockId) {
        const SPARE: usize = 2;
        let region = self.placement.region(block);
        if region.residents.is_some() || self.holdings.in_registers.len() + SPARE <= REGISTERS[0] {
            return;
        }
        let (mut held, mut taken) = (self.holdings.in_registers.clone(), [SPARE; 2]);
        let is_idle =
            |id: Id| self.placement.live_in[block].iter().any(|live| live.id == id && !live.is_used);
        held.sort_by_cached_key(|id| (is_idle(*id), region.rank(*id)));
        for id in held {
            let bank = self.graph[id].repr.bank();
            taken[bank] += 1;
            if taken[bank] > REGISTERS[bank] {
                self.give_up(id);
            }
        }
    }
}
