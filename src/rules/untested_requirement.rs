//! A requirement that no test cites.
//!
//! A tag in a test counts, as do `@traces` and `@pytest.mark.requirement`. It shows intent;
//! `reqlens matrix --junit` shows whether the test ran.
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
//! ```python tests/test_tax.py
//! @pytest.mark.requirement("FR-001")
//! def test_vat(): ...
//! ```

use super::{Check, Definition, Finding, Help, NeedContext, Rule};
use crate::config::Severity;

pub const UNTESTED_REQUIREMENT: Rule = Rule(&Definition {
    name: "untested-requirement",
    severity: Severity::Hint,
    source: include_str!("untested_requirement.rs"),
    check: Check::Need(check),
});

fn check(context: &NeedContext, findings: &mut Vec<Finding>) {
    if let Some(place) = context.lacking_citation(|is_test| is_test) {
        let (need, tag) = (context.need, context.snapshot.tag_for(context.need));
        let help = Help::Text(format!("tag the test that verifies it with `@spec {tag}`"));
        findings.push(Finding::new(
            UNTESTED_REQUIREMENT,
            &place.path,
            place.anchor,
            &need.id,
            format!("no test cites `{}`", need.label()),
            help,
        ));
    }
}
