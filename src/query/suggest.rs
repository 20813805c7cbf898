//! `suggest`: the likeliest requirements for untagged code.

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;

use super::{Answer, is_among};
use crate::rules;
use crate::suggest::{LIKELY, SURE, Suggester, Suggestion};
use crate::syntax::Unit;
use crate::text::{WorkspacePath, counted};
use crate::workspace::{LineNumbers, Role, Snapshot};

#[derive(Serialize)]
pub struct UnitRow<'a> {
    pub path: &'a WorkspacePath,
    pub symbol: &'a str,
    pub line: usize,
    pub needs_tag: bool,
    pub suggestions: Vec<SuggestionRow<'a>>,
}

#[derive(Serialize)]
pub struct SuggestionRow<'a> {
    pub tag: &'a str,
    pub title: &'a str,
    path: Option<WorkspacePath>,
    line: Option<usize>,
    pub confidence: f32,
    pub needs_review: bool,
    pub signals: Vec<String>,
}

/// With `all`, also for private functions and plumbing, which need no tag.
pub fn run<'a>(
    snapshot: &'a Snapshot,
    paths: &[WorkspacePath],
    all: bool,
) -> Result<Answer<Vec<UnitRow<'a>>>> {
    super::require_catalogue(snapshot)?;
    let lines = LineNumbers::new(snapshot);
    let files = snapshot
        .saved_sources()
        .par_iter()
        .filter(|(path, source)| source.role == Role::Product && is_among(paths, path));
    let mut units: Vec<UnitRow> =
        files.flat_map_iter(|(path, _)| rows(snapshot, path, &lines).unwrap_or_default()).collect();
    units.retain(|unit| unit.needs_tag || all);
    let reaching = |least: f32| {
        units
            .iter()
            .filter_map(|it| it.suggestions.first())
            .filter(|best| best.confidence >= least)
            .count()
    };
    let mut notes = super::unreadable_notes(snapshot);
    let (sure, likely) = (reaching(SURE), reaching(LIKELY));
    notes.push(format!(
        "{}: {sure} sure, {} to review",
        counted(units.len(), "untagged unit"),
        likely - sure
    ));
    Ok(Answer { data: units, notes })
}

fn rows<'a>(
    snapshot: &'a Snapshot,
    path: &'a WorkspacePath,
    lines: &LineNumbers,
) -> Option<Vec<UnitRow<'a>>> {
    let (library, facts) = (snapshot.library(), snapshot.facts(path)?);
    let untagged: Vec<_> = rules::untagged_units(snapshot, path, facts)
        .filter(|it| !facts.is_in_test(it.1.name.start()))
        .collect();
    if untagged.is_empty() {
        return None;
    }
    let suggester = Suggester::new(snapshot, path)?;
    let suggestion = |Suggestion { requirement, confidence, signals }: Suggestion<'a>| {
        let location = library.location_of(requirement);
        SuggestionRow {
            tag: library.tag_for(requirement),
            title: &requirement.title,
            line: location.as_ref().map(|at| lines.of(&at.path, at.range)),
            path: location.map(|at| at.path),
            confidence,
            needs_review: (LIKELY..SURE).contains(&confidence),
            signals,
        }
    };
    let row = |(id, unit, needs_tag): (_, &'a Unit, bool)| UnitRow {
        needs_tag,
        path,
        symbol: &unit.symbol,
        line: lines.of(path, unit.name),
        suggestions: suggester.with_neighbours(id).into_iter().map(suggestion).collect(),
    };
    Some(untagged.into_iter().map(row).collect())
}
