//! Test results and coverage, in words for lenses and hover.

use std::sync::Arc;

use super::Card;
use crate::evidence::Outcome;
use crate::model::Requirement;
use crate::syntax::{FileFacts, RaiseSite};
use crate::text::{self, WorkspacePath, counted};
use crate::trace::{Graph, TestRun};
use crate::workspace::Snapshot;

const MAX_LISTED: usize = 5;

/// As in "3 tests, 1 failed".
pub(super) fn tests(tests: &[TestRun]) -> String {
    let count = |outcome: Outcome| {
        let count = tests.iter().filter(|test| test.outcome == Some(outcome)).count();
        let is_told = count > 0 && (outcome != Outcome::Passed || count == tests.len());
        is_told.then(|| format!(", {count} {}", outcome.name()))
    };
    let counts = [Outcome::Failed, Outcome::Skipped, Outcome::NotRun, Outcome::Passed]
        .into_iter()
        .filter_map(count);
    counted(tests.len(), "test") + &counts.collect::<String>()
}

/// Paragraphs for a requirement's card.
pub(super) fn of_requirement(card: &Card, requirement: &Arc<Requirement>) -> String {
    let (graph, mut told) = (Graph::of(card.snapshot), String::new());
    if let Some(verdict) = graph.verdict(requirement) {
        let own = graph.tests_of(requirement);
        told += &format!("\n\nVerdict: **{}** ({})", verdict.name(), tests(&own));
        for test in own.iter().filter(|test| test.outcome == Some(Outcome::Failed)).take(MAX_LISTED)
        {
            told += &format!(
                "  \nFailed: {} {}",
                text::markdown::escaped(test.name()),
                card.link(&test.location())
            );
        }
    }
    let exercise = graph.exercise(requirement).map(|it| it.to_string()).filter(|it| !it.is_empty());
    told + &exercise.map(|it| format!("\n\nIn tests, {it}.")).unwrap_or_default()
}

pub(super) fn of_raise(
    snapshot: &Snapshot,
    path: &WorkspacePath,
    facts: &FileFacts,
    site: &RaiseSite,
) -> Option<String> {
    let index = facts.raises.iter().position(|it| it.name == site.name)?;
    let has_run = Graph::of(snapshot).raises_run(path, facts)[index]?;
    Some(if has_run { "A test ran this raise." } else { "It is never raised in tests." }.to_owned())
}
