//! Changes to a need that is already written.

use anyhow::{Result, bail};

use super::Sphinx;
use crate::formats::Library;
use crate::model::{Field, Requirement, Written};
use crate::text::{self, Text, TextEdit, WorkspacePath};

/// Adds `source` to the need's `source_doc`.
pub fn cite(page: &Text, written: &Written, source: &WorkspacePath) -> Option<TextEdit> {
    // The new line starts as the line above it does: with an indent, and a colon unless it is YAML.
    let like_line_of = |offset: usize| &page[text::line_start(page, offset)..offset];
    let newline = page.newline();
    let Some(Field { value, .. }) = written.field(page, "source_doc") else {
        let start = like_line_of(written.fields.last()?.name.start());
        return Some(TextEdit::insert(
            written.head_end(page),
            format!("{newline}{start}source_doc: {source}"),
        ));
    };
    let added = match value.of(page) {
        "" => format!(" {source}"),
        list if list.starts_with("- ") => {
            format!("{newline}{}- {source}", like_line_of(value.start()))
        }
        _ => format!(", {source}"),
    };
    Some(TextEdit::insert(value.end(), added))
}

pub fn check_rename(
    sphinx: &Sphinx,
    library: &Library,
    need: &Requirement,
    new: Option<&str>,
) -> Result<()> {
    let old = &*need.id;
    let Some(written) =
        library.statements_of(old).find(|it| it.is(need)).and_then(|it| it.written())
    else {
        bail!("`{old}` is not written in this project's documents, so it cannot be renamed here");
    };
    if written.anchor == written.title {
        bail!("`{old}` is generated from its title; give the need an `:id:` first");
    }
    let (Some(new), Some(project)) = (new, sphinx.project_of(&written.path)) else { return Ok(()) };
    let constraints = project.constraints(&need.kind, "");
    if let Some(pattern) =
        constraints.id_patterns.iter().find(|it| it.is_match(old) && !it.is_match(new))
    {
        let pattern = pattern.as_str();
        let as_written =
            pattern.strip_prefix("^(?:").and_then(|it| it.strip_suffix(')')).unwrap_or(pattern);
        bail!("Sphinx would refuse `{new}`: IDs here must match `{as_written}`");
    }
    Ok(())
}
