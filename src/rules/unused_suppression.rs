//! A suppression that hides nothing.
//!
//! Left in place, it would hide the next real finding on its line. A suppression of a rule that
//! the config turns off is not reported.
//!
//! ### Example
//!
//! ```python src/tax.py
//! # reqlens: ignore[uncovered-raise] a programming error, not behaviour
//! raise ValueError("no rate")
//! ```
//!
//! ```rst docs/tax.rst
//! .. req:: Value-added tax
//!    :id: REQ_TAX_01
//!    :source_doc: src/tax.py
//! ```
//!
//! ### Fixed
//!
//! ```python src/tax.py
//! raise ValueError("no rate")
//! ```

use super::rule::{Check, Definition};
use super::{Finding, Help, Rule};
use crate::config::Severity;
use crate::model::Suppression;
use crate::text::WorkspacePath;
use crate::workspace::Snapshot;

pub const UNUSED_SUPPRESSION: Rule = Rule(&Definition {
    name: "unused-suppression",
    severity: Severity::Info,
    source: include_str!("unused_suppression.rs"),
    check: Check::Step,
    ..Definition::USUAL
});

pub(super) fn hides(suppression: &Suppression, finding: &Finding) -> bool {
    &*suppression.rule == finding.rule.name() && suppression.covers.touches(finding.range.start())
}

/// Removes the findings that are suppressed, and adds one for each suppression that removed none.
pub(super) fn apply(
    snapshot: &Snapshot,
    path: &WorkspacePath,
    suppressions: &[&Suppression],
    findings: &mut Vec<Finding>,
) {
    let is_off = |rule: Rule| {
        rule == UNUSED_SUPPRESSION || rule.configured(snapshot.config()) == Some(Severity::Off)
    };
    if suppressions.is_empty() {
        return;
    }
    findings.sort_by_key(|finding| finding.range.start());
    let (mut unused, mut is_hidden) = (Vec::new(), vec![false; findings.len()]);
    for suppression in suppressions {
        let first = findings.partition_point(|it| it.range.start() < suppression.covers.start());
        let covered = (first..findings.len())
            .take_while(|&at| suppression.covers.touches(findings[at].range.start()));
        let hidden: Vec<_> = covered.filter(|&at| hides(suppression, &findings[at])).collect();
        // Until it has a reason, it hides nothing.
        hidden.iter().for_each(|&at| is_hidden[at] |= !suppression.is_unfinished());
        if !hidden.is_empty() {
            continue;
        }
        let name = &*suppression.rule;
        let (problem, help) = match Rule::named(name) {
            Ok(rule) if is_off(rule) => continue,
            Ok(_) => ("hides nothing", "remove it".to_owned()),
            Err(advice) => ("names no rule", advice),
        };
        let message = format!("this suppression of `{name}` {problem}");
        unused.push(Finding::new(
            UNUSED_SUPPRESSION,
            path,
            suppression.range,
            name,
            message,
            Help::Text(help),
        ));
    }
    let mut is_hidden = is_hidden.into_iter();
    findings.retain(|_| is_hidden.next() != Some(true));
    let own: Vec<_> =
        suppressions.iter().filter(|it| *it.rule == *UNUSED_SUPPRESSION.name()).collect();
    findings.extend(unused.into_iter().filter(|finding| !own.iter().any(|it| hides(it, finding))));
}
