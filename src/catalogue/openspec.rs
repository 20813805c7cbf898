//! OpenSpec: capabilities' specs, the changes in flight, their tasks, and the archive.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::Document;
use super::blocks::{self, Block, BlockKind, Blocks};
use super::spec::{Anchor, AnchorKind, Entry, Fault, Spec, Stage, ids_in, slug};
use crate::text::{self, Text, TextRange, WorkspacePath};

/// Where a Markdown file stands in an `openspec` folder.
#[derive(Clone, Copy)]
pub struct OpenSpecFile<'a> {
    /// The folder that holds `openspec`, with its final `/`.
    pub base: &'a str,
    pub stage: Stage,
    /// The folder of its change, from the root.
    pub change: Option<&'a str>,
    /// Set for a `spec.md`.
    pub capability: Option<&'a str>,
}

impl<'a> OpenSpecFile<'a> {
    pub fn of(path: &'a str) -> Option<Self> {
        let at = if path.starts_with("openspec/") { 0 } else { path.find("/openspec/")? + 1 };
        let (base, rest) = (&path[..at], &path[at + "openspec/".len()..]);
        let (stage, in_change) =
            match (rest.strip_prefix("changes/archive/"), rest.strip_prefix("changes/")) {
                (Some(rest), _) => (Stage::Archived, rest.split_once('/').map(|(_, rest)| rest)),
                (_, Some(rest)) => (Stage::InFlight, rest.split_once('/').map(|(_, rest)| rest)),
                _ => (Stage::Canonical, None),
            };
        let change = in_change.map(|rest| &path[..path.len() - rest.len() - 1]);
        let capability = in_change
            .unwrap_or(rest)
            .strip_prefix("specs/")
            .and_then(|rest| rest.strip_suffix("/spec.md"));
        path.ends_with(".md").then_some(Self { base, stage, change, capability })
    }
}

pub(super) fn parse(path: &WorkspacePath, file: OpenSpecFile, text: Arc<Text>) -> Document {
    let blocks = blocks::read(&text);
    let mut document = Document::default();
    let status =
        text::lines(blocks.front_matter.of(&text)).find_map(|line| line.strip_prefix("status:"));
    let status = status
        .and_then(|status| status.split('#').next())
        .map(|status| status.trim().trim_matches(['"', '\'']).to_lowercase());
    document.redirect = status
        .filter(|status| matches!(&**status, "redirect" | "deprecated" | "moved"))
        .map(Into::into);
    if let Some(capability) = file.capability.filter(|_| document.redirect.is_none()) {
        read_requirements(path, file, capability, &text, &blocks, &mut document);
        document.faults.extend(
            faults(file, &text, &blocks, &document).filter(|_| file.stage != Stage::Archived),
        );
    }
    for block in &blocks.all {
        let range = |need: &super::Requirement| {
            need.written().map(|written| written.directive.range).unwrap_or_default()
        };
        let begun =
            document.needs.partition_point(|need| range(need).start() <= block.line.start());
        let owner = begun
            .checked_sub(1)
            .filter(|&last| range(&document.needs[last]).touches(block.line.start()));
        let is_own_line = |index: &usize| {
            document.needs[*index]
                .written()
                .is_some_and(|written| written.directive.title == block.line)
        };
        let line = block.line.of(&text);
        let (kind, heading) = match (block.kind, owner) {
            (BlockKind::Heading(_), Some(index)) => (AnchorKind::Requirement(index), line),
            (_, Some(index)) if is_own_line(&index) => {
                (AnchorKind::Requirement(index), &*document.needs[index].id)
            }
            _ => match task(path, block, &text) {
                Some(task) => task,
                None if matches!(block.kind, BlockKind::Heading(_)) => (AnchorKind::Heading, line),
                None => continue,
            },
        };
        document.anchors.push(Anchor { kind, heading: heading.into(), range: block.line });
    }
    document.finish(text, &blocks.comments)
}

fn read_requirements(
    path: &WorkspacePath,
    file: OpenSpecFile,
    capability: &str,
    text: &str,
    blocks: &Blocks,
    document: &mut Document,
) {
    let mut entries: Vec<Entry> = Vec::new();
    let (mut status, mut is_table_of_ids) = ("", false);
    for &block in &blocks.all {
        let line = block.line.of(text);
        match block.kind {
            BlockKind::Heading(level) => match requirement_heading(line).filter(|_| level > 1) {
                Some((id, title)) => {
                    entries.push(Entry { block, id, title, text: block.body(text), status })
                }
                None if level <= 2 => {
                    let is_removed = line.starts_with("REMOVED")
                        || line.eq_ignore_ascii_case("removed requirements");
                    status = if is_removed { "removed" } else { "" }
                }
                None => {}
            },
            BlockKind::HeaderRow => {
                let first = block.cells(text)[0].trim_matches('*').to_lowercase();
                is_table_of_ids = matches!(&*first, "id" | "#") || first.starts_with("req");
            }
            BlockKind::Row if is_table_of_ids => {
                let cells = block.cells(text);
                let id = cells[0].trim_matches(['*', '`']);
                if let (true, Some(title)) = (ids_in(id).next() == Some(id), cells.get(1)) {
                    let status = if cells.iter().any(|cell| cell.starts_with("REMOVED")) {
                        "removed"
                    } else {
                        status
                    };
                    entries.push(Entry {
                        block,
                        id: Some(id),
                        title: (*title).to_owned(),
                        text: TextRange::empty(block.extent.end()),
                        status,
                    });
                }
            }
            _ => {}
        }
    }
    // A table often sums up what headings define.
    let headed: Vec<_> = entries
        .iter()
        .filter(|entry| entry.block.kind != BlockKind::Row)
        .filter_map(|entry| entry.id)
        .collect();
    let mut tabled = rustc_hash::FxHashSet::default();
    entries.retain(|entry| {
        entry.block.kind != BlockKind::Row
            || entry.id.is_some_and(|id| !headed.contains(&id) && tabled.insert(id))
    });
    let name: Arc<str> = capability.into();
    for entry in entries {
        let anchor = entry
            .id
            .filter(|_| entry.block.kind == BlockKind::Row)
            .map_or_else(|| slug(entry.block.line.of(text)), str::to_owned);
        let tag = format!("{}#{anchor}", &path[file.base.len()..]).into();
        let spec = Spec {
            name: name.clone(),
            stage: file.stage,
            tag,
            has_id: entry.id.is_some(),
            is_openspec: true,
        };
        document.needs.push(Arc::new(entry.into_requirement(path, text, spec)));
    }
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

/// A checkbox, a numbered item or a `Task N` heading, and its text.
fn task<'a>(path: &WorkspacePath, block: &Block, text: &'a str) -> Option<(AnchorKind, &'a str)> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^[*`]*(?:task[- ]?|T)?(\d+(?:\.\d+)*[a-z]?)(?:[.:)*`]|\s|$)")
            .expect("valid pattern")
    });
    let line = block.line.of(text);
    let after_box = line
        .strip_prefix('[')
        .and_then(|rest| rest.get(1..)?.strip_prefix(']'))
        .map(str::trim_start);
    let line = after_box.unwrap_or(line);
    let number_in = |line: &'a str| {
        NUMBER.captures(line).and_then(|number| number.get(1)).map(|number| number.as_str())
    };
    let number = match block.kind {
        _ if path.stem() != "tasks" => return None,
        BlockKind::Heading(_) => {
            Some(number_in(line).filter(|_| line.trim_start_matches('*').starts_with(['T', 't']))?)
        }
        BlockKind::Item(depth) => number_in(line)
            .filter(|_| after_box.is_some() || depth == 1)
            .or_else(|| number_in(block.extent.of(text)).filter(|_| depth == 1)),
        _ => return None,
    };
    let kind = AnchorKind::Task {
        number: number.map(Into::into),
        is_checkbox: after_box.is_some(),
        names: named_requirements(block.extent.of(text)),
    };
    (number.is_some() || after_box.is_some()).then_some((kind, line))
}

/// The IDs and `capability#anchor` references in a task, with `A-001..003` and `A-002/003` spelt out.
fn named_requirements(task: &str) -> Vec<Box<str>> {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"([\w-]+(?:/[\w-]+)*?)(?:/spec\.md)?#([\w-]+)").expect("valid pattern")
    });
    const LONGEST_RUN: u32 = 50;
    let name = |link: regex::Captures| {
        // Capabilities can nest, so all of a path below `specs` is the name.
        let path = format!("/{}", &link[1]);
        let capability = path.rsplit_once("/specs/").map_or(&link[1], |(_, below)| below);
        format!("{capability}#{}", &link[2]).into()
    };
    let mut names: Vec<Box<str>> = LINK.captures_iter(task).map(name).collect();
    for id in ids_in(task).filter(|id| !task[..TextRange::within(task, id).start()].ends_with('#'))
    {
        let first = id.split('/').next().unwrap_or(id);
        let stem = first.trim_end_matches(|c: char| c.is_ascii_digit());
        let width = first.len() - stem.len();
        names.push(first.into());
        names.extend(id.split('/').skip(1).map(|number| format!("{stem}{number}").into()));
        let after = task[TextRange::within(task, id).end()..]
            .strip_prefix("..")
            .map(|rest| rest.trim_start_matches('.').trim_start_matches(stem));
        let last = after.and_then(|rest| rest.get(..width)?.parse::<u32>().ok());
        if let Some((from, to)) = first[stem.len()..].parse::<u32>().ok().zip(last) {
            names.extend(
                (from..=to)
                    .skip(1)
                    .take(LONGEST_RUN as usize)
                    .map(|number| format!("{stem}{number:0width$}").into()),
            );
        }
    }
    names
}

fn faults(
    file: OpenSpecFile,
    text: &str,
    blocks: &Blocks,
    document: &Document,
) -> std::vec::IntoIter<Fault> {
    let mut faults = Vec::from_iter(blocks.open_fence.map(Fault::open_fence));
    let untitled = document
        .needs
        .iter()
        .filter(|need| need.title.is_empty())
        .filter_map(|need| need.written());
    faults.extend(untitled.map(|written| Fault {
        range: written.anchor,
        problem: "has a requirement without a title".into(),
        cure: "write one after the colon",
    }));
    let near_misses =
        blocks.all.iter().filter(|block| is_colonless(block, text)).map(|block| block.line);
    faults.extend(near_misses.chain(false_headings(text)).map(|range| Fault {
        range,
        problem: "has a line that is not read as a requirement".into(),
        cure: "write `### Requirement: title`, with a plain space and a colon",
    }));
    // A delta can do no more than rename.
    let renames = file.stage != Stage::Canonical && text.contains("RENAMED Requirements");
    if document.needs.is_empty() && faults.is_empty() && !renames {
        let first = text::lines(text)
            .find(|line| !line.trim().is_empty())
            .map(|line| TextRange::within(text, line));
        let cure = "start each with `### Requirement: title`, or put `status: redirect` in the front matter";
        faults.push(Fault {
            range: first.unwrap_or_default(),
            problem: "has no requirement".into(),
            cure,
        });
    }
    faults.into_iter()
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
