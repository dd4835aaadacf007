//! Matches the arguments of a call to the parameters of a known function.

use std::fmt;

use aipo_syntax::ast::Ident;
use rustc_hash::FxHashMap;

use crate::tables::Parameter;

/// How many positional arguments a list of parameters accepts.
#[derive(Clone, Copy)]
pub struct Arity {
    pub required: usize,
    pub total: usize,
}

impl Arity {
    pub fn of(params: &[Parameter]) -> Arity {
        Arity {
            required: params.iter().rposition(|param| !param.optional).map_or(0, |last| last + 1),
            total: params.len(),
        }
    }
}

impl fmt::Display for Arity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.required, self.total) {
            (1, 1) => write!(f, "1 argument"),
            (required, total) if required == total => write!(f, "{total} arguments"),
            (required, total) => write!(f, "{required} to {total} arguments"),
        }
    }
}

/// Why arguments do not fit, in the order in which a call finds out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Misfit {
    TooMany,
    UnknownName { argument: usize },
    Twice { argument: usize, parameter: usize },
    Missing { parameter: usize },
}

/// The parameter that each argument binds, given the arguments' names.
pub fn bind(params: &[Parameter], names: &[Option<&Ident>]) -> Result<Vec<usize>, Vec<Misfit>> {
    let mut misfits = Vec::from_iter((names.len() > params.len()).then_some(Misfit::TooMany));
    let first_named = names.iter().position(Option::is_some).unwrap_or(names.len());
    let mut by_name = FxHashMap::default();
    if first_named < names.len() {
        by_name.extend(params.iter().enumerate().map(|(position, param)| (param.name.as_str(), position)));
    }
    let mut bound = vec![false; params.len()];
    let mut slots = Vec::with_capacity(names.len());
    for (argument, name) in names.iter().enumerate() {
        let parameter = match name {
            Some(name) => by_name.get(name.text.as_str()).copied(),
            None if argument < first_named => Some(argument).filter(|&position| position < params.len()),
            None => params.len().checked_sub(1),
        };
        match parameter {
            Some(parameter) if std::mem::replace(&mut bound[parameter], true) => {
                misfits.push(Misfit::Twice { argument, parameter });
            }
            Some(parameter) => slots.push(parameter),
            None => misfits.extend(name.map(|_| Misfit::UnknownName { argument })),
        }
    }
    let missing = (0..params.len()).find(|&parameter| !bound[parameter] && !params[parameter].optional);
    misfits.extend(missing.map(|parameter| Misfit::Missing { parameter }));
    if misfits.is_empty() { Ok(slots) } else { Err(misfits) }
}
