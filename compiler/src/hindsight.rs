//! Facts that lowering needs before it has seen the code that settles them.
//!
//! Bodies are walked once, assuming that no such fact holds. If one that was assumed away turns up
//! later, the walk is repeated with what it learnt. The facts depend only on name resolution, which
//! is the same each time, so a second walk is the last.

use aipo_syntax::Span;
use aipo_syntax::ast::SmolStr;
use rustc_hash::FxHashSet;

use crate::hir::TypeId;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Fact {
    /// The variable declared here is assigned somewhere, so it has no known type.
    Assigned(Span),
    /// The function written here assigns a field that an invariant may guard.
    Journals(Span),
    /// This standard module is used as a Dict, so its members may change.
    ModuleEscapes(SmolStr),
    /// A method of this type may be called as `T.m(x)`, with any `x` as its `self`.
    MethodsDetached(TypeId),
}

#[derive(Default)]
pub struct Hindsight {
    learnt: FxHashSet<Fact>,
    assumed_away: FxHashSet<Fact>,
}

impl Hindsight {
    /// Whether the fact holds, as far as is known. The caller may rely on the answer.
    pub fn holds(&mut self, fact: Fact) -> bool {
        let holds = self.learnt.contains(&fact);
        if !holds {
            self.assumed_away.insert(fact);
        }
        holds
    }

    pub fn learn(&mut self, fact: Fact) {
        self.learnt.insert(fact);
    }

    /// Ends a walk, and tells whether all its answers were right.
    pub fn confirm(&mut self) -> bool {
        std::mem::take(&mut self.assumed_away).is_disjoint(&self.learnt)
    }
}
