//! Fixes that extend a need which is already written.

use std::sync::Arc;

use super::gap::Topic;
use super::{Change, stub};
use crate::catalogue::{PLACEHOLDER, Requirement};
use crate::config::Markup;
use crate::suggest::{Suggester, Suggestion};
use crate::syntax::UnitId;
use crate::text::{self, TextEdit, WorkspacePath};
use crate::workspace::Snapshot;

const OFFERED: usize = 3;
/// In a catalogue this small, any need may be the one.
const SMALL_CATALOGUE: usize = 20;

/// The requirements most likely to be about a unit, or about the whole file, with the evidence.
pub(super) fn likely_needs<'a>(
    snapshot: &'a Snapshot,
    path: &'a WorkspacePath,
    unit: Option<UnitId>,
) -> Vec<(&'a Arc<Requirement>, Option<String>)> {
    let suggested = Suggester::new(snapshot, path).map(|suggester| {
        unit.map_or_else(|| suggester.for_file(), |id| suggester.with_neighbours(id))
    });
    let evidence =
        |found: &Suggestion| format!("{:.2}; {}", found.confidence, found.signals.join("; "));
    let mut likely: Vec<_> = suggested
        .iter()
        .flatten()
        .map(|found| (found.requirement, Some(evidence(found))))
        .collect();
    if likely.is_empty() && snapshot.all_requirements().nth(SMALL_CATALOGUE).is_none() {
        likely.extend(
            snapshot
                .all_requirements()
                .filter(|need| need.covers(&snapshot.config().needs))
                .map(|need| (need, None)),
        );
    }
    likely.truncate(OFFERED);
    likely
}

/// Adds `source` to the need's `source_doc`.
pub(super) fn cite(
    snapshot: &Snapshot,
    need: &Requirement,
    source: &WorkspacePath,
) -> Option<Change> {
    let written = snapshot.written().get(&need.id)?.written()?;
    let (page, directive) = (snapshot.text(&written.path)?, &written.directive);
    // The new line starts as the line above it does: with an indent, and a colon unless it is YAML.
    let like_line_of = |offset: usize| &page[text::line_start(&page, offset)..offset];
    let newline = page.newline();
    let edit = match (directive.field(&page, "source_doc"), directive.fields.last()) {
        (Some(field), _) if field.value.is_empty() => {
            TextEdit::insert(field.value.end(), format!(" {source}"))
        }
        (Some(field), _) if field.value.of(&page).starts_with("- ") => TextEdit::insert(
            field.value.end(),
            format!("{newline}{}- {source}", like_line_of(field.value.start())),
        ),
        (Some(field), _) => TextEdit::insert(field.value.end(), format!(", {source}")),
        (None, last) => {
            let start = like_line_of(last?.name.start());
            TextEdit::insert(
                directive.head_end(&page),
                format!("{newline}{start}source_doc: {source}"),
            )
        }
    };
    Some(Change::one(&written.path, &page, edit))
}

/// Adds a sentence that names the exception. It has no "shall", since the need has one already.
pub(super) fn name_exception(
    snapshot: &Snapshot,
    need: &Requirement,
    topic: &Topic,
) -> Option<Change> {
    let written = snapshot
        .official()
        .with_id(&need.id)
        .chain(snapshot.written().with_id(&need.id))
        .filter(|now| now.key() == need.key())
        .find_map(|now| now.written())?;
    let (page, directive) = (snapshot.text(&written.path)?, &written.directive);
    let markup =
        if directive.fence.is_some() || need.spec.is_some() { Markup::Myst } else { Markup::Rst };
    let condition = stub::condition(markup, topic)
        .unwrap_or_else(|| format!(" when {PLACEHOLDER}: state the condition."));
    let sentence = format!("It signals {}{condition}", stub::literal(markup, topic.exception?));
    let model = directive
        .fields
        .first()
        .map(|field| field.name)
        .or(Some(directive.body).filter(|body| !body.is_empty()))?;
    let indent = text::indentation(text::line_at(&page, model.start()).of(&page));
    let end = match directive.fence {
        // Before the scenarios.
        _ if need.spec.is_some() => {
            directive.body.start() + directive.body.of(&page).split("\n#").next()?.trim_end().len()
        }
        Some(_) => page[..text::line_start(&page, directive.range.end())].trim_end().len(),
        None => directive.range.end(),
    };
    let paragraph = format!("\n\n{}", stub::indented(&stub::wrapped(&sentence), indent).trim_end());
    Some(Change::one(
        &written.path,
        &page,
        TextEdit::insert(end, paragraph.replace('\n', page.newline())),
    ))
}
