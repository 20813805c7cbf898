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

use std::collections::BTreeSet;

use super::contexts::SourceContext;
use super::rule::{Check, Definition};
use super::{Finding, Rule};
use crate::config::Severity;
use crate::syntax::{Breach, FileFacts};
use crate::text::Location;

pub const FORBIDDEN_PATTERN: Rule = Rule(&Definition {
    name: "forbidden-pattern",
    severity: Severity::Warning,
    source: include_str!("forbidden_pattern.rs"),
    check: Check::Product(check),
    settled_without_documents: |_, _| Some(Vec::new()),
    ..Definition::USUAL
});

fn check(
    &SourceContext { snapshot, path, facts, .. }: &SourceContext,
    findings: &mut Vec<Finding>,
) {
    for breach in facts.breaches.iter().filter(|_| !snapshot.is_opsx_ignored(path)) {
        let message = format!("{} ({})", breach.what, breach.rule);
        let finding = Finding::at(
            FORBIDDEN_PATTERN,
            &Location::new(path, breach.range),
            &breach.rule,
            message,
            &*breach.advice,
        );
        findings.push(Finding { is_of_file: true, ..finding });
    }
}

/// The names of the conformance rules that a file breaks without a suppression.
pub fn unsuppressed_breaches(facts: &FileFacts) -> BTreeSet<&str> {
    let is_suppressed = |breach: &&Breach| {
        facts.suppressions.iter().any(|it| {
            *it.rule == *FORBIDDEN_PATTERN.name() && it.covers.touches(breach.range.start())
        })
    };
    facts
        .breaches
        .iter()
        .filter(|breach| !is_suppressed(breach))
        .map(|breach| &*breach.rule)
        .collect()
}
