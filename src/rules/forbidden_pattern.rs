//! Code that breaks a conformance rule which the config turns on.
//!
//! Calls are matched in code alone, and by whole names: `->add(` is not `dd(`. The preset runs only
//! in `reqlens scan`, unless `conformance.preset` is set.
//!
//! ### Example
//!
//! ```toml reqlens.toml
//! [[conformance.rules]]
//! name = "no-print"
//! calls = ["print"]
//! message = "log instead"
//! ```
//!
//! ```python src/tax.py
//! print("starting")
//! ```
//!
//! ```markdown openspec/specs/tax/spec.md
//! ### Requirement: Value-added tax
//! ```
//!
//! ### Fixed
//!
//! ```python src/tax.py
//! log.info("starting")
//! ```

use super::{Check, Definition, Finding, Help, Rule, SourceContext};
use crate::config::Severity;

pub const FORBIDDEN_PATTERN: Rule = Rule(&Definition {
    name: "forbidden-pattern",
    severity: Severity::Warning,
    source: include_str!("forbidden_pattern.rs"),
    check: Check::Product(check),
});

fn check(
    &SourceContext { snapshot, path, facts, .. }: &SourceContext,
    findings: &mut Vec<Finding>,
) {
    for breach in facts.breaches.iter().filter(|_| !snapshot.is_opsx_ignored(path)) {
        let message = format!("{} ({})", breach.what, breach.rule);
        findings.push(Finding::new(
            FORBIDDEN_PATTERN,
            path,
            breach.range,
            &breach.rule,
            message,
            Help::Text(breach.advice.to_string()),
        ));
    }
}
