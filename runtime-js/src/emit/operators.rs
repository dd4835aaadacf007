//! Operators: JavaScript's own where the kinds are known, and otherwise the runtime's.
//!
//! Int arithmetic is written out in place, because V8 keeps type feedback for each place in the
//! source. In a shared function, one large sum would turn everybody's sums into floating point.

use aipo_compiler::hir::{BinaryOp, Expr, ExprKind, Kind, MAX_INT, TypeId, UnaryOp};
use aipo_syntax::Span;

use super::Emitter;
use super::type_tests::type_of;
use super::value::{Purity, Shape, Value, list};
use crate::analysis::{Case, Interval, Place, Ty};

const NUMBERS: [Kind; 3] = [Kind::Int, Kind::Float, Kind::Byte];

/// JavaScript's symbol, and the runtime's function for any operands.
fn spelling(op: BinaryOp) -> (&'static str, &'static str) {
    match op {
        BinaryOp::Add => ("+", "addValues"),
        BinaryOp::Subtract => ("-", "subtractValues"),
        BinaryOp::Multiply => ("*", "multiplyValues"),
        BinaryOp::Divide => ("/", "divideValues"),
        BinaryOp::Quotient => ("/", "quotientOf"),
        BinaryOp::Remainder => ("%", "remainderOf"),
        BinaryOp::Equal => ("===", "equal"),
        BinaryOp::NotEqual => ("!==", "!equal"),
        BinaryOp::Less => ("<", "compareValues"),
        BinaryOp::LessEqual => ("<=", "compareValues"),
        BinaryOp::Greater => (">", "compareValues"),
        BinaryOp::GreaterEqual => (">=", "compareValues"),
        BinaryOp::Range => ("", "rangeOf"),
    }
}

fn infix(left: &Value, symbol: &str, right: &Value, ty: &Ty) -> Value {
    Value::derived(format!("{left} {symbol} {right}"), ty, Shape::Compound, [left, right])
}

/// A Byte as an Int.
fn promoted(operand: Value) -> Value {
    if !operand.ty.is(Kind::Byte) {
        return operand;
    }
    Value::derived(format!("{operand}.value"), &Ty::int(Interval::new(0, 255)), Shape::Primary, [&operand])
}

/// Bounds a number's absolute value.
fn magnitude(number: &Value) -> f64 {
    match number.unchecked {
        Some(_) => f64::INFINITY,
        None if number.ty.has(Kind::Float) => number.magnitude,
        None => MAX_INT as f64,
    }
}

/// Whether `===` decides if a value of one type equals a value of the other.
fn is_identity(left: &Ty, right: &Ty) -> bool {
    left.cases().into_iter().all(|case| match case {
        Case::Kind(Kind::Int) => !right.has(Kind::Float) && !right.has(Kind::Byte),
        Case::Kind(kind) => matches!(kind, Kind::None | Kind::Bool | Kind::String | Kind::Task),
        Case::Absent | Case::Type(_) => true,
        Case::Struct(_) => false,
    })
}

impl<'p> Emitter<'_, 'p> {
    pub fn unary(&mut self, op: UnaryOp, operand: &'p Expr, ty: &Ty, span: Span) -> Option<Value> {
        let operand = self.expr(operand)?;
        self.unless_failure(vec![operand], ty, |emitter, mut operands| {
            let (operand, ty) = (operands.pop()?, &ty.without(Kind::Failure));
            let (prefix, operand) = match op {
                UnaryOp::Not => ("!", emitter.truth(operand, span)),
                // Plain negation would give -0.
                UnaryOp::Negate if operand.ty.is(Kind::Int) => ("0 - ", operand),
                UnaryOp::Negate if operand.ty.is(Kind::Float) => ("-", operand.converted(true)),
                UnaryOp::Negate => {
                    return Some(Value::call(
                        format!("{}negated({})", emitter.at(span), operand.canonical().code),
                        ty,
                    ));
                }
            };
            Some(
                Value::derived(format!("{prefix}{operand}"), ty, Shape::Compound, [&operand])
                    .bare_if(operand.bare),
            )
        })
    }

    /// At a check point, a Failure is raised as soon as nothing else remains to be evaluated. That
    /// keeps it from sharing a variable with a Float, which V8 would then box.
    pub fn binary(
        &mut self,
        op: BinaryOp,
        operands: [&'p Expr; 2],
        ty: &Ty,
        checked: bool,
        span: Span,
    ) -> Option<Value> {
        let right_is_trivial = matches!(operands[1].kind, ExprKind::Constant(_) | ExprKind::Local(_));
        let left_is_last = right_is_trivial || !self.type_of(operands[0])?.has(Kind::Failure);
        let operands =
            self.sequence(operands, if checked && left_is_last { Self::checked } else { Self::unchecked })?;
        self.unless_failure(operands, ty, |emitter, operands| {
            let [left, right] = <[Value; 2]>::try_from(operands).ok()?;
            Some(emitter.operate(op, left, right, &ty.without(Kind::Failure), span))
        })
    }

    /// Where an operator can succeed only on numbers, rules out all else, such as the `none` that a
    /// field has before `init` sets it. The runtime words the fault.
    fn numbers_only(&mut self, op: BinaryOp, operands: [Value; 2], span: Span) -> [Value; 2] {
        let is_number = |case| matches!(case, Case::Kind(kind) if NUMBERS.contains(&kind));
        let [left, right] = &operands;
        let others_succeed = matches!(op, BinaryOp::Equal | BinaryOp::NotEqual | BinaryOp::Range)
            || [Kind::String, Kind::List, Kind::Duration]
                .into_iter()
                .any(|kind| left.ty.has(kind) && right.ty.has(kind));
        let numbers = [left, right].map(|operand| operand.ty.filter(is_number));
        let of_one_kind = numbers.iter().all(|ty| ty.is(Kind::Int) || ty.is(Kind::Float));
        if others_succeed || !of_one_kind || left.ty == numbers[0] && right.ty == numbers[1] {
            return operands;
        }
        let [left, right] = operands.map(|operand| self.atom(operand.checked_finite()));
        let tests =
            [&left, &right].map(|operand| self.test(operand, &operand.ty.filter(|case| !is_number(case))));
        let tests: Vec<_> = tests.into_iter().filter(|test| test != "false").collect();
        let (at, args) = (self.at(span), list([left.clone(), right.clone()], false));
        self.line(format!("if ({}) {at}{}({args});", tests.join(" || "), spelling(op).1));
        [left, right].map(|operand| operand.narrowed(operand.ty.filter(is_number)))
    }

    fn operate(&mut self, op: BinaryOp, left: Value, right: Value, ty: &Ty, span: Span) -> Value {
        use BinaryOp::*;
        let operands = [left, right].map(|operand| if op == Range { operand } else { promoted(operand) });
        let [left, right] = self.numbers_only(op, operands, span);
        let both = |kind| left.ty.is(kind) && right.ty.is(kind);
        let (ints, strings) = (both(Kind::Int), both(Kind::String));
        let numbers = left.ty.is_among(&NUMBERS) && right.ty.is_among(&NUMBERS);
        if matches!(op, Add | Subtract | Multiply | Divide) && numbers && ty.is(Kind::Float) {
            return self.float_arithmetic(op, left.number(), right.number(), span);
        }
        let (left, right) = (left.checked_finite(), right.checked_finite());
        let (symbol, general) = spelling(op);
        let ordering = matches!(op, Less | LessEqual | Greater | GreaterEqual);
        let general = match op {
            Range if ints => {
                let code = format!("new Range({}, {})", left.code, right.code);
                return Value::derived(code, ty, Shape::Primary, [&left, &right]);
            }
            Add | Subtract | Multiply if ints => return self.int_arithmetic(op, left, right, ty, span),
            Quotient | Remainder if ints => return self.int_division(op, left, right, ty, span),
            _ if numbers && (ordering || matches!(op, Equal | NotEqual)) => {
                return infix(&left.number(), symbol, &right.number(), ty);
            }
            Equal | NotEqual if is_identity(&left.ty, &right.ty) || is_identity(&right.ty, &left.ty) => {
                return infix(&left, symbol, &right, ty);
            }
            Equal | NotEqual if let Some(id) = self.flat_struct([&left.ty, &right.ty]) => {
                let (left, right) = (self.atom(left), self.atom(right));
                let mut tests = vec![format!("{} {symbol} {}", type_of(&left), type_of(&right))];
                for position in (0..).take(self.program.types[id].fields.len()) {
                    tests.push(format!(
                        "{} {symbol} {}",
                        self.field(&left, id, position),
                        self.field(&right, id, position)
                    ));
                }
                let code = tests.join(if op == Equal { " && " } else { " || " });
                return Value::new(code, ty, Shape::Compound, Purity::Reads);
            }
            Add if strings => "concat",
            _ if strings && ordering => "compareStrings",
            _ => general,
        };
        let call =
            format!("{}{general}({}, {})", self.at(span), left.canonical().code, right.canonical().code);
        let call = Value::call(call, ty);
        match op {
            NotEqual => Value { shape: Shape::Compound, ..call },
            _ if ordering => infix(&call, symbol, &Value::atom("0", ty), ty),
            _ => call,
        }
    }

    /// The one struct or variant that an operand is, if `===` decides on each of its fields.
    fn flat_struct(&self, operands: [&Ty; 2]) -> Option<TypeId> {
        operands.into_iter().find_map(|operand| {
            let [case @ Case::Struct(id)] = operand.cases()[..] else { return None };
            let mut fields = (0..)
                .take(self.program.types[id].fields.len())
                .map(|position| self.analysis.type_at(Place::Field(id, position)));
            let flat = self.program.types[id].fields.len() <= 8
                && fields.all(|field| field.is(Kind::Float) || is_identity(&field, &field));
            let shared = operands.iter().all(|operand| operand.cases().contains(&case));
            (flat && shared && case.is_struct(self.program)).then_some(id)
        })
    }

    /// An infinity or a NaN survives these operators, but for a divisor, so one check serves a
    /// whole expression.
    fn float_arithmetic(&mut self, op: BinaryOp, left: Value, right: Value, span: Span) -> Value {
        let (float, at) = (Ty::of(Kind::Float), self.at(span));
        let least_divisor = match right.code.parse::<f64>() {
            Ok(constant) => constant.abs(),
            Err(_) => f64::from(right.ty.is(Kind::Int) && !right.ty.ints.contains(0)),
        };
        if op != BinaryOp::Divide || least_divisor != 0.0 {
            // Rounding is monotonic, so the same operation on bounds gives a bound.
            let bound = match op {
                BinaryOp::Divide => magnitude(&left) / least_divisor,
                BinaryOp::Multiply => magnitude(&left) * magnitude(&right),
                _ => magnitude(&left) + magnitude(&right),
            };
            let result = infix(&left, spelling(op).0, &right, &float).bare_if(true);
            return if bound.is_finite() {
                Value { magnitude: bound, ..result }
            } else {
                Value { unchecked: Some(at), ..result }
            };
        }
        let (left, right) = (self.atom(left), self.atom(right.checked_finite()));
        let quotient = self.spill(infix(&left, "/", &right, &float)).bare_if(true);
        self.line(format!("if ({quotient} - {quotient} !== 0) throw {at}badQuotient({left}, {right});"));
        quotient
    }

    fn int_arithmetic(
        &mut self,
        op: BinaryOp,
        mut left: Value,
        mut right: Value,
        ty: &Ty,
        span: Span,
    ) -> Value {
        let (a, b) = (left.ty.ints, right.ty.ints);
        let exact = Interval::apply(op, a, b);
        let limits = [(exact.high > MAX_INT).then_some("> "), (exact.low < -MAX_INT).then_some("< -")];
        let may_overflow = limits.iter().any(Option::is_some);
        if may_overflow {
            (left, right) = (self.atom(left), self.atom(right));
        }
        let symbol = spelling(op).0;
        let mut result = infix(&left, symbol, &right, ty);
        if op == BinaryOp::Multiply && (a.contains(0) && b.low < 0 || b.contains(0) && a.low < 0) {
            result.code += POSITIVE_ZERO;
        }
        if may_overflow {
            result = self.spill(result);
            let beyond: Vec<_> =
                limits.into_iter().flatten().map(|limit| format!("{result} {limit}{MAX_INT}")).collect();
            let at = self.at(span);
            self.line(format!(
                "if ({}) throw {at}overflowOf({left}, \"{symbol}\", {right});",
                beyond.join(" || ")
            ));
        }
        result
    }

    fn int_division(
        &mut self,
        op: BinaryOp,
        mut left: Value,
        mut right: Value,
        ty: &Ty,
        span: Span,
    ) -> Value {
        let (a, b) = (left.ty.ints, right.ty.ints);
        if b.contains(0) {
            (left, right) = (self.stable(left), self.atom(right));
            let at = self.at(span);
            self.line(format!("if ({right} === 0) throw {at}divisionByZero();"));
        }
        // Rounding never carries the quotient of two Ints up to the next whole number.
        let mut result = infix(&left, spelling(op).0, &right, ty);
        if op == BinaryOp::Quotient {
            result = result.passed_to("Math.trunc");
        }
        if a.low < 0 || op == BinaryOp::Quotient && b.low < 0 {
            result.code += POSITIVE_ZERO;
            result.shape = Shape::Compound;
        }
        result
    }
}

/// Turns -0, which no Int is, into 0.
const POSITIVE_ZERO: &str = " + 0";
