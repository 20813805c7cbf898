//! Where a stub goes.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use crate::catalogue::Requirement;
use crate::config::Markup;
use crate::text::{self, Text, TextEdit, WorkspacePath};
use crate::workspace::Snapshot;

const NEW_PAGE: &str = "requirements";

pub(super) struct Placement<'a> {
    pub path: WorkspacePath,
    pub markup: Markup,
    /// `None` for a page that does not exist yet.
    pub before: Option<Arc<Text>>,
    /// The need that the stub follows. Without one, it ends the page.
    pub after: Option<&'a Arc<Requirement>>,
    /// What a new page starts with.
    heading: String,
}

impl<'a> Placement<'a> {
    /// Beside the needs that cite `source`, else those that cite its folder, else on the page
    /// with most needs of type `kind`, else on a page of its own.
    pub fn find(snapshot: &'a Snapshot, source: &WorkspacePath, kind: &str) -> Result<Self> {
        let config = &snapshot.config().draft;
        let related = related_needs(snapshot, source);
        let path = match &config.file {
            Some(file) => WorkspacePath::default().join(file).with_context(|| {
                format!("`draft.file` must be inside the project, and `{file}` is not")
            })?,
            None => busiest_page(snapshot, related.iter().copied(), kind)
                .or_else(|| busiest_page(snapshot, folder_needs(snapshot, source), kind))
                .or_else(|| busiest_page(snapshot, snapshot.written().all(), kind))
                .or_else(|| {
                    busiest_page(
                        snapshot,
                        snapshot.needs().all().filter(|need| *need.kind == *kind).take(16),
                        kind,
                    )
                })
                .unwrap_or_else(|| new_page(snapshot)),
        };
        let Some(markup) = Markup::of_extension(path.extension()) else {
            bail!("`draft.file` must end in .rst or .md, and `{path}` does not");
        };
        let on_page = snapshot.document(&path).map_or(&[][..], |document| &document.needs);
        let is_related = |need: &Requirement| related.iter().any(|other| other.id == need.id);
        let after = on_page
            .iter()
            .filter(|need| is_related(need) || *need.kind == *kind)
            .max_by_key(|need| (is_related(need), *need.kind == *kind));
        // An orphan with a title builds without a warning, in a toctree or not.
        let heading = match markup {
            Markup::Rst => ":orphan:\n\nRequirements\n============",
            Markup::Myst => "---\norphan: true\n---\n\n# Requirements",
        };
        Self::at(snapshot, path, markup, after, heading.into())
    }

    pub fn at(
        snapshot: &Snapshot,
        path: WorkspacePath,
        markup: Markup,
        after: Option<&'a Arc<Requirement>>,
        heading: String,
    ) -> Result<Self> {
        if !snapshot.stays_inside(&path) {
            bail!("will not draft into {path}: it leads out of the project");
        }
        let before = snapshot.text(&path);
        if before.is_none() && snapshot.exists(&path) {
            bail!("cannot read {path}, where the draft belongs");
        }
        Ok(Self { path, markup, before, after, heading })
    }

    /// `stubs` has LF line ends, and ends with one.
    pub fn insertion(&self, stubs: &str) -> TextEdit {
        let Some(page) = self.before.as_ref().filter(|page| !page.trim().is_empty()) else {
            return TextEdit::insert(0, format!("{}\n\n{stubs}", self.heading));
        };
        let end = self
            .after
            .and_then(|need| need.written())
            .map_or(page.trim_end().len(), |written| written.directive.outer_end);
        let (line_end, offset) = (text::line_end(page, end), text::next_line_start(page, end));
        // A bullet goes on with the list above it.
        let last_start = self
            .after
            .and_then(|need| need.written())
            .map(|written| &page[written.directive.range.start()..]);
        let gap = if last_start.is_some_and(|last| {
            last.get(..2)
                .is_some_and(|bullet| matches!(bullet, "- " | "+ ") && stubs.starts_with(bullet))
        }) {
            ""
        } else {
            "\n"
        };
        let above = format!("{}{gap}", if line_end == offset { "\n" } else { "" });
        let below =
            if gap.is_empty() || page[offset..text::line_end(page, offset)].trim().is_empty() {
                ""
            } else {
                "\n"
            };
        TextEdit::insert(offset, format!("{above}{stubs}{below}").replace('\n', page.newline()))
    }
}

/// The project's own covering needs that cite `source`, or that its tags name.
pub(super) fn related_needs<'a>(
    snapshot: &'a Snapshot,
    source: &WorkspacePath,
) -> Vec<&'a Arc<Requirement>> {
    let mut needs = snapshot.in_either(|requirements| requirements.citing(source));
    needs.extend(snapshot.tagged(source, |_| true));
    needs.retain(|need| need.spec.is_none() && need.covers(&snapshot.config().needs));
    needs
}

/// The needs that cite the files beside `source`.
fn folder_needs<'a>(
    snapshot: &'a Snapshot,
    source: &WorkspacePath,
) -> impl Iterator<Item = &'a Arc<Requirement>> {
    let folder = source.parent();
    let beside = snapshot
        .disk
        .sources
        .keys()
        .filter(move |path| path.inside(&folder).is_some_and(|name| !name.contains('/')));
    beside.flat_map(|path| snapshot.written().citing(path))
}

fn busiest_page<'a>(
    snapshot: &Snapshot,
    needs: impl Iterator<Item = &'a Arc<Requirement>>,
    kind: &str,
) -> Option<WorkspacePath> {
    let mut counts = BTreeMap::<WorkspacePath, (usize, usize)>::new();
    for need in needs.filter(|need| !need.is_test_case) {
        let Some(location) = snapshot.location_of(need) else { continue };
        let (of_kind, all) = counts.entry(location.path).or_default();
        *of_kind += usize::from(*need.kind == *kind);
        *all += 1;
    }
    let mut pages: Vec<_> =
        counts.into_iter().filter(|(path, _)| snapshot.document(path).is_some()).collect();
    pages.sort_by_key(|&(_, counts)| std::cmp::Reverse(counts));
    pages.into_iter().map(|(path, _)| path).find(|path| snapshot.stays_inside(path))
}

fn new_page(snapshot: &Snapshot) -> WorkspacePath {
    let disk = &snapshot.disk;
    let project = disk.sphinx.iter().find(|project| project.uses_needs()).or(disk.sphinx.first());
    let usual = || {
        disk.listing
            .folders
            .iter()
            .find(|folder| matches!(&***folder, "doc" | "docs"))
            .cloned()
            .or_else(|| WorkspacePath::default().join("docs"))
    };
    let folder =
        project.map(|project| project.source_dir.clone()).or_else(usual).unwrap_or_default();
    let has = |name: &str| folder.join(name).is_some_and(|path| snapshot.exists(&path));
    let follows_index = if project.is_some() && has("index.md") && !has("index.rst") {
        Markup::Myst
    } else {
        Markup::Rst
    };
    let (extension, other) = match snapshot.config().draft.format.unwrap_or(follows_index) {
        Markup::Rst => ("rst", "md"),
        Markup::Myst => ("md", "rst"),
    };
    // Sphinx warns of two files for one page.
    let names = [NEW_PAGE, "drafts", "drafted-requirements"]
        .into_iter()
        .filter(|name| !has(&format!("{name}.{other}")));
    let pages: Vec<_> =
        names.filter_map(|name| folder.join(&format!("{name}.{extension}"))).collect();
    pages.iter().find(|page| disk.builds(page)).or(pages.first()).cloned().unwrap_or_default()
}
