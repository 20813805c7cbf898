//! Completing IDs, which are found by their titles too, and `source_doc` paths.

use std::sync::Arc;

use crate::catalogue::{Anchor, AnchorKind, Requirement};
use crate::syntax::tag_being_typed;
use crate::text::{self, TextRange, WorkspacePath};
use crate::workspace::{Resolution, Snapshot};

/// The client asks again as the user types on.
const MAX_ITEMS: usize = 100;

const ROLES: [&str; 6] = [
    ":need:`",
    ":need_incoming:`",
    ":need_outgoing:`",
    "{need}`",
    "{need_incoming}`",
    "{need_outgoing}`",
];

pub enum Completion<'a> {
    Requirement(&'a Arc<Requirement>),
    File(&'a WorkspacePath),
    /// A whole path tag, and the text of the task that it names.
    Task(String, &'a str),
}

/// The range to replace, and what could stand there.
pub fn complete<'a>(
    snapshot: &'a Snapshot,
    path: &WorkspacePath,
    offset: usize,
) -> Option<(TextRange, Vec<Completion<'a>>)> {
    let content = snapshot.text(path)?;
    let before = content.get(text::line_start(&content, offset)..offset)?;
    let place = |typed: &str| TextRange::new(offset - typed.len(), offset);
    if snapshot.source(path).is_some() {
        let typed = tag_being_typed(before)?;
        let mut found = anchors(snapshot, path, typed).unwrap_or_default();
        if found.is_empty() {
            found = requirements(snapshot, typed);
        }
        return Some((place(typed), found));
    }
    let need = snapshot.document(path)?.need_at(offset);
    if let Some(typed) = ROLES
        .iter()
        .find_map(|role| Some(before.rsplit_once(role)?.1).filter(|typed| !typed.contains('`')))
    {
        let typed = typed.rsplit('<').next()?;
        return Some((place(typed), requirements(snapshot, typed)));
    }
    let (name, value) = before.trim_start().trim_start_matches(':').split_once(": ")?;
    let typed = value.rsplit([',', ';']).next()?.trim_start();
    let is_link = || {
        let declared = snapshot
            .disk
            .built
            .as_ref()
            .and_then(|built| built.fields.get(name))
            .is_some_and(|field| field["field_type"] == "links");
        declared
            || name == "links"
            || snapshot.disk.sphinx.iter().any(|project| project.link_names().contains(&name))
    };
    match name {
        "source_doc" => Some((place(typed), files(snapshot, typed))),
        _ if need.is_some() && is_link() => Some((place(typed), requirements(snapshot, typed))),
        _ => None,
    }
}

/// Those whose ID starts with `typed`, then those whose ID or title holds it.
pub(super) fn matching<'a>(snapshot: &'a Snapshot, typed: &str) -> Vec<&'a Arc<Requirement>> {
    let query = typed.to_lowercase();
    let by_id =
        snapshot.in_either(|requirements| requirements.starting_with(typed).take(MAX_ITEMS));
    let by_title = snapshot.in_either(|requirements| requirements.search(&query).take(MAX_ITEMS));
    let mut seen = rustc_hash::FxHashSet::default();
    by_id
        .into_iter()
        .chain(by_title)
        .filter(|need| seen.insert(need.key()))
        .take(MAX_ITEMS)
        .collect()
}

fn requirements<'a>(snapshot: &'a Snapshot, typed: &str) -> Vec<Completion<'a>> {
    matching(snapshot, typed).into_iter().map(Completion::Requirement).collect()
}

fn files<'a>(snapshot: &'a Snapshot, typed: &str) -> Vec<Completion<'a>> {
    let query = typed.to_lowercase();
    let checked = snapshot
        .source_paths()
        .into_iter()
        .filter(|path| snapshot.source(path).is_some_and(|source| source.role.is_checked()));
    checked
        .filter(|path| path.to_lowercase().contains(&query))
        .take(MAX_ITEMS)
        .map(Completion::File)
        .collect()
}

/// The tasks of the file before the `#`.
fn anchors<'a>(
    snapshot: &'a Snapshot,
    from: &WorkspacePath,
    typed: &str,
) -> Option<Vec<Completion<'a>>> {
    let (file, _) = typed.split_once('#')?;
    let Resolution::Place(place) = snapshot.resolve_path(from, file, "") else { return None };
    let task = |anchor: &'a Anchor| match &anchor.kind {
        AnchorKind::Task { number: Some(number), .. } => {
            Some(Completion::Task(format!("{file}#task-{number}"), &anchor.heading))
        }
        _ => None,
    };
    Some(snapshot.document(&place.path)?.anchors.iter().filter_map(task).collect())
}
