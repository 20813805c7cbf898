//! What the editor draws into a file: code lenses, inlay hints and links.

use std::sync::Arc;

use super::{code_of, navigation, target};
use crate::evidence::Outcome;
use crate::formats::Resolution;
use crate::model::{Relation, Requirement, Via};
use crate::text::{Location, TextRange, WorkspacePath, counted};
use crate::trace::{Graph, Link, TestRun};
use crate::workspace::{Role, Snapshot};

const MAX_HINT_CHARS: usize = 60;

pub struct Lens {
    pub range: TextRange,
    pub title: String,
    pub targets: Vec<Location>,
}

pub fn lenses(snapshot: &Snapshot, path: &WorkspacePath) -> Vec<Lens> {
    let written = snapshot.document(path).into_iter().flat_map(|document| &document.requirements);
    let mut lenses: Vec<_> =
        written.filter_map(|requirement| of_requirement(snapshot, requirement)).collect();
    let Some(facts) = snapshot.facts(path) else { return lenses };
    let mut add = |range, verb: &str, requirements: Vec<_>| {
        let title = format!("{verb} {}", counted(requirements.len(), "requirement"));
        lenses.extend((!requirements.is_empty()).then(|| Lens {
            range,
            title,
            targets: navigation::locations(snapshot, requirements),
        }));
    };
    let graph = Graph::of(snapshot);
    let verb = if snapshot.role(path) == Some(Role::Test) { "Verifies" } else { "Cited by" };
    add(facts.first_line, verb, graph.file(path).requirements(|link| graph.counts(link)));
    for class in facts.definitions.iter().filter(|class| snapshot.is_exception(&class.name)) {
        add(class.range, "Named by", snapshot.library().naming(&class.name));
    }
    lenses
}

fn of_requirement(snapshot: &Snapshot, requirement: &Arc<Requirement>) -> Option<Lens> {
    let graph = Graph::of(snapshot);
    let (links, children) = (graph.credited(requirement), graph.children(requirement));
    let count = |is_it: fn(&Link) -> bool| links.iter().filter(|link| is_it(link)).count();
    let counts = [
        (count(|link| !link.verifies && link.via == Via::SourceDoc), "source file"),
        (count(|link| !link.verifies && link.via < Via::SourceDoc), "tag"),
        (count(|link| !link.verifies && link.via.is_weak()), "weak link"),
    ];
    let mut parts: Vec<String> = counts
        .into_iter()
        .filter(|it| it.0 > 0)
        .map(|(count, noun)| counted(count, noun))
        .collect();
    let doubts = graph.count_doubts(requirement);
    parts.extend((doubts > 0).then(|| counted(doubts, "suspect link")));
    let tests = graph.tests_of(requirement);
    parts.extend((!tests.is_empty()).then(|| super::evidence::tests(&tests)));
    parts.extend(graph.exercise(requirement).map(|it| it.to_string()).filter(|it| !it.is_empty()));
    if !children.is_empty() {
        let noun = if children.len() == 1 { "child" } else { "children" };
        parts.push(format!(
            "{} {noun}, roll-up {}",
            children.len(),
            graph.rollup(requirement).name()
        ));
    }
    let failed = tests
        .iter()
        .filter(|test| test.outcome == Some(Outcome::Failed))
        .map(TestRun::location)
        .collect();
    let targets =
        [failed, code_of(snapshot, requirement), navigation::locations(snapshot, children)]
            .concat();
    let range = TextRange::empty(requirement.written()?.range.start());
    (!parts.is_empty()).then(|| Lens { range, title: parts.join(" · "), targets })
}

/// The title of each requirement that a tag or a link names, and the offset where it goes.
pub fn hints(snapshot: &Snapshot, path: &WorkspacePath, within: TextRange) -> Vec<(usize, String)> {
    let hint = |(range, resolution): (TextRange, Resolution)| {
        let [requirement] = resolution.requirements() else { return None };
        // A slug is the title already.
        let is_slug = matches!(resolution, Resolution::Spot(_))
            && requirement.path_tag().is_some_and(|it| it.len() == range.bytes().len());
        let shown: String = requirement.title.chars().take(MAX_HINT_CHARS).collect();
        let is_cut = shown.len() < requirement.title.len();
        (!shown.is_empty() && !is_slug)
            .then(|| (range.end(), if is_cut { shown + "…" } else { shown }))
    };
    named(snapshot, path, |via| !via.is_weak())
        .into_iter()
        .filter(|(range, _)| range.overlaps(within))
        .filter_map(hint)
        .collect()
}

pub fn links(snapshot: &Snapshot, path: &WorkspacePath) -> Vec<(TextRange, Location)> {
    let library = snapshot.library();
    let to_requirements =
        named(snapshot, path, |_| true).into_iter().filter_map(|(range, resolution)| {
            match resolution {
                Resolution::Spot(spot) => Some((range, spot.location())),
                other => Some((range, library.location_of(other.requirements().first()?)?)),
            }
        });
    let written = snapshot.document(path).into_iter().flat_map(|document| &document.requirements);
    let to_files = written
        .flat_map(|it| target::cited_files(library, it))
        .map(|(range, file)| (range, Location::top_of(file)));
    to_requirements.chain(to_files).collect()
}

/// What a source file's tags name, or the relations of a document's requirements.
fn named(
    snapshot: &Snapshot,
    path: &WorkspacePath,
    is_wanted: fn(Via) -> bool,
) -> Vec<(TextRange, Resolution)> {
    let tags = snapshot.facts(path).map_or(&[][..], |facts| &facts.tags);
    let claims = Graph::of(snapshot)
        .file(path)
        .claims
        .iter()
        .filter(|it| is_wanted(tags[it.tag].via()) && !tags[it.tag].is_implied);
    let mut named: Vec<_> =
        claims.map(|claim| (tags[claim.tag].range, claim.resolution.clone())).collect();
    for requirement in
        snapshot.document(path).into_iter().flat_map(|document| &document.requirements)
    {
        let target = |it: &Relation| {
            Some((
                it.range,
                Resolution::Requirement(snapshot.library().target_of(requirement, it)?.clone()),
            ))
        };
        named.extend(
            requirement
                .relations
                .iter()
                .filter(|relation| !relation.range.is_empty())
                .filter_map(target),
        );
    }
    named
}
