//! Keeps the order of evaluation when some operands need statements and others do not.

use aipo_compiler::hir::{Expr, Kind};

use super::Emitter;
use super::type_tests::type_of;
use super::value::{Purity, Shape, Value};
use crate::analysis::{Case, Ty};

/// Code that has been translated but not yet placed.
pub struct Branch {
    pub code: String,
    pub value: Option<Value>,
}

/// A temporary that several branches give their value to.
#[derive(Clone)]
pub struct Outlet(pub Value);

impl<'p> Emitter<'_, 'p> {
    /// A variable that is free until the end of the Aipo statement.
    pub fn temporary(&mut self) -> String {
        let function = &mut self.function;
        function.temporaries += 1;
        function.most_temporaries = function.most_temporaries.max(function.temporaries);
        format!("t{}", function.temporaries)
    }

    /// Writes statements as part of an expression. An earlier operand may yet be spilled in front of
    /// them, so it must not get a temporary that they have used.
    pub fn within_expression<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let most = std::mem::replace(&mut self.function.most_temporaries, self.function.temporaries);
        let result = write(self);
        self.function.temporaries = self.function.most_temporaries;
        self.function.most_temporaries = self.function.most_temporaries.max(most);
        result
    }

    /// Evaluates a value now, into a temporary.
    pub fn spill(&mut self, value: Value) -> Value {
        let name = self.temporary();
        self.line(format!("{name} = {};", value.code));
        Value { code: name, shape: Shape::Atom, purity: Purity::Stable, ..value }
    }

    pub fn atom(&mut self, value: Value) -> Value {
        if value.shape == Shape::Atom { value } else { self.spill(value) }
    }

    pub fn atoms(&mut self, values: Vec<Value>) -> Vec<Value> {
        values.into_iter().map(|value| self.atom(value)).collect()
    }

    /// Makes a value safe to use later, or not at all.
    pub fn stable(&mut self, value: Value) -> Value {
        if value.purity == Purity::Stable { value } else { self.spill(value) }
    }

    pub fn discard(&mut self, value: Value) {
        let value = value.checked_finite();
        if value.purity == Purity::Acts {
            self.line(format!("{};", value.code));
        }
    }

    /// Translates without writing.
    pub fn capture<T>(&mut self, translate: impl FnOnce(&mut Self) -> T) -> (String, T) {
        let before = std::mem::take(&mut self.function.code);
        let result = translate(self);
        (std::mem::replace(&mut self.function.code, before), result)
    }

    pub fn branch(&mut self, translate: impl FnOnce(&mut Self) -> Option<Value>) -> Branch {
        let (code, value) = self.capture(|emitter| translate(emitter).map(Value::checked_finite));
        Branch { code, value }
    }

    pub fn operands(&mut self, exprs: impl IntoIterator<Item = &'p Expr>) -> Option<Vec<Value>> {
        self.sequence(exprs, Self::expr)
    }

    /// Translates expressions that are evaluated in order. The values must be used in that order too.
    pub fn sequence<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut translate: impl FnMut(&mut Self, T) -> Option<Value>,
    ) -> Option<Vec<Value>> {
        let mut values: Vec<Value> = Vec::new();
        let mut stable = 0;
        for item in items {
            let (code, value) = self.capture(|emitter| translate(emitter, item));
            let interrupts = !code.is_empty() || value.is_none();
            // A fault of this operand must not overtake that of the one before.
            if interrupts || value.as_ref().is_some_and(|value| value.purity == Purity::Acts) {
                let last = values.pop().map(Value::checked_finite);
                values.extend(last);
            }
            if interrupts {
                let earlier: Vec<_> = values.drain(stable..).map(|value| self.stable(value)).collect();
                values.extend(earlier);
                stable = values.len();
            }
            self.function.code.push_str(&code);
            values.push(value?);
        }
        Some(values)
    }

    pub fn outlet(&mut self, ty: &Ty) -> Outlet {
        Outlet(Value::atom(self.temporary(), ty).bare_if(ty.is_bare()))
    }

    pub fn put(&mut self, outlet: &Outlet, value: Value) {
        self.line(format!("{} = {};", outlet.0.code, value.converted(outlet.0.bare).code));
    }

    /// The value of the first branch whose condition holds. That of the last is not tested.
    pub fn choose(&mut self, mut arms: Vec<(String, Branch)>, ty: &Ty) -> Option<Value> {
        let (_, last) = arms.pop()?;
        if arms.is_empty() {
            self.function.code.push_str(&last.code);
            return last.value;
        }
        let branches = || arms.iter().map(|arm| &arm.1).chain([&last]);
        if arms.len() <= 8 && branches().all(|branch| branch.code.is_empty() && branch.value.is_some()) {
            let bare = ty.is_bare();
            let values: Vec<_> =
                branches().flat_map(|branch| branch.value.clone()).map(|v| v.converted(bare)).collect();
            let choices: String =
                arms.iter().zip(&values).map(|(arm, value)| format!("{} ? {value} : ", arm.0)).collect();
            let code = format!("{choices}{}", values.last()?);
            return Some(Value::derived(code, ty, Shape::Compound, &values).bare_if(bare));
        }
        let gives = branches().any(|branch| branch.value.is_some());
        let outlet = self.outlet(ty);
        let heads = arms.into_iter().enumerate().map(|(position, (condition, branch))| {
            (format!("{}if ({condition}) {{", if position == 0 { "" } else { "} else " }), branch)
        });
        for (head, branch) in heads.chain([("} else {".to_owned(), last)]) {
            self.line(head);
            self.function.code.push_str(&branch.code);
            branch.value.into_iter().for_each(|value| self.put(&outlet, value));
        }
        self.line("}");
        gives.then_some(outlet.0)
    }

    /// Translates an operation for each of some disjoint types, which together cover a value's.
    pub fn split(
        &mut self,
        subject: Value,
        groups: Vec<Ty>,
        ty: &Ty,
        mut translate: impl FnMut(&mut Self, usize, Value) -> Option<Value>,
    ) -> Option<Value> {
        let groups: Vec<_> = groups.into_iter().enumerate().filter(|(_, group)| !group.is_never()).collect();
        let mut rest = if groups.len() > 1 { self.atom(subject) } else { subject };
        // Reading the type is a dispatch on the class, so do it once.
        let structs = rest.ty.cases().iter().filter(|case| matches!(case, Case::Struct(_))).count();
        let own_type =
            (groups.len() > 2 && structs > 2).then(|| self.spill(Value::call(type_of(&rest), &Ty::never())));
        let mut arms = Vec::new();
        for (position, group) in groups {
            let condition = self.test_with(&rest, own_type.as_ref(), &group);
            let cases = group.cases();
            let value = rest.narrowed(group);
            rest.ty = rest.ty.filter(|case| !cases.contains(&case));
            arms.push((condition, self.branch(|emitter| translate(emitter, position, value))));
        }
        self.choose(arms, ty)
    }

    /// The first operand that is a Failure, or else the operation on them.
    pub fn unless_failure(
        &mut self,
        operands: Vec<Value>,
        ty: &Ty,
        operation: impl FnOnce(&mut Self, Vec<Value>) -> Option<Value>,
    ) -> Option<Value> {
        if !operands.iter().any(|operand| operand.ty.has(Kind::Failure)) {
            return operation(self, operands);
        }
        let mut operands = self.atoms(operands.into_iter().map(Value::checked_finite).collect());
        let mut arms = Vec::new();
        for operand in operands.iter_mut().filter(|operand| operand.ty.has(Kind::Failure)) {
            let failure = operand.narrowed(Ty::of(Kind::Failure));
            arms.push((
                self.test(operand, &failure.ty),
                Branch { code: String::new(), value: Some(failure) },
            ));
            operand.ty = operand.ty.without(Kind::Failure);
            if operand.ty.is_never() {
                return self.choose(arms, ty);
            }
        }
        arms.push((String::new(), self.branch(|emitter| operation(emitter, operands))));
        self.choose(arms, ty)
    }
}
