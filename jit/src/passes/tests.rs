//! Each pass, as the text of a graph before and after it.

use std::path::Path;
use std::sync::Arc;

use aipo_compiler::{Compiler, FileLoader, Mode};
use aipo_vm::bytecode::Place;
use aipo_vm::kinds::Kinds;
use aipo_vm::{Host, Options, Vm};

use super::PIPELINE;
use crate::Jit;
use crate::build::{Request, build};
use crate::ir::cfg::Cfg;
use crate::ir::{Bet, Graph, Node, Op};

/// The graph of the function `subject`, once the interpreter has run the program.
fn graph_of(source: &str) -> Graph {
    let mut compiler = Compiler::new(aipo_stdlib::LIBRARY, Mode::Run, Box::new(FileLoader));
    assert!(compiler.compile(Path::new("test.aipo"), source.as_bytes()).is_ok());
    let program = Arc::new(compiler.program().clone());
    let (function, _) = program.functions.iter().find(|entry| entry.1.name == "subject").unwrap();
    let never_hot = Jit::new(crate::Options { threshold: Some(u32::MAX), ..Default::default() }).unwrap();
    let options = Options { tier: Some(Box::new(never_hot)), ..Options::default() };
    let mut vm = Vm::new(program, Host::new(Box::new(std::io::sink()), false), options);
    vm.run_main().unwrap();
    let request = Request::first(Place { function, pc: 0 }, Vec::new());
    build(&mut vm, &request).unwrap().graph
}

/// The text of the blocks in loops, or of all blocks if there is no loop.
fn hot_text(graph: &Graph) -> String {
    let (cfg, text) = (Cfg::new(graph), graph.to_string());
    let loops = cfg.loops();
    let is_hot = |block| loops.is_empty() || loops.iter().any(|found| found.contains(Some(block)));
    let hot = text.split("\nb").zip(&cfg.order).filter(|entry| is_hot(*entry.1));
    hot.map(|entry| format!("b{}\n", entry.0)).collect()
}

/// Asserts how often some text occurs before a pass first runs, and after it last does.
#[track_caller]
fn assert_changes(pass: &str, source: &str, counts: &[(&str, usize, usize)]) {
    let mut graph = graph_of(source);
    let first = PIPELINE.iter().position(|entry| entry.0 == pass).unwrap();
    let last = PIPELINE.iter().rposition(|entry| entry.0 == pass).unwrap();
    PIPELINE[..first].iter().for_each(|entry| entry.1(&mut graph));
    let before = hot_text(&graph);
    PIPELINE[first..=last].iter().for_each(|entry| entry.1(&mut graph));
    let after = hot_text(&graph);
    for &(text, old, new) in counts {
        let found = (before.matches(text).count(), after.matches(text).count());
        assert_eq!(found, (old, new), "`{text}`\nbefore:\n{before}\nafter:\n{after}");
    }
}

fn optimised(source: &str) -> String {
    let mut graph = graph_of(source);
    super::optimise(&mut graph);
    hot_text(&graph)
}

#[test]
fn a_repeated_guard_is_removed() {
    let source = "fn subject(xs, i) { return xs[i] == 1 or xs[i] == 2 }\nsubject([2], 0)";
    assert_changes("simplify", source, &[("int Below", 2, 1), ("load Element", 2, 1)]);
}

#[test]
fn invariant_guards_and_loads_leave_the_loop() {
    let source = "struct P { var x }
        fn subject(p) {
            var sum = 0
            repeat 5 { sum += p.x }
            return sum
        }
        subject(P{x: 1})";
    assert_changes("hoist", source, &[("load Field", 1, 0), ("load Identity", 1, 0)]);
}

#[test]
fn a_row_and_its_bounds_check_leave_a_loop_that_stores_to_it() {
    let source = "fn subject(rows, i, n) { repeat n as j { rows[i][j] += 1 } }\nsubject([[1, 2, 3]], 0, 3)";
    assert_changes("hoist", source, &[("load Element", 2, 1)]);
    assert_changes("ranges", source, &[("guard", 4, 2)]);
}

#[test]
fn a_minimum_needs_no_branch() {
    let source = "fn subject(a, b) { return 2 * math.min(a + 1, b) + 1 }\nsubject(1, 5)\nsubject(5, 1)";
    assert_changes("selects", source, &[("branch", 1, 0), ("select", 0, 1)]);
}

#[test]
fn a_module_variable_stays_in_a_register() {
    let source = "var total = 0\nfn subject() { repeat 5 as i { total += i } }\nsubject()";
    assert_changes("loads", source, &[("load Global", 1, 0), ("store Global", 1, 0)]);
}

#[test]
fn a_call_between_loads_keeps_them() {
    let source = "var total = 0
        fn subject(f) { repeat 5 as i { total += f(i) } }
        each f in [x => x, x => 1, x => 2, x => 3, x => 4] { subject(f) }";
    assert_changes("loads", source, &[("load Global", 1, 1)]);
}

#[test]
fn one_look_up_serves_has_get_and_set() {
    let source = "fn subject(d, k) { if d.has(k) { d[k] += 1 } }\nsubject({1: 1}, 1)";
    assert_changes("loads", source, &[("find-entry", 3, 1)]);
}

#[test]
fn a_loop_carries_unboxed_numbers() {
    let source = "fn subject(n) {
            var x = 0.5
            repeat n { x = x * 0.5 + 1.0 }
            return x
        }
        subject(5)";
    assert_changes("unbox", source, &[(": Float, ", 1, 0)]);
    assert!(!optimised(source).contains("unbox"));
}

#[test]
fn ranges_remove_overflow_and_bounds_checks() {
    let source = "fn subject(xs) { repeat xs.len() as i { xs[i] = i * 3 % 7 + 1 } }\nsubject([1, 2, 3])";
    assert_changes("ranges", source, &[("guard", 4, 0), ("Remainder", 1, 0)]);
}

#[test]
fn an_unbounded_sum_keeps_one_side_of_its_check() {
    let source = "fn subject(n) { return n + 1 }\nsubject(-1)";
    assert_changes("ranges", source, &[("fits-int high", 0, 1)]);
}

#[test]
fn one_test_serves_for_a_kind_and_an_extent() {
    let source = "fn subject(xs) { return xs[0] + xs[1] }\nsubject([1, 2])";
    assert_changes("guards", source, &[("guard", 7, 5), ("RotateRight", 0, 2)]);
}

#[test]
fn one_comparison_tests_both_bounds_and_the_overflow() {
    let source = "fn subject(a, b) {
            let sum = a + b
            return if sum >= 0 and sum < 8 then 1 else 0
        }
        each a in [-5, 2, 9] { subject(a, -1) }";
    assert_changes("intervals", source, &[("branch", 2, 1), ("Below", 0, 1)]);
    let text = optimised(source);
    assert!(text.find("branch") < text.rfind("guard"), "{text}");
}

#[test]
fn a_sum_of_tame_floats_is_not_checked() {
    let source = "fn subject(xs) {
            var sum = 0.0
            each x in xs { sum += x * 0.5 }
            return sum
        }
        subject([1.5, 2.5])";
    assert_changes("magnitudes", source, &[("guard", 2, 1)]);
}

#[test]
fn a_sum_that_starts_as_an_int_is_not_boxed() {
    let source = "fn subject(xs) {
            var sum = 0
            each x in xs { sum += x }
            return sum
        }
        subject([1.5, 2.5])";
    assert_changes("numbers", source, &[("jump b1(#0.0", 0, 1)]);
}

#[test]
fn a_list_is_copied_for_a_walk_only_if_it_may_change() {
    let source = "fn subject(xs) { return xs.map(x => x + 1) }\nsubject([1, 2])";
    let copies = |source| {
        let mut graph = graph_of(source);
        super::optimise(&mut graph);
        graph.to_string().contains("list_snapshot")
    };
    assert!(!copies(source));
    assert!(copies("fn subject(xs) { return xs.map(fn (x) { xs[1] = x }) }\nsubject([1, 2])"));
}

#[test]
fn a_field_that_has_held_one_shape_is_not_tested() {
    let source = "struct Wire { high }\nstruct Gate { input }
        fn subject(gate) { return gate.input.high }
        subject(Gate{Wire{true}})";
    assert_eq!(optimised(source).matches("guard").count(), 2, "{}", optimised(source));
}

#[test]
fn a_second_call_on_a_receiver_needs_no_second_dispatch() {
    let source = "struct A { x }\nA:size() { return self.x }\nstruct B { x }\nB:size() { return 2 * self.x }
        fn subject(shape) { return shape.size() + shape.size() }
        each shape in [A{x: 1}, B{x: 2}] { subject(shape) }";
    assert_eq!(optimised(source).matches("branch").count(), 1, "{}", optimised(source));
}

#[test]
fn an_invariant_is_committed_without_the_journal() {
    let source = "struct Tank { var level }\nTank:invariant { self.level >= 0 }
        fn subject(tank) { tank.level += 1 }
        subject(Tank{level: 0})";
    let text = optimised(source);
    assert!(text.contains("store Field") && !text.contains("helper") && !text.contains("call"), "{text}");
}

#[test]
fn a_vector_that_a_loop_carries_is_not_allocated() {
    let source = "struct V { x, y }
        fn subject(n) {
            var sum = V{0.0, 0.0}
            repeat n { sum = V{sum.x + 1.5, sum.y + sum.x} }
            return sum
        }
        subject(9)";
    assert!(!optimised(source).contains("allocate"), "{}", optimised(source));
}

#[test]
fn temporary_objects_are_not_allocated() {
    let source = "struct V { x, y }
        fn add(a, b) { return V{x: a.x + b.x, y: a.y + b.y} }
        fn subject(n) {
            let [first, second] = [add(V{x: n, y: 1}, V{x: 2, y: n}), n]
            let scaled = k => first.x * k
            return scaled(second)
        }
        subject(1)";
    assert_changes("escape", source, &[("allocate", 5, 0)]);
}

#[test]
fn a_caught_failure_is_not_allocated() {
    let source = "fn half(n) {
            if n % 2 == 1 { fail \"odd\" }
            return n // 2
        }
        fn subject(n) { return half(n) or_else 0 }
        repeat 4 as n { subject(n) }";
    assert_changes("escape", source, &[("allocate", 1, 0)]);
}

#[test]
fn a_message_that_nothing_reads_is_not_made() {
    let source = "fn half(n) {
            if n % 2 == 1 { fail f\"{n} is odd\" }
            return n // 2
        }
        fn subject(n) { return half(n) or_else 0 }
        repeat 4 as n { subject(n) }";
    assert_changes("escape", source, &[("describe", 1, 0)]);
}

#[test]
fn a_chain_of_floats_is_checked_at_its_end_and_its_divisor() {
    let source = "fn subject(a, b) { return (a * b + a) / (a - b) }\nsubject(1.5, 2.5)";
    assert_changes("finite", source, &[("guard", 6, 4)]);
}

#[test]
fn callbacks_are_inlined_into_their_loops() {
    let source =
        "fn subject(xs, k) { return xs.map(x => x * k).reduce(0, (a, b) => a + b) }\nsubject([1, 2], 3)";
    let text = optimised(source);
    assert!(text.contains("Multiply") && !text.contains("call"), "{text}");
}

#[test]
fn methods_of_several_types_are_inlined() {
    let source = "struct A { x }\nA:size() { return self.x }\nstruct B { x }\nB:size() { return 2 * self.x }
        fn subject(shape) { return shape.size() }
        each shape in [A{x: 1}, B{x: 2}] { subject(shape) }";
    let text = optimised(source);
    assert!(text.contains("Multiply") && !text.contains("call"), "{text}");
}

#[test]
fn recursion_is_inlined_once_and_then_tests_its_base_case() {
    let source = "fn subject(k) {
            if k < 2 { return k }
            return subject(k - 1) + subject(k - 2)
        }
        subject(10)";
    let text = optimised(source);
    assert_eq!((text.matches("call").count(), text.matches("branch").count()), (4, 7), "{text}");
}

#[test]
fn the_remainder_of_a_counter_is_counted() {
    let source = "fn subject(n) {
            var sum = 0
            repeat n as i { sum += i % 7 }
            return sum
        }
        subject(100)";
    assert_changes("ranges", source, &[("Remainder", 1, 0), ("Multiply", 0, 0), ("select", 0, 1)]);
}

#[test]
fn a_divisor_that_a_loop_keeps_becomes_a_reciprocal() {
    let source = "fn subject(n, d) {
            var sum = 0
            repeat n as i { sum += i // d }
            return sum
        }
        subject(100, 7)";
    assert_changes("ranges", source, &[("Quotient", 1, 0), ("MultiplyHigh", 0, 1)]);
}

#[test]
fn a_counted_loop_makes_room_first_unless_it_may_end_early() {
    for (body, reserves) in [("", 2), ("if i == 50 { break }", 1)] {
        let source = format!(
            "fn subject(xs, n) {{ repeat n as i {{\nxs.add(i)\n{body}\n}} }}\nsubject([], 20)\nsubject([], 99)"
        );
        let mut graph = graph_of(&source);
        super::optimise(&mut graph);
        assert_eq!(graph.to_string().matches("reserve").count(), reserves, "{graph}");
    }
}

#[test]
fn one_check_of_a_shared_factor_stands_for_those_of_its_sums() {
    let source = "struct P { var x, var y }
        fn subject(p, q) {
            let dx = p.x - q.x
            let dy = p.y - q.y
            let pull = 0.5 / math.sqrt(dx * dx + dy * dy)
            p.x -= dx * pull
            p.y -= dy * pull
            q.x += dx * pull
            q.y += dy * pull
        }
        subject(P{1.5, 2.5}, P{7.5, 9.5})";
    let (mut graph, checks) =
        (graph_of(source), |graph: &Graph| graph.to_string().matches("= guard").count());
    let last = PIPELINE.iter().position(|entry| entry.0 == "magnitudes").unwrap();
    PIPELINE[..last].iter().for_each(|entry| entry.1(&mut graph));
    let before = checks(&graph);
    PIPELINE[last].1(&mut graph);
    assert!(checks(&graph) + 4 <= before, "{graph}");
}

#[test]
fn a_lost_bet_stays_in_its_loop_and_the_others_leave() {
    let source = "fn subject(xs, ys) {
            var sum = 0
            repeat 5 { sum += xs[0] + ys[0] }
            return sum
        }
        subject([1], [2])";
    assert_eq!(optimised(source).matches("load Element").count(), 0);
    let mut graph = graph_of(source);
    let entry = graph.blocks.values().find_map(|block| block.entry).unwrap();
    let tests_list = |node: &Node| node.op.state().is_some() && graph[node.args[0]].op == Op::Is(Kinds::LIST);
    let (guard, _) = graph.nodes.iter().find(|entry| tests_list(entry.1)).unwrap();
    let bet = graph.bets[guard].unwrap();
    assert_eq!(Bet::from_bits(bet.to_bits()), Some(bet));
    graph.lost_bets.push((graph.states[entry.state].place, bet));
    super::optimise(&mut graph);
    let text = hot_text(&graph);
    assert_eq!(text.matches("load Element").count(), 1, "{text}");
}

#[test]
fn a_guard_stays_behind_the_test_that_chooses_it() {
    let source = "struct A { x }
        struct B { y, x }
        fn subject(p) {
            var sum = 0
            repeat 5 { sum += p.x }
            return sum
        }
        subject(A{x: 1})
        subject(B{y: 0, x: 1})";
    let text = optimised(source);
    assert_eq!(text.matches("load Fixed").count(), 2, "{text}");
}

#[test]
fn narrow_results_are_added_without_a_check() {
    let source = "fn subject(n) { return if n < 2 then 1 else subject(n - 1) + subject(n - 2) }\nsubject(12)";
    let text = optimised(source);
    assert!(text.contains("call") && !text.contains("fits-int v"), "{text}");
}

#[test]
fn a_mask_is_dropped_where_the_range_is_within_it() {
    let source =
        "fn subject(a, b) { return math.bit_xor(math.shr(a, 3), math.bit_and(b, 15)) }\nsubject(-1, -2)";
    assert_changes("ranges", source, &[("int And", 5, 2)]);
}
