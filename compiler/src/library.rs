//! The built-in names: the index of the standard library, and the functions that a host declares.

use std::collections::BTreeMap;
use std::ops::Range;

use aipo_syntax::FileId;

/// The file of every span in library code.
pub const LIBRARY_FILE: FileId = FileId(0);

/// The text of the standard library, with an index of its items.
///
/// | Key | Item |
/// |---|---|
/// | `len`, `__name` | a global, a private function or variable |
/// | `math.sqrt` | a member of a module |
/// | `#Rng` | a struct |
/// | `:first:List` | a method, name first so that all of one name are adjacent |
#[derive(Clone, Copy, Debug)]
pub struct Library {
    text: &'static str,
    index: &'static [[u32; 4]],
}

impl Library {
    /// Each entry holds the start and end in `text` of a key, then of its item. Keys are sorted.
    pub const fn new(text: &'static str, index: &'static [[u32; 4]]) -> Library {
        Library { text, index }
    }

    pub(crate) fn text(self) -> &'static str {
        self.text
    }

    pub(crate) fn item(self, key: &str) -> Option<Range<usize>> {
        let position = self.index.binary_search_by(|entry| self.key(entry).cmp(key)).ok()?;
        let [_, _, start, end] = self.index[position];
        Some(start as usize..end as usize)
    }

    /// What follows the prefix in each key that has it.
    pub(crate) fn keys_after(self, prefix: &str) -> impl Iterator<Item = &'static str> {
        let first = self.index.partition_point(|entry| self.key(entry) < prefix);
        self.index[first..].iter().map_while(move |entry| self.key(entry).strip_prefix(prefix))
    }

    /// The names of the methods of a built-in kind or library struct.
    pub(crate) fn methods_of(self, owner: &str) -> impl Iterator<Item = &'static str> {
        self.keys_after(":").filter_map(move |key| key.strip_suffix(owner)?.strip_suffix(':'))
    }

    fn key(self, entry: &[u32; 4]) -> &'static str {
        &self.text[entry[0] as usize..entry[1] as usize]
    }
}

#[derive(Clone, Copy)]
pub struct HostFunction {
    /// `None` if it takes any number of arguments.
    pub arity: Option<u32>,
    pub index: u32,
}

/// The library together with the host's functions, which have keys of the same forms.
pub struct Builtins {
    pub library: Library,
    pub host: BTreeMap<String, HostFunction>,
}

impl Builtins {
    pub fn is_module(&self, name: &str) -> bool {
        let prefix = format!("{name}.");
        self.library.keys_after(&prefix).next().is_some()
            || self.host.keys().any(|key| key.starts_with(&prefix))
    }

    pub fn members(&self, module: &str) -> Vec<&str> {
        let prefix = format!("{module}.");
        let mut members: Vec<&str> = self.library.keys_after(&prefix).collect();
        members.extend(self.host.keys().filter_map(|key| key.strip_prefix(&prefix)));
        members
    }

    /// The global functions and modules that users can name. A module may repeat.
    pub fn globals(&self) -> impl Iterator<Item = &str> {
        let public = self.library.keys_after("").filter(|key| key.starts_with(char::is_alphabetic));
        let keys = self.host.keys().map(String::as_str).chain(public.map(|key| -> &str { key }));
        keys.map(|key| key.split_once('.').map_or(key, |(module, _)| module))
    }
}
