//! Division by a constant, as a multiplication by its reciprocal.
//!
//! With `m = ceil(2^k / d)`, `x * m >> k` is `x / d` whenever `x * d < 2^k`. Knowing how many bits
//! the dividend has keeps `m` short enough to need none of the general method's corrections.

use crate::ir::{Graph, Id, IntOp, Op};

/// Makes a `Quotient` or `Remainder` node the last step of the cheaper sequence, whose other steps it
/// adds to `nodes`. The divisor is at least 2, and the dividend's magnitude is below `2^bits`.
pub fn expand(
    graph: &mut Graph,
    id: Id,
    divisor: i64,
    bits: u32,
    may_be_negative: bool,
    nodes: &mut Vec<Id>,
) {
    let (dividend, block, wants_quotient) =
        (graph[id].args[0], graph[id].block, graph[id].op == Op::Int(IntOp::Quotient));
    let mut step = |graph: &mut Graph, operator, a, b| {
        nodes.push(graph.new_node(block, Op::Int(operator), &[a, b]));
        nodes[nodes.len() - 1]
    };
    let mut with = |graph: &mut Graph, operator, a, b: i64| {
        let b = graph.int(b);
        step(graph, operator, a, b)
    };
    let shift = bits + (divisor as u64).next_power_of_two().ilog2();
    // Rounding up even an exact reciprocal makes a negative product fall just short, which the sign corrects.
    let reciprocal = |shift: u32| ((1_u128 << shift) / divisor as u128 + 1) as i64;
    let is_power = divisor.count_ones() == 1;
    let (last, a, b) = if is_power && !may_be_negative {
        let (operator, operand) = if wants_quotient {
            (IntOp::ShiftRight, divisor.ilog2().into())
        } else {
            (IntOp::And, divisor - 1)
        };
        (operator, dividend, graph.int(operand))
    } else {
        let (product, rest) = match shift {
            _ if bits <= 31 && shift < 64 => {
                (with(graph, IntOp::Multiply, dividend, reciprocal(shift)), shift)
            }
            // Half of 2^64 is no signed multiplier, so 2 has its dividend doubled and is taken for 4.
            _ if divisor == 2 => {
                let doubled = with(graph, IntOp::ShiftLeft, dividend, 1);
                (with(graph, IntOp::MultiplyHigh, doubled, reciprocal(63)), 0)
            }
            _ => (
                with(graph, IntOp::MultiplyHigh, dividend, reciprocal(shift.max(64))),
                shift.saturating_sub(64),
            ),
        };
        let (last, a, b) = if may_be_negative {
            let floor =
                if rest == 0 { product } else { with(graph, IntOp::ShiftRightSigned, product, rest.into()) };
            (IntOp::Add, floor, with(graph, IntOp::ShiftRight, dividend, 63))
        } else {
            (IntOp::ShiftRightSigned, product, graph.int(rest.into()))
        };
        if wants_quotient {
            (last, a, b)
        } else {
            let quotient = if graph.as_int(b) == Some(0) { a } else { step(graph, last, a, b) };
            let divisor = graph.int(divisor);
            (IntOp::Subtract, dividend, step(graph, IntOp::Multiply, quotient, divisor))
        }
    };
    (graph.nodes[id].op, graph.nodes[id].args) = (Op::Int(last), [a, b][..].into());
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Replacements;

    fn divide(operator: IntOp, dividend: i64, divisor: i64, bits: u32, may_be_negative: bool) -> Option<i64> {
        let (mut graph, mut nodes, mut values) = (Graph::default(), Vec::new(), Replacements::default());
        let args = [graph.int(dividend), graph.int(divisor)];
        let id = graph.new_node(None, Op::Int(operator), &args);
        expand(&mut graph, id, divisor, bits, may_be_negative, &mut nodes);
        for node in nodes.into_iter().chain([id]) {
            values.apply(&mut graph.nodes[node]);
            values.insert(node, graph.fold(graph[node].op, &graph[node].args.clone())?);
        }
        graph.as_int(values.resolve(id))
    }

    #[test]
    fn agrees_with_division_at_the_edges_of_every_width() {
        let divisors = (2..40).chain([641, 1000, 1024, 1_048_573, (1 << 31) - 1, 1 << 32, (1 << 53) - 1]);
        for (divisor, bits) in divisors.flat_map(|divisor| (1..=53).map(move |bits| (divisor, bits))) {
            let most = (1_i64 << bits) - 1;
            let multiple = most / divisor * divisor;
            for magnitude in [0, 1, most, multiple, (multiple - 1).max(0), divisor.min(most)] {
                for (x, signed) in [(magnitude, false), (magnitude, true), (-magnitude, true)] {
                    assert_eq!(
                        divide(IntOp::Quotient, x, divisor, bits, signed),
                        Some(x / divisor),
                        "{x} // {divisor}"
                    );
                    assert_eq!(
                        divide(IntOp::Remainder, x, divisor, bits, signed),
                        Some(x % divisor),
                        "{x} % {divisor}"
                    );
                }
            }
        }
    }
}
