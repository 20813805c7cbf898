//! A requirement that no code cites.
//!
//! Either it is not implemented, or the code that implements it does not say so. A tag in the code
//! counts, and so does a `source_doc` that names a file.
//!
//! ### Example
//!
//! ```python src/tax.py
//! VAT = 0.2
//! ```
//!
//! ```markdown specs/tax/spec.md
//! - **FR-001**: The shop adds value-added tax.
//! ```
//!
//! ### Fixed
//!
//! ```python src/tax.py
//! # @spec FR-001
//! VAT = 0.2
//! ```

use super::{Check, Definition, Finding, Help, NeedContext, Rule};
use crate::config::Severity;

pub const UNTRACED_REQUIREMENT: Rule = Rule(&Definition {
    name: "untraced-requirement",
    severity: Severity::Hint,
    source: include_str!("untraced_requirement.rs"),
    check: Check::Need(check),
});

fn check(context: &NeedContext, findings: &mut Vec<Finding>) {
    if let Some(place) = context.lacking_citation(|is_test| !is_test) {
        let (need, tag) = (context.need, context.snapshot.tag_for(context.need));
        let help = Help::Text(format!("tag the code that implements it with `@spec {tag}`"));
        findings.push(Finding::new(
            UNTRACED_REQUIREMENT,
            &place.path,
            place.anchor,
            &need.id,
            format!("no code cites `{}`", need.label()),
            help,
        ));
    }
}
