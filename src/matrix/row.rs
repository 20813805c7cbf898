//! One requirement with all that the graph says of it. `matrix`, `trace` and `impact` print these.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Outcome, Results, junit};
use crate::model::{Requirement, Via};
use crate::syntax::{Unit, UnitKind};
use crate::text::WorkspacePath;
use crate::trace::{Graph, Link, Rollup, Standing};
use crate::workspace::{LineNumbers, Snapshot};

#[derive(Serialize)]
pub struct Row<'a> {
    pub id: &'a str,
    pub spec: Option<&'a str>,
    pub title: &'a str,
    pub status: &'a str,
    pub path: Option<WorkspacePath>,
    pub line: Option<usize>,
    pub symbols: Vec<Symbol>,
    pub tests: Vec<Test>,
    #[serde(rename = "type")]
    pub kind: &'a str,
    pub text: &'a str,
    pub fields: BTreeMap<&'a str, &'a str>,
    pub parents: Vec<&'a str>,
    pub children: Vec<&'a str>,
    pub rollup: Rollup,
    #[serde(skip)]
    pub requirement: &'a Arc<Requirement>,
}

#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct Symbol {
    pub path: WorkspacePath,
    pub line: usize,
    /// Empty for the whole file.
    pub symbol: Box<str>,
    pub via: Via,
}

#[derive(Serialize)]
pub struct Test {
    #[serde(flatten)]
    pub place: Symbol,
    /// `None` without results.
    pub result: Option<Outcome>,
    /// It verifies the requirement only in part.
    pub partial: bool,
    /// It never runs, and is listed only for its result.
    pub disabled: bool,
}

/// Makes rows, on any number of threads, with each file read once.
pub struct Rows<'a> {
    graph: Graph<'a>,
    pub(super) lines: LineNumbers<'a>,
    results: Option<junit::Matcher<'a>>,
}

impl Row<'_> {
    pub fn is_traced(&self) -> bool {
        !self.symbols.is_empty()
    }

    pub fn is_tested(&self) -> bool {
        self.tests.iter().any(|test| !test.disabled)
    }
}

impl<'a> Rows<'a> {
    pub fn new(snapshot: &'a Snapshot, results: Option<&'a Results>) -> Self {
        let graph = Graph::of(snapshot);
        graph.warm();
        Self {
            graph,
            lines: LineNumbers::new(snapshot),
            results: results.map(|it| it.matcher(snapshot)),
        }
    }

    pub fn of(&self, requirement: &'a Arc<Requirement>) -> Row<'a> {
        let (graph, library) = (self.graph, self.graph.library());
        let mut links = graph.credited(requirement);
        if self.results.is_some() {
            let disabled = graph
                .links_to(requirement)
                .into_iter()
                .filter(|link| link.standing == Standing::Disabled);
            links.extend(disabled.map(Cow::Borrowed));
        }
        let (mut symbols, mut tests) = (Vec::new(), Vec::new());
        for link in &links {
            for unit in self.reach(link) {
                let place = self.place(link, unit);
                if !link.verifies {
                    symbols.push(place);
                    continue;
                }
                let facts = graph.snapshot().facts(&link.path);
                let result = self.results.as_ref().map(|it| {
                    facts.map_or(Outcome::NotRun, |facts| it.outcome(&link.path, facts, unit))
                });
                tests.push(Test {
                    place,
                    result,
                    partial: link.is_partial,
                    disabled: link.standing == Standing::Disabled,
                });
            }
        }
        each_place_once(&mut symbols, |symbol| symbol);
        tests.sort_by_key(|test| test.partial);
        each_place_once(&mut tests, |test| &test.place);
        let location = library.location_of(requirement);
        let ids = |all: Vec<&'a Arc<Requirement>>| all.into_iter().map(|it| &*it.id).collect();
        Row {
            id: &requirement.id,
            spec: library.spec_name(requirement.scope),
            title: &requirement.title,
            status: &requirement.status,
            line: location.as_ref().map(|at| self.lines.of(&at.path, at.range)),
            path: location.map(|at| at.path),
            symbols,
            tests,
            kind: &requirement.kind,
            text: &requirement.text,
            fields: requirement.fields.iter().map(|(name, value)| (&**name, &**value)).collect(),
            parents: ids(graph.parents(requirement)),
            children: ids(graph.children(requirement)),
            rollup: graph.rollup(requirement),
            requirement,
        }
    }

    /// The units that a link speaks for; `None` is the file. pytest hands a mark on a class or a
    /// module down to each test in it.
    fn reach(&self, link: &Link) -> Vec<Option<&'a Unit>> {
        let Some(facts) = self.graph.snapshot().facts(&link.path) else { return vec![None] };
        let own = link.unit.map(|id| &facts.units[id]);
        let hands_down = link.tag.is_some_and(|tag| facts.tags[tag].is_inherited)
            && own.is_none_or(|it| it.kind == UnitKind::Class);
        let cases: Vec<_> = if hands_down {
            link.cases(facts).map(|(_, case)| Some(case)).collect()
        } else {
            Vec::new()
        };
        if cases.is_empty() { vec![own] } else { cases }
    }

    fn place(&self, link: &Link, unit: Option<&Unit>) -> Symbol {
        Symbol {
            path: link.path.clone(),
            line: self.lines.of(&link.path, unit.map_or(link.range, |unit| unit.name)),
            symbol: unit.map(|unit| unit.symbol.clone()).unwrap_or_default(),
            via: link.via,
        }
    }
}

/// Of the links from one place, the strongest stays. A weak link from a whole file says nothing
/// beside another link from that file.
fn each_place_once<T>(items: &mut Vec<T>, place: impl Fn(&T) -> &Symbol) {
    items.sort_by(|a, b| place(a).cmp(place(b)));
    items.dedup_by(|a, b| {
        (&place(a).path, place(a).line, &place(a).symbol)
            == (&place(b).path, place(b).line, &place(b).symbol)
    });
    let is_vague = |symbol: &Symbol| symbol.symbol.is_empty() && symbol.via.is_weak();
    let mut said: FxHashSet<_> =
        items.iter().map(&place).filter(|it| !is_vague(it)).map(|it| it.path.clone()).collect();
    items.retain(|item| !is_vague(place(item)) || said.insert(place(item).path.clone()));
}
