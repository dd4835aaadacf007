//! A fast path for a match that is near and easily found: an impatient backtracker.
//!
//! It finds a match and its groups in one pass. `regex_automata` needs a pass in each direction and a
//! third for groups, and on a line of text its set-up costs more than all three. But it is faster at
//! crossing long stretches, and takes linear time, so a search that wastes effort is left to it.

use std::ops::Range;

use memchr::memmem::Finder;
use regex_automata::util::look::{self, LookMatcher};
use regex_automata::util::primitives::NonMaxUsize;
use regex_syntax::hir::{Hir, Look};

use super::steps::{ByteSet, Members, Step, first_bytes, steps_of};

/// How many bytes one search may examine in vain, and how many retreats it may keep.
const PATIENCE: usize = 256;

type Slot = Option<NonMaxUsize>;

pub(super) struct Backtracker {
    steps: Vec<Step>,
    start: Start,
    /// Without a fork, every match passes every mark, so none needs to be undone.
    forks: bool,
    retreats: Vec<Retreat>,
}

/// Where a match can start.
enum Start {
    Beginning,
    Prefix(Box<Finder<'static>>),
    OneOf(Box<ByteSet>),
    Anywhere,
}

enum Retreat {
    Resume {
        step: usize,
        at: usize,
    },
    /// A run that ended at `at` may end as early as `floor`.
    GiveBack {
        step: usize,
        at: usize,
        floor: usize,
    },
    Unmark {
        slot: usize,
        old: Slot,
    },
}

pub(super) enum Verdict {
    Decided(Option<Range<usize>>),
    /// No match starts before this offset, and the rest has not been searched.
    NoneBefore(usize),
}

impl Backtracker {
    pub(super) fn of(hir: &Hir) -> Option<Backtracker> {
        let steps = steps_of(hir)?;
        let leading = steps.iter().filter(|step| !matches!(step, Step::Mark(_) | Step::Look(_)));
        let prefix = Vec::from_iter(
            leading.map_while(|step| if let Step::Byte(byte) = step { Some(*byte) } else { None }),
        );
        let start = match first_bytes(&steps, 0) {
            _ if matches!(steps[..], [Step::Look(Look::Start), ..]) => Start::Beginning,
            _ if prefix.len() > 1 => Start::Prefix(Box::new(Finder::new(&prefix).into_owned())),
            Some(bytes) => Start::OneOf(Box::new(bytes)),
            None => Start::Anywhere,
        };
        let forks = steps.iter().any(|step| matches!(step, Step::Fork { .. }));
        Some(Backtracker { steps, start, forks, retreats: Vec::new() })
    }

    #[inline]
    pub(super) fn search(&mut self, text: &str, from: usize, slots: &mut [Slot]) -> Verdict {
        if self.forks {
            slots.fill(None);
        }
        let (bytes, mut start, mut wasted) = (text.as_bytes(), from, 0);
        while start <= text.len() {
            match &self.start {
                Start::Beginning if start > 0 => break,
                Start::Prefix(prefix) => match prefix.find(&bytes[start..]) {
                    Some(skipped) => start += skipped,
                    None => break,
                },
                Start::OneOf(first) => {
                    let window = &bytes[start..text.len().min(start + PATIENCE)];
                    let skipped =
                        window.iter().position(|byte| first[usize::from(*byte)]).unwrap_or(window.len());
                    (start, wasted) = (start + skipped, wasted + skipped);
                }
                Start::Beginning | Start::Anywhere => {}
            }
            if !text.is_char_boundary(start) {
                start += 1;
                continue;
            }
            match self.attempt(text, start, slots, &mut wasted) {
                Ok(end) => {
                    (slots[0], slots[1]) = (NonMaxUsize::new(start), NonMaxUsize::new(end));
                    return Verdict::Decided(Some(start..end));
                }
                Err(_) if wasted > PATIENCE => return Verdict::NoneBefore(start),
                Err(retry) => start = retry,
            }
        }
        Verdict::Decided(None)
    }

    /// The end of the match that starts there, or else the next offset at which one can start.
    /// A failure means nothing if patience has run out.
    #[inline(always)]
    fn attempt(
        &mut self,
        text: &str,
        start: usize,
        slots: &mut [Slot],
        wasted: &mut usize,
    ) -> Result<usize, usize> {
        let Backtracker { steps, forks, retreats, .. } = self;
        retreats.clear();
        let (mut next, mut at, mut retry, mut leading) = (0, start, start + 1, true);
        while let Some(step) = steps.get(next) {
            next += 1;
            let holds = match step {
                Step::Byte(byte) => {
                    at += 1;
                    text.as_bytes().get(at - 1) == Some(byte)
                }
                Step::Run { members, min, max, gives_back } => {
                    let (from, count);
                    (from, (at, count)) = (at, run(text, at, members, *max));
                    // Starting later in an unbounded first run would offer no new place for it to end.
                    if leading && *max == usize::MAX {
                        retry = retry.max(at);
                    }
                    if *gives_back && count > *min {
                        let required =
                            if count == at - from { from + min } else { run(text, from, members, *min).0 };
                        retreats.push(Retreat::GiveBack { step: next, at, floor: required });
                    }
                    count >= *min
                }
                Step::Mark(slot) => {
                    let old = std::mem::replace(&mut slots[*slot], NonMaxUsize::new(at));
                    if *forks {
                        retreats.push(Retreat::Unmark { slot: *slot, old });
                    }
                    continue;
                }
                Step::Look(look) => look::Look::from_repr(look.as_repr())
                    .is_some_and(|look| LookMatcher::new().matches(look, text.as_bytes(), at)),
                Step::Fork { .. } if retreats.len() > PATIENCE => {
                    *wasted += retreats.len();
                    return Err(retry);
                }
                Step::Fork { first, second } => {
                    retreats.push(Retreat::Resume { step: *second, at });
                    next = *first;
                    true
                }
                Step::Jump(target) => {
                    next = *target;
                    true
                }
            };
            leading = false;
            if !holds {
                let resumed = retreat(retreats, text, slots);
                *wasted += 1 + at - resumed.map_or(start, |(_, earlier)| earlier);
                (next, at) = resumed.filter(|_| *wasted <= PATIENCE).ok_or(retry)?;
            }
        }
        Ok(at)
    }
}

/// The step and the offset of the latest choice that has another way.
#[inline(always)]
fn retreat(retreats: &mut Vec<Retreat>, text: &str, slots: &mut [Slot]) -> Option<(usize, usize)> {
    loop {
        match retreats.pop()? {
            Retreat::Resume { step, at } => return Some((step, at)),
            Retreat::GiveBack { step, at, floor } => {
                let at = text.floor_char_boundary(at - 1);
                if at > floor {
                    retreats.push(Retreat::GiveBack { step, at, floor });
                }
                return Some((step, at));
            }
            Retreat::Unmark { slot, old } => slots[slot] = old,
        }
    }
}

/// Where a run of up to `max` members ends, and how many it has.
#[inline(always)]
fn run(text: &str, mut at: usize, members: &Members, max: usize) -> (usize, usize) {
    let mut count = 0;
    while count < max
        && let Some(byte) = text.as_bytes().get(at)
        && members.first_bytes[usize::from(*byte)]
    {
        if byte.is_ascii() {
            at += 1;
        } else {
            let Some(member) = text[at..].chars().next().filter(|next| members.contains(*next)) else {
                break;
            };
            at += member.len_utf8();
        }
        count += 1;
    }
    (at, count)
}
