//! Whether a space goes between two words of one line.

use logos::Logos;

use super::structure::Structure;
use super::{Source, ends_operand};
use crate::lexer::Kind::{self, *};

pub(super) fn space_before(source: &Source, structure: &Structure, index: usize, constructs: bool) -> bool {
    let (left, right) = (source.kind(index - 1), source.kind(index));
    let tight = match (left, right) {
        (_, Comment | Directive) => false,
        (_, Comma | Colon | Question | CloseParen | CloseBracket) | (OpenParen | OpenBracket, _) => true,
        (Dot | QuestionDot | DotDot | ColonColon, _) | (_, Dot | QuestionDot | DotDot | ColonColon) => true,
        (Plus | Minus, _) => source.starts_line(index - 1) || !ends_operand(source.kind_before(index - 1)),
        (Colon, _) => structure.is_top_level() && names_method(source, index),
        (OpenBrace, CloseBrace) | (Fail | Init | Invariant, OpenParen) => true,
        (_, OpenParen)
            if left.is_keyword() && structure.is_top_level() && source.kind_before(index - 1) == Colon =>
        {
            true
        }
        (_, OpenParen | OpenBracket) => ends_operand(left),
        (_, OpenBrace) if constructs => {
            structure.in_header() || !(source.starts_line(index + 1) || source.kind(index + 1) == Comment)
        }
        _ => false,
    };
    !tight || would_fuse(source, index)
}

/// Whether the word after a `:` continues a declaration `Type:method`.
fn names_method(source: &Source, index: usize) -> bool {
    let kind = source.kind(index);
    matches!(kind, Invariant | Async) || (kind.is_word() && source.kind(index + 1) == OpenParen)
}

/// Whether the words would be read as other tokens without a space, as `? .` and `1 .e` would.
fn would_fuse(source: &Source, index: usize) -> bool {
    let (left, right) = (source.kind(index - 1), source.kind(index));
    match left {
        Int | Float => {
            right == Dot
                && source.text(index + 1).starts_with(|c: char| c.is_ascii_digit() || "_eE".contains(c))
        }
        Ident | String | OpenParen | CloseParen | OpenBracket | CloseBracket => false,
        _ if left.is_keyword() || right.spelling().is_empty() => false,
        _ => {
            Kind::lexer(&[left.spelling(), right.spelling()].concat()).next() != Some(Ok(left))
                && left != Discard
        }
    }
}
