//! What stands under the cursor.

use std::sync::Arc;

use crate::catalogue::Requirement;
use crate::syntax::{FileFacts, RaiseSite, UnitId};
use crate::text::{self, TextRange, WorkspacePath};
use crate::workspace::{Cited, Resolution, Snapshot};

pub(super) enum Target<'a> {
    /// An ID in a tag or a document.
    Requirement(&'a Arc<Requirement>),
    /// A tag that names anything but one requirement by its ID.
    Tag(&'a str, Resolution<'a>),
    Raise(&'a FileFacts, &'a RaiseSite),
    Unit(&'a FileFacts, UnitId),
    /// The top of a source file, or a path in a `source_doc`.
    File(&'a WorkspacePath),
    /// One of the project's exceptions, in the text of a need.
    Exception(String),
}

pub(super) fn target_at<'a>(
    snapshot: &'a Snapshot,
    path: &'a WorkspacePath,
    offset: usize,
) -> Option<(TextRange, Target<'a>)> {
    match snapshot.facts(path) {
        Some(facts) => in_source(snapshot, path, facts, offset),
        None => in_document(snapshot, path, offset),
    }
}

fn in_source<'a>(
    snapshot: &'a Snapshot,
    path: &'a WorkspacePath,
    facts: &'a FileFacts,
    offset: usize,
) -> Option<(TextRange, Target<'a>)> {
    let source = snapshot.text(path)?;
    let line = text::line_at(&source, offset);
    // From the marker before it, a tag is as good as hit.
    let is_hit = |range: TextRange| {
        range.touches(offset)
            || (line.touches(range.start())
                && offset < range.start()
                && source[offset..range.start()].split_whitespace().count() <= 1)
    };
    if let Some((tag, target)) = facts
        .tags
        .iter()
        .filter_map(|tag| Some((tag, tag.requirement()?)))
        .find(|(tag, _)| is_hit(tag.range))
    {
        return Some((
            tag.range,
            match snapshot.resolve(path, tag)? {
                Resolution::Requirement(need) | Resolution::Unbuilt(need) => {
                    Target::Requirement(need)
                }
                other => Target::Tag(target, other),
            },
        ));
    }
    let mut raises = facts.raises.iter().filter(|site| site.statement.touches(offset));
    if let Some(site) = raises
        .clone()
        .find(|site| site.name.touches(offset))
        .or_else(|| raises.next().filter(|site| offset <= site.name.end()))
    {
        return Some((site.name, Target::Raise(facts, site)));
    }
    let heads =
        |unit: &crate::syntax::Unit| line.touches(unit.name.start()) && offset <= unit.name.end();
    if let Some(id) = facts.units.iter().position(heads) {
        return Some((facts.units[id].name, Target::Unit(facts, id)));
    }
    (offset <= facts.first_line.end()).then_some((facts.first_line, Target::File(path)))
}

fn in_document<'a>(
    snapshot: &'a Snapshot,
    path: &WorkspacePath,
    offset: usize,
) -> Option<(TextRange, Target<'a>)> {
    let need = snapshot.document(path)?.need_at(offset);
    if let Some((range, file)) =
        need.and_then(|need| cited_files(snapshot, need).find(|(range, _)| range.touches(offset)))
    {
        return Some((range, Target::File(file)));
    }
    if let Some(need) = need.filter(|need| {
        need.written().is_some_and(|written| {
            written.anchor.touches(offset)
                || (need.spec.is_some() && written.directive.title.touches(offset))
        })
    }) {
        return Some((need.written()?.anchor, Target::Requirement(need)));
    }
    let page = snapshot.text(path)?;
    let word = |is_part: fn(char) -> bool| {
        let start = page[..offset].trim_end_matches(is_part).len();
        page[start..page.len() - page[offset..].trim_start_matches(is_part).len()]
            .trim_matches(['.', '-'])
    };
    let (id, name) = (
        word(|c| text::is_identifier_char(c) || c == '-' || c == '.'),
        word(text::is_identifier_char),
    );
    if let Some((id, need)) =
        [id, name].into_iter().find_map(|id| Some((id, snapshot.as_meant_in(path, id)?)))
    {
        return Some((TextRange::within(&page, id), Target::Requirement(need)));
    }
    (need.is_some() && snapshot.is_exception(name))
        .then(|| (TextRange::within(&page, name), Target::Exception(name.to_owned())))
}

/// The files in a written need's `source_doc`, each with its place in the document.
pub(super) fn cited_files<'a>(
    snapshot: &'a Snapshot,
    need: &'a Requirement,
) -> impl Iterator<Item = (TextRange, &'a WorkspacePath)> {
    let field_start = need.written().and_then(|written| {
        let page = snapshot.document(&written.path)?.text.as_ref()?;
        Some(written.directive.field(page, "source_doc")?.value.start())
    });
    snapshot.cited_by(need).filter_map(move |(written, cited)| match cited {
        Cited::File(file) => {
            Some((TextRange::within(&need.source_doc[0], written).shifted(field_start?), file))
        }
        _ => None,
    })
}

/// The places in a document's text where `id` stands as a whole ID. One that could be an
/// ordinary word counts only in an option or in inline markup.
pub(super) fn mentions<'a>(page: &'a str, id: &'a str) -> impl Iterator<Item = TextRange> + 'a {
    let is_distinctive = id.contains(|c: char| c == '_' || c.is_ascii_digit());
    let is_whole = move |&at: &usize| {
        let (before, after) = (&page[text::line_start(page, at)..at], &page[at + id.len()..]);
        let goes_on =
            after.strip_prefix('-').is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
                || (id.ends_with(|c: char| c.is_ascii_digit())
                    && !id.contains('_')
                    && after
                        .strip_prefix('.')
                        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit())));
        let is_tail = before
            .strip_suffix(['-', '/'])
            .is_some_and(|rest| rest.ends_with(char::is_alphanumeric));
        let is_marked = before.trim_start().starts_with(':')
            || before.ends_with(['`', '<', '\'', '"'])
            || before.ends_with(":: ");
        !goes_on && !is_tail && (is_distinctive || is_marked)
    };
    text::whole_words(page, id).filter(is_whole).map(|at| TextRange::new(at, at + id.len()))
}
