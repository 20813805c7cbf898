//! A tag whose ID several specs define.
//!
//! IDs are unique only within a spec, and reqlens never guesses which is meant: the tag is credited
//! to none of them. It is reported once for each ID and file.
//!
//! ### Example
//!
//! ```python src/tax.py
//! # @spec REQ-001
//! VAT = 0.2
//! ```
//!
//! ```markdown openspec/specs/tax/spec.md
//! ### REQ-001: Value-added tax
//! ```
//!
//! ```markdown openspec/specs/login/spec.md
//! ### REQ-001: Passwords
//! ```
//!
//! ### Fixed
//!
//! ```python src/tax.py
//! # @spec openspec/specs/tax/spec.md#REQ-001
//! VAT = 0.2
//! ```

use super::{Check, Definition, Finding, Help, Rule, SourceContext};
use crate::config::Severity;
use crate::workspace::Resolution;

pub const AMBIGUOUS_REQUIREMENT: Rule = Rule(&Definition {
    name: "ambiguous-requirement",
    severity: Severity::Info,
    source: include_str!("ambiguous_requirement.rs"),
    check: Check::AnySource(check),
});

fn check(context: &SourceContext, findings: &mut Vec<Finding>) {
    let mut reported = rustc_hash::FxHashSet::default();
    for (tag, id, resolution) in context.tags {
        let Resolution::Ambiguous(needs) = resolution else { continue };
        if !reported.insert(id) {
            continue;
        }
        let specs: Vec<_> = needs.iter().filter_map(|need| need.spec.as_deref()).collect();
        let names: Vec<&str> = specs.iter().take(3).map(|spec| &*spec.name).collect();
        let message = format!(
            "`{id}` is defined in {} specs: {}{}",
            specs.len(),
            names.join(", "),
            if specs.len() > names.len() { ", …" } else { "" }
        );
        let help = Help::Text(format!(
            "say which, as in `{}`",
            specs.first().map_or("", |spec| &spec.tag)
        ));
        findings.push(Finding::new(
            AMBIGUOUS_REQUIREMENT,
            context.path,
            tag.range,
            id,
            message,
            help,
        ));
    }
}
