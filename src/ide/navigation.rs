//! From code to requirements and back.

use std::sync::Arc;

use super::hover::file_needs;
use super::target::{Target, mentions, target_at};
use crate::catalogue::Requirement;
use crate::text::{TextRange, WorkspacePath};
use crate::workspace::{Cited, Location, Resolution, Snapshot};

pub fn definition(snapshot: &Snapshot, path: &WorkspacePath, offset: usize) -> Vec<Location> {
    let own = requirement_definition(snapshot, path, offset);
    if own.is_empty() { super::chain::definition(snapshot, path, offset) } else { own }
}

pub fn references(
    snapshot: &Snapshot,
    path: &WorkspacePath,
    offset: usize,
    with_declaration: bool,
) -> Vec<Location> {
    let chain = super::chain::references(snapshot, path, offset, with_declaration);
    [chain, requirement_references(snapshot, path, offset, with_declaration)].concat()
}

fn requirement_definition(
    snapshot: &Snapshot,
    path: &WorkspacePath,
    offset: usize,
) -> Vec<Location> {
    match target_at(snapshot, path, offset) {
        Some((_, Target::Requirement(need))) => Vec::from_iter(snapshot.location_of(need)),
        // A task leads on to its requirement, which comes first.
        Some((_, Target::Tag(_, Resolution::Place(place)))) => {
            let mut found = locations(snapshot, place.requirements.clone());
            let own = place.location();
            found.extend((!found.iter().any(|at| at.path == own.path)).then_some(own));
            found
        }
        Some((_, Target::Tag(_, Resolution::Ambiguous(needs)))) => locations(snapshot, needs),
        Some((_, Target::File(file))) if file != path => vec![top_of(file)],
        Some((_, Target::Exception(class))) => snapshot
            .definitions(&class, None)
            .map(|(path, definition)| Location { path: path.clone(), range: definition.range })
            .collect(),
        // On a raise, the language's own server leads to the class and this one to its needs.
        Some((range, Target::Raise(facts, site)))
            if range.touches(offset) && snapshot.raised_class(path, facts, site).is_some() =>
        {
            naming(snapshot, &site.class)
        }
        _ => Vec::new(),
    }
}

fn requirement_references(
    snapshot: &Snapshot,
    path: &WorkspacePath,
    offset: usize,
    with_declaration: bool,
) -> Vec<Location> {
    let raises = |class: &str| {
        snapshot
            .raises_of(class)
            .into_iter()
            .map(|(path, site)| Location { path: path.clone(), range: site.name })
            .collect::<Vec<_>>()
    };
    match target_at(snapshot, path, offset) {
        Some((_, Target::Requirement(need))) => {
            let declaration = snapshot.location_of(need);
            let linked = mentions_in_documents(snapshot, need)
                .into_iter()
                .filter(|found| Some(found) != declaration.as_ref());
            declaration
                .clone()
                .filter(|_| with_declaration)
                .into_iter()
                .chain(code_of(snapshot, need))
                .chain(linked)
                .collect()
        }
        Some((_, Target::Tag(target, resolution))) => {
            let needs = resolution.requirements();
            let mut found: Vec<_> = needs
                .iter()
                .flat_map(|need| code_of(snapshot, need))
                .chain(tags(snapshot, target))
                .collect();
            found.extend(locations(snapshot, needs).into_iter().filter(|_| with_declaration));
            found.sort();
            found.dedup();
            found
        }
        Some((_, Target::File(file))) => locations(snapshot, file_needs(snapshot, file)),
        Some((_, Target::Exception(class))) => [raises(&class), naming(snapshot, &class)].concat(),
        Some((_, Target::Raise(_, site))) => naming(snapshot, &site.class),
        Some((_, Target::Unit(facts, id))) => {
            let mut found = locations(snapshot, snapshot.tagged(path, |tag| tag.unit == Some(id)));
            found.extend(
                Some(facts.units[id].short_name())
                    .filter(|name| snapshot.is_exception(name))
                    .into_iter()
                    .flat_map(|name| naming(snapshot, name)),
            );
            found
        }
        None => Vec::new(),
    }
}

/// The tags that name a need, and the top of each file that it cites.
pub fn code_of(snapshot: &Snapshot, need: &Requirement) -> Vec<Location> {
    let files = snapshot.cited_by(need).filter_map(|(_, cited)| {
        if let Cited::File(file) = cited { Some(top_of(file)) } else { None }
    });
    tags(snapshot, &need.key()).into_iter().chain(files).collect()
}

pub(super) fn locations(snapshot: &Snapshot, needs: Vec<&Arc<Requirement>>) -> Vec<Location> {
    needs.into_iter().filter_map(|need| snapshot.location_of(need)).collect()
}

pub(super) fn mentions_in_documents(snapshot: &Snapshot, need: &Requirement) -> Vec<Location> {
    let id = &*need.id;
    let in_page = |path: &WorkspacePath| {
        let page = snapshot.text(path).filter(|_| {
            snapshot.as_meant_in(path, id).is_some_and(|meant| meant.key() == need.key())
        })?;
        Some(
            mentions(&page, id)
                .map(|range| Location { path: path.clone(), range })
                .collect::<Vec<_>>(),
        )
    };
    snapshot.document_paths().into_iter().filter_map(in_page).flatten().collect()
}

fn tags(snapshot: &Snapshot, id: &str) -> Vec<Location> {
    snapshot
        .tags_of(id)
        .into_iter()
        .map(|(path, _, tag)| Location { path: path.clone(), range: tag.range })
        .collect()
}

fn naming(snapshot: &Snapshot, class: &str) -> Vec<Location> {
    locations(snapshot, snapshot.in_either(|requirements| requirements.naming(class)))
}

pub(super) fn top_of(file: &WorkspacePath) -> Location {
    Location { path: file.clone(), range: TextRange::default() }
}
