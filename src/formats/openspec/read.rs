//! Reading a spec, a delta or a list of tasks.

use std::sync::{Arc, LazyLock};

use regex::Regex;
use rustc_hash::FxHashSet;

use super::OpenSpecFile;
use crate::formats::prose::blocks::{self, Block, BlockKind, Blocks};
use crate::formats::prose::{self, Entry};
use crate::model::{Anchor, AnchorKind, Document, Fault, Requirement, Scope, Stage, ids_in};
use crate::text::{self, Text, TextRange, WorkspacePath, slug};

pub(super) fn parse(path: &WorkspacePath, file: OpenSpecFile, text: Arc<Text>) -> Document {
    let blocks = blocks::read(&text);
    let mut document = Document {
        spec: file.scope(),
        stage: file.stage,
        has_anchors: true,
        ..Document::default()
    };
    let status =
        text::lines(blocks.front_matter.of(&text)).find_map(|line| line.strip_prefix("status:"));
    let status = status
        .and_then(|status| status.split('#').next())
        .map(|status| status.trim().trim_matches(['"', '\'']).to_lowercase());
    document.redirect = status
        .filter(|status| matches!(&**status, "redirect" | "deprecated" | "moved"))
        .map(Into::into);
    if let (Some(scope), None) = (document.spec, &document.redirect) {
        document.requirements = requirements(path, file, scope, &text, &blocks);
        if file.stage != Stage::Archived {
            document.faults = faults(file, &text, &blocks, &document);
        }
    }
    if file.stage == Stage::InFlight {
        let old_title = |line: &str| {
            Some(
                line.split_once("FROM:")?
                    .1
                    .split_once("Requirement:")?
                    .1
                    .trim_matches([' ', '`'])
                    .into(),
            )
        };
        document.renames = text::lines(&text).filter_map(old_title).collect();
    }
    let anchors =
        blocks.all.iter().filter_map(|block| anchor(path, block, &text, &document.requirements));
    document.anchors = anchors.collect();
    document.finish(text, &blocks.comments)
}

fn anchor(
    path: &WorkspacePath,
    block: &Block,
    text: &str,
    requirements: &[Arc<Requirement>],
) -> Option<Anchor> {
    let range =
        |requirement: &Requirement| requirement.written().map(|it| it.range).unwrap_or_default();
    let begun = requirements.partition_point(|it| range(it).start() <= block.line.start());
    let owner =
        begun.checked_sub(1).filter(|&last| range(&requirements[last]).touches(block.line.start()));
    let is_own_line =
        |index: usize| requirements[index].written().is_some_and(|it| it.title == block.line);
    let anchor =
        |kind, heading: &str| Some(Anchor { kind, heading: heading.into(), range: block.line });
    let is_heading = matches!(block.kind, BlockKind::Heading(_));
    let task = if path.stem() == "tasks" { prose::task(block, text) } else { None };
    match owner {
        Some(index) if is_heading => anchor(AnchorKind::Requirement(index), block.line.of(text)),
        Some(index) if is_own_line(index) => {
            anchor(AnchorKind::Requirement(index), &requirements[index].id)
        }
        _ if task.is_none() && is_heading => anchor(AnchorKind::Heading, block.line.of(text)),
        _ => task,
    }
}

fn requirements(
    path: &WorkspacePath,
    file: OpenSpecFile,
    scope: Scope,
    text: &str,
    blocks: &Blocks,
) -> Vec<Arc<Requirement>> {
    let mut entries = entries(text, blocks);
    // A table often sums up what headings define.
    let is_row = |entry: &Entry| entry.block.kind == BlockKind::Row;
    let mut defined: FxHashSet<_> =
        entries.iter().filter(|it| !is_row(&it.0)).map(|it| it.0.id).collect();
    entries.retain(|(entry, _)| !is_row(entry) || defined.insert(entry.id));
    let requirement = |(entry, is_removed): (Entry, bool)| {
        let anchor = match entry.id {
            Some(id) if is_row(&entry) => id.to_owned(),
            _ => slug(entry.block.line.of(text)),
        };
        let tag = format!("{}#{anchor}", &path[file.base.len()..]);
        let status = if is_removed { "removed" } else { "" }.into();
        Arc::new(Requirement {
            stage: file.stage,
            is_removed,
            status,
            ..entry.into_requirement(path, text, scope, tag)
        })
    };
    entries.into_iter().map(requirement).collect()
}

/// Each with whether it is removed.
fn entries<'a>(text: &'a str, blocks: &Blocks) -> Vec<(Entry<'a>, bool)> {
    let mut entries = Vec::new();
    let (mut is_removed, mut is_table_of_ids) = (false, false);
    for &block in &blocks.all {
        let line = block.line.of(text);
        match block.kind {
            BlockKind::Heading(level) => match requirement_heading(line) {
                Some((id, title)) if level > 1 => {
                    entries.push((Entry { block, id, title, text: block.body(text) }, is_removed))
                }
                _ if level <= 2 => {
                    is_removed = line.starts_with("REMOVED")
                        || line.eq_ignore_ascii_case("removed requirements")
                }
                _ => {}
            },
            BlockKind::HeaderRow => {
                let first = block.cells(text)[0].trim_matches('*').to_lowercase();
                is_table_of_ids = matches!(&*first, "id" | "#") || first.starts_with("req");
            }
            BlockKind::Row if is_table_of_ids => {
                let cells = block.cells(text);
                let id = cells[0].trim_matches(['*', '`']);
                if let (true, Some(&title)) = (ids_in(id).next() == Some(id), cells.get(1)) {
                    let entry = Entry {
                        block,
                        id: Some(id),
                        title: title.to_owned(),
                        text: TextRange::empty(block.extent.end()),
                    };
                    entries.push((
                        entry,
                        is_removed || cells.iter().any(|cell| cell.starts_with("REMOVED")),
                    ));
                }
            }
            _ => {}
        }
    }
    entries
}

/// The ID and the title, if the heading is a requirement's.
fn requirement_heading(heading: &str) -> Option<(Option<&str>, String)> {
    static OPENING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^\**requirement\**(?:\s+[\w.-]*\d[\w.-]*)?\s*:\**").expect("valid pattern")
    });
    let opening = OPENING.find(heading).map_or("", |opening| opening.as_str());
    let rest = heading[opening.len()..].trim();
    let leading = ids_in(rest).next().filter(|id| {
        TextRange::within(rest, id).start() <= 2 && !rest.starts_with(|c: char| c.is_lowercase())
    });
    let after_leading = leading.map(|id| &rest[TextRange::within(rest, id).end()..]);
    let trailing = rest
        .strip_suffix(')')
        .and_then(|rest| rest.rsplit_once('('))
        .filter(|&(_, id)| ids_in(id).next() == Some(id));
    let (id, title) = match (trailing, after_leading) {
        _ if opening.is_empty()
            && !after_leading?
                .trim_start_matches(['*', ']', '`', ' '])
                .starts_with([':', '—', '–', '-']) =>
        {
            return None;
        }
        (Some((title, id)), _) if !opening.is_empty() => (Some(id), title),
        (_, Some(title)) => {
            (leading, title.trim_start_matches(['*', ']', '`', ':', '—', '–', '-', ' ']))
        }
        _ => (ids_in(opening).next(), rest),
    };
    Some((id, title.trim().to_owned()))
}

fn faults(file: OpenSpecFile, text: &str, blocks: &Blocks, document: &Document) -> Vec<Fault> {
    let mut faults = Vec::from_iter(blocks.open_fence.map(prose::open_fence));
    let untitled =
        document.requirements.iter().filter(|it| it.title.is_empty()).filter_map(|it| it.written());
    faults.extend(untitled.map(|it| {
        Fault::new(it.anchor, "has a requirement without a title", "write one after the colon")
    }));
    let near_misses =
        blocks.all.iter().filter(|block| is_colonless(block, text)).map(|block| block.line);
    faults.extend(near_misses.chain(false_headings(text)).map(|range| {
        let cure = "write `### Requirement: title`, with a plain space and a colon";
        Fault::new(range, "has a line that is not read as a requirement", cure)
    }));
    // A delta can do no more than rename, or list what it removes.
    let only_lists = file.stage != Stage::Canonical
        && (text.contains("RENAMED Requirements") || text.contains("REMOVED Requirements"));
    if document.requirements.is_empty() && faults.is_empty() && !only_lists {
        let first = text::lines(text)
            .find(|line| !line.trim().is_empty())
            .map(|line| TextRange::within(text, line));
        let cure = "start each with `### Requirement: title`, or put `status: redirect` in the front matter";
        faults.push(Fault::new(first.unwrap_or_default(), "has no requirement", cure));
    }
    faults
}

/// A heading that has scenarios and lacks its colon.
fn is_colonless(block: &Block, text: &str) -> bool {
    let line = block.line.of(text);
    block.kind == BlockKind::Heading(3)
        && line.starts_with("Requirement ")
        && requirement_heading(line).is_none()
        && block.extent.of(text).contains("Scenario:")
}

/// Lines that Markdown takes for prose, for want of a plain space after the hashes.
fn false_headings(text: &str) -> impl Iterator<Item = TextRange> {
    static HEADING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^#{2,4}(?:\u{a0}\s*)?(?:Requirement\s*:|REQ-)").expect("valid pattern")
    });
    let mut is_fenced = false;
    let is_false = move |line: &&str| {
        is_fenced ^= ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
        !is_fenced && line.starts_with('#') && HEADING.is_match(line)
    };
    text::lines(text).filter(is_false).map(|line| TextRange::within(text, line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_heading() {
        let read = |heading| {
            requirement_heading(heading)
                .map(|(id, title)| format!("{}|{title}", id.unwrap_or_default()))
        };
        assert_eq!(read("Requirement: Hash with SHA-256").unwrap(), "|Hash with SHA-256");
        assert_eq!(read("Requirement: SHA-256 hashes").unwrap(), "|SHA-256 hashes");
        assert_eq!(read("REQ-DASH-001: Widgets").unwrap(), "REQ-DASH-001|Widgets");
        assert_eq!(read("Requirement: Widgets (REQ-001b)").unwrap(), "REQ-001b|Widgets");
        assert_eq!(read("Requirement: ZRC-016/018 Widgets").unwrap(), "ZRC-016/018|Widgets");
        assert_eq!(read("Requirement 4: Widgets").unwrap(), "|Widgets");
        for other in
            ["Requirements", "Scenario: REQ-001: fails", "SHA-256: hashes", "REQ-001 notes"]
        {
            assert_eq!(read(other), None, "{other}");
        }
    }
}
