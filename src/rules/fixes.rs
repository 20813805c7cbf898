//! The quick fixes on offer at a place in a file.

use rustc_hash::FxHashSet;

use super::{Finding, check_file};
use crate::draft::{self, Fix, Gap};
use crate::formats::Reservations;
use crate::text::{self, TextEdit, TextRange, WorkspacePath};
use crate::workspace::{Role, Snapshot};

/// A selection can hold any number of findings.
const MAX_FINDINGS: usize = 8;

pub struct Offer {
    pub fix: Fix,
    /// The finding that it clears.
    pub finding: Option<Finding>,
}

/// The fixes for the findings on the lines that `range` touches, the likeliest first.
pub fn fixes_at(
    snapshot: &Snapshot,
    path: &WorkspacePath,
    range: TextRange,
    reservations: &mut Reservations,
) -> Vec<Offer> {
    let Some(text) = snapshot.text(path) else { return Vec::new() };
    let alone = |fix| Offer { fix, finding: None };
    if !snapshot.has_work() {
        let is_product = snapshot.role(path) == Some(Role::Product);
        let first = is_product.then(|| {
            draft::fix(
                snapshot,
                path,
                "Draft a first requirement".into(),
                &[Gap::File],
                reservations,
            )
        });
        return Vec::from_iter(first.map(alone));
    }
    let findings = check_file(snapshot, path);
    let lines =
        TextRange::new(text::line_start(&text, range.start()), text::line_end(&text, range.end()));
    let mut here: Vec<&Finding> =
        findings.iter().filter(|finding| finding.range.overlaps(lines)).collect();
    here.sort_by_key(|finding| (!finding.range.overlaps(range), finding.gap == Some(Gap::File)));
    here.truncate(MAX_FINDINGS);
    let clearing = |finding: &Finding, fix| Offer { fix, finding: Some(finding.clone()) };
    let mut offers = Vec::new();
    for finding in &here {
        offers.extend(
            fixes_for(snapshot, finding, reservations)
                .into_iter()
                .map(|fix| clearing(finding, fix)),
        );
    }
    let gaps = gaps_to_draft(&findings);
    if gaps.len() > 1 && here.iter().any(|finding| finding.to_draft().is_some()) {
        let title = format!("Draft all {} requirements that this file lacks", gaps.len());
        offers.push(alone(Fix {
            is_preferred: false,
            ..draft::fix(snapshot, path, title, &gaps, reservations)
        }));
    }
    offers.extend(draft::tags_for_weak_links(snapshot, path, lines).into_iter().map(alone));
    let suppression = |it: &&Finding| {
        Some(clearing(it, draft::suppression(snapshot, path, it.rule.name(), it.to_draft()?)?))
    };
    offers.extend(here.iter().filter_map(suppression));
    offers
}

/// All but its suppression.
pub fn fixes_for(
    snapshot: &Snapshot,
    finding: &Finding,
    reservations: &mut Reservations,
) -> Vec<Fix> {
    let mut fixes = (finding.rule.0.fixes)(snapshot, finding);
    if let Some(gap) = finding.to_draft() {
        fixes.extend(draft::fixes_for_gap(
            snapshot,
            &finding.path,
            gap,
            &finding.subject,
            reservations,
        ));
    }
    fixes
}

/// The fewest gaps whose stubs clear all of `findings`, which are in one file.
pub fn gaps_to_draft(findings: &[Finding]) -> Vec<Gap> {
    let mut subjects = FxHashSet::default();
    let is_first = |it: &&Finding| {
        !matches!(it.gap, Some(Gap::Raise(_))) || subjects.insert(it.subject.clone())
    };
    let mut gaps: Vec<Gap> =
        findings.iter().filter(is_first).filter_map(Finding::to_draft).collect();
    // Any other stub cites the file as well.
    if gaps.len() > 1 {
        gaps.retain(|&gap| gap != Gap::File);
    }
    gaps
}

/// Replaces the text that a finding stands on.
pub(super) fn replacement(snapshot: &Snapshot, finding: &Finding, title: String, new: &str) -> Fix {
    Fix {
        is_preferred: true,
        ..Fix::edit(snapshot, &finding.path, title, |_| Some(TextEdit::replace(finding.range, new)))
    }
}
