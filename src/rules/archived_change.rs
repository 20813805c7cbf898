//! A tag that resolves only through OpenSpec's archive.
//!
//! The change that it names is done, and the spec may have moved on since. Where the tag stands for
//! exactly one requirement of today's specs, the quick fix points it there.
//!
//! ### Example
//!
//! ```python src/tax.py
//! # @spec openspec/changes/add-vat/tasks.md#task-1
//! VAT = 0.2
//! ```
//!
//! ```markdown openspec/changes/archive/2026-03-01-add-vat/tasks.md
//! - [x] task-1 Implement TAX-001
//! ```
//!
//! ```markdown openspec/specs/tax/spec.md
//! ### Requirement: Value-added tax (TAX-001)
//! ```
//!
//! ### Fixed
//!
//! ```python src/tax.py
//! # @spec openspec/specs/tax/spec.md#requirement-value-added-tax-tax-001
//! VAT = 0.2
//! ```

use super::{Check, Definition, Finding, Help, Rule, SourceContext};
use crate::config::Severity;
use crate::workspace::Resolution;

pub const ARCHIVED_CHANGE: Rule = Rule(&Definition {
    name: "archived-change",
    severity: Severity::Hint,
    source: include_str!("archived_change.rs"),
    check: Check::AnySource(check),
});

fn check(context: &SourceContext, findings: &mut Vec<Finding>) {
    for (tag, target, resolution) in context.tags {
        let Resolution::Place(place @ crate::workspace::Place { is_archived: true, .. }) =
            resolution
        else {
            continue;
        };
        let counted =
            if place.is_by_position() { ", and only by counting its checkboxes" } else { "" };
        let help = match context.snapshot.canonical_target(place) {
            Some(canonical) => format!("point it at `{canonical}`"),
            None => "it stands for no single requirement of today's specs, so choose one yourself"
                .to_owned(),
        };
        let message = format!("this resolves in the archive, at {}{counted}", place.path);
        findings.push(Finding::new(
            ARCHIVED_CHANGE,
            context.path,
            tag.range,
            target,
            message,
            Help::Text(help),
        ));
    }
}
