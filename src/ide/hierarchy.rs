//! The graph as a call hierarchy. Code and children call a requirement, and it calls its parents.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::target::{Target, target_at};
use super::{Symbol, symbols};
use crate::formats::Library;
use crate::model::Requirement;
use crate::syntax::UnitId;
use crate::text::{Location, TextRange, WorkspacePath};
use crate::trace::{Graph, Link};
use crate::workspace::Snapshot;

pub struct Node {
    pub name: String,
    pub detail: String,
    /// Of its name.
    pub location: Location,
    pub extent: TextRange,
    pub identity: Identity,
}

/// What finds a node again in a later request.
#[derive(Serialize, Deserialize)]
pub enum Identity {
    Requirement {
        scope: String,
        id: String,
    },
    /// The symbol is empty for a whole file.
    Code {
        symbol: String,
    },
}

pub fn nodes_at(snapshot: &Snapshot, path: &WorkspacePath, offset: usize) -> Vec<Node> {
    let is_linked =
        |unit| Graph::of(snapshot).file(path).links.iter().any(|link| link.unit == unit);
    match target_at(snapshot, path, offset).map(|(_, target)| target) {
        Some(Target::Requirement(requirement, _)) => {
            Vec::from_iter(of_requirement(snapshot, &requirement))
        }
        Some(Target::Tag(_, resolution)) => {
            resolution.requirements().iter().filter_map(|it| of_requirement(snapshot, it)).collect()
        }
        Some(Target::Unit(_, id)) if is_linked(Some(id)) => vec![of_code(snapshot, path, Some(id))],
        Some(Target::File(file)) if file == path && is_linked(None) => {
            vec![of_code(snapshot, path, None)]
        }
        _ => Vec::new(),
    }
}

/// Its children, its code and its tests, each with the place in it that makes the link.
pub fn below(snapshot: &Snapshot, node: &Identity) -> Vec<(Node, TextRange)> {
    let (graph, library) = (Graph::of(snapshot), snapshot.library());
    let Some(requirement) = find(library, node) else { return Vec::new() };
    let child = |child: &Arc<Requirement>| {
        let node = of_requirement(snapshot, child)?;
        let range = link_to(graph, child, requirement).unwrap_or(node.location.range);
        Some((node, range))
    };
    let mut seen = FxHashSet::default();
    let links = graph
        .credited(requirement)
        .into_iter()
        .filter(|link| seen.insert((link.path.clone(), link.unit)));
    let code = links.map(|link| (of_code(snapshot, &link.path, link.unit), link.range));
    graph.children(requirement).into_iter().filter_map(child).chain(code).collect()
}

/// The parents of a requirement, or the requirements of some code in `path`, each with the place in
/// the node that makes the link.
pub fn above(snapshot: &Snapshot, path: &WorkspacePath, node: &Identity) -> Vec<(Node, TextRange)> {
    let graph = Graph::of(snapshot);
    let linked: Vec<(&Arc<Requirement>, TextRange)> = match (node, find(snapshot.library(), node)) {
        (_, Some(own)) => graph
            .parents(own)
            .into_iter()
            .map(|it| (it, link_to(graph, own, it).unwrap_or_default()))
            .collect(),
        (Identity::Code { symbol }, _) => {
            let symbol_of = |link: &Link| {
                link.unit
                    .zip(snapshot.facts(path))
                    .map_or("", |(id, facts)| &facts.units[id].symbol)
            };
            let links = graph
                .file(path)
                .links
                .iter()
                .filter(|link| graph.counts(link) && symbol_of(link) == symbol);
            links.map(|link| (&link.requirement, link.range)).collect()
        }
        _ => Vec::new(),
    };
    linked
        .into_iter()
        .filter_map(|(requirement, range)| Some((of_requirement(snapshot, requirement)?, range)))
        .collect()
}

fn find<'a>(library: &'a Library, node: &Identity) -> Option<&'a Arc<Requirement>> {
    let Identity::Requirement { scope, id } = node else { return None };
    library.with_id(id).into_iter().find(|it| it.scope.path() == scope)
}

fn link_to(graph: Graph, child: &Requirement, parent: &Requirement) -> Option<TextRange> {
    graph
        .parent_relations(child)
        .find(|(it, target)| target.is(parent) && !it.range.is_empty())
        .map(|(it, _)| it.range)
}

fn of_requirement(snapshot: &Snapshot, requirement: &Arc<Requirement>) -> Option<Node> {
    let Symbol { id, title, location, extent } = symbols::symbol(snapshot, requirement)?;
    let identity = Identity::Requirement {
        scope: requirement.scope.path().to_owned(),
        id: requirement.id.to_string(),
    };
    Some(Node { name: id, detail: title, location, extent, identity })
}

fn of_code(snapshot: &Snapshot, path: &WorkspacePath, unit: Option<UnitId>) -> Node {
    let unit = unit.zip(snapshot.facts(path)).map(|(id, facts)| &facts.units[id]);
    Node {
        name: unit.map_or(path.file_name(), |unit| &unit.symbol).to_owned(),
        detail: path.to_string(),
        location: Location::new(path, unit.map(|unit| unit.name).unwrap_or_default()),
        extent: unit.map(|unit| unit.range).unwrap_or_default(),
        identity: Identity::Code {
            symbol: unit.map(|unit| unit.symbol.to_string()).unwrap_or_default(),
        },
    }
}
