//! Reading a spec, and the tasks beside it.

use std::sync::Arc;

use regex::Regex;
use rustc_hash::FxHashSet;

use crate::formats::prose::blocks::{self, Block, BlockKind};
use crate::formats::prose::{self, Entry};
use crate::model::{Anchor, AnchorKind, Document, Scope, ids_in};
use crate::text::{self, Text, TextRange, WorkspacePath};

/// `id_pattern` replaces the usual shape of an ID.
pub fn spec(path: &WorkspacePath, text: Arc<Text>, id_pattern: Option<&Regex>) -> Document {
    let blocks = blocks::read(&text);
    let reader = Reader { text: &text, id_pattern };
    let above = std::iter::once(None).chain(blocks.all.iter().map(Some));
    let mut entries: Vec<Entry> = blocks
        .all
        .iter()
        .zip(above)
        .filter_map(|(&block, above)| reader.entry(block, above))
        .collect();
    // Tables repeat what is defined elsewhere in the document, and each other.
    let mut defined: FxHashSet<_> = entries
        .iter()
        .filter(|entry| entry.block.kind != BlockKind::Row)
        .map(|entry| entry.id)
        .collect();
    entries.retain(|entry| entry.block.kind != BlockKind::Row || defined.insert(entry.id));

    let scope = super::scope_of(path);
    let mut document = Document {
        spec: Some(scope),
        has_anchors: true,
        faults: Vec::from_iter(blocks.open_fence.map(prose::open_fence)),
        ..Document::default()
    };
    for (index, entry) in entries.into_iter().enumerate() {
        let (line, id) = (entry.block.line, entry.id.unwrap_or_default());
        document.anchors.push(Anchor {
            kind: AnchorKind::Requirement(index),
            heading: line.of(&text).into(),
            range: line,
        });
        let requirement = entry.into_requirement(path, &text, scope, format!("{path}#{id}"));
        document.requirements.push(Arc::new(requirement));
    }
    let headings = blocks.all.iter().filter(|block| matches!(block.kind, BlockKind::Heading(_)));
    document.anchors.extend(headings.map(|block| Anchor {
        kind: AnchorKind::Heading,
        heading: block.line.of(&text).into(),
        range: block.line,
    }));
    document.finish(text, &blocks.comments)
}

/// Tags could name any anchor in a list of tasks before these were read, so none is checked.
pub fn tasks(spec: Scope, text: Arc<Text>) -> Document {
    let anchors =
        blocks::read(&text).all.iter().filter_map(|block| prose::task(block, &text)).collect();
    Document { spec: Some(spec), anchors, ..Document::default() }.finish(text, &[])
}

struct Reader<'a> {
    text: &'a str,
    id_pattern: Option<&'a Regex>,
}

impl<'a> Reader<'a> {
    fn entry(&self, block: Block, above: Option<&Block>) -> Option<Entry<'a>> {
        let text = self.text;
        let nothing = TextRange::empty(block.extent.end());
        let entry = |block, id, title: &str, body| {
            Some(Entry { block, id: Some(id), title: text::one_line(title), text: body })
        };
        match block.kind {
            BlockKind::HeaderRow => None,
            BlockKind::Row => {
                let cells = block.cells(text);
                let (id, rest) = self
                    .leading_id(cells[0])
                    .filter(|(_, rest)| rest.is_empty() || rest.starts_with(':'))?;
                entry(block, id, if rest.is_empty() { cells.get(1)? } else { &rest[1..] }, nothing)
            }
            BlockKind::Heading(_) => {
                let (id, rest) = self.leading_id(block.line.of(text))?;
                entry(block, id, after_separator(rest).unwrap_or(rest), block.body(text))
            }
            BlockKind::Item(_) | BlockKind::Paragraph => {
                let line = block.line.of(text);
                let line = ["[ ] ", "[x] ", "[X] "]
                    .iter()
                    .find_map(|checkbox| line.strip_prefix(checkbox))
                    .unwrap_or(line);
                let (id, rest) = self.leading_id(line)?;
                if let Some(&heading) = above.filter(|above| {
                    rest.is_empty()
                        && block.kind == BlockKind::Paragraph
                        && matches!(above.kind, BlockKind::Heading(_))
                }) {
                    let body = TextRange::within(
                        text,
                        text[block.line.end()..heading.extent.end().max(block.line.end())].trim(),
                    );
                    return entry(heading, id, heading.line.of(text), body)
                        .filter(|_| self.leading_id(heading.line.of(text)).is_none());
                }
                let is_bold = line.starts_with("**");
                let statement = after_separator(rest)
                    .or(is_bold.then_some(rest))
                    .filter(|_| is_bold || block.kind != BlockKind::Paragraph)?;
                // The statement runs on to a blank line or a nested list, and the rest is its text.
                let after_line = &text[block.line.end()..block.extent.end()];
                let continued = text::lines(after_line).skip(1).take_while(|line| {
                    !line.trim().is_empty()
                        && prose::list_item(line).is_none()
                        && self.leading_id(line.trim()).is_none()
                });
                let end = continued
                    .last()
                    .map_or(block.line.end(), |line| TextRange::within(text, line).end());
                entry(
                    block,
                    id,
                    &text[TextRange::within(text, statement).start()..end],
                    TextRange::within(text, text[end..block.extent.end().max(end)].trim()),
                )
            }
        }
    }

    /// The ID that opens a line, in bold, code or brackets or none, and what follows it.
    fn leading_id(&self, line: &'a str) -> Option<(&'a str, &'a str)> {
        let line = line.trim_start_matches(['*', '`', '[']);
        let id = match self.id_pattern {
            Some(pattern) => pattern
                .captures(line)
                .map(|found| found.name("id").unwrap_or(found.get_match()).as_str()),
            None => ids_in(line).next(),
        };
        let id = id.filter(|id| !id.is_empty() && TextRange::within(line, id).start() == 0)?;
        let rest = &line[id.len()..];
        // `[FR-001](…)` is a link to one.
        (!rest.starts_with("](") && !rest.starts_with(text::is_identifier_char))
            .then(|| (id, rest.trim_start_matches(['*', '`', ']']).trim_start()))
    }
}

/// What follows `:` or a dash, which a remark such as `(P1)` may precede.
fn after_separator(rest: &str) -> Option<&str> {
    let rest = rest
        .strip_prefix('(')
        .and_then(|rest| rest.split_once(')'))
        .map_or(rest, |(_, rest)| rest.trim_start_matches(['*', ' ']));
    let rest = rest.strip_prefix([':', '—', '–']).or_else(|| rest.strip_prefix("- "))?;
    Some(rest.strip_prefix("** ").unwrap_or(rest).trim_start())
}
