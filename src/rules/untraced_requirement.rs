//! A requirement that no code cites.
//!
//! Either it is not implemented, or the code that implements it does not say so. A tag in the code
//! counts, and so does a `source_doc` that names a file. A requirement is not reported if one of its
//! descendants is traced: its children do the work, and each that does not is reported itself.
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

use super::contexts::NeedContext;
use super::rule::{Check, Definition};
use super::{Finding, Rule};
use crate::config::Severity;
use crate::trace::Rollup;

pub const UNTRACED_REQUIREMENT: Rule = Rule(&Definition {
    name: "untraced-requirement",
    severity: Severity::Hint,
    source: include_str!("untraced_requirement.rs"),
    check: Check::Requirement(check),
    is_strict: true,
    ..Definition::USUAL
});

fn check(context: &NeedContext, findings: &mut Vec<Finding>) {
    let NeedContext { graph, need, .. } = *context;
    let Some(place) = context.wanting_code() else { return };
    if graph.rollup(need) == Rollup::None {
        let help = format!(
            "tag the code that implements it with `@spec {}`",
            graph.library().tag_for(need)
        );
        findings.push(Finding::at(
            UNTRACED_REQUIREMENT,
            &place,
            &need.id,
            format!("no code cites `{}`", need.label()),
            help,
        ));
    }
}
