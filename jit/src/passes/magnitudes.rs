//! Drops the checks on Floats that cannot get too large for a word.
//!
//! Rounding never reverses an order, so the same operation on its operands' bounds gives a result's.
//! That alone shows that adding anything below 2^967 to a Float that fits leaves it fitting. Where several
//! sums share a factor, one check that it is modest may stand for all of theirs.

use aipo_vm::value::MODEST_LIMIT;

use crate::ir::cfg::Cfg;
use crate::ir::{BlockId, Comparison, FloatOp, Form, Graph, Id, Location, Op, Repr};

/// The largest Float that fits a word.
const LARGEST: f64 = f64::from_bits((0x7FC << 52) - 1);
const MODEST: f64 = MODEST_LIMIT.next_down();
const FITTING: [f64; 2] = [-LARGEST, LARGEST];
/// How far back from a check its operands are followed.
const DEEPEST: usize = 5;
const LEAST_SHARED: usize = 2;

pub fn run(graph: &mut Graph) {
    let cfg = Cfg::new(graph);
    for &block in &cfg.order {
        for (position, param) in graph.blocks[block].params.clone().into_iter().enumerate() {
            let arriving = cfg.predecessors[block]
                .iter()
                .map(|from| span(graph, graph.blocks[*from].end.values()[position]));
            let union = arriving.reduce(|a, b| a.zip(b).map(|([a, b], [c, d])| [a.min(c), b.max(d)]));
            graph.spans.extend(
                union.flatten().filter(|_| graph[param].repr == Repr::Float).map(|span| (param, span)),
            );
        }
        let (shared, mut nodes) = (shared_factors(graph, block), Vec::new());
        for id in std::mem::take(&mut graph.blocks[block].nodes) {
            let args = graph[id].args.clone();
            match graph[id].op {
                Op::Float(_) => note_result(graph, id),
                Op::Guard(true, _) if matches!(graph[args[0]].op, Op::FitsWord | Op::IsModest) => {
                    judge(graph, id, &shared, &mut nodes);
                }
                Op::Guard(false, _) if is_never_negative(graph, args[0]) => graph.cancel(id),
                _ => {}
            }
            nodes.push(id);
        }
        graph.blocks[block].nodes = nodes;
    }
}

/// Cancels a check that cannot fail, and learns from any other. A new test for it is added to `nodes`.
fn judge(graph: &mut Graph, guard: Id, shared: &[Id], nodes: &mut Vec<Id>) {
    let (block, condition) = (graph[guard].block, graph[guard].args[0]);
    let (float, most) =
        (graph[condition].args[0], if graph[condition].op == Op::IsModest { MODEST } else { LARGEST });
    if is_within(span(graph, float), most) {
        return graph.cancel(guard);
    }
    let may_bet = graph[guard].op.state().is_some_and(|state| graph.states[state].is_untried);
    let is_enough = |factor: &&Id| **factor == float || is_within(span_given(graph, float, **factor), most);
    if let Some(&factor) = shared.iter().find(is_enough).filter(|_| may_bet) {
        nodes.push(graph.new_node(block, Op::IsModest, &[factor]));
        graph.nodes[guard].args[0] = nodes[nodes.len() - 1];
        narrow(graph, factor, MODEST, block);
        if factor != float {
            // Another sum may take the same product.
            note_result(graph, graph[float].args[1]);
        }
    }
    narrow(graph, float, most, block);
    narrow_squared(graph, float, block, DEEPEST);
}

fn is_within(span: Option<[f64; 2]>, most: f64) -> bool {
    span.is_some_and(|[low, high]| low >= -most && high <= most)
}

/// A span holds wherever its Float is used, so a guard can narrow only those of its own block.
fn narrow(graph: &mut Graph, float: Id, most: f64, block: Option<BlockId>) {
    if graph[float].block == block {
        let [low, high] = span(graph, float).unwrap_or([f64::MIN, f64::MAX]);
        graph.spans.insert(float, [low.max(-most), high.min(most)]);
    }
}

/// Whatever was squared on the way to a finite Float is below the root of the largest.
fn narrow_squared(graph: &mut Graph, finite: Id, block: Option<BlockId>, depth: usize) {
    match (graph[finite].op, &graph[finite].args.clone()[..]) {
        (Op::Float(FloatOp::Multiply), &[a, b]) if a == b => {
            narrow(graph, a, f64::MAX.sqrt().next_up(), block)
        }
        (Op::Float(FloatOp::Add | FloatOp::Subtract | FloatOp::Multiply | FloatOp::Sqrt), args)
            if depth > 0 =>
        {
            args.iter().for_each(|arg| narrow_squared(graph, *arg, block, depth - 1));
        }
        _ => {}
    }
}

/// Whether a condition asks if a sum of squares is less than 0.
fn is_never_negative(graph: &Graph, condition: Id) -> bool {
    fn is_sum(graph: &Graph, float: Id, depth: usize) -> bool {
        match (graph[float].op, &graph[float].args[..]) {
            (Op::Float(FloatOp::Multiply), [a, b]) => a == b,
            (Op::Float(FloatOp::Add), args) => {
                depth > 0 && args.iter().all(|arg| is_sum(graph, *arg, depth - 1))
            }
            _ => graph.as_float(float).is_some_and(|constant| constant >= 0.0),
        }
    }
    let args = &graph[condition].args;
    graph[condition].op == Op::FloatCompare(Comparison::Less)
        && graph.as_float(args[1]) == Some(0.0)
        && is_sum(graph, args[0], DEEPEST)
}

/// The product that a sum or a difference takes last.
fn last_product(graph: &Graph, float: Id) -> Option<&[Id]> {
    let Op::Float(FloatOp::Add | FloatOp::Subtract) = graph[float].op else { return None };
    let term = &graph[graph[float].args[1]];
    (term.op == Op::Float(FloatOp::Multiply)).then_some(&term.args)
}

/// The Floats of a block that are a factor in several checked sums, as `a` is in `x += dx * a` and `y += dy * a`.
fn shared_factors(graph: &Graph, block: BlockId) -> Vec<Id> {
    let guards = graph.blocks[block].nodes.iter().filter(|id| matches!(graph[**id].op, Op::Guard(true, _)));
    let tests = guards.map(|id| &graph[graph[*id].args[0]]).filter(|test| test.op == Op::FitsWord);
    let mut factors: Vec<Id> =
        tests.filter_map(|test| last_product(graph, test.args[0])).flatten().copied().collect();
    factors.retain(|factor| graph[*factor].block == Some(block));
    factors.sort();
    factors.chunk_by(|a, b| a == b).filter(|uses| uses.len() >= LEAST_SHARED).map(|uses| uses[0]).collect()
}

/// The span of a sum, if a factor of its last product were modest.
fn span_given(graph: &Graph, sum: Id, factor: Id) -> Option<[f64; 2]> {
    let (Op::Float(operator), &[a, b]) = (graph[sum].op, last_product(graph, sum)?) else { return None };
    let other = if a == factor { b } else { (b == factor).then_some(a)? };
    let product = result(FloatOp::Multiply, span(graph, other)?, [-MODEST, MODEST])?;
    result(operator, span(graph, graph[sum].args[0])?, product)
}

fn note_result(graph: &mut Graph, id: Id) {
    if let (Op::Float(operator), args) = (graph[id].op, &graph[id].args)
        && let Some((a, b)) = span(graph, args[0]).zip(span(graph, args[args.len() - 1]))
    {
        graph.spans.extend(result(operator, a, b).map(|span| (id, span)));
    }
}

/// `None` if it may not be finite.
fn span(graph: &Graph, float: Id) -> Option<[f64; 2]> {
    match graph[float].op {
        _ if let Some(span) = graph.spans.get(&float) => Some(*span),
        Op::Real(bits) => Some([f64::from_bits(bits); 2]).filter(|span| span[0].is_finite()),
        Op::Load(Location::Element(Form::Floats), _) => Some([-MODEST, MODEST]),
        Op::Param | Op::Unbox(_) | Op::Load(..) => Some(FITTING),
        _ => None,
    }
}

fn result(operator: FloatOp, [a, b]: [f64; 2], [c, d]: [f64; 2]) -> Option<[f64; 2]> {
    let corners = match operator {
        FloatOp::Add => [a + c, b + d, a + c, b + d],
        FloatOp::Subtract => [a - d, b - c, a - d, b - c],
        FloatOp::Multiply => [a * c, a * d, b * c, b * d],
        FloatOp::Divide if c > 0.0 || d < 0.0 => [a / c, a / d, b / c, b / d],
        FloatOp::Divide => return None,
        FloatOp::Negate => [-a, -b, -a, -b],
        FloatOp::Abs => [a.abs(), b.abs(), 0.0, 0.0],
        FloatOp::Sqrt => [a.sqrt(), b.sqrt(), a.sqrt(), b.sqrt()],
    };
    let are_finite = corners.iter().all(|corner| corner.is_finite());
    are_finite.then(|| [f64::min, f64::max].map(|pick| corners.into_iter().fold(corners[0], pick)))
}
