//! A fast path for ASCII subjects and the commonest patterns: those, like `(\w+)=\d+`, that are a row
//! of runs of characters in which giving a character back can never help.
//!
//! One forward pass then finds the match and its groups. `regex_automata` needs a pass in each
//! direction and a third for groups, and on a line of text its set-up costs more than all three. It
//! is faster at crossing long stretches without a match, so a search that wastes effort is left to it.

use std::ops::Range;

use memchr::memmem::Finder;
use regex_automata::util::primitives::NonMaxUsize;
use regex_syntax::hir::{Class, Hir, HirKind, Look};
use regex_syntax::is_word_byte;

const MAX_STEPS: usize = 64;
/// How many bytes one search may examine in vain.
const PATIENCE: usize = 256;

pub(super) struct Runs {
    steps: Vec<Step>,
    /// The text that every match starts with, if that is more than one character.
    prefix: Option<Finder<'static>>,
    /// The characters that a match can start with, unless it can be empty.
    first: Option<Box<ByteSet>>,
}

type ByteSet = [bool; 256];

enum Step {
    /// As many members as there are, up to `max`.
    Run {
        members: Box<ByteSet>,
        min: usize,
        max: usize,
    },
    Byte(u8),
    /// A group starts or ends.
    Mark(usize),
    Start,
    End,
    WordBoundary,
}

pub(super) enum Verdict {
    Decided(Option<Range<usize>>),
    /// No match starts before this offset, and the rest has not been searched.
    NoneBefore(usize),
}

impl Runs {
    pub(super) fn of(hir: &Hir) -> Option<Runs> {
        let mut steps = Vec::new();
        add_steps(hir, &mut steps)?;
        if !(0..steps.len()).all(|index| never_gives_back(&steps[index], &steps[index + 1..])) {
            return None;
        }
        let consuming = || steps.iter().filter(|step| matches!(step, Step::Run { .. } | Step::Byte(_)));
        let prefix: Vec<u8> = consuming()
            .map_while(|step| if let Step::Byte(byte) = step { Some(*byte) } else { None })
            .collect();
        let mut first = Box::new([false; 256]);
        let nonempty = consuming().any(|step| {
            (0..=u8::MAX).for_each(|byte| first[usize::from(byte)] |= step.takes(byte));
            !matches!(step, Step::Run { min: 0, .. })
        });
        let prefix = (prefix.len() > 1).then(|| Finder::new(&prefix).into_owned());
        Some(Runs { steps, prefix, first: nonempty.then_some(first) })
    }

    #[inline]
    pub(super) fn search(&self, text: &[u8], from: usize, slots: &mut [Option<NonMaxUsize>]) -> Verdict {
        let (mut start, mut wasted) = (from, 0);
        while start <= text.len() {
            if wasted > PATIENCE {
                return Verdict::NoneBefore(start);
            }
            if let [Step::Start, ..] = self.steps[..] {
                return Verdict::Decided(self.attempt(text, start, slots).ok());
            } else if let Some(prefix) = &self.prefix {
                let Some(skipped) = prefix.find(&text[start..]) else { break };
                start += skipped;
            } else if let Some(first) = &self.first {
                let window = &text[start..text.len().min(start + PATIENCE)];
                let skipped =
                    window.iter().position(|byte| first[usize::from(*byte)]).unwrap_or(window.len());
                (start, wasted) = (start + skipped, wasted + skipped);
            }
            match self.attempt(text, start, slots) {
                Ok(found) => return Verdict::Decided(Some(found)),
                Err(miss) => (start, wasted) = (miss.retry, wasted + 1 + miss.reached - start),
            }
        }
        Verdict::Decided(None)
    }

    #[inline(always)]
    fn attempt(
        &self,
        text: &[u8],
        start: usize,
        slots: &mut [Option<NonMaxUsize>],
    ) -> Result<Range<usize>, Miss> {
        let (mut at, mut retry, mut leading) = (start, start + 1, true);
        for step in &self.steps {
            let holds = match step {
                Step::Run { members, min, max } => {
                    let rest = &text[at..text.len().min(at.saturating_add(*max))];
                    let length =
                        rest.iter().position(|byte| !members[usize::from(*byte)]).unwrap_or(rest.len());
                    at += length;
                    // Starting later in an unbounded first run would end it at the same place.
                    if leading && *max == usize::MAX {
                        retry = retry.max(at);
                    }
                    length >= *min
                }
                Step::Byte(byte) => {
                    at += 1;
                    text.get(at - 1) == Some(byte)
                }
                Step::Mark(slot) => {
                    slots[*slot] = NonMaxUsize::new(at);
                    continue;
                }
                Step::Start => at == 0,
                Step::End => at == text.len(),
                Step::WordBoundary => {
                    let is_word = |at: usize| text.get(at).is_some_and(|byte| is_word_byte(*byte));
                    is_word(at.wrapping_sub(1)) != is_word(at)
                }
            };
            if !holds {
                return Err(Miss { reached: at, retry });
            }
            leading = false;
        }
        (slots[0], slots[1]) = (NonMaxUsize::new(start), NonMaxUsize::new(at));
        Ok(start..at)
    }
}

struct Miss {
    reached: usize,
    /// The next offset at which a match can start.
    retry: usize,
}

impl Step {
    fn takes(&self, byte: u8) -> bool {
        match self {
            Step::Run { members, .. } => members[usize::from(byte)],
            Step::Byte(own) => *own == byte,
            _ => false,
        }
    }
}

/// Whether what follows a step is sure to fail on any character that the step could have taken.
fn never_gives_back(step: &Step, following: &[Step]) -> bool {
    let Step::Run { min, max, .. } = step else { return true };
    let members = || (0..0x80).filter(|byte| step.takes(*byte));
    for next in following.iter().take_while(|_| min != max) {
        match next {
            _ if members().any(|byte| next.takes(byte)) => return false,
            Step::Mark(_) | Step::Run { min: 0, .. } => {}
            Step::Run { .. } | Step::Byte(_) | Step::End => return true,
            Step::WordBoundary => return *min > 0 && members().all(is_word_byte),
            Step::Start => return false,
        }
    }
    true
}

/// `None` if the pattern is not a row of steps.
fn add_steps(hir: &Hir, steps: &mut Vec<Step>) -> Option<()> {
    match hir.kind() {
        HirKind::Empty => {}
        HirKind::Literal(literal) => steps.extend(literal.0.iter().copied().map(Step::Byte)),
        HirKind::Class(_) => steps.push(Step::Run { members: members_of(hir)?, min: 1, max: 1 }),
        HirKind::Repetition(run) if run.greedy => {
            let max = run.max.map_or(usize::MAX, |max| max as usize);
            steps.push(Step::Run { members: members_of(&run.sub)?, min: run.min as usize, max });
        }
        HirKind::Look(Look::Start) => steps.push(Step::Start),
        HirKind::Look(Look::End) => steps.push(Step::End),
        HirKind::Look(Look::WordAscii) => steps.push(Step::WordBoundary),
        HirKind::Capture(group) => {
            steps.push(Step::Mark(2 * group.index as usize));
            add_steps(&group.sub, steps)?;
            steps.push(Step::Mark(2 * group.index as usize + 1));
        }
        HirKind::Concat(parts) => parts.iter().try_for_each(|part| add_steps(part, steps))?,
        HirKind::Repetition(_) | HirKind::Look(_) | HirKind::Alternation(_) => return None,
    }
    (steps.len() <= MAX_STEPS).then_some(())
}

/// `None` unless the pattern is one ASCII character, or a class of them.
fn members_of(hir: &Hir) -> Option<Box<ByteSet>> {
    let mut members = Box::new([false; 256]);
    let class = match hir.kind() {
        HirKind::Literal(literal) if let [byte] = *literal.0 => {
            members[usize::from(byte)] = true;
            return Some(members);
        }
        HirKind::Class(Class::Unicode(class)) => class.to_byte_class()?,
        HirKind::Class(Class::Bytes(class)) => class.clone(),
        _ => return None,
    };
    class.iter().for_each(|range| members[usize::from(range.start())..=usize::from(range.end())].fill(true));
    Some(members)
}
