//! The order, dominators and loops of a graph's reachable blocks.

use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;

use super::{BlockId, Graph, IntOp, Op};

pub struct Cfg {
    /// Reverse postorder: each block after all its predecessors, but for the back edges of loops.
    pub order: Vec<BlockId>,
    pub predecessors: SecondaryMap<BlockId, SmallVec<[BlockId; 2]>>,
    /// The blocks that each one immediately dominates, in order.
    children: SecondaryMap<BlockId, SmallVec<[BlockId; 2]>>,
    position: SecondaryMap<BlockId, usize>,
    dominator: SecondaryMap<BlockId, Option<BlockId>>,
}

pub struct Loop {
    pub header: BlockId,
    /// The one block outside that jumps to the header.
    pub preheader: BlockId,
    pub latches: Vec<BlockId>,
    /// In order.
    pub blocks: Vec<BlockId>,
    members: EntitySet<BlockId>,
}

impl Loop {
    pub fn contains(&self, block: Option<BlockId>) -> bool {
        block.is_some_and(|block| self.members.contains(block))
    }

    /// Whether the parameter at a position goes up by one with each iteration.
    pub fn counts_up(&self, graph: &Graph, position: usize) -> bool {
        let &[latch] = &self.latches[..] else { return false };
        let next = &graph[graph.root(graph.blocks[latch].end.values()[position])];
        next.op == Op::Int(IntOp::Add)
            && graph.root(next.args[0]) == graph.blocks[self.header].params[position]
            && graph.as_int(next.args[1]) == Some(1)
    }
}

/// Which loop each block lies in.
pub struct Nesting {
    pub loops: Vec<Loop>,
    innermost: SecondaryMap<BlockId, Option<usize>>,
}

impl Nesting {
    pub fn new(cfg: &Cfg) -> Nesting {
        let (loops, mut innermost) = (cfg.loops(), SecondaryMap::new());
        for (position, the_loop) in loops.iter().enumerate().rev() {
            the_loop.blocks.iter().for_each(|block| innermost[*block] = Some(position));
        }
        Nesting { loops, innermost }
    }

    pub fn innermost(&self, block: BlockId) -> Option<&Loop> {
        self.innermost[block].map(|position| &self.loops[position])
    }

    /// That of the innermost loop around a block, or else the entry.
    pub fn header(&self, block: BlockId) -> BlockId {
        self.innermost(block).map_or(Graph::ENTRY, |the_loop| the_loop.header)
    }

    /// Whether every loop around one block is around another too.
    pub fn encloses(&self, block: BlockId, other: BlockId) -> bool {
        self.innermost(block).is_none_or(|the_loop| the_loop.contains(Some(other)))
    }

    pub fn is_innermost(&self, the_loop: &Loop) -> bool {
        the_loop.blocks.iter().all(|block| self.header(*block) == the_loop.header)
    }
}

/// A step of a walk over the dominator tree.
#[derive(Clone, Copy)]
pub enum Visit {
    Enter(BlockId),
    /// Everything that the last block entered dominates has been visited.
    Leave,
}

impl Cfg {
    pub fn new(graph: &Graph) -> Cfg {
        let (mut order, mut seen, mut stack) = (Vec::new(), EntitySet::new(), vec![(Graph::ENTRY, 0)]);
        while let Some((block, visited)) = stack.pop() {
            match graph.blocks[block].end.successors().iter().rev().nth(visited) {
                Some(&next) => {
                    stack.push((block, visited + 1));
                    if seen.insert(next) {
                        stack.push((next, 0));
                    }
                }
                None => order.push(block),
            }
        }
        order.reverse();
        let mut cfg = Cfg {
            order: Vec::new(),
            predecessors: SecondaryMap::new(),
            children: SecondaryMap::new(),
            position: SecondaryMap::new(),
            dominator: SecondaryMap::new(),
        };
        // The graph is reducible, so a block's dominator is settled before any back edge is met.
        for (position, &block) in order.iter().enumerate() {
            cfg.position[block] = position;
            let dominator = cfg.predecessors[block].iter().copied().reduce(|a, b| cfg.common_dominator(a, b));
            cfg.dominator[block] = dominator;
            dominator.inspect(|dominator| cfg.children[*dominator].push(block));
            graph.blocks[block].end.successors().iter().for_each(|next| cfg.predecessors[*next].push(block));
        }
        Cfg { order, ..cfg }
    }

    pub fn common_dominator(&self, mut a: BlockId, mut b: BlockId) -> BlockId {
        while a != b {
            let later = if self.position[a] > self.position[b] { &mut a } else { &mut b };
            *later = self.dominator[*later].unwrap_or(Graph::ENTRY);
        }
        a
    }

    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        self.common_dominator(above, below) == above
    }

    /// Nearest first, without the block itself.
    pub fn dominators(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(self.dominator[block], |above| self.dominator[*above])
    }

    pub fn is_back_edge(&self, from: BlockId, to: BlockId) -> bool {
        self.position[to] <= self.position[from]
    }

    /// A block comes after its predecessors here too.
    pub fn dominator_walk(&self) -> Vec<Visit> {
        let (mut walk, mut stack) = (Vec::new(), vec![Visit::Enter(Graph::ENTRY)]);
        while let Some(visit) = stack.pop() {
            walk.push(visit);
            if let Visit::Enter(block) = visit {
                stack.push(Visit::Leave);
                stack.extend(self.children[block].iter().rev().map(|child| Visit::Enter(*child)));
            }
        }
        walk
    }

    /// Inner loops come before those around them.
    pub fn loops(&self) -> Vec<Loop> {
        self.order.iter().rev().filter_map(|&header| self.loop_at(header)).collect()
    }

    fn loop_at(&self, header: BlockId) -> Option<Loop> {
        let (&preheader, others) = self.predecessors[header].split_first()?;
        let latches: Vec<BlockId> =
            others.iter().copied().filter(|from| self.is_back_edge(*from, header)).collect();
        if latches.is_empty() {
            return None;
        }
        let (mut members, mut blocks, mut stack) = (EntitySet::new(), vec![header], latches.clone());
        members.insert(header);
        while let Some(block) = stack.pop() {
            if members.insert(block) {
                blocks.push(block);
                stack.extend(&self.predecessors[block]);
            }
        }
        blocks.sort_by_key(|block| self.position[*block]);
        Some(Loop { header, preheader, latches, blocks, members })
    }
}
