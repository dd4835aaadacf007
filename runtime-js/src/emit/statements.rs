//! Statements. Each method gives `None` if control never goes on from what it wrote.

use aipo_compiler::hir::{Block, Expr, ExprKind, GlobalId, Kind, Stmt};
use aipo_syntax::Span;

use super::Emitter;
use super::control::{Exit, Scope};
use super::names::quote;
use super::value::Value;
use crate::analysis::{Node, Ty};
use crate::with_stack;

/// JavaScript parsers recurse on `else if`, so a longer chain is written flat.
const LONGEST_ELSE_CHAIN: usize = 32;

impl<'p> Emitter<'_, 'p> {
    pub fn block(&mut self, block: &'p Block) -> Option<()> {
        let outside = self.function.temporaries;
        let goes_on = self.statements(block);
        self.function.temporaries = outside;
        goes_on
    }

    /// Leaves the variables that they declare in scope.
    pub fn statements(&mut self, statements: &'p [Stmt]) -> Option<()> {
        let inlined = self.function.activation.instance != self.function.instance;
        statements.iter().try_for_each(|stmt| {
            let in_use = self.function.temporaries;
            let goes_on = with_stack(|| self.statement(stmt));
            // Inlined code keeps its variables in temporaries.
            if !(inlined && matches!(stmt, Stmt::Let(..))) {
                self.function.temporaries = in_use;
            }
            goes_on
        })
    }

    fn statement(&mut self, stmt: &'p Stmt) -> Option<()> {
        let node = Node::from(stmt);
        match stmt {
            Stmt::Eval(expr) => {
                let value = self.expr(expr)?;
                self.discard(value);
            }
            Stmt::Let(local, value) => {
                let value = self.expr(value)?;
                self.declare_local(*local, value);
            }
            Stmt::SetLocal(local, value) => {
                let value = self.expr(value)?;
                self.assign(self.local(*local, &value.ty)?, value);
            }
            Stmt::DefineGlobal(global, value) => {
                let (value, variable) = (self.expr(value)?, self.global(*global));
                if !self.program.globals[*global].shared {
                    self.function.loops.note_declared(&variable);
                }
                self.assign(variable, value);
            }
            Stmt::SetGlobal(global, value, span) => {
                let mut value = self.expr(value)?;
                if self.facts().early.contains(&node) {
                    value = self.stable(value);
                    self.require_declared(*global, *span);
                }
                let variable = self.global(*global);
                self.assign(variable, value);
            }
            Stmt::SetField { object, name, value, span } => self.set_field(object, *name, value, *span)?,
            Stmt::SetIndex { object, index, value, span } => self.set_index([object, index, value], *span)?,
            Stmt::If { arms, otherwise } => self.conditional(arms, otherwise)?,
            Stmt::While { condition, body } => self.while_loop(condition, body)?,
            Stmt::Repeat { count, counter, body } => self.repeat(count, *counter, body)?,
            Stmt::Each { key, item, operand, body } => self.each(node, *key, *item, operand, body)?,
            Stmt::Break => return self.exit(Exit::Break),
            Stmt::Continue => return self.exit(Exit::Continue),
            Stmt::Return(value) => {
                let value = if self.returns_to_check() {
                    self.checked(value)?.checked_finite()
                } else {
                    self.expr(value)?
                };
                return self.exit(Exit::Return(value));
            }
            Stmt::Raise(failure) => {
                let value = self.expr(failure)?;
                if matches!(&failure.kind, ExprKind::Fail(cause) if self.type_of(cause)?.is(Kind::String)) {
                    self.line(format!("raising.failure = {};", value.code));
                    return self.exit(Exit::Raise);
                }
                self.raise(&value.code, failure.span);
                return None;
            }
            Stmt::Attempt { body, failure, handler } => self.attempt(
                |emitter| emitter.block(body),
                |emitter| {
                    if let Some(local) = failure {
                        emitter.declare_local(
                            *local,
                            Value::call("raising.failure".into(), &Ty::of(Kind::Failure)),
                        );
                    }
                    emitter.block(handler)
                },
            )?,
            Stmt::Contract { value, test, position, written, span } => {
                let subject = self.local(*value, self.facts().types.get(&node)?)?;
                self.contract(subject, *test, position, written, *span)?;
            }
            Stmt::Commit { span, .. } => self.commit(node, *span),
            Stmt::Locked { collection, body } => {
                let collection = self.expr(collection)?;
                let collection = self.pinned(collection);
                self.locked(&collection, |emitter| emitter.block(body))?;
            }
            Stmt::Finally { body, cleanup } => {
                self.function.scopes.push(Scope::Cleanup(cleanup));
                let finished = self.block(body);
                self.function.scopes.pop();
                finished?;
                self.block(cleanup)?;
            }
        }
        Some(())
    }

    fn exit(&mut self, exit: Exit) -> Option<()> {
        self.leave(exit);
        None
    }

    fn assign(&mut self, variable: Value, value: Value) {
        self.function.loops.note_assigned(&variable);
        self.line(format!("{} = {};", variable.code, value.converted(variable.bare).code));
    }

    pub fn require_declared(&mut self, global: GlobalId, span: Span) {
        let (variable, at) = (self.global(global), self.at(span));
        let name = quote(&self.program.globals[global].name);
        self.line(format!("if ({variable} === undefined) throw {at}undeclared({name});"));
    }

    fn conditional(&mut self, arms: &'p [(Expr, Block)], otherwise: &'p Block) -> Option<()> {
        // Each arm with the statements that its condition needs, then what runs if none is taken.
        let mut written: Vec<(String, Value, String)> = Vec::new();
        let mut goes_on = None;
        let mut last = None;
        let mut carried = String::new();
        for (condition, body) in arms {
            let (setup, test) = self.capture(|emitter| emitter.condition(condition));
            carried += &setup;
            let Some(test) = test else {
                last = Some(String::new());
                break;
            };
            if !test.ty.may_be(true) {
                continue;
            }
            let (code, finished) = self.capture(|emitter| emitter.block(body));
            goes_on = goes_on.or(finished);
            if !test.ty.may_be(false) {
                last = Some(code);
                break;
            }
            written.push((std::mem::take(&mut carried), test, code));
        }
        let last = last.unwrap_or_else(|| {
            let (code, finished) = self.capture(|emitter| emitter.block(otherwise));
            goes_on = goes_on.or(finished);
            code
        });
        self.write_arms(&written, &(carried + &last));
        goes_on
    }

    fn write_arms(&mut self, arms: &[(String, Value, String)], last: &str) {
        let Some(((setup, first, _), later)) = arms.split_first() else {
            return self.function.code.push_str(last);
        };
        if arms.len() > LONGEST_ELSE_CHAIN || later.iter().any(|arm| !arm.0.is_empty()) {
            let label = self.label("chosen");
            self.line(format!("{label}: {{"));
            for (setup, test, body) in arms {
                self.line(format!("{setup}if ({}) {{\n{body}break {label};\n}}", test.code));
            }
            return self.line(format!("{last}}}"));
        }
        let mut code = format!("{setup}if ({}) {{\n{}}}", first.code, arms[0].2);
        for (_, test, body) in later {
            code += &format!(" else if ({}) {{\n{body}}}", test.code);
        }
        self.line(if last.is_empty() { code } else { format!("{code} else {{\n{last}}}") });
    }

    fn commit(&mut self, node: Node, span: Span) {
        if !self.facts().journals {
            return;
        }
        self.when("journal?.entries.length > 0", |emitter| {
            emitter.line("committing.push(journal);");
            let result = emitter.call_hook(node, Vec::new(), span).map(|result| emitter.spill(result));
            emitter.line("committing.pop();");
            result.and_then(|result| emitter.check(result, span));
        });
    }
}
