//! Fixes that extend a need which is already written.

use std::sync::Arc;

use super::gap::Topic;
use super::placement::{folder_needs, related_needs};
use super::{Change, stub};
use crate::catalogue::{PLACEHOLDER, Requirement};
use crate::config::Markup;
use crate::text::{self, TextEdit, WorkspacePath};
use crate::workspace::Snapshot;

const OFFERED: usize = 3;
/// In a catalogue this small, any need may be the one.
const SMALL_CATALOGUE: usize = 20;

/// The needs most likely to be about `topic`: near it in the code, and alike in their titles.
pub(super) fn likely_needs<'a>(snapshot: &'a Snapshot, topic: &Topic) -> Vec<&'a Arc<Requirement>> {
    let mut words = text::words_of(topic.subject().unwrap_or_default());
    words.extend(topic.component.iter().cloned());
    words
        .retain(|word| word.len() > 2 && !matches!(&**word, "error" | "exception" | "get" | "set"));
    let mut scored: Vec<(usize, &Arc<Requirement>)> =
        related_needs(snapshot, topic.path).into_iter().map(|need| (4, need)).collect();
    scored.extend(folder_needs(snapshot, topic.path).map(|need| (1, need)));
    if snapshot.all_requirements().nth(SMALL_CATALOGUE).is_none() {
        scored.extend(snapshot.all_requirements().map(|need| (0, need)));
    }
    for word in &words {
        scored.extend(
            snapshot
                .in_either(|requirements| requirements.search(word).take(200))
                .into_iter()
                .map(|need| (0, need)),
        );
    }
    scored.retain(|(_, need)| need.covers(&snapshot.config().needs));
    for (score, need) in &mut scored {
        let heading = format!("{} {}", need.id, need.title).to_lowercase();
        *score += 2 * words.iter().filter(|word| heading.contains(*word)).count();
    }
    scored.sort_by_key(|&(score, need)| (std::cmp::Reverse(score), &need.id));
    let mut seen = rustc_hash::FxHashSet::default();
    scored
        .into_iter()
        .map(|(_, need)| need)
        .filter(|need| seen.insert(&need.id))
        .take(OFFERED)
        .collect()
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
    let written = snapshot.written().get(&need.id)?.written()?;
    let (page, directive) = (snapshot.text(&written.path)?, &written.directive);
    let markup = if directive.fence.is_some() { Markup::Myst } else { Markup::Rst };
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
