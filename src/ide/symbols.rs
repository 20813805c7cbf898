//! Requirements in the outline and in the search for symbols.

use std::sync::Arc;

use super::completion;
use crate::model::Requirement;
use crate::text::{Location, TextRange, WorkspacePath};
use crate::trace::Graph;
use crate::workspace::Snapshot;

pub struct Symbol {
    pub id: String,
    pub title: String,
    /// Of the ID.
    pub location: Location,
    /// The whole requirement, or the tag.
    pub extent: TextRange,
}

/// A document's requirements, or a source file's tags.
pub fn document_symbols(snapshot: &Snapshot, path: &WorkspacePath) -> Vec<Symbol> {
    let written = snapshot.document(path).into_iter().flat_map(|document| &document.requirements);
    let mut links: Vec<_> = Graph::of(snapshot)
        .file(path)
        .links
        .iter()
        .filter(|it| it.tag.is_some() && !it.via.is_weak())
        .collect();
    links.dedup_by_key(|link| link.tag);
    let tags = links
        .into_iter()
        .map(|link| at(&link.requirement, Location::new(path, link.range), link.range));
    written.filter_map(|requirement| symbol(snapshot, requirement)).chain(tags).collect()
}

pub fn workspace_symbols(snapshot: &Snapshot, query: &str) -> Vec<Symbol> {
    completion::matching(snapshot, query)
        .into_iter()
        .filter_map(|requirement| symbol(snapshot, requirement))
        .collect()
}

pub(super) fn symbol(snapshot: &Snapshot, requirement: &Arc<Requirement>) -> Option<Symbol> {
    let location = snapshot.library().location_of(requirement)?;
    let extent = requirement.written().map_or(location.range, |written| written.range);
    Some(at(requirement, location, extent))
}

fn at(requirement: &Requirement, location: Location, extent: TextRange) -> Symbol {
    Symbol {
        id: requirement.label().to_owned(),
        title: requirement.title.to_string(),
        location,
        extent,
    }
}
