//! Searches with one pattern, by the quickest means that suits the pattern and the subject.

use std::ops::Range;

use regex_automata::Input;
use regex_automata::meta::{self, Regex};
use regex_automata::util::primitives::NonMaxUsize;
use regex_syntax::hir::{self, Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look};

use super::backtrack::{Backtracker, Verdict};
use crate::object::Str;

pub(super) struct Matcher {
    hir: Hir,
    /// Of each group from 1 on, even one such as `(a){0}` that `hir` leaves out.
    pub(super) names: Vec<Option<String>>,
    backtracker: Option<Backtracker>,
    /// For any subject, and for an ASCII one. Each is built when it is first needed.
    engines: [Option<Box<(Regex, meta::Cache)>>; 2],
    /// Where each group of the latest match starts and ends, if groups were asked for.
    slots: Vec<Option<NonMaxUsize>>,
}

impl Matcher {
    pub(super) fn new(hir: Hir, names: Vec<Option<String>>) -> Matcher {
        let slots = vec![None; 2 * names.len() + 2];
        Matcher { backtracker: Backtracker::of(&hir), hir, names, engines: [None, None], slots }
    }

    #[inline]
    pub(super) fn is_match(&mut self, subject: &Str) -> bool {
        match self.try_backtracking(subject, 0) {
            Verdict::Decided(found) => found.is_some(),
            Verdict::NoneBefore(from) => {
                let (regex, cache) = engine(&mut self.engines, &self.hir, subject);
                regex
                    .search_half_with(cache, &Input::new(subject.as_str()).range(from..).earliest(true))
                    .is_some()
            }
        }
    }

    /// The first match, or the next after the one that ended at `previous`. An empty match directly
    /// after that one is passed over.
    #[inline]
    pub(super) fn next(
        &mut self,
        subject: &Str,
        previous: Option<usize>,
        groups: bool,
    ) -> Option<Range<usize>> {
        let found = self.search(subject, previous.unwrap_or(0), groups)?;
        if previous != Some(found.end) {
            return Some(found);
        }
        let skipped = subject.as_str()[found.end..].chars().next()?;
        self.search(subject, found.end + skipped.len_utf8(), groups)
    }

    /// Of the latest match.
    #[inline]
    pub(super) fn group(&self, index: usize) -> Option<Range<usize>> {
        let [start, end] = *self.slots.as_chunks().0.get(index)?;
        Some(start?.get()..end?.get())
    }

    #[inline]
    fn try_backtracking(&mut self, subject: &Str, from: usize) -> Verdict {
        match &mut self.backtracker {
            Some(backtracker) => backtracker.search(subject.as_str(), from, &mut self.slots),
            None => Verdict::NoneBefore(from),
        }
    }

    #[inline]
    fn search(&mut self, subject: &Str, from: usize, groups: bool) -> Option<Range<usize>> {
        let input = match self.try_backtracking(subject, from) {
            Verdict::Decided(found) => return found,
            Verdict::NoneBefore(from) => Input::new(subject.as_str()).range(from..),
        };
        let (regex, cache) = engine(&mut self.engines, &self.hir, subject);
        if !groups {
            return regex.search_with(cache, &input).map(|found| found.range());
        }
        self.slots.fill(None);
        let known = regex.group_info().slot_len();
        regex.search_slots_with(cache, &input, &mut self.slots[..known])?;
        self.group(0)
    }
}

#[inline]
fn engine<'e>(
    engines: &'e mut [Option<Box<(Regex, meta::Cache)>>; 2],
    hir: &Hir,
    subject: &Str,
) -> &'e mut (Regex, meta::Cache) {
    engines[usize::from(subject.is_ascii())].get_or_insert_with(|| build_engine(hir, subject.is_ascii()))
}

#[cold]
fn build_engine(hir: &Hir, ascii: bool) -> Box<(Regex, meta::Cache)> {
    let config = meta::Config::new().nfa_size_limit(None).hybrid_cache_capacity(8 << 20);
    let narrowed = ascii.then(|| for_ascii(hir));
    let built = meta::Builder::new().configure(config).build_from_hir(narrowed.as_ref().unwrap_or(hir));
    let regex = built.expect("only size stops a build, and the pattern's has been checked");
    let cache = regex.create_cache();
    Box::new((regex, cache))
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
