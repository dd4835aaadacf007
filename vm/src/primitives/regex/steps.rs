//! Lays a small pattern out as the steps that the backtracker follows.

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look, Repetition};

const MAX_STEPS: usize = 200;

pub(super) type ByteSet = [bool; 256];

/// Each goes on to the next, and passing the last is a match.
pub(super) enum Step {
    Byte(u8),
    /// As many members as there are, up to `max`. It need not give any back if what follows cannot
    /// start with one.
    Run {
        members: Box<Members>,
        min: usize,
        max: usize,
        gives_back: bool,
    },
    /// A group starts or ends.
    Mark(usize),
    Look(Look),
    /// Tries the steps from `first` on, and failing that those from `second` on.
    Fork {
        first: usize,
        second: usize,
    },
    Jump(usize),
}

pub(super) struct Members {
    /// Exact for ASCII. Every other first byte is in it if any member is not ASCII.
    pub(super) first_bytes: ByteSet,
    class: ClassUnicode,
}

impl Members {
    /// `None` unless the pattern takes exactly one character.
    fn of(hir: &Hir) -> Option<Box<Members>> {
        let class = match hir.kind() {
            HirKind::Literal(literal) => {
                let only: char = str::from_utf8(&literal.0).ok()?.parse().ok()?;
                ClassUnicode::new([ClassUnicodeRange::new(only, only)])
            }
            HirKind::Class(Class::Unicode(class)) => class.clone(),
            HirKind::Class(Class::Bytes(class)) => class.to_unicode_class()?,
            _ => return None,
        };
        let mut first_bytes = [false; 256];
        for range in class.iter().take_while(|range| range.start().is_ascii()) {
            first_bytes[range.start() as usize..=range.end().min('\x7F') as usize].fill(true);
        }
        first_bytes[0xC0..].fill(!class.is_ascii());
        Some(Box::new(Members { first_bytes, class }))
    }

    pub(super) fn contains(&self, character: char) -> bool {
        let ranges = self.class.ranges();
        let nearest = ranges.get(ranges.partition_point(|range| range.end() < character));
        nearest.is_some_and(|range| range.start() <= character)
    }
}

/// `None` if the pattern is too long, or has a loop that can match nothing.
pub(super) fn steps_of(hir: &Hir) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    add(hir, &mut steps)?;
    for index in 0..steps.len() {
        if matches!(steps[index], Step::Run { min, max, .. } if min != max) {
            let following = first_bytes(&steps, index + 1);
            if let Step::Run { members, gives_back, .. } = &mut steps[index] {
                let overlaps =
                    |next: ByteSet| next.iter().zip(members.first_bytes).any(|(next, own)| *next && own);
                *gives_back = following.is_none_or(overlaps);
            }
        }
    }
    Some(steps)
}

/// The bytes that the steps from `from` on can take first. `None` if they can match without any.
pub(super) fn first_bytes(steps: &[Step], from: usize) -> Option<ByteSet> {
    let (mut bytes, mut seen, mut waiting) = ([false; 256], vec![false; steps.len()], vec![from]);
    while let Some(index) = waiting.pop() {
        if std::mem::replace(seen.get_mut(index)?, true) {
            continue;
        }
        match &steps[index] {
            Step::Byte(byte) => bytes[usize::from(*byte)] = true,
            Step::Run { members, min, .. } => {
                bytes.iter_mut().zip(members.first_bytes).for_each(|(byte, member)| *byte |= member);
                waiting.extend((*min == 0).then_some(index + 1));
            }
            Step::Mark(_) | Step::Look(_) => waiting.push(index + 1),
            Step::Fork { first, second } => waiting.extend([first, second]),
            Step::Jump(target) => waiting.push(*target),
        }
    }
    Some(bytes)
}

fn add(hir: &Hir, steps: &mut Vec<Step>) -> Option<()> {
    let run = |members, min, max| Step::Run { members, min, max, gives_back: false };
    match hir.kind() {
        HirKind::Empty => {}
        HirKind::Literal(literal) => steps.extend(literal.0.iter().copied().map(Step::Byte)),
        HirKind::Class(_) => steps.push(run(Members::of(hir)?, 1, 1)),
        HirKind::Look(look) => steps.push(Step::Look(*look)),
        HirKind::Repetition(repetition) => match Members::of(&repetition.sub).filter(|_| repetition.greedy) {
            Some(members) => {
                let max = repetition.max.map_or(usize::MAX, |max| max as usize);
                steps.push(run(members, repetition.min as usize, max));
            }
            None => add_rounds(repetition, steps)?,
        },
        HirKind::Capture(group) => {
            steps.push(Step::Mark(2 * group.index as usize));
            add(&group.sub, steps)?;
            steps.push(Step::Mark(2 * group.index as usize + 1));
        }
        HirKind::Concat(parts) => parts.iter().try_for_each(|part| add(part, steps))?,
        HirKind::Alternation(branches) => {
            let (last, others) = branches.split_last()?;
            let mut exits = Vec::new();
            for branch in others {
                let fork = reserve(steps);
                add(branch, steps)?;
                exits.push(reserve(steps));
                steps[fork] = Step::Fork { first: fork + 1, second: steps.len() };
            }
            add(last, steps)?;
            exits.into_iter().for_each(|exit| steps[exit] = Step::Jump(steps.len()));
        }
    }
    (steps.len() <= MAX_STEPS).then_some(())
}

fn add_rounds(Repetition { min, max, greedy, sub }: &Repetition, steps: &mut Vec<Step>) -> Option<()> {
    if max.is_none() && sub.properties().minimum_len()? == 0 {
        return None;
    }
    (0..*min).try_for_each(|_| add(sub, steps))?;
    let mut forks = Vec::new();
    for _ in 0..max.map_or(1, |max| max - min) {
        forks.push(reserve(steps));
        add(sub, steps)?;
    }
    if max.is_none() {
        steps.push(Step::Jump(forks[0]));
    }
    for fork in forks {
        let (first, second) = if *greedy { (fork + 1, steps.len()) } else { (steps.len(), fork + 1) };
        steps[fork] = Step::Fork { first, second };
    }
    Some(())
}

/// Makes room for a step whose target is not known yet.
fn reserve(steps: &mut Vec<Step>) -> usize {
    steps.push(Step::Jump(0));
    steps.len() - 1
}
