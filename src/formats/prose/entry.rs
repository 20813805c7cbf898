//! A requirement that is a Markdown section, list item or table row.

use std::sync::Arc;

use super::blocks::Block;
use crate::config::Markup;
use crate::formats::drafting;
use crate::model::{Fault, Place, Requirement, Scope, Topic, Written};
use crate::text::{self, Text, TextEdit, TextRange, WorkspacePath, slug};

/// The parts of a requirement, as slices of its document's text.
pub struct Entry<'a> {
    pub block: Block,
    pub id: Option<&'a str>,
    pub title: String,
    pub text: TextRange,
}

impl Entry<'_> {
    /// `tag` is the path tag that names it.
    pub fn into_requirement(
        self,
        path: &WorkspacePath,
        text: &str,
        scope: Scope,
        tag: String,
    ) -> Requirement {
        let Self { block, id, title, text: body } = self;
        let written = Written {
            path: path.clone(),
            anchor: id.map_or(block.line, |id| TextRange::within(text, id)),
            range: block.extent,
            title: block.line,
            body,
            outer_end: block.extent.end(),
            is_markdown: true,
            tag: Some(tag.into()),
            ..Written::default()
        };
        Requirement {
            kind: "requirement".into(),
            title: title.into(),
            text: text::lines(body.of(text)).collect::<Vec<_>>().join("\n").into(),
            has_id: id.is_some(),
            place: Place::Written(Box::new(written)),
            ..Requirement::new(scope, &id.map_or_else(|| slug(block.line.of(text)), str::to_owned))
        }
    }
}

pub fn open_fence(range: TextRange) -> Fault {
    Fault::new(
        range,
        "has a code fence that is never closed, which hides the rest of it",
        "close the fence",
    )
}

/// Goes on from the highest number with the prefix of `last`, if that has an ID.
pub fn next_id(last: &Requirement, on_page: &[Arc<Requirement>], skip: usize) -> Option<String> {
    if !last.has_id {
        return None;
    }
    let stem = last.id.trim_end_matches(|c: char| c.is_ascii_digit());
    let width = last.id.len() - stem.len();
    let highest =
        on_page.iter().filter_map(|it| it.id.strip_prefix(stem)?.parse::<u32>().ok()).max()?;
    Some(format!("{stem}{:0width$}", highest as usize + 1 + skip))
}

/// The sentence goes before the scenarios.
pub fn name_exception(page: &Text, written: &Written, topic: &Topic) -> Option<TextEdit> {
    let end = written.body.start() + written.body.of(page).split("\n#").next()?.trim_end().len();
    drafting::exception_paragraph(page, written, topic, Markup::Myst, end)
}
