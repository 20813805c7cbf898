//! One file's coverage in two numbers, for a status line.

use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::draft::Gap;
use crate::rules::Finding;
use crate::text::WorkspacePath;
use crate::workspace::{Role, Snapshot};

/// Counts the file itself, if it has behaviour, and each of the project's exceptions that it raises.
#[derive(Default, Serialize)]
pub struct FileCoverage {
    covered: usize,
    total: usize,
}

pub fn file_coverage(
    snapshot: &Snapshot,
    path: &WorkspacePath,
    findings: &[Finding],
) -> FileCoverage {
    let is_product = snapshot.has_catalogue()
        && snapshot.source(path).is_some_and(|source| source.role == Role::Product);
    let Some(facts) = (if is_product { snapshot.facts(path) } else { None }) else {
        return FileCoverage::default();
    };
    let own = facts.product_raises().filter(|site| snapshot.is_own_error(path, facts, site));
    let total = usize::from(facts.behavioural_outside_tests)
        + own.map(|site| site.subject()).collect::<FxHashSet<_>>().len();
    let gaps =
        findings.iter().filter(|finding| matches!(finding.gap, Some(Gap::File | Gap::Raise(_))));
    FileCoverage {
        covered: total
            .saturating_sub(gaps.map(|finding| &finding.subject).collect::<FxHashSet<_>>().len()),
        total,
    }
}
