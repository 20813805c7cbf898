//! Following a change into the archive, and its requirements out of it again.

use std::sync::Arc;

use crate::formats::Library;
use crate::model::{Requirement, Terms, add_terms};
use crate::text::WorkspacePath;

const DATE: &str = "0000-00-00";

/// Where a path in a change may have moved: under its exact name, else under a date and that name,
/// else under the one name that differs only in dates. The latest comes first.
pub fn moved_to(
    archived_changes: &[WorkspacePath],
    path: &WorkspacePath,
) -> Option<Vec<WorkspacePath>> {
    let (changes, rest) =
        path.split_at(path.find("openspec/changes/")? + "openspec/changes/".len());
    let (change, inner) = rest.split_once('/').unwrap_or((rest, ""));
    let named = |is_it: &dyn Fn(&str) -> bool| {
        let folders = archived_changes
            .iter()
            .rev()
            .filter(|it| it.starts_with(changes) && is_it(it.file_name()));
        Some(folders.filter_map(|folder| folder.join(inner)).collect::<Vec<_>>())
            .filter(|found| !found.is_empty())
    };
    named(&|name| name == change)
        .or_else(|| {
            named(&|name| name.get(DATE.len() + 1..) == Some(change) && starts_with_date(name))
        })
        .or_else(|| {
            named(&|name| undated(name) == undated(change)).filter(|found| found.len() == 1)
        })
}

/// An archived requirement as the capability has it today, if it still does: the one with its ID
/// and a word of its title (IDs get reused), or else the only one with its title.
pub fn successor<'a>(library: &'a Library, archived: &Requirement) -> Option<&'a Arc<Requirement>> {
    let words = |requirement: &Requirement| {
        let mut terms = Terms::default();
        add_terms(&mut terms, &requirement.title, 1.0);
        terms
    };
    let is_alike = |today: &&Arc<Requirement>| {
        let own = words(archived);
        today.title == archived.title || words(today).keys().any(|word| own.contains_key(word))
    };
    library.get(archived.scope, &archived.id).filter(is_alike).or_else(|| {
        let spec = library.document(&format!("{}/spec.md", archived.scope.path()))?;
        let mut alike = spec.requirements.iter().filter(|today| today.title == archived.title);
        match (alike.next(), alike.next()) {
            (Some(only), None) => Some(library.current(only)),
            _ => None,
        }
    })
}

fn starts_with_date(name: &str) -> bool {
    let fits = |(own, wanted): (u8, u8)| own == wanted || (wanted == b'0' && own.is_ascii_digit());
    name.len() >= DATE.len() && name.bytes().zip(DATE.bytes()).all(fits)
}

fn undated(mut name: &str) -> String {
    let mut kept = String::new();
    while let Some(c) = name.chars().next() {
        let is_date = starts_with_date(name);
        kept.extend((!is_date && c != '-').then_some(c));
        name = &name[if is_date { DATE.len() } else { c.len_utf8() }..];
    }
    kept
}
