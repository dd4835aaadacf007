//! Declares functions and lowers their bodies: defaults, contracts, returns and commits.

use std::rc::Rc;

use aipo_syntax::Span;
use aipo_syntax::ast::{self, Ident};

use super::scopes::FrameKind;
use super::{Lowerer, nodes};
use crate::check::{literals, returns};
use crate::hindsight::Fact;
use crate::hir::{
    Accepts, Block, Class, Constant, Expr, ExprKind, FuncId, Function, LocalId, LogicalOp, Param, Role, Stmt,
    TypeId,
};
use crate::tables::{Contract, Deprecation, Origin, Parameter, Signature, Variable};

/// A function that is declared, and still has to be lowered.
pub enum Body<'t> {
    Function { id: FuncId, name: &'t Ident, function: &'t ast::Function, owner: Option<TypeId> },
    Invariant { id: FuncId, conditions: &'t [ast::Expr], owner: Option<TypeId> },
    FieldDefault { id: FuncId, value: &'t ast::Expr },
    Constructor { id: FuncId, ty: TypeId },
}

impl Lowerer<'_> {
    /// A function without parameters or a body.
    pub(super) fn new_function(&mut self, name: impl Into<String>, span: Span, role: Role) -> FuncId {
        self.tables.program.functions.push(Function {
            name: name.into(),
            span,
            role,
            params: Vec::new(),
            has_receiver: false,
            variadic: false,
            accepts_failures: false,
            is_async: false,
            captures: Vec::new(),
            itself: None,
            journals: false,
            body: Vec::new(),
        })
    }

    pub(super) fn signature(
        &mut self,
        written: &ast::Signature,
        deprecation: Option<Deprecation>,
    ) -> Signature {
        let params = written.params.iter().map(|param| Parameter {
            name: param.name.text.clone(),
            mutable: param.mutable,
            optional: param.default.is_some(),
            contract: self.contract(param.annotation.as_ref()),
        });
        Signature {
            params: params.collect(),
            result: self.contract(written.result.as_ref()),
            is_async: written.is_async,
            has_receiver: written.has_receiver(),
            deprecation,
        }
    }

    pub(super) fn set_signature(&mut self, id: FuncId, signature: Signature) {
        let params = signature.params.iter().map(|param| {
            // Only library code passes a Failure as an argument.
            let is_free = param.mutable || (param.contract.is_none() && param.name != "self");
            Param {
                local: self.new_local(&param.name, self.in_library() && is_free),
                name: (param.name != "_").then(|| self.intern(&param.name)),
                optional: param.optional,
            }
        });
        let params = params.collect();
        let function = &mut self.tables.program.functions[id];
        (function.params, function.has_receiver, function.is_async) =
            (params, signature.has_receiver, signature.is_async);
        self.tables.signatures[id] = Rc::new(signature);
    }

    pub(super) fn parameter_values(&self, id: FuncId) -> Vec<Expr> {
        let function = &self.tables.program.functions[id];
        function.params.iter().map(|param| nodes::local(param.local, function.span)).collect()
    }

    pub(super) fn define(&mut self, body: Body) {
        match body {
            Body::Function { id, name, function, owner } => {
                let kind = if name.text == "init" { FrameKind::Init } else { FrameKind::Function };
                self.in_function(id, kind, |this, out| {
                    this.function_body(id, function, owner.map(Class::Declared), out)
                });
                self.diagnostics.extend(returns::check(name, &function.body, &self.covering));
            }
            Body::Invariant { id, conditions, owner } => {
                self.in_function(id, FrameKind::Function, |this, out| {
                    let Function { span, ref params, .. } = this.tables.program.functions[id];
                    let receiver = params[0].local;
                    let holds = this.scoped(|this| {
                        let variable = Variable { class: owner.map(Class::Declared), ..Variable::default() };
                        this.bind(&Ident { text: "self".into(), span }, receiver, variable);
                        let conditions = conditions.iter().map(|condition| this.expr(condition)).collect();
                        nodes::logical(LogicalOp::And, conditions, span)
                    });
                    this.leave_with(holds, out);
                })
            }
            Body::FieldDefault { id, value } => self.in_function(id, FrameKind::Function, |this, out| {
                let value = this.expr(value);
                this.leave_with(value, out);
            }),
            Body::Constructor { id, ty } => {
                let kind = ExprKind::New { ty, fields: self.parameter_values(id), unfinished: false };
                let value = self
                    .with_invariant_checked(ty, Expr { kind, span: self.tables.program.functions[id].span });
                self.tables.program.functions[id].body = vec![Stmt::Return(value)];
            }
        }
    }

    /// Makes what `work` writes the body of a function.
    pub(super) fn in_function(
        &mut self,
        id: FuncId,
        kind: FrameKind,
        work: impl FnOnce(&mut Self, &mut Block),
    ) {
        let span = self.tables.program.functions[id].span;
        let may_journal =
            !self.in_library() && (self.mode.is_open() || !self.tables.guarded_fields.is_empty());
        // Top-level code commits right after each assignment, so it needs no foresight.
        let journals =
            may_journal && kind != FrameKind::TopLevel && self.hindsight.holds(Fact::Journals(span));
        self.scopes.enter_function(id, span, kind, journals);
        self.scopes.frame().variables = self.tables.program.functions[id].params.len();
        let mut body = Vec::new();
        work(self, &mut body);
        if journals && !matches!(body.last(), Some(Stmt::Return(_))) {
            body.push(Stmt::Commit { caught: false, span });
        }
        let frame = self.scopes.leave_function();
        self.limit(self.tables.program.functions[id].params.len(), "parameters", span);
        self.limit(frame.captures.len(), "captured variables", span);
        let function = &mut self.tables.program.functions[id];
        function.journals |= journals;
        (function.body, function.captures) = (body, frame.captures);
    }

    pub(super) fn function_body(
        &mut self,
        id: FuncId,
        function: &ast::Function,
        receiver: Option<Class>,
        out: &mut Block,
    ) {
        let signature = Rc::clone(&self.tables.signatures[id]);
        self.scoped(|this| {
            let mut contracts = Vec::new();
            for (position, (written, param)) in
                function.signature.params.iter().zip(&signature.params).enumerate()
            {
                let local = this.tables.program.functions[id].params[position].local;
                let is_absent = || nodes::is(nodes::local(local, written.name.span), Accepts::Absent);
                let default = written.default.as_ref().map(|default| this.expr(default));
                let stays_absent =
                    matches!(default, Some(Expr { kind: ExprKind::Constant(Constant::Absent), .. }));
                if let Some(default) = default.filter(|_| !stays_absent) {
                    let mut fill = Vec::new();
                    this.set_temporary(local, this.checked(default), &mut fill);
                    out.push(nodes::when(is_absent(), fill));
                }
                if let Some(contract) = &param.contract {
                    let check =
                        enforce(contract, local, format!("parameter `{}`", param.name), written.name.span);
                    contracts.push(if stays_absent {
                        nodes::when(nodes::not(is_absent()), vec![check])
                    } else {
                        check
                    });
                }
                let receiver = receiver.filter(|_| position == 0 && signature.has_receiver);
                // Later defaults see this parameter before its contract has been checked.
                let origin = if receiver.is_some() { Origin::Receiver } else { Origin::Unchecked };
                let class = receiver.or(annotated_class(param).filter(|_| !accepts_none(param)));
                this.bind(
                    &written.name,
                    local,
                    Variable { mutable: param.mutable, class, origin, ..Variable::default() },
                );
            }
            out.append(&mut contracts);
            for (declared, param) in this.tables.program.functions[id].params.iter().zip(&signature.params) {
                let variable = &mut this.locals[declared.local];
                if variable.origin == Origin::Unchecked {
                    let optional = annotated_class(param).filter(|_| accepts_none(param));
                    variable.origin = optional.map_or(Origin::Ordinary, Origin::Optional);
                }
            }
            this.statements(&function.body, out);
        });
    }

    /// An anonymous function or, with a name, a local `fn`.
    pub(super) fn closure(&mut self, name: Option<&Ident>, function: &ast::Function) -> FuncId {
        let role = if self.in_library() { Role::Library } else { Role::User };
        let id = self.new_function(name.map_or("", |name| &name.text), function.span, role);
        let signature = self.signature(&function.signature, None);
        self.set_signature(id, signature);
        self.in_function(id, FrameKind::Function, |this, out| {
            this.scoped(|this| {
                let itself = name.map(|name| (name, this.declare_local_function(name, id)));
                this.function_body(id, function, None, out);
                let itself = itself.filter(|(name, _)| this.scopes.is_used(&name.text));
                this.tables.program.functions[id].itself = itself.map(|(_, local)| local);
            });
        });
        id
    }

    pub(super) fn declare_local_function(&mut self, name: &Ident, id: FuncId) -> LocalId {
        let local = self.declare_local(name, false);
        self.locals[local].origin = Origin::Function(id);
        local
    }

    pub(super) fn return_statement(&mut self, written: Option<&ast::Expr>, span: Span, out: &mut Block) {
        let signature = Rc::clone(&self.tables.signatures[self.scopes.frame().function]);
        let value = written.map_or(nodes::none(span), |value| self.whole_value(value));
        let mut value = self.checked(value);
        // The library annotates results only to document them, and may return a Failure.
        if let Some(contract) = signature.result.as_ref().filter(|_| !self.in_library()) {
            if let Some(literal) = written.and_then(|value| literals::kind(value).zip(Some(value.span))) {
                let position = || "return".to_owned();
                self.diagnostics.extend(literals::against_contract(
                    &self.tables.program,
                    literal,
                    contract,
                    position,
                ));
            }
            let result = match value.kind {
                ExprKind::Local(local) => local,
                _ => self.temporary(value, out),
            };
            out.push(enforce(contract, result, "return".into(), span));
            value = nodes::local(result, span);
        }
        self.leave_with(value, out);
    }

    fn leave_with(&mut self, mut value: Expr, out: &mut Block) {
        if self.scopes.frame().journals {
            let span = value.span;
            value = self.saved(value, out);
            out.push(Stmt::Commit { caught: false, span });
        }
        out.push(Stmt::Return(value));
    }

    /// What a handler starts with.
    pub(super) fn commit_on_catch(&mut self, span: Span) -> Block {
        Vec::from_iter(self.scopes.frame().journals.then_some(Stmt::Commit { caught: true, span }))
    }
}

fn enforce(contract: &Contract, value: LocalId, position: String, span: Span) -> Stmt {
    Stmt::Contract { value, test: contract.test, position, written: contract.written.to_string(), span }
}

fn annotated_class(param: &Parameter) -> Option<Class> {
    match param.contract.as_ref()?.test.accepts {
        Accepts::Class(class) => Some(class),
        _ => None,
    }
}

fn accepts_none(param: &Parameter) -> bool {
    param.contract.as_ref().is_some_and(|contract| contract.test.or_none)
}
