//! Parses patterns, and keeps them for the next call.

use std::convert::Infallible;

use regex_syntax::ast::{self, Ast, ClassPerlKind, ClassSet, ClassSetItem, GroupKind};
use regex_syntax::ast::{RepetitionKind, RepetitionRange};
use regex_syntax::hir::translate::Translator;
use rustc_hash::FxHashMap;

use super::matcher::Matcher;
use crate::object::Str;

const MAX_SIZE: u64 = 250_000;
const TOO_LARGE: &str = "pattern is too large";
const MAX_CACHED: usize = 256;
const MAX_CACHED_SIZE: u64 = 2 * MAX_SIZE;

#[derive(Default)]
pub(crate) struct Patterns {
    compiled: Vec<(Box<str>, Matcher)>,
    positions: FxHashMap<Box<str>, usize>,
    latest: usize,
    total_size: u64,
}

impl Patterns {
    /// The error is the message of a Failure.
    #[inline]
    pub(super) fn matcher(&mut self, pattern: Str) -> Result<&mut Matcher, String> {
        let text = pattern.as_str();
        if self.compiled.get(self.latest).is_none_or(|(latest, _)| **latest != *text) {
            self.latest = match self.positions.get(text) {
                Some(position) => *position,
                None => self.add(text).map_err(|reason| format!("invalid regex pattern: {reason}"))?,
            };
        }
        Ok(&mut self.compiled[self.latest].1)
    }

    #[cold]
    fn add(&mut self, text: &str) -> Result<usize, String> {
        // The syntax tree takes hundreds of bytes for each one of the text.
        if text.len() as u64 > 4 * MAX_SIZE {
            return Err(TOO_LARGE.into());
        }
        let ast = ast::parse::Parser::new().parse(text).map_err(|error| error.kind().to_string())?;
        let size = size(&ast);
        if size > MAX_SIZE {
            return Err(TOO_LARGE.into());
        }
        let hir = Translator::new().translate(text, &ast).map_err(|error| error.kind().to_string())?;
        let Ok(names) = ast::visit(&ast, GroupNames(Vec::new()));
        if self.compiled.len() == MAX_CACHED || self.total_size + size > MAX_CACHED_SIZE {
            *self = Patterns::default();
        }
        self.total_size += size;
        self.positions.insert(text.into(), self.compiled.len());
        self.compiled.push((text.into(), Matcher::new(hir, names)));
        Ok(self.compiled.len() - 1)
    }
}

struct GroupNames(Vec<Option<String>>);

impl ast::Visitor for GroupNames {
    type Output = Vec<Option<String>>;
    type Err = Infallible;

    fn visit_pre(&mut self, ast: &Ast) -> Result<(), Infallible> {
        match ast {
            Ast::Group(group) if let GroupKind::CaptureName { name, .. } = &group.kind => {
                self.0.push(Some(name.name.clone()))
            }
            Ast::Group(group) if group.is_capturing() => self.0.push(None),
            _ => {}
        }
        Ok(())
    }

    fn finish(self) -> Result<Self::Output, Infallible> {
        Ok(self.0)
    }
}

/// Roughly how many states the pattern's automaton has. The crate's own limit is in bytes, which
/// JavaScript could not reproduce; `runtime-js/runtime/modules/regex/terms.js` counts like this.
fn size(ast: &Ast) -> u64 {
    let sum = |parts: &[Ast]| parts.iter().map(size).fold(1, u64::saturating_add);
    match ast {
        Ast::Empty(_) | Ast::Flags(_) | Ast::Literal(_) | Ast::Assertion(_) => 1,
        Ast::Dot(_) => 10,
        Ast::ClassUnicode(_) => 500,
        Ast::ClassPerl(class) => perl_size(class),
        Ast::ClassBracketed(class) => 10 + class_size(&class.kind),
        Ast::Group(group) => size(&group.ast).saturating_add(1),
        Ast::Alternation(alternation) => sum(&alternation.asts),
        Ast::Concat(concat) => sum(&concat.asts),
        Ast::Repetition(repetition) => {
            use RepetitionRange::{AtLeast, Bounded, Exactly};
            let copies = match repetition.op.kind {
                RepetitionKind::Range(Exactly(count) | AtLeast(count) | Bounded(_, count)) => count.max(1),
                _ => 1,
            };
            size(&repetition.ast).saturating_mul(copies.into()).saturating_add(1)
        }
    }
}

fn perl_size(class: &ast::ClassPerl) -> u64 {
    if class.kind == ClassPerlKind::Word { 500 } else { 25 }
}

fn class_size(set: &ClassSet) -> u64 {
    match set {
        ClassSet::Item(item) => item_size(item),
        ClassSet::BinaryOp(operation) => 1 + class_size(&operation.lhs) + class_size(&operation.rhs),
    }
}

fn item_size(item: &ClassSetItem) -> u64 {
    match item {
        ClassSetItem::Empty(_) | ClassSetItem::Literal(_) => 1,
        ClassSetItem::Range(_) | ClassSetItem::Ascii(_) => 10,
        ClassSetItem::Unicode(_) => 500,
        ClassSetItem::Perl(class) => perl_size(class),
        ClassSetItem::Bracketed(class) => 10 + class_size(&class.kind),
        ClassSetItem::Union(union) => 1 + union.items.iter().map(item_size).sum::<u64>(),
    }
}
