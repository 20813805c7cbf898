//! Finding needs.json. The choice among several goes by their paths, never by their times.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::listing::{Listing, own_entries};
use crate::config::{Config, Overrides};
use crate::sphinx::SphinxProject;
use crate::text::{self, WorkspacePath};

const BUILD_FOLDERS: [&str; 8] =
    ["build", "out", "output", "html", "needs", "public", "site", "_site"];
/// How far into one ignored folder the search goes.
const MAX_DEPTH: usize = 4;
const MAX_FOLDERS: usize = 64;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Discovery {
    pub chosen: Option<PathBuf>,
    /// The user named the file, so it is an error if it is missing.
    pub stated: bool,
    /// Others that were found and not used.
    pub others: Vec<WorkspacePath>,
    /// Folders outside the listing in which one could appear.
    pub searched: Vec<PathBuf>,
}

impl Discovery {
    pub const ADVICE: &str = "\
looked for: needs.json in the root, in build and git-ignored folders and where ubproject.toml says; \
need directives in .rst and .md files; openspec/specs; specs/**/spec.md
help: build one with `sphinx-build -b needs docs docs/_build/needs`, name one with `--needs FILE`, \
or write a first requirement with `reqlens draft FILE --write`";

    pub fn run(
        root: &Path,
        config: &Config,
        overrides: &Overrides,
        listing: &Listing,
        projects: &[SphinxProject],
    ) -> Self {
        let from_config = || {
            config
                .needs
                .json
                .as_ref()
                .map(|path| text::normalize(&root.join(path.replace('\\', "/"))))
        };
        if let Some(path) = overrides.needs.clone().or_else(from_config) {
            return Self {
                searched: existing_folder(&path).into_iter().collect(),
                chosen: Some(path),
                stated: true,
                others: Vec::new(),
            };
        }
        let is_own = |path: &WorkspacePath| {
            !path.in_test_folder()
                && !listing.nested_projects.iter().any(|nested| path.inside(nested).is_some())
        };
        let declared = projects.iter().filter_map(|project| project.needs_json.as_ref());
        let mut searched: Vec<PathBuf> =
            declared.clone().filter_map(|path| existing_folder(path)).collect();
        let mut found = listing.ignored_needs.clone();
        for folder in listing.ignored_folders.iter().filter(|folder| is_own(folder)) {
            search(root, folder, &mut found, &mut searched);
        }
        // Among a project's pages, a needs.json is input for `needimport`.
        let is_output = |path: &WorkspacePath| {
            path.parent().is_empty()
                || path.folders().any(|name| BUILD_FOLDERS.contains(&name) && name != "needs")
                || (projects.is_empty() && path.folders().all(|name| !name.starts_with("example")))
        };
        found.extend(
            listing
                .files
                .iter()
                .filter(|path| path.file_name() == "needs.json" && is_output(path))
                .cloned(),
        );
        found.retain(is_own);
        found.sort_by_key(|path| {
            let in_project =
                projects.iter().position(|project| path.inside(&project.conf_dir).is_some());
            let builder =
                ["needs", "html"].iter().position(|name| path.folders().next() == Some(name));
            (
                path.parent().is_empty(),
                in_project.unwrap_or(usize::MAX),
                builder.unwrap_or(2),
                path.folders().count(),
                path.clone(),
            )
        });
        let chosen = declared
            .into_iter()
            .find(|path| path.is_file())
            .cloned()
            .or_else(|| Some(found.first()?.absolute(root)));
        found.retain(|path| Some(path.absolute(root)) != chosen);
        Self { chosen, stated: false, others: found, searched }
    }
}

fn search(
    root: &Path,
    top: &WorkspacePath,
    found: &mut Vec<WorkspacePath>,
    searched: &mut Vec<PathBuf>,
) {
    let mut queue = VecDeque::from([(top.clone(), 0)]);
    for _ in 0..MAX_FOLDERS {
        let Some((folder, depth)) = queue.pop_front() else { return };
        let absolute = folder.absolute(root);
        let Ok(Some(entries)) = own_entries(&absolute) else { continue };
        // Below the top of an HTML site there are only pages.
        let is_site = entries.iter().any(|(name, _)| name == ".buildinfo");
        for (name, kind) in &entries {
            let Some(path) = folder.join(name) else { continue };
            let is_known = name == "_build" || BUILD_FOLDERS.contains(&name.as_str());
            if name == "needs.json" {
                found.push(path);
            } else if kind.is_dir() && depth < MAX_DEPTH && is_known {
                queue.push_front((path, depth + 1));
            } else if kind.is_dir()
                && depth < MAX_DEPTH
                && !is_site
                && !name.starts_with(['.', '_'])
                && name != "doctrees"
            {
                queue.push_back((path, depth + 1));
            }
        }
        searched.push(absolute);
    }
}

/// A missing folder cannot be watched, but the nearest one above it can.
pub(super) fn existing_folder(file: &Path) -> Option<PathBuf> {
    file.ancestors().skip(1).find(|folder| folder.is_dir()).map(Path::to_owned)
}
