//! The public symbols, indexed for comparison with the manifest.

use rustc_hash::FxHashSet;

use crate::api::{self, Symbol};
use crate::workspace::Snapshot;

pub struct Surface {
    /// Sorted by path, with each name once in a file.
    symbols: Vec<Symbol>,
    names: FxHashSet<String>,
}

/// Computed once for each snapshot. `None` while sources are still being read, when any symbol
/// might yet appear.
pub fn surface(snapshot: &Snapshot) -> Option<&Surface> {
    let compute = || {
        let mut symbols = api::symbols(snapshot);
        symbols.sort_by(|a, b| (&a.path, &a.name, a.range).cmp(&(&b.path, &b.name, b.range)));
        symbols.dedup_by(|a, b| a.path == b.path && a.name == b.name);
        Surface { names: symbols.iter().map(|symbol| symbol.name.clone()).collect(), symbols }
    };
    snapshot.is_complete().then(|| snapshot.derived(compute))
}

impl Surface {
    pub fn has(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    pub fn find(&self, name: &str) -> Option<&Symbol> {
        self.symbols.iter().find(|symbol| symbol.name == name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    pub fn defined_in(&self, path: &str) -> &[Symbol] {
        let rest = &self.symbols[self.symbols.partition_point(|symbol| *symbol.path < *path)..];
        &rest[..rest.partition_point(|symbol| *symbol.path == *path)]
    }
}
