//! The syntax tree of one file.
//!
//! A tree is only as deep as its source nests, and the parser limits that: operator, postfix and
//! `elif` chains are flat lists. The parser has already expanded the purely local sugar, which is
//! lambdas, trailing blocks, elided and shared comparison subjects, open slice bounds, the implicit
//! `self` and `impl` blocks. An expanded subject appears twice, with the same spans.

pub use smol_str::SmolStr;

use crate::Span;

#[derive(Clone, Debug, Default)]
pub struct File {
    pub items: Vec<Item>,
    pub statements: Block,
}

/// A name as written. `self` and the discard `_` are names too.
#[derive(Clone, Debug)]
pub struct Ident {
    pub text: SmolStr,
    pub span: Span,
}

impl Ident {
    pub fn is_discard(&self) -> bool {
        self.text == "_"
    }

    pub fn is_self(&self) -> bool {
        self.text == "self"
    }
}

/// `#!name argument`
#[derive(Clone, Debug)]
pub struct Directive {
    pub name: SmolStr,
    /// The rest of the line, trimmed.
    pub argument: String,
    pub span: Span,
}

impl Directive {
    /// The text of an argument of the form `("text")`.
    pub fn quoted(&self) -> Option<&str> {
        let inner = self.argument.strip_prefix('(')?;
        inner[..inner.rfind(')')?].trim().strip_prefix('"')?.strip_suffix('"')
    }

    /// The entries of an argument of the form `A, B`, without a trailing comment.
    pub fn list(&self) -> impl Iterator<Item = &str> {
        let entries = self.argument.split('#').next().unwrap_or_default();
        entries.split(',').map(str::trim).filter(|entry| !entry.is_empty())
    }
}

#[derive(Clone, Debug)]
pub struct Item {
    pub directives: Vec<Directive>,
    pub kind: ItemKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ItemKind {
    Function {
        name: Ident,
        function: Function,
    },
    Struct {
        name: Ident,
        fields: Vec<FieldDecl>,
    },
    Enum {
        name: Ident,
        variants: Vec<Variant>,
    },
    Interface {
        name: Ident,
        methods: Vec<(Ident, Signature)>,
    },
    /// `T:name(...)`, or a member of `impl T`. The hook is named `init`. The first parameter is
    /// `self` (mutable in `init`), except in a receiverless `fn` of an `impl`.
    Method {
        owner: Ident,
        name: Ident,
        function: Function,
    },
    Invariant {
        owner: Ident,
        conditions: Vec<Expr>,
    },
    /// `T::[f, g]`
    Batch {
        owner: Ident,
        functions: Vec<Ident>,
    },
    /// `import a.b as alias: names`
    Import {
        path: Vec<Ident>,
        alias: Option<Ident>,
        names: Vec<Ident>,
    },
    Export(Vec<Ident>),
    /// `satisfy T: I, J`. The form `#!satisfies` stays a directive.
    Satisfy {
        owner: Ident,
        interfaces: Vec<Ident>,
    },
    /// A top-level `let` or `var`, in [`Mode::Library`](crate::Mode::Library) only.
    Variable {
        mutable: bool,
        name: Ident,
        value: Expr,
    },
}

#[derive(Clone, Debug)]
pub struct Function {
    pub signature: Signature,
    /// The body of `x => e` is `return e`.
    pub body: Block,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Signature {
    pub is_async: bool,
    pub params: Vec<Param>,
    pub result: Option<Annotation>,
}

impl Signature {
    pub fn has_receiver(&self) -> bool {
        self.params.first().is_some_and(|param| param.name.is_self())
    }
}

#[derive(Clone, Debug)]
pub struct Param {
    pub name: Ident,
    pub mutable: bool,
    pub annotation: Option<Annotation>,
    pub default: Option<Expr>,
}

/// `T` or `T?`
#[derive(Clone, Debug)]
pub struct Annotation {
    pub name: Ident,
    pub or_none: bool,
}

#[derive(Clone, Debug)]
pub struct FieldDecl {
    pub name: Ident,
    /// Marked `var`, and not `fixed`.
    pub mutable: bool,
    pub annotation: Option<Annotation>,
    pub default: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub name: Ident,
    pub form: VariantForm,
    pub fields: Vec<PayloadField>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariantForm {
    Unit,
    /// `V(A, b: B)`
    Tuple,
    /// `V { a, b: B }`
    Fields,
}

#[derive(Clone, Debug)]
pub struct PayloadField {
    pub name: Option<Ident>,
    pub annotation: Option<Annotation>,
}

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    /// `let`, or `var` if mutable.
    Let {
        mutable: bool,
        binding: Binding,
        value: Expr,
    },
    /// The target is a name, or a postfix chain of members and indexes that starts at one.
    /// `op` is that of a compound assignment.
    Assign {
        target: Expr,
        op: Option<BinaryOp>,
        value: Expr,
    },
    /// Also the statement `await e`.
    Expr(Expr),
    /// The arms are `if`, then each `elif` or `else if`. An inline branch is a block of one statement.
    If {
        arms: Vec<(Expr, Block)>,
        otherwise: Option<Block>,
    },
    Match {
        subject: Expr,
        arms: Vec<Arm>,
        otherwise: Option<Block>,
    },
    Function {
        name: Ident,
        function: Box<Function>,
    },
    Loop(Block),
    While {
        condition: Expr,
        body: Block,
    },
    Repeat {
        count: Expr,
        counter: Option<Ident>,
        body: Block,
    },
    /// `each item in operand` or `each key, item in operand`
    Each {
        key: Option<Ident>,
        item: Ident,
        operand: Expr,
        body: Block,
    },
    /// The parser has checked that `break` and `continue` are inside a loop of their function.
    Break,
    Continue,
    Return(Option<Expr>),
    Fail(Expr),
    Attempt {
        body: Block,
        failure: Option<Ident>,
        handler: Block,
    },
    AwaitDo(Block),
}

#[derive(Clone, Debug)]
pub enum Binding {
    Name(Ident),
    /// `[a, [b, _]]`
    List(Vec<Binding>, Span),
    /// `{x, y}`
    Fields(Vec<Ident>, Span),
}

#[derive(Clone, Debug)]
pub struct Arm {
    pub patterns: Vec<Pattern>,
    pub guard: Option<Expr>,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub enum Pattern {
    /// Compared with `==`.
    Value(Expr),
    /// `{a, b}`
    Fields(Vec<Ident>, Span),
    /// The path is `E.V` or `namespace.E.V`.
    Variant { path: Vec<Ident>, payload: PayloadPattern, span: Span },
}

#[derive(Clone, Debug)]
pub enum PayloadPattern {
    Any,
    /// `(p, _)`
    Positional(Vec<Ident>),
    /// `{a, b}`
    Named(Vec<Ident>),
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

impl Expr {
    /// The expression inside any number of parentheses.
    pub fn unparenthesized(&self) -> &Expr {
        let mut expr = self;
        while let ExprKind::Paren(inner) = &expr.kind {
            expr = inner;
        }
        expr
    }
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    None,
    Bool(bool),
    /// Not checked against the range of Int. A value past `u64::MAX` saturates.
    Int(u64),
    /// Infinite if out of range.
    Float(f64),
    /// Decoded and in NFC. Also an f-string without placeholders.
    String(SmolStr),
    Interpolation(Vec<Segment>),
    /// A variable, an item, or `self`.
    Name(SmolStr),
    Paren(Box<Expr>),
    List(Vec<Expr>),
    Dict(Vec<(Expr, Expr)>),
    /// `a.b.T{...}`. Positional values come first.
    Construct {
        path: Vec<Ident>,
        fields: Vec<Argument>,
    },
    /// `fn`, a lambda or a trailing block.
    Function(Box<Function>),
    /// `if a then b else if c then d else e`
    If {
        arms: Vec<(Expr, Expr)>,
        otherwise: Box<Expr>,
    },
    Fail(Box<Expr>),
    /// `await t or_else v` is always an [`ExprKind::OrElse`] whose first operand is this.
    Await(Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    /// Operators of one precedence level, applied from the left.
    Binary(Box<Expr>, Vec<Operation>),
    /// This and the next three have two or more operands.
    And(Vec<Expr>),
    Or(Vec<Expr>),
    OrElse(Vec<Expr>),
    Pipeline(Vec<Expr>),
    /// One or more links, applied from the left.
    Postfix(Box<Expr>, Vec<Link>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    Plus,
    Not,
}

/// One step of a [`ExprKind::Binary`] chain.
#[derive(Clone, Debug)]
pub struct Operation {
    pub op: BinaryOp,
    pub operand: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    Is,
    /// `is T?`
    IsOrNone,
}

/// One step of a [`ExprKind::Postfix`] chain. The span covers this step only.
#[derive(Clone, Debug)]
pub struct Link {
    pub kind: LinkKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum LinkKind {
    /// A trailing block is the last argument. Only the last positional one may follow a named one.
    Call(Vec<Argument>),
    Member(Ident),
    /// `?.name`, which also guards a call that follows directly.
    OptionalMember(Ident),
    /// A slice is an index by a range, with both bounds filled in.
    Index(Expr),
    /// `?`
    Propagate,
    With(Vec<(Ident, Expr)>),
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub name: Option<Ident>,
    pub value: Expr,
}

/// A piece of an f-string.
#[derive(Clone, Debug)]
pub enum Segment {
    /// Decoded, in NFC and not empty.
    Text(SmolStr),
    Placeholder(Expr, Option<FormatSpec>),
}

/// `[[fill]<^>][+][0][width][,][.N][fxb%]`, as written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FormatSpec {
    pub fill: Option<char>,
    /// `<`, `^` or `>`
    pub align: Option<char>,
    pub sign: bool,
    pub zero: bool,
    pub width: Option<u32>,
    pub grouped: bool,
    pub precision: Option<u32>,
    /// `f`, `x`, `b` or `%`
    pub style: Option<char>,
}
