//! Compiles patterns, and keeps them for the next call.

use std::convert::Infallible;

use regex_automata::meta::{self, Regex};
use regex_automata::util::captures::Captures;
use regex_automata::{Input, Match};
use regex_syntax::ast::{self, Ast, ClassPerlKind, ClassSet, ClassSetItem, GroupKind};
use regex_syntax::ast::{RepetitionKind, RepetitionRange};
use regex_syntax::hir::{self, Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look};
use rustc_hash::FxHashMap;

use crate::object::Str;

const MAX_CACHED: usize = 256;
const MAX_SIZE: u64 = 250_000;

#[derive(Default)]
pub(crate) struct Patterns(FxHashMap<Box<str>, Pattern>);

impl Patterns {
    /// The error is the message of a Failure.
    pub(super) fn get(&mut self, text: Str) -> Result<&mut Pattern, String> {
        let text = text.as_str();
        if !self.0.contains_key(text) {
            let pattern = Pattern::new(text).map_err(bad_pattern)?;
            if self.0.len() == MAX_CACHED {
                self.0.clear();
            }
            self.0.insert(text.into(), pattern);
        }
        Ok(self.0.get_mut(text).expect("it was just inserted"))
    }

    pub(super) fn matcher(&mut self, pattern: Str, subject: Str) -> Result<&mut Matcher, String> {
        self.get(pattern)?.matcher(subject)
    }
}

fn bad_pattern(reason: impl std::fmt::Display) -> String {
    format!("invalid regex pattern: {reason}")
}

pub(super) struct Pattern {
    hir: Hir,
    /// Of each group from 1 on, even one such as `(a){0}` that the matchers leave out.
    pub(super) names: Vec<Option<String>>,
    /// For any subject, and for an ASCII one. Each is built when it is first needed.
    matchers: [Option<Box<Matcher>>; 2],
}

impl Pattern {
    fn new(text: &str) -> Result<Pattern, String> {
        let ast = ast::parse::Parser::new().parse(text).map_err(|error| error.kind().to_string())?;
        if size(&ast) > MAX_SIZE {
            return Err("pattern is too large".into());
        }
        let hir = hir::translate::Translator::new()
            .translate(text, &ast)
            .map_err(|error| error.kind().to_string())?;
        let Ok(names) = ast::visit(&ast, GroupNames(Vec::new()));
        Ok(Pattern { hir, names, matchers: [None, None] })
    }

    fn matcher(&mut self, subject: Str) -> Result<&mut Matcher, String> {
        match &mut self.matchers[usize::from(subject.is_ascii())] {
            Some(matcher) => Ok(matcher),
            unbuilt => {
                let narrowed = subject.is_ascii().then(|| for_ascii(&self.hir));
                Ok(unbuilt.insert(Box::new(Matcher::new(
                    narrowed.as_ref().unwrap_or(&self.hir),
                    self.names.len(),
                )?)))
            }
        }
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

/// The pattern as it acts on ASCII text. Without the Unicode tables it compiles many times faster,
/// and suits the crate's quickest engines.
fn for_ascii(hir: &Hir) -> Hir {
    match hir.kind() {
        HirKind::Class(Class::Unicode(class)) => {
            let mut narrowed = ClassUnicode::new([ClassUnicodeRange::new('\0', '\x7F')]);
            narrowed.intersect(class);
            // An empty class would change how a loop around it is compiled.
            if narrowed.ranges().is_empty() && !class.ranges().is_empty() {
                return Hir::literal("\u{80}".as_bytes());
            }
            Hir::class(Class::Unicode(narrowed))
        }
        HirKind::Look(look) => Hir::look(match look {
            Look::WordUnicode => Look::WordAscii,
            Look::WordUnicodeNegate => Look::WordAsciiNegate,
            Look::WordStartUnicode => Look::WordStartAscii,
            Look::WordEndUnicode => Look::WordEndAscii,
            Look::WordStartHalfUnicode => Look::WordStartHalfAscii,
            Look::WordEndHalfUnicode => Look::WordEndHalfAscii,
            other => *other,
        }),
        HirKind::Repetition(repetition) => Hir::repetition(repetition.with(for_ascii(&repetition.sub))),
        HirKind::Capture(group) => Hir::capture(hir::Capture {
            index: group.index,
            name: group.name.clone(),
            sub: for_ascii(&group.sub).into(),
        }),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(for_ascii).collect()),
        HirKind::Alternation(parts) => Hir::alternation(parts.iter().map(for_ascii).collect()),
        HirKind::Empty | HirKind::Literal(_) | HirKind::Class(_) => hir.clone(),
    }
}

pub(super) struct Matcher {
    regex: Regex,
    cache: meta::Cache,
    /// Those of the latest search for groups.
    pub(super) captures: Captures,
    pub(super) group_count: usize,
}

impl Matcher {
    fn new(hir: &Hir, group_count: usize) -> Result<Matcher, String> {
        let config = meta::Config::new().nfa_size_limit(None).hybrid_cache_capacity(8 << 20);
        let regex = meta::Builder::new().configure(config).build_from_hir(hir).map_err(bad_pattern)?;
        Ok(Matcher { cache: regex.create_cache(), captures: regex.create_captures(), regex, group_count })
    }

    pub(super) fn is_match(&mut self, subject: &str) -> bool {
        self.regex.search_half_with(&mut self.cache, &Input::new(subject).earliest(true)).is_some()
    }

    /// The next match after `previous`, passing over an empty one directly after it.
    #[inline]
    pub(super) fn next(&mut self, subject: &str, previous: Option<Match>, groups: bool) -> Option<Match> {
        let from = previous.map_or(0, |previous| previous.end());
        let found = self.search(subject, from, groups)?;
        if previous.is_none() || found.end() > from {
            return Some(found);
        }
        self.search(subject, from + subject[from..].chars().next()?.len_utf8(), groups)
    }

    #[inline]
    fn search(&mut self, subject: &str, from: usize, groups: bool) -> Option<Match> {
        let input = Input::new(subject).range(from..);
        if !groups {
            return self.regex.search_with(&mut self.cache, &input);
        }
        self.regex.search_captures_with(&mut self.cache, &input, &mut self.captures);
        self.captures.get_match()
    }
}
