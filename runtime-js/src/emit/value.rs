//! JavaScript expressions, with what is known about the Aipo values they give.

use std::fmt;

use aipo_compiler::hir::Kind;

use crate::analysis::Ty;

/// How freely an expression may be repeated or embedded.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// A name or a literal, which may be repeated.
    Atom,
    /// A call or a property.
    Primary,
    /// Needs parentheses as an operand.
    Compound,
}

/// How freely an expression may be delayed or dropped.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purity {
    /// Gives the same until the end of the Aipo statement.
    Stable,
    /// May be dropped, but not delayed.
    Reads,
    /// Has an effect, or may fault.
    Acts,
}

/// Displays as an operand, in parentheses if it needs them.
#[derive(Clone)]
pub struct Value {
    pub code: String,
    pub ty: Ty,
    pub shape: Shape,
    pub purity: Purity,
    /// Its Floats are bare numbers, even the whole ones. Then it has no Ints.
    pub bare: bool,
    /// Float arithmetic whose result has yet to be checked: the marker of the operation.
    pub unchecked: Option<String>,
    /// Bounds the magnitude of its Floats, once they are checked.
    pub magnitude: f64,
}

impl Value {
    pub fn new(code: impl Into<String>, ty: &Ty, shape: Shape, purity: Purity) -> Value {
        Value {
            code: code.into(),
            ty: ty.clone(),
            shape,
            purity,
            bare: false,
            unchecked: None,
            magnitude: f64::MAX,
        }
    }

    pub fn atom(code: impl Into<String>, ty: &Ty) -> Value {
        Value::new(code, ty, Shape::Atom, Purity::Stable)
    }

    pub fn none() -> Value {
        Value::atom("null", &Ty::of(Kind::None))
    }

    /// A call that may act, and gives a canonical value.
    pub fn call(code: String, ty: &Ty) -> Value {
        Value::new(code, ty, Shape::Primary, Purity::Acts)
    }

    /// An expression that does no more than its operands do.
    pub fn derived<'v>(
        code: String,
        ty: &Ty,
        shape: Shape,
        operands: impl IntoIterator<Item = &'v Value>,
    ) -> Value {
        let purity = operands.into_iter().map(|operand| operand.purity).max().unwrap_or(Purity::Stable);
        Value::new(code, ty, shape, purity)
    }

    pub fn bare_if(self, bare: bool) -> Value {
        Value { bare, ..self }
    }

    pub fn at_least(self, purity: Purity) -> Value {
        Value { purity: self.purity.max(purity), ..self }
    }

    /// The same expression, where it is known to give only some of its values.
    pub fn narrowed(&self, ty: Ty) -> Value {
        Value { ty, ..self.clone() }
    }

    pub fn passed_to(self, function: &str) -> Value {
        Value {
            code: format!("{function}({})", self.code),
            shape: Shape::Primary,
            magnitude: f64::MAX,
            ..self
        }
    }

    pub fn checked_finite(mut self) -> Value {
        match self.unchecked.take() {
            Some(marker) => self.passed_to(&format!("{marker}finite")).at_least(Purity::Acts),
            None => self,
        }
    }

    pub fn converted(self, bare: bool) -> Value {
        if self.bare == bare || !self.ty.has(Kind::Float) {
            return self.bare_if(bare);
        }
        self.passed_to(if bare { "bareOf" } else { "float" }).bare_if(bare)
    }

    /// As the runtime expects every value.
    pub fn canonical(self) -> Value {
        self.converted(false)
    }

    /// An Int, Float or Byte as a JavaScript number.
    pub fn number(self) -> Value {
        if self.ty.is(Kind::Int) || self.bare && self.ty.is(Kind::Float) {
            self
        } else {
            self.passed_to("numberOf")
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.shape == Shape::Compound { write!(f, "({})", self.code) } else { f.write_str(&self.code) }
    }
}

/// A comma-separated list of values, converted alike.
pub fn list(values: impl IntoIterator<Item = Value>, bare: bool) -> String {
    values.into_iter().map(|value| value.converted(bare).code).collect::<Vec<_>>().join(", ")
}
