//! What the editor draws into a file: code lenses, inlay hints and links.

use super::hover::file_needs;
use super::navigation::{code_of, locations, top_of};
use super::target::cited_files;
use crate::catalogue::{AnchorKind, Requirement};
use crate::text::{TextRange, WorkspacePath, counted};
use crate::workspace::{Cited, Location, Resolution, Role, Snapshot};

const MAX_HINT_CHARS: usize = 60;

pub struct Lens {
    pub range: TextRange,
    pub title: String,
    pub targets: Vec<Location>,
}

pub fn lenses(snapshot: &Snapshot, path: &WorkspacePath) -> Vec<Lens> {
    let mut lenses = Vec::new();
    if let Some(facts) = snapshot.facts(path) {
        let mut lens = |range, verb: &str, needs: Vec<_>| {
            let title = format!("{verb} {}", counted(needs.len(), "requirement"));
            lenses.extend((!needs.is_empty()).then(|| Lens {
                range,
                title,
                targets: locations(snapshot, needs),
            }));
        };
        let is_test = snapshot.source(path).is_some_and(|source| source.role == Role::Test);
        lens(
            facts.first_line,
            if is_test { "Verifies" } else { "Cited by" },
            file_needs(snapshot, path),
        );
        for class in facts.definitions.iter().filter(|class| snapshot.is_exception(&class.name)) {
            lens(
                class.range,
                "Named by",
                snapshot.in_either(|requirements| requirements.naming(&class.name)),
            );
        }
    }
    for need in snapshot.document(path).into_iter().flat_map(|document| &document.needs) {
        let Some(written) = need.written() else { continue };
        let tags = snapshot.tags_of(&need.key());
        let in_tests = tags.iter().filter(|(_, role, _)| *role == Role::Test).count();
        let files =
            snapshot.cited_by(need).filter(|(_, cited)| matches!(cited, Cited::File(_))).count();
        let counts = [(files, "source file"), (tags.len() - in_tests, "tag"), (in_tests, "test")];
        let parts: Vec<String> = counts
            .into_iter()
            .filter(|&(count, _)| count > 0)
            .map(|(count, noun)| counted(count, noun))
            .collect();
        if !parts.is_empty() {
            lenses.push(Lens {
                range: TextRange::empty(written.directive.range.start()),
                title: parts.join(" · "),
                targets: code_of(snapshot, need),
            });
        }
    }
    lenses
}

/// The title of each requirement that a tag or a link names, and the offset where it goes.
pub fn hints(snapshot: &Snapshot, path: &WorkspacePath, within: TextRange) -> Vec<(usize, String)> {
    let named = named(snapshot, path).into_iter().filter(|(range, _)| range.overlaps(within));
    let hint = |(range, resolution): (TextRange, Resolution)| {
        // A slug is the title already.
        let is_slug = |need: &Requirement| matches!(&resolution, Resolution::Place(place) if place.anchor.is_some_and(|(anchor, _)| matches!(anchor.kind, AnchorKind::Requirement(_))) && need.spec.as_ref().is_some_and(|spec| spec.tag.len() == range.bytes().len()));
        let [need] = resolution.requirements()[..] else { return None };
        let title = Some(&need.title).filter(|title| !title.is_empty() && !is_slug(need))?;
        let shown: String = title.chars().take(MAX_HINT_CHARS).collect();
        Some((range.end(), if shown.len() < title.len() { shown + "…" } else { shown }))
    };
    named.filter_map(hint).collect()
}

pub fn links(snapshot: &Snapshot, path: &WorkspacePath) -> Vec<(TextRange, Location)> {
    let to_needs =
        named(snapshot, path).into_iter().filter_map(|(range, resolution)| match resolution {
            Resolution::Place(place) => Some((range, place.location())),
            other => Some((range, snapshot.location_of(other.requirements().first()?)?)),
        });
    let needs = snapshot.document(path).into_iter().flat_map(|document| &document.needs);
    to_needs
        .chain(
            needs
                .flat_map(|need| cited_files(snapshot, need))
                .map(|(range, file)| (range, top_of(file))),
        )
        .collect()
}

/// What a source file's tags name, or the link fields of a document's needs.
fn named<'a>(snapshot: &'a Snapshot, path: &WorkspacePath) -> Vec<(TextRange, Resolution<'a>)> {
    let tags = snapshot.facts(path).into_iter().flat_map(|facts| &facts.tags);
    let mut ids: Vec<_> =
        tags.filter_map(|tag| Some((tag.range, snapshot.resolve(path, tag)?))).collect();
    let Some((document, page)) =
        snapshot.document(path).and_then(|document| Some((document, document.text.as_ref()?)))
    else {
        return ids;
    };
    for need in &document.needs {
        let fields =
            need.links.iter().filter_map(|link| need.written()?.directive.value(page, &link.kind));
        ids.extend(
            fields.flat_map(|value| value.split([',', ';', '|'])).map(str::trim).filter_map(|id| {
                Some((TextRange::within(page, id), Resolution::Requirement(snapshot.current(id)?)))
            }),
        );
    }
    ids
}
