//! Reads the grammar, whose notation `grammar/README.md` describes.
//!
//! The grammar is part of the program, so a mistake in it is a panic.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use super::context::{Abilities, Change};

pub static FIXED: LazyLock<Rules> = LazyLock::new(|| {
    let mut rules = Rules::default();
    rules.read(include_str!("grammar/numbers.txt"));
    rules.read(include_str!("grammar/collections.txt"));
    rules.read(include_str!("grammar/modules.txt"));
    rules.read(include_str!("grammar/statements.txt"));
    rules.read(include_str!("grammar/optimiser.txt"));
    rules.read(include_str!("grammar/tasks.txt"));
    rules
});

/// Productions, by their header.
#[derive(Default)]
pub struct Rules(FxHashMap<String, Vec<Arc<Production>>>);

pub struct Production {
    pub weight: u32,
    pub cost: u32,
    pub needs: Abilities,
    pub is_base: bool,
    pub has_block: bool,
    pub lines: Vec<Line>,
}

pub struct Line {
    pub pieces: Vec<Piece>,
    pub closes_block: bool,
    pub opens_block: bool,
}

pub enum Piece {
    Text(String),
    /// The `=>` after which a lambda's parameters are in scope.
    Arrow,
    Settings(Change),
    Number(u32, u32),
    Expression(Slot),
    Variable(Slot),
    Repeat(String),
    Declare {
        slot: Slot,
        after_block: bool,
    },
}

pub struct Slot {
    pub alias: Option<String>,
    pub ty: String,
    pub assignable: bool,
}

impl Rules {
    pub fn read(&mut self, text: &str) {
        let mut header = "";
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
            match line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                Some(name) => header = name,
                None => self.0.entry(header.to_owned()).or_default().push(Arc::new(Production::read(line))),
            }
        }
    }

    pub fn under(&self, header: &str) -> &[Arc<Production>] {
        self.0.get(header).map_or(&[], Vec::as_slice)
    }
}

impl Production {
    pub fn read(text: &str) -> Production {
        let mut production = Production {
            weight: 2,
            cost: 1,
            needs: Abilities::empty(),
            is_base: false,
            has_block: false,
            lines: Vec::new(),
        };
        for line in text.split(';') {
            let pieces = production.read_pieces(line);
            production.lines.push(Line {
                pieces,
                closes_block: line.starts_with('}'),
                opens_block: line.ends_with('{'),
            });
        }
        production.has_block = text.contains("$block");
        let is_leaf =
            !production.pieces().any(|piece| matches!(piece, Piece::Expression(slot) if slot.ty != "Late"));
        production.is_base |= is_leaf;
        production
    }

    pub fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.lines.iter().flat_map(|line| &line.pieces)
    }

    fn read_pieces(&mut self, mut rest: &str) -> Vec<Piece> {
        let mut pieces = Vec::new();
        while let Some(first) = rest.chars().next() {
            let after = &rest[first.len_utf8()..];
            let piece;
            (piece, rest) = match first {
                '`' => {
                    let (words, rest) = after.split_once('`').expect("settings end with a backtick");
                    (
                        Piece::Settings(self.read_settings(words)),
                        if pieces.is_empty() { rest.trim_start() } else { rest },
                    )
                }
                '$' if after.starts_with(|c: char| c.is_ascii_digit()) => {
                    let (low, rest) = read_number(after);
                    let (high, rest) = read_number(&rest["..".len()..]);
                    (Piece::Number(low, high), rest)
                }
                '$' | '@' | '^' if !after.starts_with(|c: char| c.is_ascii_digit()) => {
                    let (slot, rest) = read_slot(after.trim_start_matches('^'));
                    let piece = match first {
                        '$' => Piece::Expression(slot),
                        '^' => Piece::Declare { slot, after_block: after.starts_with('^') },
                        _ if slot.ty.starts_with(char::is_lowercase) => Piece::Repeat(slot.ty),
                        _ => Piece::Variable(slot),
                    };
                    (piece, rest)
                }
                '=' if after.starts_with('>') => (Piece::Arrow, &after[1..]),
                _ => {
                    let (text, rest) = rest.split_at(
                        after.find(['`', '$', '@', '^', '=']).map_or(rest.len(), |at| at + first.len_utf8()),
                    );
                    (Piece::Text(text.to_owned()), rest)
                }
            };
            pieces.push(piece);
        }
        pieces
    }

    fn read_settings(&mut self, words: &str) -> Change {
        use Abilities as A;
        let ability =
            |name: &str| A::from_name(&name.to_uppercase()).unwrap_or_else(|| panic!("no ability '{name}'"));
        let number =
            |digits: &str| digits.parse::<u32>().unwrap_or_else(|_| panic!("bad settings '{words}'"));
        let mut change = Change { grants: A::empty(), revokes: A::empty(), repeats: 1 };
        for word in words.split(' ') {
            match (word, word.split_at(1)) {
                ("base", _) => self.is_base = true,
                ("closure", _) => change.revokes |= A::BREAK | A::RETURN,
                ("locked", _) => change.revokes |= A::RESIZE | A::SUSPEND,
                ("callback", _) => change.revokes |= A::BREAK | A::RETURN | A::RESIZE | A::SUSPEND | A::RAISE,
                ("still", _) => change.revokes |= A::CALL | A::INDIRECT,
                (_, ("?", name)) => self.needs |= ability(name),
                (_, ("+", name)) => change.grants |= ability(name),
                (_, ("-", name)) => change.revokes |= ability(name),
                (_, ("x", times)) => change.repeats = number(times),
                (_, ("=", cost)) => self.cost = number(cost),
                _ => self.weight = number(word),
            }
        }
        change
    }
}

fn read_number(text: &str) -> (u32, &str) {
    let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    (digits.parse().expect("a range is two numbers"), rest)
}

/// `[!][alias:]Type`
fn read_slot(text: &str) -> (Slot, &str) {
    let (name, rest) = read_type(text.trim_start_matches('!'));
    let aliased = rest
        .strip_prefix(':')
        .filter(|ty| name.starts_with(char::is_lowercase) && ty.starts_with(char::is_uppercase));
    let (ty, rest) = aliased.map_or((name, rest), read_type);
    (
        Slot {
            alias: aliased.map(|_| name.to_owned()),
            ty: ty.to_owned(),
            assignable: text.starts_with('!'),
        },
        rest,
    )
}

fn read_type(text: &str) -> (&str, &str) {
    let mut end = text.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(text.len());
    if ["List", "Dict", "Set", "Seq", "Fn", "Task"].contains(&&text[..end]) {
        end += read_type(&text[end + 1..]).0.len() + "()".len();
    }
    text.split_at(end)
}
