//! A project's public surface, under the names that an `sdk-compliance.yaml` uses.
//!
//! Reads files only through the snapshot, and knows nothing of the manifest or of rules.

use crate::syntax::{Family, UnitKind};
use crate::text::{TextRange, WorkspacePath};
use crate::workspace::{Role, Snapshot};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Symbol {
    pub name: String,
    pub kind: &'static str,
    pub path: WorkspacePath,
    /// Of the name, where it is defined.
    pub range: TextRange,
}

/// Sorted. A name that several files define comes once for each.
pub fn symbols(snapshot: &Snapshot) -> Vec<Symbol> {
    let mut symbols = Vec::new();
    for path in snapshot.source_paths() {
        let is_product = snapshot.source(path).is_some_and(|source| source.role == Role::Product);
        let Some(facts) = snapshot.facts(path).filter(|_| is_product) else { continue };
        let units = facts.units.iter().filter(|unit| {
            let is_magic =
                facts.language.family == Family::Python && unit.short_name().starts_with('_');
            unit.public && !is_magic && !facts.is_in_test(unit.name.start())
        });
        symbols.extend(units.map(|unit| Symbol {
            name: unit.symbol.to_string(),
            kind: match unit.kind {
                UnitKind::Function => "function",
                UnitKind::Method => "method",
                UnitKind::Class => "class",
            },
            path: path.clone(),
            range: unit.name,
        }));
    }
    symbols.retain(|symbol| !snapshot.is_sdk_ignored(&symbol.path));
    symbols.sort_by(|a, b| (&a.name, &a.path, a.range).cmp(&(&b.name, &b.path, b.range)));
    symbols.dedup_by(|a, b| a.name == b.name && a.path == b.path);
    symbols
}
