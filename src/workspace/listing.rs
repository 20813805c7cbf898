//! Which files a project has: one walk that honours ignore files and stays out of environments.
//!
//! The walk is done here, with the `ignore` crate's matchers, because the ignored folders matter
//! too: needs.json is built into one.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::config;
use crate::text::{self, WorkspacePath};

/// Never the project's own code, and never where its docs are built.
const FOREIGN_FOLDERS: [&str; 18] = [
    ".git",
    ".hg",
    ".svn",
    ".jj",
    ".venv",
    ".tox",
    ".nox",
    ".eggs",
    ".direnv",
    ".pixi",
    ".cache",
    ".mypy_cache",
    ".ipynb_checkpoints",
    "__pycache__",
    "__pypackages__",
    "node_modules",
    "site-packages",
    "dist-packages",
];

/// A folder with one of these in it is a virtual environment or a tool's cache.
const FOREIGN_MARKERS: [&str; 3] = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];

/// A root with more entries than this is not one project.
const MAX_ENTRIES: usize = 1_000_000;
/// A home folder without a config is seldom meant as one, so its walk is given up much sooner.
const MAX_HOME_ENTRIES: usize = 20_000;
/// How many folders are read between two looks at the limit.
const BATCH: usize = 256;

/// Every list is sorted.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub files: Vec<WorkspacePath>,
    pub folders: Vec<WorkspacePath>,
    /// Ignored folders and build output.
    pub ignored_folders: Vec<WorkspacePath>,
    /// Ignored files that are named `needs.json`.
    pub ignored_needs: Vec<WorkspacePath>,
    /// Folders that could not be listed, with the cause.
    pub unreadable: Vec<(WorkspacePath, String)>,
    /// Folders below the root with a `reqlens.toml` of their own.
    pub nested_projects: Vec<WorkspacePath>,
    /// Folders with an `openspec` folder in them.
    pub openspec_bases: Vec<WorkspacePath>,
    pub archived_changes: Vec<WorkspacePath>,
    /// Files that bear on the project from outside its folders: links' targets, and ignore files.
    pub outside: Vec<PathBuf>,
    /// The limit at which the walk was given up.
    pub exceeded: Option<usize>,
    root: PathBuf,
    /// Links to files, with their targets.
    links: Vec<(WorkspacePath, PathBuf)>,
    passed_over: FxHashSet<WorkspacePath>,
    ignores: FxHashMap<WorkspacePath, Ignores>,
}

/// The ignore files in force in a folder, outermost first.
type Ignores = Arc<Vec<Arc<Gitignore>>>;

enum Folder {
    Foreign,
    Built,
    Unreadable(String),
    Listed(Ignores, Vec<(WorkspacePath, Entry)>),
}

enum Entry {
    File,
    Folder,
    IgnoredFile,
    IgnoredFolder,
    /// A link to a folder outside the root, and its target.
    Link(PathBuf),
    FileLink(PathBuf),
}

impl Listing {
    pub fn read(root: &Path, is_configured: bool) -> Self {
        let home = std::env::home_dir().and_then(|home| dunce::canonicalize(home).ok());
        let is_home = !is_configured && home.is_some_and(|home| home.starts_with(root));
        let limit = if is_home { MAX_HOME_ENTRIES } else { MAX_ENTRIES };
        let mut listing = Self { root: root.to_owned(), ..Self::default() };
        let mut followed = FxHashSet::default();
        let mut level = VecDeque::from([(WorkspacePath::default(), outer_ignores(root))]);
        while !level.is_empty() && listing.exceeded.is_none() {
            let read = |(path, ignores): (WorkspacePath, Ignores)| {
                (read_folder(root, &path, ignores), path)
            };
            let batch: Vec<_> = level.drain(..level.len().min(BATCH)).collect();
            let folders: Vec<_> = batch.into_par_iter().map(read).collect();
            for (folder, path) in folders {
                listing.add(path, folder, &mut level, &mut followed);
            }
            listing.exceeded =
                (listing.files.len() + listing.folders.len() > limit).then_some(limit);
        }
        listing.files.sort_unstable();
        let mut links = std::mem::take(&mut listing.links);
        // A file that is read under its own name is not read again under that of a link.
        links.retain(|(link, target)| {
            !WorkspacePath::below(root, target)
                .is_some_and(|it| it.extension() == link.extension() && listing.has_file(&it))
        });
        listing.outside = outer_ignore_files(root).into_iter().map(|(_, file)| file).collect();
        for (link, _) in links {
            listing.outside.push(link.absolute(root));
            listing.files.push(link);
        }
        Self::summed_up(listing)
    }

    /// Without the files that did not exist then, and with those that are gone since.
    pub(super) fn as_it_was(&self, past: &super::PastFiles) -> Self {
        let mut listing = self.clone();
        listing.files.retain(|file| !past.contains_key(file));
        for (file, _) in past.iter().filter(|(_, text)| text.is_some()) {
            listing.folders.extend(std::iter::successors(Some(file.parent()), |folder| {
                (!folder.is_empty()).then(|| folder.parent())
            }));
            listing.files.push(file.clone());
        }
        Self::summed_up(listing)
    }

    fn summed_up(mut listing: Self) -> Self {
        for list in [&mut listing.files, &mut listing.folders, &mut listing.ignored_folders] {
            list.sort_unstable();
            list.dedup();
        }
        let configs = listing.files.iter().filter(|file| file.file_name() == config::FILE_NAME);
        listing.nested_projects =
            configs.map(WorkspacePath::parent).filter(|folder| !folder.is_empty()).collect();
        let openspec = listing
            .folders
            .iter()
            .filter(|folder| folder.file_name() == "openspec" && !folder.in_test_folder());
        // A package of that name has neither of these.
        let is_real = |folder: &&WorkspacePath| {
            ["specs", "changes"]
                .iter()
                .filter_map(|name| folder.join(name))
                .any(|inner| listing.folders.binary_search(&inner).is_ok())
        };
        listing.openspec_bases = openspec.filter(is_real).map(WorkspacePath::parent).collect();
        listing.openspec_bases.sort();
        listing.archived_changes = listing
            .folders
            .iter()
            .filter(|folder| folder.parent().ends_with("openspec/changes/archive"))
            .cloned()
            .collect();
        listing
    }

    pub fn has_file(&self, path: &str) -> bool {
        self.files.binary_search_by(|file| (**file).cmp(path)).is_ok()
    }

    /// Whether the walk takes `path`, or would once it is saved.
    pub fn admits(&self, path: &WorkspacePath) -> bool {
        let mut folder = path.parent();
        while !self.ignores.contains_key(&folder) {
            if self.passed_over.contains(&folder)
                || FOREIGN_FOLDERS.contains(&folder.file_name())
                || folder.is_empty()
            {
                return false;
            }
            folder = folder.parent();
        }
        !is_ignored(&self.ignores[&folder], &path.absolute(&self.root), false)
    }

    fn add(
        &mut self,
        path: WorkspacePath,
        folder: Folder,
        next: &mut VecDeque<(WorkspacePath, Ignores)>,
        followed: &mut FxHashSet<PathBuf>,
    ) {
        let Folder::Listed(ignores, entries) = folder else {
            match folder {
                Folder::Built => self.ignored_folders.push(path.clone()),
                Folder::Unreadable(cause) => self.unreadable.push((path.clone(), cause)),
                _ => {}
            }
            self.passed_over.insert(path);
            return;
        };
        for (child, entry) in entries {
            match entry {
                Entry::File => self.files.push(child),
                Entry::FileLink(target) => self.links.push((child, target)),
                Entry::Folder => next.push_back((child, ignores.clone())),
                Entry::Link(target) => {
                    if !followed.iter().any(|seen| target.starts_with(seen))
                        && followed.insert(target)
                    {
                        next.push_back((child, ignores.clone()));
                    }
                }
                Entry::IgnoredFolder => {
                    self.passed_over.insert(child.clone());
                    self.ignored_folders.push(child);
                }
                Entry::IgnoredFile if child.file_name() == "needs.json" => {
                    self.ignored_needs.push(child)
                }
                Entry::IgnoredFile => {}
            }
        }
        self.ignores.insert(path.clone(), ignores);
        self.folders.push(path);
    }
}

/// The entries of a folder by name, or `None` if it is an environment or a cache.
pub(super) fn own_entries(folder: &Path) -> std::io::Result<Option<Vec<(String, fs::FileType)>>> {
    let named = |entry: fs::DirEntry| {
        Some((entry.file_name().to_string_lossy().into_owned(), entry.file_type().ok()?))
    };
    let mut entries: Vec<_> = fs::read_dir(folder)?.flatten().filter_map(named).collect();
    if entries.iter().any(|(name, _)| FOREIGN_MARKERS.contains(&name.as_str())) {
        return Ok(None);
    }
    entries.retain(|(name, _)| !FOREIGN_FOLDERS.contains(&name.as_str()));
    entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    Ok(Some(entries))
}

fn read_folder(root: &Path, path: &WorkspacePath, mut ignores: Ignores) -> Folder {
    let folder = path.absolute(root);
    let entries = match own_entries(&folder) {
        Ok(Some(entries)) => entries,
        Ok(None) => return Folder::Foreign,
        Err(error) => return Folder::Unreadable(error.to_string()),
    };
    let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
    if path.file_name() == "_build" || (has(".buildinfo") && !path.is_empty()) {
        return Folder::Built;
    }
    for name in [".gitignore", ".ignore"].into_iter().filter(|name| has(name)) {
        Arc::make_mut(&mut ignores).extend(read_ignore_file(&folder, &folder.join(name)));
    }
    let classify = |(name, kind): &(String, fs::FileType)| {
        let absolute = folder.join(name);
        let target = kind.is_symlink().then(|| dunce::canonicalize(&absolute).ok()).flatten();
        let is_folder = target.as_ref().map_or(kind.is_dir(), |target| target.is_dir());
        let entry = match (is_ignored(&ignores, &absolute, is_folder), target) {
            (true, _) if is_folder => Entry::IgnoredFolder,
            (true, _) => Entry::IgnoredFile,
            (_, Some(target)) if !is_folder => Entry::FileLink(target),
            // What a link inside the root points at is listed under its own name.
            (_, Some(target)) if target.starts_with(root) || root.starts_with(&target) => {
                return None;
            }
            (_, Some(target)) => Entry::Link(target),
            _ if is_folder => Entry::Folder,
            // A pipe or a socket is listed, so that it is reported if its name makes it a source.
            _ if !kind.is_symlink() => Entry::File,
            _ => return None,
        };
        Some((path.join(name)?, entry))
    };
    let entries = entries.iter().filter_map(classify).collect();
    Folder::Listed(ignores, entries)
}

/// The ignore files between the git root and `root`, each after the folder that it is for. A user's global one is not read, so that
/// every machine sees the same files.
fn outer_ignore_files(root: &Path) -> Vec<(&Path, PathBuf)> {
    let Some(top) = config::git_root(root) else { return Vec::new() };
    let folders = root.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
    let mut files: Vec<_> = folders.map(|folder| (folder, folder.join(".gitignore"))).collect();
    files.push((top, top.join(".git/info/exclude")));
    files.reverse();
    files
}

fn outer_ignores(root: &Path) -> Ignores {
    let files = outer_ignore_files(root).into_iter();
    let mut ignores: Vec<_> =
        files.filter_map(|(folder, file)| read_ignore_file(folder, &file)).collect();
    // A repository that ignores the root, as one of dotfiles does, has no say inside it.
    ignores.retain(|ignore| !ignore.matched_path_or_any_parents(root, true).is_ignore());
    Arc::new(ignores)
}

pub(super) fn read_ignore_file(folder: &Path, file: &Path) -> Option<Arc<Gitignore>> {
    ignoring(folder, &text::read(file).ok()?)
}

pub(super) fn ignoring(folder: &Path, patterns: &str) -> Option<Arc<Gitignore>> {
    let mut builder = GitignoreBuilder::new(folder);
    for line in text::lines(patterns) {
        // Like git, pass over a line that is no valid pattern.
        builder.add_line(None, line).ok();
    }
    builder.build().ok().map(Arc::new)
}

fn is_ignored(ignores: &Ignores, path: &Path, is_folder: bool) -> bool {
    let mut verdicts = ignores.iter().rev().map(|ignore| ignore.matched(path, is_folder));
    verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
}
