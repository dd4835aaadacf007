//! Removes the overflow and bounds checks that value ranges prove cannot fail, and picks cheaper
//! divisions and masks.
//!
//! Ranges are closed intervals, narrowed by the guards and branches above each use. A loop parameter
//! that grows is widened to the next of a few bounds, so the analysis ends after a few rounds.

use aipo_vm::object::MAX_LENGTH;
use aipo_vm::value::{MAX_INT, NARROW_LIMIT};
use rustc_hash::{FxHashMap, FxHashSet};

use super::bounds::{self, Bounded};
use super::loop_division::{self, Cycle};
use crate::ir::cfg::{Cfg, Nesting, Visit};
use crate::ir::{BlockId, Comparison, End, Graph, Id, IntOp, Location, Op, Repr, TextPart, Type, Width};
use crate::scoped::ScopedMap;

/// Wide enough for the exact sum or product of any two 64-bit integers.
#[derive(Clone, Copy, PartialEq)]
struct Range {
    low: i128,
    high: i128,
}

const ANY: Range = Range { low: i64::MIN as i128, high: i64::MAX as i128 };
const INT: Range = Range { low: -MAX_INT as i128, high: MAX_INT as i128 };
const SMALL: Range = Range { low: -NARROW_LIMIT as i128, high: NARROW_LIMIT as i128 - 1 };
const NARROW: Range = Range::up_to(u32::MAX as i128);

impl Range {
    const fn up_to(high: i128) -> Range {
        Range { low: 0, high }
    }

    fn within(self, other: Range) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    fn union(self, other: Range) -> Range {
        Range { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// An empty result would mean dead code, for which any range is right.
    fn intersection(self, other: Range) -> Range {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        if low <= high { Range { low, high } } else { self }
    }

    fn widened(self, grown: Range) -> Range {
        let low = [self.low, 0, -1, INT.low].into_iter().find(|bound| *bound <= grown.low.min(self.low));
        let high = [self.high, NARROW_LIMIT.into(), NARROW.high, INT.high]
            .into_iter()
            .find(|bound| *bound >= grown.high.max(self.high));
        Range { low: low.unwrap_or(ANY.low), high: high.unwrap_or(ANY.high) }
    }

    fn product(self, other: Range) -> Range {
        let corners =
            [self.low * other.low, self.low * other.high, self.high * other.low, self.high * other.high];
        corners
            .into_iter()
            .map(|corner| Range { low: corner, high: corner })
            .reduce(Range::union)
            .unwrap_or(ANY)
    }

    fn magnitude(self) -> i128 {
        self.low.abs().max(self.high.abs())
    }

    fn apply(self, operator: IntOp, other: Range) -> Range {
        use IntOp::*;
        let natural = self.low >= 0 && other.low >= 0;
        let exact = match operator {
            Add => Range { low: self.low + other.low, high: self.high + other.high },
            Subtract => Range { low: self.low - other.high, high: self.high - other.low },
            Multiply => self.product(other),
            Quotient | UnsignedQuotient | NarrowQuotient if other.low > 0 => {
                Range { low: (self.low / other.low).min(0), high: (self.high / other.low).max(0) }
            }
            Quotient | UnsignedQuotient | NarrowQuotient => {
                Range { low: -self.magnitude(), high: self.magnitude() }
            }
            Remainder | UnsignedRemainder | NarrowRemainder => {
                let most = (other.magnitude() - 1).max(0);
                Range { low: self.low.clamp(-most, 0), high: self.high.clamp(0, most) }
            }
            And if natural => Range::up_to(self.high.min(other.high)),
            And if self.low >= 0 || other.low >= 0 => {
                Range::up_to(if self.low >= 0 { self.high } else { other.high })
            }
            Or | Xor if natural => {
                Range::up_to((self.high.max(other.high) as u128 + 1).next_power_of_two() as i128 - 1)
            }
            ShiftLeft if natural && other.high < 64 => Range::up_to(self.high << other.high),
            ShiftRight if natural && other.high < 64 => Range::up_to(self.high >> other.low),
            And | Or | Xor | ShiftLeft | ShiftRight | ShiftRightSigned | RotateRight | MultiplyHigh => ANY,
        };
        if exact.within(ANY) { exact } else { ANY }
    }
}

#[derive(Default)]
struct Analysis {
    /// What is assumed of the loop parameters.
    assumed: FxHashMap<Id, Range>,
    /// What this round has found to reach each parameter.
    arriving: FxHashMap<Id, Range>,
    ranges: ScopedMap<Id, Range>,
    /// The pairs whose product is an Int, and those of which the first is the less.
    facts: ScopedMap<(Op, Id, Id), ()>,
    /// The products that were computed to check them, each with its guard.
    products: ScopedMap<[Id; 2], [Id; 2]>,
    /// For each loop parameter, a value that every one of its values may be below.
    ceilings: FxHashMap<Id, Id>,
    /// Each parameter gets one guess: the limit that its loop tests, or else what its first value is below.
    tried_ceilings: FxHashSet<Id>,
    /// The last value that each was found to be below.
    below: ScopedMap<Id, Id>,
    /// The guards on narrow Ints that the ranges do not rely on. The last round may not add to them.
    needless: FxHashSet<Id>,
    unsettled: bool,
    bounded: Vec<Bounded>,
    cycles: Vec<Cycle>,
}

const LESS: Op = Op::Compare(Comparison::Less);

pub fn run(graph: &mut Graph) {
    let (cfg, mut analysis) = (Cfg::new(graph), Analysis::default());
    let walk = cfg.dominator_walk();
    loop {
        analysis.round(graph, &cfg, &walk, None);
        if !std::mem::take(&mut analysis.unsettled) {
            break;
        }
    }
    // What arrived under sound assumptions is sound too, and is often narrower.
    analysis.assumed = analysis.arriving.clone();
    let nesting = Nesting::new(&cfg);
    analysis.round(graph, &cfg, &walk, Some(&nesting));
    bounds::hoist(graph, &cfg, &nesting, &analysis.bounded);
    analysis.cycles.iter().for_each(|cycle| _ = cycle.count(graph, &nesting));
}

/// What a loop's last test requires the next value of a parameter to be below, if that is fixed.
fn limit_of(graph: &Graph, cfg: &Cfg, header: BlockId, position: usize) -> Option<Id> {
    let latch = *cfg.predecessors[header].last().filter(|latch| cfg.is_back_edge(**latch, header))?;
    let next = graph.root(graph.blocks[latch].end.values()[position]);
    let limit = |above: BlockId| {
        let End::Branch(condition, _) = graph.blocks[above].end else { return None };
        let test = &graph[condition];
        (test.op == LESS && graph.root(test.args[0]) == next).then(|| graph.root(test.args[1]))
    };
    let is_fixed =
        |id: &Id| graph[*id].block.is_none_or(|block| block != header && cfg.dominates(block, header));
    cfg.dominators(latch).next().and_then(limit).filter(is_fixed)
}

impl Analysis {
    fn range(&self, graph: &Graph, id: Id) -> Range {
        let constant = graph.as_int(id).map(|int| Range { low: int.into(), high: int.into() });
        constant.or(self.ranges.get(&graph.root(id))).unwrap_or(ANY)
    }

    /// The round that rewrites is given the loops.
    fn round(&mut self, graph: &mut Graph, cfg: &Cfg, walk: &[Visit], rewrites: Option<&Nesting>) {
        self.arriving.clear();
        self.needless.retain(|_| rewrites.is_some());
        for &visit in walk {
            let Visit::Enter(block) = visit else {
                self.ranges.leave();
                self.facts.leave();
                self.products.leave();
                self.below.leave();
                continue;
            };
            self.ranges.enter();
            self.facts.enter();
            self.products.enter();
            self.below.enter();
            self.enter(graph, cfg, block);
            let mut nodes = Vec::new();
            for id in std::mem::take(&mut graph.blocks[block].nodes) {
                let is_guard = matches!(graph[id].op, Op::Guard(..));
                // A guard is judged before it is learned from, and a division has its range before it is expanded.
                if !is_guard {
                    self.node(graph, id);
                }
                if let Some(nesting) = rewrites {
                    self.rewrite(graph, nesting, id, &mut nodes);
                } else if is_guard && self.is_narrow_enough(graph, graph[id].args[0]) {
                    self.needless.insert(id);
                }
                if is_guard {
                    self.node(graph, id);
                }
                nodes.push(id);
            }
            graph.blocks[block].nodes = nodes;
            self.leave(graph, cfg, block);
        }
    }

    fn enter(&mut self, graph: &Graph, cfg: &Cfg, block: BlockId) {
        let predecessors = &cfg.predecessors[block];
        if let [from] = predecessors[..]
            && let End::Branch(condition, [yes, _]) = graph.blocks[from].end
        {
            self.learn(graph, condition, block == yes);
        }
        let is_header = predecessors.iter().any(|from| cfg.is_back_edge(*from, block));
        for param in &graph.blocks[block].params {
            let Some(&arriving) = self.arriving.get(param) else { continue };
            let assumed = self.assumed.entry(*param).or_insert(arriving);
            *assumed = if is_header { assumed.union(arriving) } else { arriving };
            self.ranges.insert(*param, *assumed);
            if let Some(&ceiling) = self.ceilings.get(param).filter(|_| is_header) {
                self.facts.insert((LESS, *param, ceiling), ());
                self.below.insert(*param, ceiling);
                self.narrow(graph, *param, Range { high: self.range(graph, ceiling).high - 1, ..ANY });
            }
        }
    }

    fn leave(&mut self, graph: &Graph, cfg: &Cfg, block: BlockId) {
        let End::Jump(target, args) = &graph.blocks[block].end else { return };
        let is_back_edge = cfg.is_back_edge(block, *target);
        for (position, (&param, &arg)) in graph.blocks[*target].params.iter().zip(args).enumerate() {
            if graph[param].repr != Repr::Int {
                continue;
            }
            let (range, arg) = (self.range(graph, arg), graph.root(arg));
            self.arriving
                .entry(param)
                .and_modify(|arriving| *arriving = arriving.union(range))
                .or_insert(range);
            if let Some(assumed) =
                self.assumed.get_mut(&param).filter(|assumed| is_back_edge && !range.within(**assumed))
            {
                *assumed = assumed.widened(range);
                self.unsettled = true;
            }
            let is_below = |ceiling: &Id| {
                self.facts.get(&(LESS, arg, *ceiling)).is_some()
                    || range.high < self.range(graph, *ceiling).low
            };
            let guess = || limit_of(graph, cfg, *target, position).filter(is_below).or(self.below.get(&arg));
            match self.ceilings.get(&param) {
                Some(ceiling) if !is_below(ceiling) => {
                    self.ceilings.remove(&param);
                    self.tried_ceilings.insert(param);
                    self.unsettled = true;
                }
                None if !is_back_edge
                    && !self.tried_ceilings.contains(&param)
                    && let Some(ceiling) = guess() =>
                {
                    self.tried_ceilings.insert(param);
                    self.ceilings.insert(param, ceiling);
                }
                _ => _ = self.tried_ceilings.insert(param),
            }
        }
    }

    fn node(&mut self, graph: &Graph, id: Id) {
        let args = &graph[id].args;
        let range = match graph[id].op {
            Op::Guard(..) if self.needless.contains(&id) => return,
            Op::Guard(wanted, _) => return self.learn(graph, args[0], wanted),
            Op::Unbox(Repr::Int) => INT,
            Op::Text(TextPart::ByteLength) => NARROW,
            Op::Popcount => Range::up_to(64),
            Op::ByteValue => Range::up_to(255),
            Op::Int(operator) => {
                let range = self.range(graph, args[0]).apply(operator, self.range(graph, args[1]));
                let checked = self.facts.get(&(Op::ProductFits, graph.root(args[0]), graph.root(args[1])));
                if operator == IntOp::Multiply && checked.is_some() { range.intersection(INT) } else { range }
            }
            Op::Load(
                Location::ListLength | Location::TableSize | Location::LongText(TextPart::Length),
                _,
            )
            | Op::Text(TextPart::Length) => Range::up_to(MAX_LENGTH as i128),
            Op::Load(location, _) if location.width() == Width::Half => NARROW,
            Op::Load(location, _) if location.width() == Width::Byte => Range::up_to(255),
            _ => return,
        };
        self.ranges.insert(id, range);
    }

    fn narrow(&mut self, graph: &Graph, id: Id, bounds: Range) {
        self.ranges.insert(graph.root(id), self.range(graph, id).intersection(bounds));
    }

    fn learn(&mut self, graph: &Graph, condition: Id, holds: bool) {
        use Comparison::*;
        let args = &graph[condition].args;
        let (less, greater, gap) = match (graph[condition].op, holds) {
            (Op::IsNarrow, true) => {
                return self.narrow(graph, args[0], Range::up_to(NARROW_LIMIT as i128 - 1));
            }
            (Op::IsSmall, true) => return self.narrow(graph, args[0], SMALL),
            (Op::FitsInt { .. }, true) => return self.narrow(graph, args[0], INT),
            (Op::ProductFits, true) => {
                return self.facts.insert((Op::ProductFits, graph.root(args[0]), graph.root(args[1])), ());
            }
            (Op::Compare(Equal), true) => return self.narrow(graph, args[0], self.range(graph, args[1])),
            (Op::Compare(Equal), false) => match (self.range(graph, args[0]), graph.as_int(args[1])) {
                (range, Some(int)) if range.low == int.into() => (args[1], args[0], 1),
                _ => return,
            },
            (Op::Compare(Below), true) if self.range(graph, args[1]).low >= 0 => {
                self.narrow(graph, args[0], Range::up_to(ANY.high));
                (args[0], args[1], 1)
            }
            (Op::Compare(Less), true) => (args[0], args[1], 1),
            (Op::Compare(Less), false) => (args[1], args[0], 0),
            (Op::Compare(LessEqual), true) => (args[0], args[1], 0),
            (Op::Compare(LessEqual), false) => (args[1], args[0], 1),
            _ => return,
        };
        self.narrow(graph, less, Range { high: self.range(graph, greater).high - gap, ..ANY });
        self.narrow(graph, greater, Range { low: self.range(graph, less).low + gap, ..ANY });
        if gap == 1 {
            self.facts.insert((LESS, graph.root(less), graph.root(greater)), ());
            self.below.insert(graph.root(less), graph.root(greater));
        }
    }

    /// Any node that the rewritten one needs is added to `nodes`.
    fn rewrite(&mut self, graph: &mut Graph, nesting: &Nesting, id: Id, nodes: &mut Vec<Id>) {
        let (block, args) = (graph[id].block, graph[id].args.clone());
        match graph[id].op {
            Op::Int(operator @ (IntOp::Quotient | IntOp::Remainder)) => {
                let dividend = self.range(graph, args[0]);
                if let Some(divisor @ 2..) = graph.as_int(args[1]).filter(|_| dividend.within(INT)) {
                    // The counter's range here may be narrower than in the loop as a whole.
                    let counter = self.assumed.get(&graph.root(args[0]));
                    if operator == IntOp::Remainder
                        && counter.is_some_and(|range| range.within(Range::up_to(INT.high)))
                        && let Some(cycle) = Cycle::of(graph, nesting, id, divisor)
                    {
                        return self.cycles.push(cycle);
                    }
                    let bits = (dividend.magnitude() as u64).max(1).ilog2() + 1;
                    return super::division::expand(graph, id, divisor, bits, dividend.low < 0, nodes);
                }
                let divisor = self.range(graph, args[1]);
                let both = dividend.union(divisor);
                if both.within(Range::up_to(INT.high))
                    && (dividend.high + 1) * divisor.high <= 1 << 63
                    && loop_division::use_reciprocal(graph, nesting, id, nodes).is_some()
                {
                    return;
                }
                graph.nodes[id].op = Op::Int(match operator {
                    _ if both.low < 0 => operator,
                    IntOp::Quotient if both.within(NARROW) => IntOp::NarrowQuotient,
                    IntOp::Quotient => IntOp::UnsignedQuotient,
                    _ if both.within(NARROW) => IntOp::NarrowRemainder,
                    _ => IntOp::UnsignedRemainder,
                });
            }
            Op::Int(IntOp::Multiply)
                if let Some(checked) = self.products.get(&[0, 1].map(|side| graph.root(args[side]))) =>
            {
                self.ranges.insert(checked[0], self.range(graph, id));
                (graph.nodes[id].op, graph.nodes[id].args) =
                    (Op::Refine(Repr::Int, Type::UNTOLD), checked[..].into());
            }
            Op::Int(IntOp::And) if let Some(mask @ 0..) = graph.as_int(args[1]) => {
                let input = &graph[graph.root(args[0])];
                let earlier = input.args.get(1).and_then(|earlier| graph.as_int(*earlier));
                if mask & mask.wrapping_add(1) == 0
                    && self.range(graph, args[0]).within(Range::up_to(mask.into()))
                {
                    (graph.nodes[id].op, graph.nodes[id].args) =
                        (Op::Refine(Repr::Int, Type::UNTOLD), [args[0]; 2][..].into());
                } else if input.op == Op::Int(IntOp::And)
                    && earlier.is_some_and(|earlier| earlier & mask == mask)
                {
                    graph.nodes[id].args[0] = input.args[0];
                }
            }
            Op::ToFloat => {
                let Range { low, high } = self.range(graph, args[0]);
                graph.spans.insert(id, [low as f64, high as f64]);
            }
            Op::Guard(wanted, _) => {
                let Some((value, range)) = self.tested_int(graph, args[0], nodes).filter(|_| wanted) else {
                    if self.decides(graph, args[0]) == Some(wanted) || self.needless.contains(&id) {
                        graph.cancel(id);
                    } else if wanted {
                        self.bounded.extend(self.as_bounded(graph, id));
                    }
                    return;
                };
                self.learn(graph, args[0], true);
                let (low, high) = (range.low < INT.low, range.high > INT.high);
                if low || high {
                    nodes.push(graph.new_node(block, Op::FitsInt { low, high }, &[value]));
                    graph.nodes[id].args[0] = nodes[nodes.len() - 1];
                    if graph[args[0]].op == Op::ProductFits {
                        self.products
                            .insert([0, 1].map(|side| graph.root(graph[value].args[side])), [value, id]);
                    }
                } else {
                    graph.cancel(id);
                }
            }
            _ => {}
        }
    }

    /// A bounds check on a loop's counter, or on that plus a constant.
    fn as_bounded(&self, graph: &mut Graph, guard: Id) -> Option<Bounded> {
        let condition = &graph[graph[guard].args[0]];
        let (Op::Compare(Comparison::Below), &[position, length]) = (condition.op, &condition.args[..])
        else {
            return None;
        };
        let sum = &graph[graph.root(position)];
        let (counter, offset) = match (sum.op, sum.args.get(1).and_then(|term| graph.as_int(*term))) {
            (Op::Int(IntOp::Add), Some(term)) => (graph.root(sum.args[0]), term),
            (Op::Int(IntOp::Subtract), Some(term)) => (graph.root(sum.args[0]), -term),
            _ => (graph.root(position), 0),
        };
        let (range, is_counter) = (
            self.range(graph, counter),
            graph[counter].op == Op::Param && graph.blocks[graph[counter].block?].entry.is_some(),
        );
        (is_counter && range.low + i128::from(offset) >= 0 && self.range(graph, length).within(NARROW))
            .then_some(())?;
        let constant = (range.high < SMALL.high / 2).then(|| graph.int(range.high as i64 + 1));
        let ceiling = self
            .below
            .get(&counter)
            .or(constant)
            .filter(|ceiling| self.range(graph, *ceiling).within(INT))?;
        Some(Bounded { guard, length: graph.root(length), ceiling, offset })
    }

    /// The integer that an overflow check is about, if 64 bits hold it, and its range.
    fn tested_int(&self, graph: &mut Graph, condition: Id, nodes: &mut Vec<Id>) -> Option<(Id, Range)> {
        let args = graph[condition].args.clone();
        match graph[condition].op {
            Op::FitsInt { .. } => {
                // The sum may have been computed above what has narrowed its terms.
                let (sum, known) = (&graph[args[0]], self.range(graph, args[0]));
                let Op::Int(operator @ (IntOp::Add | IntOp::Subtract)) = sum.op else {
                    return Some((args[0], known));
                };
                Some((
                    args[0],
                    known.intersection(
                        self.range(graph, sum.args[0]).apply(operator, self.range(graph, sum.args[1])),
                    ),
                ))
            }
            Op::ProductFits => {
                let range = Some(self.range(graph, args[0]).product(self.range(graph, args[1])))
                    .filter(|range| range.within(ANY))?;
                nodes.push(graph.new_node(graph[condition].block, Op::Int(IntOp::Multiply), &args));
                Some((nodes[nodes.len() - 1], range))
            }
            _ => None,
        }
    }

    /// Two such Ints have a product that 64 bits hold.
    fn is_narrow_enough(&self, graph: &Graph, condition: Id) -> bool {
        let low = match graph[condition].op {
            Op::IsNarrow => 0,
            Op::IsSmall => i32::MIN,
            _ => return false,
        };
        self.range(graph, graph[condition].args[0]).within(Range { low: low.into(), high: i32::MAX.into() })
    }

    fn decides(&self, graph: &Graph, condition: Id) -> Option<bool> {
        let (Op::Compare(comparison), &[a, b]) = (graph[condition].op, &graph[condition].args[..]) else {
            return None;
        };
        let (left, right) = (self.range(graph, a), self.range(graph, b));
        let less = left.high < right.low || self.facts.get(&(LESS, graph.root(a), graph.root(b))).is_some();
        match comparison {
            Comparison::Below => (less && left.low >= 0).then_some(true),
            Comparison::Equal => (less || right.high < left.low).then_some(false),
            Comparison::Less => {
                if less {
                    Some(true)
                } else {
                    (left.low >= right.high).then_some(false)
                }
            }
            Comparison::LessEqual => {
                if left.high <= right.low {
                    Some(true)
                } else {
                    (left.low > right.high).then_some(false)
                }
            }
        }
    }
}
