//! Requirements in the outline and in the search for symbols.

use super::completion::matching;
use crate::catalogue::Requirement;
use crate::text::{TextRange, WorkspacePath};
use crate::workspace::{Location, Snapshot};

pub struct Symbol {
    pub id: String,
    pub title: String,
    /// Of the ID.
    pub location: Location,
    /// The whole directive, or the unit that a tag is on.
    pub extent: TextRange,
}

/// A document's needs, or a source file's tags.
pub fn document_symbols(snapshot: &Snapshot, path: &WorkspacePath) -> Vec<Symbol> {
    let needs = snapshot.document(path).into_iter().flat_map(|document| &document.needs);
    let tags = snapshot.facts(path).into_iter().flat_map(|facts| &facts.tags).filter_map(|tag| {
        let need = *snapshot.resolve(path, tag)?.requirements().first()?;
        let location = Location { path: path.clone(), range: tag.range };
        Some(Symbol {
            id: need.label().to_owned(),
            title: need.title.to_string(),
            location,
            extent: tag.range,
        })
    });
    needs.filter_map(|need| symbol(snapshot, need)).chain(tags).collect()
}

pub fn workspace_symbols(snapshot: &Snapshot, query: &str) -> Vec<Symbol> {
    matching(snapshot, query).into_iter().filter_map(|need| symbol(snapshot, need)).collect()
}

fn symbol(snapshot: &Snapshot, need: &Requirement) -> Option<Symbol> {
    let location = snapshot.location_of(need)?;
    let extent = need.written().map_or(location.range, |written| written.directive.range);
    Some(Symbol { id: need.label().to_owned(), title: need.title.to_string(), location, extent })
}
