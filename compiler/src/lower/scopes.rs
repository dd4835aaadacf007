//! The local scopes and the functions that enclose the code being lowered.

use aipo_syntax::Span;
use aipo_syntax::ast::{Ident, SmolStr};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowerer;
use crate::hir::{FuncId, LocalId};
use crate::tables::Variable;

#[derive(Default)]
pub struct Scopes {
    /// Every local in scope, in order of declaration.
    bindings: Vec<Binding>,
    /// For each name, its last position in `bindings`.
    innermost: FxHashMap<SmolStr, usize>,
    /// Where the innermost scope begins in `bindings`.
    start: usize,
    depth: usize,
    frames: Vec<Frame>,
}

struct Binding {
    name: SmolStr,
    local: LocalId,
    shadows: Option<usize>,
    used: bool,
}

/// A function whose body is being lowered.
pub struct Frame {
    pub function: FuncId,
    pub span: Span,
    pub kind: FrameKind,
    /// It needs commits.
    pub journals: bool,
    pub in_await_do: bool,
    /// How many variables and temporaries are in scope, the parameters too.
    pub variables: usize,
    pub captures: Vec<LocalId>,
    captured: FxHashSet<LocalId>,
    first_binding: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FrameKind {
    TopLevel,
    Init,
    Function,
}

impl Scopes {
    pub fn find(&self, name: &str) -> Option<LocalId> {
        self.innermost.get(name).map(|&position| self.bindings[position].local)
    }

    pub fn names(&self) -> impl Iterator<Item = &SmolStr> {
        self.innermost.keys()
    }

    pub fn is_used(&self, name: &str) -> bool {
        self.innermost.get(name).is_some_and(|&position| self.bindings[position].used)
    }

    /// Whether the code is top-level code, at any block depth.
    pub fn at_top_level(&self) -> bool {
        self.frames.last().is_some_and(|frame| frame.kind == FrameKind::TopLevel)
    }

    /// Whether the code is in an `init`, or in a closure inside one.
    pub fn in_init(&self) -> bool {
        self.frames.first().is_some_and(|frame| frame.kind == FrameKind::Init)
    }

    pub fn in_closure(&self) -> bool {
        self.frames.len() > 1
    }

    /// Whether a declaration here makes a module variable.
    pub fn at_module_scope(&self) -> bool {
        self.at_top_level() && self.depth == 0
    }

    pub fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("all code is lowered inside some function")
    }

    pub fn enter_function(&mut self, function: FuncId, span: Span, kind: FrameKind, journals: bool) {
        let (captures, captured, first_binding) = (Vec::new(), FxHashSet::default(), self.bindings.len());
        self.frames.push(Frame {
            function,
            span,
            kind,
            journals,
            in_await_do: false,
            variables: 0,
            captures,
            captured,
            first_binding,
        });
    }

    pub fn leave_function(&mut self) -> Frame {
        self.frames.pop().expect("a function was entered")
    }
}

impl Lowerer<'_> {
    pub(super) fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scopes.start, self.scopes.bindings.len());
        self.scopes.depth += 1;
        let result = work(self);
        let Scopes { bindings, innermost, start, depth, .. } = &mut self.scopes;
        for Binding { name, shadows, .. } in bindings.drain(*start..) {
            match shadows {
                Some(position) => innermost.insert(name, position),
                None => innermost.remove(&name),
            };
        }
        (*start, *depth) = (outer, *depth - 1);
        result
    }

    /// Puts a local in the innermost scope, unless its name is `_`.
    pub(super) fn bind(&mut self, name: &Ident, local: LocalId, variable: Variable) {
        self.locals[local] = Variable { declared: name.span, ..variable };
        if name.is_discard() {
            return;
        }
        let shadows = self.scopes.innermost.get(&name.text).copied();
        if let Some(position) = shadows.filter(|&position| position >= self.scopes.start) {
            let first = std::mem::replace(&mut self.scopes.bindings[position].local, local);
            return self.report_redeclared(name, Some(self.locals[first].declared));
        }
        self.scopes.innermost.insert(name.text.clone(), self.scopes.bindings.len());
        self.scopes.bindings.push(Binding { name: name.text.clone(), local, shadows, used: false });
    }

    /// Declares an immutable local of no known type.
    pub(super) fn declare_local(&mut self, name: &Ident, may_hold_failure: bool) -> LocalId {
        let local = self.new_local(&name.text, may_hold_failure);
        self.bind(name, local, Variable::default());
        local
    }

    /// Finds a local, which every function between here and its declaration then captures.
    pub(super) fn use_local(&mut self, name: &str) -> Option<LocalId> {
        let position = *self.scopes.innermost.get(name)?;
        let binding = &mut self.scopes.bindings[position];
        binding.used = true;
        for frame in self.scopes.frames.iter_mut().rev().take_while(|frame| frame.first_binding > position) {
            if !frame.captured.insert(binding.local) {
                break;
            }
            frame.captures.push(binding.local);
            self.tables.program.locals[binding.local].captured = true;
        }
        Some(binding.local)
    }
}
