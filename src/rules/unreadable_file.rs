//! A source file, document or folder that could not be analysed.
//!
//! What was not read cannot count as passing. The message gives the cause: no permission, no
//! regular text file, or a size or a nesting past the limits in docs/limits.md. A syntax error is
//! not one.

use super::rule::{Check, Definition};
use super::{Finding, Help, InAdditions, Rule};
use crate::config::Severity;
use crate::text::{TextRange, WorkspacePath};
use crate::workspace::Snapshot;

pub const UNREADABLE_FILE: Rule = Rule(&Definition {
    name: "unreadable-file",
    severity: Severity::Warning,
    source: include_str!("unreadable_file.rs"),
    check: Check::Step,
    // Whatever was added to it has not been seen.
    in_additions: InAdditions::OlderAnd(|now, finding, has_changed| {
        now.listing().has_file(&finding.path) && !has_changed
    }),
    ..Definition::USUAL
});

pub(super) fn file(snapshot: &Snapshot, path: &WorkspacePath) -> Option<Finding> {
    let source =
        snapshot.source(path).filter(|source| source.role.is_checked() && source.is_code());
    let of_source = source.and_then(|source| source.facts.as_ref().err()).map(String::as_str);
    Some(finding(path, of_source.or_else(|| snapshot.library().why_unreadable(path))?))
}

pub(super) fn folders(snapshot: &Snapshot) -> Vec<Finding> {
    let folders = snapshot
        .listing()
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
