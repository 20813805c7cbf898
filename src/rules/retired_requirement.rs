//! A link from code to a requirement that is rejected, removed or being removed.
//!
//! Such a link covers nothing. Either the code should go with its requirement, or it now serves
//! another one. A tag that leads into OpenSpec's archive is reported if today's specs no longer have
//! its requirement.
//!
//! ### Example
//!
//! ```python src/tax.py
//! # @spec REQ_FLAT_TAX
//! VAT = 0.2
//! ```
//!
//! ```rst docs/tax.rst
//! .. req:: A flat tax
//!    :id: REQ_FLAT_TAX
//!    :status: rejected
//!
//! .. req:: Value-added tax
//!    :id: REQ_VAT
//! ```
//!
//! ### Fixed
//!
//! ```python src/tax.py
//! # @spec REQ_VAT
//! VAT = 0.2
//! ```

use super::contexts::SourceContext;
use super::rule::{Check, Definition};
use super::{Finding, Rule};
use crate::config::Severity;
use crate::trace::Standing;

pub const RETIRED_REQUIREMENT: Rule = Rule(&Definition {
    name: "retired-requirement",
    severity: Severity::Info,
    source: include_str!("retired_requirement.rs"),
    check: Check::AnySource(check),
    is_strict: true,
    ..Definition::USUAL
});

fn check(context: &SourceContext, findings: &mut Vec<Finding>) {
    // Prose may well speak of what is gone.
    for link in context.links.links.iter().filter(|link| link.tag.is_some() && !link.via.is_weak())
    {
        let Standing::Retired(reason) = link.standing else { continue };
        let message = format!("`{}` covers nothing, since {reason}", link.requirement.label());
        let help = "link the code to the requirement that it serves now, or remove the code";
        findings.push(Finding::at(
            RETIRED_REQUIREMENT,
            &context.place(link.range),
            &link.requirement.id,
            message,
            help,
        ));
    }
}
