//! A map whose insertions are undone scope by scope, for walks over the dominator tree.

use std::hash::Hash;

use rustc_hash::FxHashMap;

pub struct ScopedMap<K, V> {
    entries: FxHashMap<K, V>,
    undo: Vec<(K, Option<V>)>,
    scopes: Vec<usize>,
}

impl<K, V> Default for ScopedMap<K, V> {
    fn default() -> Self {
        ScopedMap { entries: FxHashMap::default(), undo: Vec::new(), scopes: Vec::new() }
    }
}

impl<K: Clone + Eq + Hash, V: Copy> ScopedMap<K, V> {
    pub fn get(&self, key: &K) -> Option<V> {
        self.entries.get(key).copied()
    }

    pub fn insert(&mut self, key: K, value: V) {
        let previous = self.entries.insert(key.clone(), value);
        self.undo.push((key, previous));
    }

    pub fn enter(&mut self) {
        self.scopes.push(self.undo.len());
    }

    pub fn leave(&mut self) {
        for (key, previous) in self.undo.drain(self.scopes.pop().unwrap_or(0)..).rev() {
            match previous {
                Some(value) => self.entries.insert(key, value),
                None => self.entries.remove(&key),
            };
        }
    }
}
