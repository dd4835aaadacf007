//! Drops the checks on Floats that cannot get too large for a word.
//!
//! Rounding never reverses an order, so the same operation on its operands' bounds gives a result's.
//! That alone shows that adding anything below 2^967 to a Float that fits leaves it fitting.

use aipo_vm::value::MODEST_LIMIT;

use crate::ir::cfg::Cfg;
use crate::ir::{FloatOp, Form, Graph, Id, Location, Op, Repr};

/// The largest Float that fits a word.
const LARGEST: f64 = f64::from_bits((0x7FC << 52) - 1);
const MODEST: f64 = MODEST_LIMIT.next_down();
const FITTING: [f64; 2] = [-LARGEST, LARGEST];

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
        for id in graph.blocks[block].nodes.clone() {
            let args = graph[id].args.clone();
            match graph[id].op {
                Op::Float(operator) if let Some(span) = result(graph, operator, &args) => {
                    graph.spans.insert(id, span);
                }
                Op::Guard(true, _) if let test @ (Op::FitsWord | Op::IsModest) = graph[args[0]].op => {
                    let most = if test == Op::IsModest { MODEST } else { LARGEST };
                    let float = graph[args[0]].args[0];
                    let [low, high] = span(graph, float).unwrap_or([f64::MIN, f64::MAX]);
                    if low >= -most && high <= most {
                        graph.cancel(id);
                    } else if graph[float].block == Some(block) {
                        graph.spans.insert(float, [low.max(-most), high.min(most)]);
                    }
                }
                _ => {}
            }
        }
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

fn result(graph: &Graph, operator: FloatOp, args: &[Id]) -> Option<[f64; 2]> {
    let ([a, b], [c, d]) = (span(graph, args[0])?, span(graph, args[args.len() - 1])?);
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
