//! The statements and expressions of a function body.
//!
//! Operands are evaluated once, in the order of the fields. Nothing is a failure check point
//! unless it says so. "Absent" is a marker that users never see: an unbound parameter, or the end
//! of an iteration.

use aipo_syntax::Span;

use super::{Class, FuncId, GlobalId, InterfaceId, Kind, LocalId, PrimId, Program, Symbol, TypeId};

/// Also the scope of the locals that it declares.
pub type Block = Vec<Stmt>;

#[derive(Clone, Debug)]
pub enum Stmt {
    /// Evaluates and discards.
    Eval(Expr),
    /// Makes a fresh variable.
    Let(LocalId, Expr),
    SetLocal(LocalId, Expr),
    /// Runs a module variable's declaration.
    DefineGlobal(GlobalId, Expr),
    /// Faults if the declaration has not run.
    SetGlobal(GlobalId, Expr, Span),
    /// Raises `object` if it is a Failure, and raises on self-storage. Records in the journal.
    SetField {
        object: Expr,
        name: Symbol,
        value: Expr,
        span: Span,
    },
    /// Raises `object`, or else `index`, if it is a Failure, and raises on self-storage.
    SetIndex {
        object: Expr,
        index: Expr,
        value: Expr,
        span: Span,
    },
    /// Runs the first arm whose condition holds. Every condition in HIR is a check point, and then
    /// faults unless it is a Bool.
    If {
        arms: Vec<(Expr, Block)>,
        otherwise: Block,
    },
    /// `loop` has the condition `true`.
    While {
        condition: Expr,
        body: Block,
    },
    /// `repeat`. The count is already checked.
    Repeat {
        count: Expr,
        counter: Option<LocalId>,
        body: Block,
    },
    /// `each`, which locks a collection. The operand is already checked. With two names, `key` is
    /// the position or a Dict's key; with one, `item` is the element or a Dict's key.
    Each {
        key: Option<LocalId>,
        item: LocalId,
        operand: Expr,
        body: Block,
    },
    Break,
    Continue,
    /// The contract and the commit come before it, as statements.
    Return(Expr),
    /// Raises the Failure that the expression gives.
    Raise(Expr),
    /// `handler` starts with a [`Stmt::Commit`] where one is needed.
    Attempt {
        body: Block,
        failure: Option<LocalId>,
        handler: Block,
    },
    /// Faults unless the value passes: `contract violation at {position}: expected {written}, ...`.
    Contract {
        value: LocalId,
        test: TypeTest,
        position: String,
        written: String,
        span: Span,
    },
    /// If this activation's journal is not empty, calls the `commit` hook as a check point or, when
    /// a Failure was just caught, the `settle` hook.
    Commit {
        caught: bool,
        span: Span,
    },
    /// Holds the iteration lock of a value, if it has one, while the body runs.
    Locked {
        collection: Expr,
        body: Block,
    },
    /// Runs `cleanup` however the body is left, short of a fault or cancellation. `cleanup` holds
    /// only [`Stmt::Eval`]s, which do not raise.
    Finally {
        body: Block,
        cleanup: Block,
    },
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Constant(Constant),
    Local(LocalId),
    /// Faults if the declaration has not run.
    Global(GlobalId),
    /// Makes a function value with a new identity, over the function's `captures`.
    Closure(FuncId),
    List(Vec<Expr>),
    Dict(Vec<(Expr, Expr)>),
    /// Makes a struct or variant from all its fields. An `unfinished` one is under construction
    /// until the primitive `finish_construction` is given it. No hook runs.
    New {
        ty: TypeId,
        fields: Vec<Expr>,
        unfinished: bool,
    },
    /// An f-string: the displays of the parts, joined and normalised, or the first Failure among
    /// them. Each part is displayed before the next is evaluated.
    Interpolate(Vec<Expr>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `and` or `or` over two or more operands. All but the last are conditions; the last gives a
    /// Bool or a Failure, or faults.
    Logical(LogicalOp, Vec<Expr>),
    If {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    /// Gives a Bool for any value. A Failure passes only the test for [`Kind::Failure`].
    Is(Box<Expr>, TypeTest),
    /// `object.name`, for any value.
    Member(Box<Expr>, Symbol),
    /// A field, by position, of a value known to have that type.
    Field(Box<Expr>, TypeId, u32),
    /// `object[index]`. On an opaque struct it calls the `index` hook.
    Index(Box<Expr>, Box<Expr>),
    Call(Box<Call>),
    /// Runs a primitive on exactly its arguments, Failures included. It never raises.
    Primitive(PrimId, Vec<Expr>),
    /// `fail(x)`: makes the Failure value.
    Fail(Box<Expr>),
    /// A check point: raises the operand if it is a Failure, and gives it otherwise.
    Check(Box<Expr>),
    /// Evaluates the left under a handler, as a check point, and the right if a raise reaches it.
    OrElse(Box<Expr>, Box<Expr>),
    /// Runs statements, then gives the value. They do not break, continue or return out of it, and
    /// assign only temporaries that it declares.
    Block(Block, Box<Expr>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Absent,
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    /// In NFC.
    String(String),
    /// A function without captures that has one identity.
    Function(FuncId),
    Type(Class),
    /// The one value of a unit variant.
    Unit(TypeId),
}

/// A call. If the callee raises, the raise goes on when a handler is active in this activation or
/// any caller; otherwise the Failure is the call's value.
#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Callee,
    pub args: Vec<Expr>,
    /// One for each argument, or empty if none is named. Always empty for [`Callee::Function`].
    pub names: Vec<Option<Symbol>>,
    /// After all are evaluated, the first Failure among callee and arguments is the result instead.
    pub checks_arguments: bool,
    pub mode: CallMode,
}

#[derive(Clone, Debug)]
pub enum Callee {
    /// A function without captures. There is one argument for each parameter, absent if unbound.
    Function(FuncId),
    /// Any value. Arguments are bound at run time.
    Value(Expr),
    /// Reads the member before the arguments are evaluated, then calls it.
    Method(Expr, Symbol),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallMode {
    Plain,
    /// A host callback: nothing that it calls may suspend.
    Callback,
    /// An invariant hook: a host callback that sees no outer handler, so a raise is its value.
    Hook,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Quotient,
    Remainder,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Range,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicalOp {
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeTest {
    pub accepts: Accepts,
    pub or_none: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Accepts {
    /// A kind, a struct, a variant, or every variant of an enum.
    Class(Class),
    Interface(InterfaceId),
    AnythingButNone,
    Absent,
}

impl Program {
    /// Whether an expression can give a Failure as its value. False only when it certainly cannot.
    pub fn may_fail(&self, expr: &Expr) -> bool {
        use ExprKind::*;
        match &expr.kind {
            Constant(_) | Global(_) | Closure(_) | List(_) | Dict(_) | New { .. } | Is(..) | Check(_) => {
                false
            }
            Member(..) | Field(..) | Index(..) | Call(_) | Fail(_) => true,
            Local(local) => self.locals[*local].may_hold_failure,
            Primitive(prim, _) => self.primitives[*prim].result.is_none_or(|kind| kind == Kind::Failure),
            Interpolate(parts) => parts.iter().any(|part| self.may_fail(part)),
            Logical(_, operands) => operands.last().is_some_and(|last| self.may_fail(last)),
            Unary(_, value) | OrElse(_, value) | Block(_, value) => self.may_fail(value),
            Binary(_, left, right) | If { then: left, otherwise: right, .. } => {
                self.may_fail(right) || self.may_fail(left)
            }
        }
    }
}
