//! Run-time tests of kinds and types: `is`, contracts, and the tests that split an operation.

use aipo_compiler::hir::{Accepts, Class, Kind, TypeTest};
use aipo_syntax::Span;

use super::Emitter;
use super::names::quote;
use super::value::{Shape, Value};
use crate::analysis::{Case, Ty};

/// The type of an atom, if that is a struct.
pub fn type_of(subject: &Value) -> String {
    let nullish = subject.ty.has(Kind::None) || subject.ty.cases().contains(&Case::Absent);
    format!("{subject}{}type", if nullish { "?." } else { "." })
}

impl Emitter<'_, '_> {
    /// A condition that holds if an atom has one of the cases of `wanted`.
    pub fn test(&mut self, subject: &Value, wanted: &Ty) -> String {
        self.test_with(subject, None, wanted)
    }

    /// As [`Self::test`], where [`type_of`] the subject may be at hand.
    pub fn test_with(&mut self, subject: &Value, own_type: Option<&Value>, wanted: &Ty) -> String {
        let wanted = wanted.cases();
        let (inside, outside): (Vec<_>, Vec<_>) =
            subject.ty.cases().into_iter().partition(|case| wanted.contains(case));
        let cost = |cases: &[Case]| -> usize {
            cases
                .iter()
                .map(|case| if matches!(case, Case::Absent | Case::Kind(Kind::None)) { 1 } else { 2 })
                .sum()
        };
        let positive = cost(&inside) <= cost(&outside);
        let (cases, joiner) = if positive { (inside, " || ") } else { (outside, " && ") };
        if cases.is_empty() {
            return (!positive).to_string();
        }
        let tests: Vec<_> =
            cases.into_iter().map(|case| self.test_case(subject, own_type, case, positive)).collect();
        tests.join(joiner)
    }

    fn test_case(&mut self, subject: &Value, own_type: Option<&Value>, case: Case, positive: bool) -> String {
        let (equals, not) = if positive { ("===", "") } else { ("!==", "!") };
        let js_type = |name| format!("typeof {subject} {equals} \"{name}\"");
        match case {
            Case::Absent => format!("{subject} {equals} undefined"),
            Case::Kind(Kind::None) => format!("{subject} {equals} null"),
            Case::Kind(Kind::Bool) => js_type("boolean"),
            Case::Kind(Kind::String) => js_type("string"),
            Case::Kind(Kind::Int) if !subject.ty.has(Kind::Float) => js_type("number"),
            Case::Kind(Kind::Int) => format!("{not}isInt({subject})"),
            Case::Kind(Kind::Float) if subject.bare => js_type("number"),
            Case::Kind(Kind::Float) => format!("{not}isFloat({subject})"),
            Case::Kind(kind) => {
                let class = match kind {
                    Kind::Function => "Fn",
                    Kind::Set => "OrderedSet",
                    _ => kind.name(),
                };
                if positive {
                    format!("{subject} instanceof {class}")
                } else {
                    format!("!({subject} instanceof {class})")
                }
            }
            Case::Struct(id) => {
                let own_type = own_type.map_or_else(|| type_of(subject), Value::to_string);
                format!("{own_type} {equals} {}", self.type_name(Class::Declared(id)))
            }
            Case::Type(class) => format!("{subject} {equals} {}", self.type_name(class)),
        }
    }

    pub fn is(&mut self, subject: Value, test: TypeTest, ty: &Ty) -> Value {
        let subject = self.atom(subject);
        let passing = subject.ty.filter(|case| case.passes(test, self.program));
        Value::derived(self.test(&subject, &passing), ty, Shape::Compound, [&subject])
    }

    /// Faults unless an atom passes a test.
    pub fn contract(
        &mut self,
        subject: Value,
        test: TypeTest,
        position: &str,
        written: &str,
        span: Span,
    ) -> Option<()> {
        let program = self.program;
        let prefix = format!("contract violation at {position}: ");
        let mut failing = subject.ty.filter(|case| !case.passes(test, program));
        let passes = failing != subject.ty;
        if let Accepts::Interface(interface) = test.accepts {
            for case in failing.without(Kind::None).cases() {
                let Some(reason) = program.nonconformity(case.class(), interface) else { continue };
                let condition = self.test(&subject, &failing.filter(|other| other == case));
                let at = self.at(span);
                let message = quote(&format!("{prefix}{reason}"));
                self.line(format!("if ({condition}) throw {at}fault(\"TYPE_MISMATCH\", {message});"));
                failing = failing.filter(|other| other != case);
            }
        }
        if !failing.is_never() {
            let (condition, at) = (self.test(&subject, &failing), self.at(span));
            let message = quote(&format!("{prefix}expected {written}, got "));
            self.line(format!(
                "if ({condition}) throw {at}violation({message}, {});",
                subject.canonical().code
            ));
        }
        passes.then_some(())
    }
}
