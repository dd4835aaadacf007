//! Checks a method against the signature that an interface asks for.

use aipo_syntax::Code;

use super::arguments::Arity;
use crate::tables::{Contract, Parameter, Signature};

/// What is wrong with the method, in words that follow its name.
pub fn problem(method: &Signature, wanted: &Signature) -> Option<(Code, String)> {
    let (given, asked) = (without_receiver(method), without_receiver(wanted));
    let (takes, must_take) = (Arity::of(given), Arity::of(asked));
    if takes.required > must_take.required || takes.total < must_take.total {
        return Some((Code::ArityMismatch, format!("takes {takes}, but must take {must_take}")));
    }
    let changes_receiver = |signature: &Signature| signature.has_receiver && signature.params[0].mutable;
    let message = if changes_receiver(wanted) && !changes_receiver(method) {
        "must take `var self`".to_owned()
    } else if method.is_async != wanted.is_async {
        format!("must {}be async", if wanted.is_async { "" } else { "not " })
    } else if let Some(written) = lacking(&method.result, &wanted.result) {
        format!("must be annotated `-> {written}`")
    } else {
        given.iter().zip(asked).find_map(|(given, asked)| {
            let written = lacking(&given.contract, &asked.contract)?;
            Some(format!("must annotate its parameter `{}: {written}`", given.name))
        })?
    };
    Some((Code::ContractViolation, message))
}

pub fn without_receiver(signature: &Signature) -> &[Parameter] {
    &signature.params[usize::from(signature.has_receiver)..]
}

fn lacking<'a>(given: &Option<Contract>, asked: &'a Option<Contract>) -> Option<&'a str> {
    let asked = &asked.as_ref()?.written;
    given.as_ref().is_none_or(|given| given.written != *asked).then_some(asked)
}
