//! The optimisations. Inlining and speculation on feedback happen as the graph is built, and loops
//! are already rotated in the bytecode.

mod bounds;
mod division;
mod escape;
mod finite;
mod guards;
mod hoist;
mod intervals;
mod loads;
mod loop_division;
mod loop_effects;
mod magnitudes;
mod ranges;
mod records;
mod room;
mod selects;
mod simplify;
mod snapshots;
mod specialise;
mod stores;
#[cfg(test)]
mod tests;

use crate::ir::Graph;

pub type Pass = fn(&mut Graph);

/// Each by its name, in order.
pub const PIPELINE: &[(&str, Pass)] = &[
    ("simplify", simplify::run),
    ("snapshots", snapshots::run),
    ("records", records::run),
    ("simplify", simplify::run),
    ("hoist", hoist::run),
    ("loads", loads::run),
    ("simplify", simplify::run),
    ("hoist", hoist::run_boldly),
    ("loads", loads::run_across_iterations),
    ("speculate", specialise::guard_loop_entries),
    ("simplify", simplify::run),
    ("unbox", specialise::unbox_parameters),
    ("numbers", specialise::split_numbers),
    ("simplify", simplify::run),
    ("ranges", ranges::run),
    ("guards", guards::run),
    ("intervals", intervals::run),
    ("escape", escape::run),
    ("room", room::run),
    ("finite", finite::run),
    ("magnitudes", magnitudes::run),
    ("selects", selects::run),
];

pub fn optimise(graph: &mut Graph) {
    PIPELINE.iter().for_each(|(_, pass)| pass(graph));
}
