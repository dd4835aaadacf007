//! Leaving code early: returns, raises and the handlers that catch them.
//!
//! No JavaScript exception is involved. A raise stores its Failure in `raising.failure`, and then
//! breaks out of a labelled block or returns `RAISED`.

use aipo_compiler::hir::{Block, CallMode, Kind, Role};
use aipo_syntax::Span;

use super::Emitter;
use super::operands::Outlet;
use super::value::Value;
use crate::analysis::{InstanceId, Ty};
use crate::layout::LINE_NUMBER;

pub enum Scope<'p> {
    Loop,
    Handler {
        label: String,
        reached: bool,
    },
    Cleanup(&'p Block),
    /// It is `checked` if a Failure that it gives would be raised at once.
    Inlined {
        checked: bool,
        label: String,
        outlet: Outlet,
        returns: u32,
        latest: Option<Box<Value>>,
    },
}

pub enum Exit {
    Break,
    Continue,
    Return(Value),
    Raise,
}

impl<'p> Emitter<'_, 'p> {
    pub fn label(&mut self, stem: &str) -> String {
        self.function.labels += 1;
        format!("{stem}{}", self.function.labels)
    }

    fn has_handler(&self) -> bool {
        self.function.scopes.iter().any(|scope| matches!(scope, Scope::Handler { .. }))
    }

    fn is_top_level(&self) -> bool {
        self.source_of(self.function.instance).role == Role::TopLevel
            || self.function.instance == self.analysis.main
    }

    /// The context to give a callee.
    pub fn context(&self, mode: CallMode) -> &'static str {
        match (self.is_top_level(), mode != CallMode::Hook && self.has_handler()) {
            (true, false) => "0",
            (true, true) => "1",
            (false, true) => "cx | 1",
            (false, false) if mode == CallMode::Hook => "cx & ~1",
            (false, false) => "cx",
        }
    }

    pub fn leave(&mut self, mut exit: Exit) {
        for depth in (0..self.function.scopes.len()).rev() {
            match (&mut self.function.scopes[depth], &exit) {
                (&mut Scope::Cleanup(cleanup), _) => {
                    if let Exit::Return(value) = exit {
                        exit = Exit::Return(self.stable(value));
                    }
                    self.block(cleanup);
                }
                (Scope::Loop, Exit::Break) => return self.line("break;"),
                (Scope::Loop, Exit::Continue) => return self.line("continue;"),
                (Scope::Handler { label, reached }, Exit::Raise) => {
                    *reached = true;
                    let line = format!("break {label};");
                    return self.line(line);
                }
                (Scope::Inlined { checked: true, .. }, Exit::Raise) => {}
                (Scope::Inlined { label, outlet, returns, latest, .. }, _) => {
                    let value = match exit {
                        Exit::Return(value) => value,
                        _ => Value::atom("RAISED", &Ty::never()),
                    };
                    *returns += 1;
                    *latest = Some(Box::new(value.clone()));
                    let line = inlined_return(label, outlet, value);
                    return self.function.code.push_str(&line);
                }
                _ => {}
            }
        }
        let instance = self.function.instance;
        match exit {
            Exit::Return(value) => {
                self.line(format!("return {};", value.converted(self.returns_bare(instance)).code))
            }
            _ if self.is_top_level() => self.line("throw uncaught(raising.failure);"),
            _ if self.analysis.instances[instance].facts.journals => self.line("return rolledBack(journal);"),
            _ => self.line("return RAISED;"),
        }
    }

    /// Whether a `return` here gives its value straight to a check point.
    pub fn returns_to_check(&self) -> bool {
        matches!(
            self.function.scopes.iter().rfind(|scope| matches!(scope, Scope::Inlined { .. })),
            Some(Scope::Inlined { checked: true, .. })
        )
    }

    /// Where the only return is the last thing in the body, its value needs no temporary.
    pub fn inlined_body(&mut self, callee: InstanceId, checked: bool) -> Option<Value> {
        let (body, ty) = (&self.source_of(callee).body, self.analysis.result(callee));
        let (label, outlet) = (self.label("inlined"), self.outlet(ty));
        self.function.scopes.push(Scope::Inlined { checked, label, outlet, returns: 0, latest: None });
        let (code, _) =
            self.capture(|emitter| emitter.block(body).map(|()| emitter.leave(Exit::Return(Value::none()))));
        let Some(Scope::Inlined { label, mut outlet, returns, latest, .. }) = self.function.scopes.pop()
        else {
            unreachable!("scopes are balanced")
        };
        let Some(latest) = latest.map(|value| *value) else {
            self.function.code.push_str(&code);
            return None;
        };
        if returns == 1
            && let Some(before) = code.strip_suffix(&inlined_return(&label, &outlet, latest.clone()))
        {
            self.function.code.push_str(before);
            return Some(latest);
        }
        if checked {
            outlet.0.ty = outlet.0.ty.without(Kind::Failure);
        }
        let code = code.strip_suffix(&format!("break {label};\n")).unwrap_or(&code);
        self.line(format!("{label}: {{\n{code}}}"));
        Some(outlet.0)
    }

    /// Writes `if (condition)` over the statements that `body` writes.
    pub fn when(&mut self, condition: &str, body: impl FnOnce(&mut Self)) {
        let (code, ()) = self.capture(body);
        match code.lines().count() {
            _ if condition == "true" => self.function.code.push_str(&code),
            1 => self.line(format!("if ({condition}) {}", code.trim_end())),
            _ => self.line(format!("if ({condition}) {{\n{code}}}")),
        }
    }

    /// What a Failure records as its place: the line of this very code.
    pub fn failure_site(&mut self, span: Span) -> String {
        match self.at(span) {
            at if at.is_empty() => "0".to_owned(),
            at => format!("{at}{LINE_NUMBER}"),
        }
    }

    /// A Failure that the library made is placed where the program first raises it.
    pub fn raise(&mut self, failure: &str, span: Span) {
        let site = self.failure_site(span);
        self.line(format!("raise({failure}, {site});"));
        self.leave(Exit::Raise);
    }

    /// A check point.
    pub fn check(&mut self, value: Value, span: Span) -> Option<Value> {
        if !value.ty.has(Kind::Failure) {
            return Some(value);
        }
        let value = self.atom(value);
        let condition = self.test(&value, &Ty::of(Kind::Failure));
        self.when(&condition, |emitter| emitter.raise(&value.code, span));
        Some(value.narrowed(value.ty.without(Kind::Failure))).filter(|value| !value.ty.is_never())
    }

    /// Deals with a call that may give `RAISED`. It is `checked` if its value would be raised anyway.
    pub fn after_raise(&mut self, call: Value, mode: CallMode, checked: bool) -> Value {
        let mut result = self.spill(call);
        let propagates = mode != CallMode::Hook && (checked || self.has_handler());
        self.when(&format!("{result} === RAISED"), |emitter| {
            if propagates {
                return emitter.leave(Exit::Raise);
            }
            if mode != CallMode::Hook && !emitter.is_top_level() {
                emitter.when("cx & 1", |emitter| emitter.leave(Exit::Raise));
            }
            emitter.line(format!("{result} = raising.failure;"));
        });
        if !propagates {
            result.ty = result.ty.union(&Ty::of(Kind::Failure));
        }
        result
    }

    /// Writes `body` under a handler and, if a raise reaches that, `handler`.
    pub fn attempt(
        &mut self,
        body: impl FnOnce(&mut Self) -> Option<()>,
        handler: impl FnOnce(&mut Self) -> Option<()>,
    ) -> Option<()> {
        let label = self.label("caught");
        self.function.scopes.push(Scope::Handler { label: label.clone(), reached: false });
        let (code, finished) = self.capture(body);
        if !matches!(self.function.scopes.pop(), Some(Scope::Handler { reached: true, .. })) {
            self.function.code.push_str(&code);
            return finished;
        }
        let done = self.label("attempt");
        self.line(format!("{done}: {{\n{label}: {{\n{code}break {done};\n}}"));
        let recovered = handler(self);
        self.line("}");
        finished.or(recovered)
    }
}

fn inlined_return(label: &str, outlet: &Outlet, value: Value) -> String {
    format!("{} = {};\nbreak {label};\n", outlet.0.code, value.converted(outlet.0.bare).code)
}
