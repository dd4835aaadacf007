//! Divisions that a loop makes cheaper: of its counter, and by a value that it does not change.

use super::division;
use crate::ir::cfg::{Loop, Nesting};
use crate::ir::{Comparison, Graph, Id, IntOp, Op, Repr, Type};

/// A larger loop has no register to spare, and a division is little of its time.
const MOST_NODES: usize = 120;
/// How often a division must run for each time that its loop is entered, to pay for the work before it.
const LEAST_RUNS: f32 = 8.0;

/// The loop that runs a node in most of its many iterations.
fn busy_loop<'a>(graph: &Graph, nesting: &'a Nesting, id: Id) -> Option<&'a Loop> {
    let block = graph[id].block?;
    let the_loop = nesting.innermost(block)?;
    let [own, each, entries] =
        [block, the_loop.header, the_loop.preheader].map(|block| graph.blocks[block].frequency);
    (own >= 0.5 * each && own >= LEAST_RUNS * entries).then_some(the_loop)
}

/// The remainder by a constant of a loop's counter, which is a natural Int that goes up by one.
pub struct Cycle {
    remainder: Id,
    position: usize,
    period: i64,
}

impl Cycle {
    pub fn of(graph: &Graph, nesting: &Nesting, remainder: Id, period: i64) -> Option<Cycle> {
        let (the_loop, counter) =
            (busy_loop(graph, nesting, remainder)?, graph.root(graph[remainder].args[0]));
        let position = graph.blocks[the_loop.header].params.iter().position(|param| *param == counter)?;
        let counts = the_loop.counts_up(graph, position);
        let size: usize = the_loop.blocks.iter().map(|block| graph.blocks[*block].nodes.len()).sum();
        (counts && size <= MOST_NODES && period.count_ones() > 1).then_some(Cycle {
            remainder,
            position,
            period,
        })
    }

    /// Makes it a counter of its own, which starts again after each period.
    pub fn count(&self, graph: &mut Graph, nesting: &Nesting) -> Option<()> {
        let the_loop = nesting.innermost(graph[self.remainder].block?)?;
        let (before, latch) = (the_loop.preheader, the_loop.latches[0]);
        let [zero, one, last, period] = [0, 1, self.period - 1, self.period].map(|int| graph.int(int));
        let start = graph.jump_args(before)[self.position];
        let first = graph.as_int(start).map(|start| graph.int(start % self.period)).unwrap_or_else(|| {
            let (first, mut steps) =
                (graph.new_node(Some(before), Op::Int(IntOp::Remainder), &[start, period]), Vec::new());
            division::expand(graph, first, self.period, 53, false, &mut steps);
            graph.blocks[before].nodes.extend(steps.into_iter().chain([first]));
            first
        });
        let phase = graph.new_param(the_loop.header, Repr::Int, graph[self.remainder].ty);
        let is_last = graph.append(latch, Op::Compare(Comparison::Equal), &[phase, last]);
        let stepped = graph.append(latch, Op::Int(IntOp::Add), &[phase, one]);
        let next = graph.append(latch, Op::Select(Repr::Int), &[is_last, zero, stepped]);
        graph.jump_args(before).push(first);
        graph.jump_args(latch).push(next);
        let token = graph.append(before, Op::Anchor, &[]);
        let remainder = &mut graph.nodes[self.remainder];
        (remainder.op, remainder.args) = (Op::Refine(Repr::Int, Type::UNTOLD), [phase, token][..].into());
        Some(())
    }
}

/// Divides by a reciprocal that is computed before the loop, and adds the steps but the last to `nodes`.
///
/// With `m = (2^63 - 1) / d`, `(x + 1) * m >> 63` is `x / d` whenever `(x + 1) * d <= 2^63`. The caller
/// has shown that, and that neither is negative.
pub fn use_reciprocal(graph: &mut Graph, nesting: &Nesting, id: Id, nodes: &mut Vec<Id>) -> Option<()> {
    let (dividend, divisor) = (graph[id].args[0], graph.root(graph[id].args[1]));
    let before =
        busy_loop(graph, nesting, id).filter(|found| !found.contains(graph[divisor].block))?.preheader;
    let [zero, one, most] = [0, 1, i64::MAX].map(|int| graph.int(int));
    // There the divisor may not have been checked yet.
    let is_zero = graph.append(before, Op::Compare(Comparison::Equal), &[divisor, zero]);
    let safe = graph.append(before, Op::Select(Repr::Int), &[is_zero, one, divisor]);
    let reciprocal = graph.append(before, Op::Int(IntOp::UnsignedQuotient), &[most, safe]);

    let (block, wants_quotient) = (graph[id].block, graph[id].op == Op::Int(IntOp::Quotient));
    let two = graph.int(2);
    let mut step = |operator, a, b| {
        nodes.push(graph.new_node(block, Op::Int(operator), &[a, b]));
        nodes[nodes.len() - 1]
    };
    let doubled = step(IntOp::Add, dividend, dividend);
    let scaled = step(IntOp::Add, doubled, two);
    let (last, a, b) = if wants_quotient {
        (IntOp::MultiplyHigh, scaled, reciprocal)
    } else {
        let quotient = step(IntOp::MultiplyHigh, scaled, reciprocal);
        (IntOp::Subtract, dividend, step(IntOp::Multiply, quotient, divisor))
    };
    (graph.nodes[id].op, graph.nodes[id].args) = (Op::Int(last), [a, b][..].into());
    Some(())
}
