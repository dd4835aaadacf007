//! The top-level code of modules, the calls of marked tests, and `main`, which runs them in order.

use aipo_syntax::Span;
use aipo_syntax::ast::{Item, ItemKind, StmtKind};

use super::declarations::directive;
use super::functions::Body;
use super::scopes::FrameKind;
use super::{Home, Lowerer, nodes};
use crate::MarkedTest;
use crate::graph::Unit;
use crate::hir::{Callee, Constant, FuncId, Role, Stmt};
use crate::tables::{Entity, ModuleId};

const TOP_LEVEL: &str = "<top level>";

impl Lowerer<'_> {
    pub(super) fn module_body(&mut self, unit: &Unit, bodies: &[Body]) -> FuncId {
        let span = Span::new(unit.file, 0..0);
        let id = self.new_function(TOP_LEVEL, span, Role::TopLevel);
        self.in_function(id, FrameKind::TopLevel, |this, out| {
            for body in bodies {
                if let &Body::Function { id, .. } = body
                    && let Some(slot) = this.slot_of(id)
                {
                    out.push(Stmt::DefineGlobal(slot, nodes::constant(Constant::Function(id), span)));
                }
            }
            let statements = &unit.tree.statements[..];
            if let Some((last, rest)) = statements.split_last()
                && let StmtKind::Expr(result) = &last.kind
                && this.mode.is_open()
                && unit.module == ModuleId::ROOT
            {
                this.statements(rest, out);
                this.return_statement(Some(result), last.span, out);
            } else {
                this.statements(statements, out);
            }
        });
        id
    }

    /// Top-level code that runs each `#!test` function which the test runner selects.
    pub(super) fn marked_tests(&mut self, entry: &Unit, tests: &mut Vec<MarkedTest>) -> FuncId {
        let id = self.new_function(TOP_LEVEL, Span::new(entry.file, 0..0), Role::TopLevel);
        self.in_function(id, FrameKind::TopLevel, |this, out| {
            for item in &entry.tree.items {
                if let ItemKind::Function { name, function } = &item.kind
                    && let Some(title) = test_title(item, &name.text)
                    && let Some(Entity::Function(test)) = this.find(&name.text)
                {
                    let callee = Callee::Value(nodes::constant(Constant::Function(test), name.span));
                    let mut call = this.dynamic_call(callee, Vec::new(), name.span);
                    if function.signature.is_async {
                        call = this.awaited(call, name.span);
                    }
                    let selected = this.library_call(
                        "__test_selected",
                        vec![nodes::string(&title, name.span)],
                        name.span,
                    );
                    out.push(nodes::when(selected, vec![Stmt::Eval(this.checked(call))]));
                    tests.push(MarkedTest { name: title, function: name.text.to_string() });
                }
            }
        });
        id
    }

    /// Also finishes linking, since `main` sets the library's variables before anything else runs.
    pub(super) fn main(&mut self, steps: &[FuncId]) {
        let span = steps.last().map_or(Span::default(), |&step| self.tables.program.functions[step].span);
        let mut calls: Vec<_> =
            steps.iter().map(|&step| nodes::direct_call(step, Vec::new(), false, span)).collect();
        if let Some((_, fault)) = self.literal_fault.take() {
            // In top-level code, so that the fault is reported at the literal.
            let id = self.new_function(TOP_LEVEL, span, Role::TopLevel);
            self.tables.program.functions[id].body.push(fault);
            calls.insert(0, nodes::direct_call(id, Vec::new(), false, span));
        }
        let result = calls.pop();
        let main = self.new_function("main", span, Role::Library);
        self.home = Home::Library;
        self.in_function(main, FrameKind::Function, |this, out| {
            out.extend(this.finish_linking());
            out.extend(calls.into_iter().map(Stmt::Eval).chain(result.map(Stmt::Return)));
        });
        self.tables.program.main = Some(main);
    }
}

fn test_title(item: &Item, function: &str) -> Option<String> {
    let mark = directive(item, "test")?;
    let tag = mark
        .argument
        .find(']')
        .filter(|_| mark.argument.starts_with('['))
        .map_or("", |end| &mark.argument[..=end]);
    Some(mark.quoted().map_or_else(|| format!("{function}{tag}"), String::from))
}
