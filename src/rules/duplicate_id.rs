//! An ID that is defined twice.
//!
//! A tag can reach only one of the two. A need's ID must be unique in its Sphinx project, and any
//! other within its spec. Needs inside another directive, such as `only`, may be alternatives and
//! are left to Sphinx.
//!
//! ### Example
//!
//! ```python src/tax.py
//! VAT = 0.2
//! ```
//!
//! ```markdown openspec/specs/tax/spec.md
//! ### TAX-001: Value-added tax
//! ### TAX-001: Import duty
//! ```
//!
//! ### Fixed
//!
//! ```markdown openspec/specs/tax/spec.md
//! ### TAX-001: Value-added tax
//! ### TAX-002: Import duty
//! ```

use super::{Check, Definition, DocumentContext, Finding, Help, Rule};
use crate::catalogue::{Requirement, Written};
use crate::config::Severity;
use crate::sphinx::project_of;
use crate::text::WorkspacePath;

pub const DUPLICATE_ID: Rule = Rule(&Definition {
    name: "duplicate-id",
    severity: Severity::Warning,
    source: include_str!("duplicate_id.rs"),
    check: Check::Document(check),
});

fn check(
    &DocumentContext { snapshot, path, document }: &DocumentContext,
    findings: &mut Vec<Finding>,
) {
    fn comparable(need: &Requirement) -> Option<&Written> {
        need.written()
            .filter(|written| written.directive.is_top_level() && &*need.status != "removed")
    }
    let project = |path: &WorkspacePath| {
        project_of(&snapshot.disk.sphinx, path).map(|project| &project.conf_dir)
    };
    for (need, own) in document.needs.iter().filter_map(|need| Some((need, comparable(need)?))) {
        let shelf = if need.spec.is_some() { snapshot.specs() } else { snapshot.written() };
        let shares_scope = |other: &&Written| {
            if need.spec.is_some() {
                other.path == *path
            } else {
                project(&other.path) == project(path)
            }
        };
        let twins =
            shelf.with_id(&need.id).filter_map(|twin| comparable(twin)).filter(shares_scope);
        // They come in order but for those in open files, so the first is among the first few.
        let earlier = twins.filter(|twin| (&twin.path, twin.anchor) < (path, own.anchor)).take(32);
        let Some(first) = earlier.min_by_key(|twin| (&twin.path, twin.anchor)) else { continue };
        let line = |written: &Written| {
            snapshot.text(&written.path).map_or(0, |text| text.line_of(written.anchor.start())) + 1
        };
        let message = format!(
            "`{}` is defined twice: at {}:{} and at {path}:{}",
            need.id,
            first.path,
            line(first),
            line(own)
        );
        findings.push(Finding::new(
            DUPLICATE_ID,
            path,
            own.anchor,
            &need.id,
            message,
            Help::Text("give one of them another ID".into()),
        ));
    }
}
