//! Finding needs.json. The choice among several goes by their paths, never by their times.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::project::SphinxProject;
use crate::files::{self, Files, Kind};
use crate::formats::{Builds, Survey};
use crate::text::{self, WorkspacePath};

const BUILD_FOLDERS: [&str; 8] =
    ["build", "out", "output", "html", "needs", "public", "site", "_site"];
/// How far into one ignored folder the search goes.
const MAX_DEPTH: usize = 4;
const MAX_FOLDERS: usize = 64;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Discovery {
    pub builds: Vec<PathBuf>,
    /// Files that the user named after the first, and that are no builds of a project here.
    pub foreign: Vec<PathBuf>,
    /// The user named the files, so it is an error if one is missing.
    pub is_stated: bool,
    /// Others that were found and not used.
    pub others: Vec<WorkspacePath>,
    /// Folders outside the listing in which one could appear.
    pub searched: Vec<PathBuf>,
}

impl Discovery {
    pub fn run(survey: &Survey, projects: &[SphinxProject]) -> Self {
        let root = survey.files.root();
        let configured = survey
            .config
            .needs
            .json
            .as_ref()
            .map(|it| text::normalize(&root.join(it.replace('\\', "/"))));
        match (survey.builds, configured) {
            (Builds::None, _) => Self::default(),
            (Builds::Named(paths), _) => Self::named(paths, root, projects),
            (Builds::Discovered, Some(path)) => Self::named(&[path], root, projects),
            (Builds::Discovered, None) => Self::search(survey, projects),
        }
    }

    fn named(paths: &[PathBuf], root: &Path, projects: &[SphinxProject]) -> Self {
        let project_of = |path: &Path| {
            projects.iter().rposition(|it| {
                !it.conf_dir.is_empty() && path.starts_with(it.conf_dir.absolute(root))
            })
        };
        let searched =
            paths.iter().filter_map(|path| crate::files::existing_folder(path)).collect();
        let mut this = Self { is_stated: true, searched, ..Self::default() };
        for path in paths {
            let project = project_of(path);
            let is_another_build =
                project.is_some() && this.builds.iter().all(|it| project_of(it) != project);
            let list = if this.builds.is_empty() || is_another_build {
                &mut this.builds
            } else {
                &mut this.foreign
            };
            list.push(path.clone());
        }
        this
    }

    fn search(&Survey { files, config, .. }: &Survey, projects: &[SphinxProject]) -> Self {
        let (root, listing) = (files.root(), files.listing());
        let external = projects
            .iter()
            .flat_map(|project| project.external_needs(files))
            .filter_map(|(path, _)| path);
        let external: Vec<_> = external
            .chain(config.needs.external.iter().map(|it| text::normalize(&root.join(it))))
            .collect();
        let is_own = |path: &WorkspacePath| {
            !path.in_test_folder()
                && !listing.is_in_nested_project(path)
                && !external.contains(&path.absolute(root))
        };
        let declared = projects.iter().filter_map(|project| project.needs_json.as_ref());
        let mut searched: Vec<PathBuf> =
            declared.clone().filter_map(|path| crate::files::existing_folder(path)).collect();
        let mut found = Vec::from_iter(
            listing.ignored_files.iter().filter(|path| path.file_name() == "needs.json").cloned(),
        );
        for folder in listing.ignored_folders.iter().filter(|folder| is_own(folder)) {
            search_folder(files, folder, &mut found, &mut searched);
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
            .find(|path| files.tree().is_file(path))
            .cloned()
            .or_else(|| Some(found.first()?.absolute(root)));
        found.retain(|path| Some(path.absolute(root)) != chosen);
        Self { builds: Vec::from_iter(chosen), others: found, searched, ..Self::default() }
    }
}

fn search_folder(
    files: &Files,
    top: &WorkspacePath,
    found: &mut Vec<WorkspacePath>,
    searched: &mut Vec<PathBuf>,
) {
    let mut queue = VecDeque::from([(top.clone(), 0)]);
    for _ in 0..MAX_FOLDERS {
        let Some((folder, depth)) = queue.pop_front() else { return };
        let absolute = folder.absolute(files.root());
        let Ok(Some(entries)) = files::own_entries(files.tree(), &absolute) else { continue };
        // Below the top of an HTML site there are only pages.
        let is_site = entries.iter().any(|(name, _)| name == ".buildinfo");
        for (name, kind) in &entries {
            let Some(path) = folder.join(name) else { continue };
            let is_known = name == "_build" || BUILD_FOLDERS.contains(&name.as_str());
            if name == "needs.json" {
                found.push(path);
            } else if *kind == Kind::Folder && depth < MAX_DEPTH && is_known {
                queue.push_front((path, depth + 1));
            } else if *kind == Kind::Folder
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
