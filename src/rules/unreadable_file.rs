//! A source file, document or folder that could not be analysed.
//!
//! What was not read cannot count as passing. The message gives the cause: no permission, no
//! regular text file, or a size or a nesting past the limits in docs/limits.md. A syntax error is
//! not one.

use super::{Check, Definition, Finding, Help, Rule};
use crate::config::Severity;
use crate::text::{TextRange, WorkspacePath};
use crate::workspace::Snapshot;

pub const UNREADABLE_FILE: Rule = Rule(&Definition {
    name: "unreadable-file",
    severity: Severity::Warning,
    source: include_str!("unreadable_file.rs"),
    check: Check::Step,
});

pub(super) fn file(snapshot: &Snapshot, path: &WorkspacePath) -> Option<Finding> {
    let source = snapshot.source(path).filter(|source| source.role.is_checked());
    let page =
        snapshot.disk.documents.get(path).filter(|page| page.counts && !snapshot.is_open(path));
    let cause = source
        .and_then(|source| source.facts.as_ref().err())
        .or_else(|| page?.document.as_ref().err())?;
    Some(finding(path, cause))
}

pub(super) fn folders(snapshot: &Snapshot) -> Vec<Finding> {
    let folders = snapshot
        .disk
        .listing
        .unreadable
        .iter()
        .filter(|(path, _)| !snapshot.config().exclude.matches(path));
    folders.map(|(path, cause)| finding(path, cause)).collect()
}

fn finding(path: &WorkspacePath, cause: &str) -> Finding {
    let help = Help::Text("mend it, or add it to `exclude` in reqlens.toml".into());
    Finding::new(
        UNREADABLE_FILE,
        path,
        TextRange::default(),
        path,
        format!("cannot analyse `{path}`: {cause}"),
        help,
    )
}
