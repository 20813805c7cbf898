//! Which RPC calls a route's handler comes to.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::flow::{Doubt, Flow, NAMED};
use super::values::{Kind, ScopeId, SiteId};
use crate::syntax::python::program::ScopeKind;
use crate::text::Location;

/// Methods of the built-in collections and strings, which outside code gives all the time.
const EVERYDAY: [&str; 12] = [
    "get", "items", "keys", "values", "update", "pop", "append", "add", "clear", "copy", "remove",
    "format",
];
const CONSTRUCTORS: [&str; 3] = ["__init__", "__new__", "__post_init__"];

/// What each scope uses. An edge with a place may or may not exist; the place says why.
pub struct Graph {
    edges: Vec<Vec<(Node, Option<Location>)>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Node {
    Scope(ScopeId),
    Rpc(SiteId),
}

impl Graph {
    pub fn new(flow: &mut Flow) -> Self {
        let mut members = vec![Vec::new(); flow.scopes.len()];
        for (id, placed) in flow.scopes.iter().enumerate() {
            placed.parent.into_iter().for_each(|parent| members[parent].push(id));
        }
        let mut fields = FxHashMap::<&str, Vec<ScopeId>>::default();
        for (_, slots) in
            flow.scopes.iter().zip(&flow.slots).filter(|it| it.0.scope.kind == ScopeKind::Class)
        {
            for (&name, slot) in slots {
                let classes = slot.values.kinds().filter_map(|it| {
                    if let Kind::Instance(class) = it { Some(class) } else { None }
                });
                fields.entry(name).or_default().extend(classes);
            }
        }
        let lineages: Vec<_> = (0..flow.scopes.len())
            .map(|id| {
                if flow.scopes[id].scope.kind == ScopeKind::Class {
                    flow.lineage(id)
                } else {
                    vec![id]
                }
            })
            .collect();
        let flow = &*flow;
        let name = |scope: ScopeId| flow.text(scope, flow.scopes[scope].scope.name);
        let all_members =
            |class: ScopeId| lineages[class].iter().flat_map(|&it| members[it].iter().copied());
        let candidates = |doubt: Doubt| -> Vec<ScopeId> {
            let named = |name: &str, is_wanted: &dyn Fn(ScopeId) -> bool| {
                let methods = flow.methods.get(name).into_iter().flatten().copied();
                methods.filter(|&method| flow.class_of(method).is_some_and(is_wanted)).collect()
            };
            match doubt {
                Doubt::Unknown(name) => named(name, &|_| true),
                Doubt::Foreign(name, through) => named(name, &|class| {
                    let mut held =
                        through.and_then(|field| fields.get(field)).into_iter().flatten();
                    held.any(|&it| lineages[it].contains(&class))
                        || (flow.escaped.contains(&class) && !EVERYDAY.contains(&name))
                }),
                Doubt::Override(base, name) => {
                    named(name, &|class| class != base && lineages[class].contains(&base))
                }
                Doubt::AnyMember(class) => all_members(class).collect(),
                Doubt::AnyRpc(_) => Vec::new(),
            }
        };
        let of_scope = |id: ScopeId| {
            let placed = &flow.scopes[id];
            let named = flow.slots[id].get(NAMED).into_iter().flat_map(|slot| slot.values.kinds());
            let mut nodes = Vec::new();
            for kind in placed.uses.certain.iter().copied().chain(named) {
                match kind {
                    Kind::Function(scope) | Kind::Class(scope) => nodes.push(Node::Scope(scope)),
                    Kind::Rpc(site) => nodes.push(Node::Rpc(site)),
                    _ => {}
                }
            }
            let own: Vec<_> = match placed.scope.kind {
                ScopeKind::Class => {
                    all_members(id).filter(|&it| CONSTRUCTORS.contains(&name(it))).collect()
                }
                // A decorator can register a function that is never named again.
                _ => members[id]
                    .iter()
                    .copied()
                    .filter(|&it| !flow.scopes[it].scope.decorators.is_empty())
                    .collect(),
            };
            nodes.extend(own.into_iter().map(Node::Scope));
            nodes.sort_unstable();
            nodes.dedup();
            let mut edges: Vec<_> = nodes.into_iter().map(|node| (node, None)).collect();
            for &(doubt, range) in &placed.uses.doubts {
                edges.extend(
                    candidates(doubt)
                        .into_iter()
                        .map(|it| (Node::Scope(it), Some(flow.location(id, range)))),
                );
            }
            // Python calls these itself, as for `with` or `for`, on an object that is in use.
            let magic = flow.class_of(id).into_iter().flat_map(all_members);
            let magic = magic.filter(|&it| {
                name(it).starts_with("__")
                    && name(it).ends_with("__")
                    && !CONSTRUCTORS.contains(&name(it))
            });
            edges.extend(
                magic.map(|it| {
                    (Node::Scope(it), Some(flow.location(it, flow.scopes[it].scope.name)))
                }),
            );
            edges
        };
        Self { edges: (0..flow.scopes.len()).map(of_scope).collect() }
    }

    /// Each RPC call that `roots` come to. One that they only may has the first doubtful place.
    pub fn reached_from(&self, roots: &[ScopeId]) -> Vec<(SiteId, Option<Location>)> {
        let mut is_seen = vec![false; self.edges.len()];
        let mut calls = FxHashMap::default();
        // Certain steps go first, so a node is met with a doubt only if there is no other way.
        let mut queue: VecDeque<_> = roots.iter().map(|&root| (Node::Scope(root), None)).collect();
        while let Some((node, doubt)) = queue.pop_front() {
            match node {
                Node::Rpc(site) => drop(calls.entry(site).or_insert(doubt)),
                Node::Scope(scope) if !std::mem::replace(&mut is_seen[scope], true) => {
                    for (next, own) in &self.edges[scope] {
                        match doubt.or(own.as_ref()) {
                            None => queue.push_front((*next, None)),
                            doubt => queue.push_back((*next, doubt)),
                        }
                    }
                }
                Node::Scope(_) => {}
            }
        }
        calls.into_iter().map(|(site, doubt)| (site, doubt.cloned())).collect()
    }

    /// The outermost function that certainly leads to an RPC call: where its chain ends.
    pub fn last_caller(&self, site: SiteId) -> Option<ScopeId> {
        let mut trail: Vec<ScopeId> = Vec::new();
        let mut node = Node::Rpc(site);
        let calls = |scope: ScopeId, node: Node| {
            self.edges[scope].iter().any(|edge| edge.0 == node && edge.1.is_none())
        };
        while let Some(caller) =
            (0..self.edges.len()).find(|&it| calls(it, node) && !trail.contains(&it))
        {
            trail.push(caller);
            node = Node::Scope(caller);
        }
        trail.pop()
    }
}
