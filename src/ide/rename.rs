//! Renaming an ID everywhere, and following a renamed file in `source_doc`.

use anyhow::{Context, Result, bail};
use rayon::prelude::*;

use super::navigation::mentions_in_documents;
use super::target::{Target, cited_files, mentions, target_at};
use crate::catalogue::Requirement;
use crate::draft::Change;
use crate::sphinx;
use crate::syntax::Tag;
use crate::text::{self, TextEdit, TextRange, WorkspacePath};
use crate::workspace::{Location, Snapshot};

/// The ID under the cursor and its range. The error says why that one cannot be renamed.
pub fn renameable(
    snapshot: &Snapshot,
    path: &WorkspacePath,
    offset: usize,
) -> Result<Option<(TextRange, String)>> {
    let Some((range, need)) = requirement_at(snapshot, path, offset) else { return Ok(None) };
    let id = &*need.id;
    if need.spec.as_ref().is_some_and(|spec| spec.is_openspec) {
        bail!("an OpenSpec requirement is renamed in a change, under `RENAMED Requirements`");
    }
    match need.written().or_else(|| snapshot.written().get(id)?.written()) {
        None => {
            bail!("`{id}` is not written in this project's documents, so it cannot be renamed here")
        }
        Some(written) if written.anchor == written.directive.title => {
            bail!("`{id}` is generated from its title; give the need an `:id:` first")
        }
        Some(_) => Ok(Some((
            id_within(&snapshot.text(path).context("cannot read the file")?, range, id)
                .unwrap_or(range),
            id.to_owned(),
        ))),
    }
}

pub fn rename(
    snapshot: &Snapshot,
    path: &WorkspacePath,
    offset: usize,
    new: &str,
) -> Result<Option<Change>> {
    let Some((_, old)) = renameable(snapshot, path, offset)? else { return Ok(None) };
    let Some((_, need)) = requirement_at(snapshot, path, offset) else { return Ok(None) };
    check_new_id(snapshot, need, new)?;
    let in_tag = |(path, _, tag): (&WorkspacePath, _, &Tag)| {
        let source = snapshot.text(path).with_context(|| format!("cannot read {path}"))?;
        let line = source.line_of(tag.range.start()) + 1;
        let range = id_within(&source, tag.range, &old).with_context(|| format!("{path}:{line} names `{old}` through a constant or a slug; spell the ID out there first"))?;
        Ok(Location { path: path.clone(), range })
    };
    let tags = snapshot.tags_of(&need.key()).into_iter().map(in_tag).collect::<Result<Vec<_>>>()?;
    let in_code: Vec<Location> = snapshot
        .source_paths()
        .into_par_iter()
        .filter(|_| need.spec.is_none())
        .flat_map_iter(|path| links_in_code(snapshot, path, &old))
        .collect();
    let mut change = Change::default();
    for Location { path, range } in
        mentions_in_documents(snapshot, need).into_iter().chain(tags).chain(in_code)
    {
        let held = change.files.get(&path).and_then(|file| file.before.clone());
        let before = held.or_else(|| snapshot.text(&path)).filter(|text| range.of(text) == old);
        let before =
            before.with_context(|| format!("{path} has just changed on disk; try again"))?;
        change.push(&path, Some(&before), TextEdit::replace(range, new));
    }
    Ok(Some(change))
}

/// `moves` are of files or folders, from the old path to the new.
pub fn rename_files(snapshot: &Snapshot, moves: &[(WorkspacePath, WorkspacePath)]) -> Change {
    let mut change = Change::default();
    for need in snapshot.written().all() {
        for (range, file) in cited_files(snapshot, need) {
            let moved = moves.iter().find_map(|(old, new)| new.join(file.inside(old)?));
            let Some((moved, written)) = moved.zip(need.written()) else { continue };
            if let Some(page) = snapshot.text(&written.path) {
                change.push(&written.path, Some(&page), TextEdit::replace(range, &*moved));
            }
        }
    }
    change
}

fn requirement_at<'a>(
    snapshot: &'a Snapshot,
    path: &'a WorkspacePath,
    offset: usize,
) -> Option<(TextRange, &'a Requirement)> {
    match target_at(snapshot, path, offset)? {
        (range, Target::Requirement(need)) => Some((range, need)),
        (range, Target::Tag(_, resolution)) => Some((range, resolution.requirements().first()?)),
        _ => None,
    }
}

/// A tag can have a path or a spec before the ID, and a part after it.
fn id_within(source: &str, tag: TextRange, id: &str) -> Option<TextRange> {
    let at = tag.start() + tag.of(source).rfind(id)?;
    Some(TextRange::new(at, at + id.len()))
}

fn check_new_id(snapshot: &Snapshot, need: &Requirement, new: &str) -> Result<()> {
    let old = &*need.id;
    if let Some(spec) = &need.spec
        && new != old
        && snapshot
            .specs_with_id(new)
            .iter()
            .any(|other| other.spec.as_ref().is_some_and(|other| other.name == spec.name))
    {
        bail!("{} has a requirement `{new}` already", spec.name);
    }
    if new.is_empty() || !new.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c)) {
        bail!("`{new}` cannot be an ID: use letters, digits, `_`, `-` and `.`");
    }
    // An ID that only the build still has is free again, unless it is not from a document.
    let is_taken = snapshot.written().get(new).is_some()
        || snapshot
            .current_need(new)
            .is_some_and(|need| need.is_external || snapshot.location_of(need).is_none());
    if new != old && is_taken {
        bail!("there is a requirement `{new}` already");
    }
    let Some((need, written)) =
        snapshot.written().get(old).and_then(|need| Some((need, need.written()?)))
    else {
        return Ok(());
    };
    let constraints = sphinx::project_of(&snapshot.disk.sphinx, &written.path)
        .map(|project| project.constraints(&need.kind, ""))
        .unwrap_or_default();
    match constraints
        .id_patterns
        .iter()
        .find(|pattern| pattern.is_match(old) && !pattern.is_match(new))
    {
        Some(pattern) => {
            let pattern = pattern.as_str();
            let as_written = pattern
                .strip_prefix("^(?:")
                .and_then(|rest| rest.strip_suffix(')'))
                .unwrap_or(pattern);
            bail!("Sphinx would refuse `{new}`: IDs here must match `{as_written}`")
        }
        None => Ok(()),
    }
}

/// Needs can be written in code too, in docstrings and as sphinx-codelinks' one-line comments.
fn links_in_code(snapshot: &Snapshot, path: &WorkspacePath, id: &str) -> Vec<Location> {
    let checked = snapshot
        .facts(path)
        .filter(|_| snapshot.source(path).is_some_and(|source| source.role.is_checked()));
    let Some((facts, source)) = checked.zip(snapshot.text(path)) else { return Vec::new() };
    let is_link = |range: &TextRange| {
        let before = source[text::line_start(&source, range.start())..range.start()].trim_start();
        let comment = before.strip_prefix(facts.language.line_comment).map(str::trim_start);
        comment.is_some_and(|comment| comment.starts_with('@') && comment.contains('['))
            || before.ends_with(":need:`")
            || (before.starts_with(':') && before.contains(": "))
    };
    mentions(&source, id)
        .filter(is_link)
        .map(|range| Location { path: path.clone(), range })
        .collect()
}
