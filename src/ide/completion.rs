//! Completing IDs, which are found by their titles too, and `source_doc` paths.

use std::sync::Arc;

use crate::formats::{Resolution, Typing};
use crate::model::{Anchor, AnchorKind, Requirement, Task};
use crate::syntax::tag_being_typed;
use crate::text::{self, TextRange, WorkspacePath};
use crate::workspace::Snapshot;

/// The client asks again as the user types on.
const MAX_ITEMS: usize = 100;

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
    let library = snapshot.library();
    Some(match library.format_of_page(path)?.being_typed(library, before)? {
        Typing::Id(typed) => (place(typed), requirements(snapshot, typed)),
        Typing::Path(typed) => (place(typed), files(snapshot, typed)),
    })
}

/// Those whose ID starts with `typed`, then those whose ID or title holds it.
pub(super) fn matching<'a>(snapshot: &'a Snapshot, typed: &str) -> Vec<&'a Arc<Requirement>> {
    let query = typed.to_lowercase();
    let by_id = snapshot.library().starting_with(typed, MAX_ITEMS);
    let by_title = snapshot.library().search(&query, MAX_ITEMS);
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
    snapshot
        .code_files()
        .filter(|(_, source)| source.role.is_checked())
        .map(|(path, _)| path)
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
    let Resolution::Spot(place) = snapshot.library().resolve_path(from, file, "") else {
        return None;
    };
    let task = |anchor: &'a Anchor| match &anchor.kind {
        AnchorKind::Task(Task { number: Some(number), .. }) => {
            Some(Completion::Task(format!("{file}#task-{number}"), &anchor.heading))
        }
        _ => None,
    };
    Some(snapshot.document(&place.path)?.anchors.iter().filter_map(task).collect())
}
