//! The page that a stub goes on.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::config::Markup;
use crate::formats::Brief;
use crate::formats::drafting::Placement;
use crate::formats::sphinx::{self, Sphinx};
use crate::model::{Requirement, Written};
use crate::text::WorkspacePath;

/// Among needs of type `kind`: those that the file is linked to, else those of the files near it,
/// else on the page with most. Failing that, beside any need of the file, or on a page of its own.
pub(super) fn find<'a>(sphinx: &Sphinx, brief: &'a Brief, kind: &str) -> Result<Placement<'a>> {
    let library = brief.library;
    let related = super::covering(brief, &brief.linked);
    let is_of_kind = |need: &&Arc<Requirement>| *need.kind == *kind;
    let found = || {
        busiest_page(brief, related.iter().copied().filter(is_of_kind))
            .or_else(|| {
                busiest_page(
                    brief,
                    super::covering(brief, &(brief.nearby)()).into_iter().filter(is_of_kind),
                )
            })
            .or_else(|| {
                busiest_page(
                    brief,
                    sphinx::written(library).filter(is_of_kind).filter(|it| is_near(it, brief)),
                )
            })
            .or_else(|| busiest_page(brief, library.built().filter(is_of_kind).take(16)))
            .or_else(|| busiest_page(brief, related.iter().copied()))
            .unwrap_or_else(|| new_page(sphinx, brief))
    };
    let path = brief.configured_page()?.unwrap_or_else(found);
    let is_related = |need: &Requirement| related.iter().any(|other| other.id == need.id);
    let fitting = brief.on_page(&path).iter().filter(|need| is_related(need) || is_of_kind(need));
    let after = fitting.max_by_key(|need| (is_related(need), is_of_kind(need)));
    // An orphan with a title builds without a warning, in a toctree or not.
    let heading = match markup_of(sphinx, &path)? {
        Markup::Rst => ":orphan:\n\nRequirements\n============",
        Markup::Myst => "---\norphan: true\n---\n\n# Requirements",
    };
    Placement::at(brief, path, after, heading.into())
}

pub(super) fn markup_of(sphinx: &Sphinx, page: &WorkspacePath) -> Result<Markup> {
    let markup = sphinx.markup_of(page).or(Markup::of_extension(page.extension()));
    markup.with_context(|| format!("`draft.file` must end in .rst or .md, and `{page}` does not"))
}

/// A page in one component's own docs folder is no place for another component's needs.
fn is_near(need: &Requirement, brief: &Brief) -> bool {
    let Some(Written { path, .. }) = need.written() else { return false };
    let above_docs: Vec<_> =
        path.split('/').take_while(|name| !sphinx::is_docs_folder(name)).collect();
    !path.folders().any(sphinx::is_docs_folder)
        || brief.source.inside(&above_docs.join("/")).is_some()
}

fn busiest_page<'a>(
    brief: &Brief,
    needs: impl Iterator<Item = &'a Arc<Requirement>>,
) -> Option<WorkspacePath> {
    let mut counts = BTreeMap::<WorkspacePath, usize>::new();
    for location in needs.filter_map(|need| brief.library.location_of(need)) {
        *counts.entry(location.path).or_default() += 1;
    }
    let mut pages: Vec<_> =
        counts.into_iter().filter(|(path, _)| brief.library.document(path).is_some()).collect();
    pages.sort_by_key(|&(_, count)| Reverse(count));
    pages.into_iter().map(|(path, _)| path).find(|path| brief.files.stays_inside(path))
}

fn new_page(sphinx: &Sphinx, brief: &Brief) -> WorkspacePath {
    let project = sphinx.main_project();
    let usual = if brief.files.listing().has_folder("doc") { "doc" } else { "docs" };
    let folder = project
        .map(|it| it.source_dir.clone())
        .or(WorkspacePath::from_root(usual))
        .unwrap_or_default();
    let has = |name: &str| folder.join(name).is_some_and(|path| brief.files.exists(&path));
    let follows_index = if project.is_some() && has("index.md") && !has("index.rst") {
        Markup::Myst
    } else {
        Markup::Rst
    };
    let suffixes = match sphinx.config.draft.format.unwrap_or(follows_index) {
        Markup::Rst => ["rst", "txt", "rest", "md"],
        Markup::Myst => ["md", "rst", "txt", "rest"],
    };
    // Sphinx warns of two files for one page.
    let page = |suffix: &str, name: &str| {
        let has_twin =
            suffixes.iter().any(|other| *other != suffix && has(&format!("{name}.{other}")));
        if has_twin { None } else { folder.join(&format!("{name}.{suffix}")) }
    };
    let names = ["requirements", "drafts", "drafted-requirements"];
    let pages: Vec<_> =
        suffixes.iter().flat_map(|suffix| names.map(|name| page(suffix, name))).flatten().collect();
    pages
        .iter()
        .find(|page| sphinx.markup_of(page).is_some())
        .or(pages.first())
        .cloned()
        .unwrap_or_default()
}
