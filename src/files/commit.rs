//! A commit as a file system, with its links and its submodules.
//!
//! A file is taken from the disk if its content there has the name that the commit gives it. So
//! git is asked only for what has changed, and never looks at the work tree.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::{Files, Kind, Tree};
use crate::git::{Blobs, EntryKind, Repo, TreeEntry};
use crate::text::{self, WorkspacePath};

/// Linux gives up on a path after as many.
const MAX_LINKS: usize = 40;

pub struct Commit {
    top: PathBuf,
    nodes: FxHashMap<PathBuf, Node>,
    /// The objects of the repository, and then those of each submodule.
    stores: Vec<Blobs>,
    /// Today's files. What they ignore is in no commit, so the disk answers for it.
    today: Files,
    /// Further files that the disk answers for.
    lent: Mutex<Vec<PathBuf>>,
    /// Files that were asked for, and whose content git lacks.
    lacking: Mutex<BTreeSet<PathBuf>>,
}

enum Node {
    File { object: String, store: usize, is_as_on_disk: OnceLock<bool> },
    Link { object: String, store: usize },
    Folder(Vec<(String, Kind)>),
}

impl Commit {
    /// `None` if git lacks one of the commit's trees.
    pub fn read(repo: &Repo, commit: &str, today: &Files) -> Option<Self> {
        let mut this = Self {
            top: repo.top().to_owned(),
            nodes: FxHashMap::from_iter([(repo.top().to_owned(), Node::Folder(Vec::new()))]),
            stores: Vec::new(),
            today: today.clone(),
            lent: Mutex::default(),
            lacking: Mutex::default(),
        };
        this.add_tree(repo, commit)?;
        Some(this)
    }

    /// Has the disk answer for a file from now on.
    pub fn lend(&self, path: &Path) {
        self.lent.lock().unwrap_or_else(PoisonError::into_inner).push(path.to_owned());
    }

    /// A file that was asked for, and whose content git lacks.
    pub fn first_lacking(&self) -> Option<PathBuf> {
        self.lacking.lock().unwrap_or_else(PoisonError::into_inner).first().cloned()
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.nodes
            .iter()
            .filter(|(_, node)| matches!(node, Node::File { .. }))
            .map(|(path, _)| &**path)
    }

    pub fn tracks(&self, path: &Path) -> bool {
        self.kind(path) == Some(Kind::File)
    }

    fn add_tree(&mut self, repo: &Repo, commit: &str) -> Option<()> {
        let store = self.stores.len();
        self.stores.push(Blobs::of(repo.clone()));
        for TreeEntry { path, kind, object } in repo.tree(commit)? {
            let path = repo.top().join(path);
            match kind {
                EntryKind::File => self.add(
                    path,
                    Kind::File,
                    Node::File { object, store, is_as_on_disk: OnceLock::new() },
                ),
                EntryKind::Link => self.add(path, Kind::Link, Node::Link { object, store }),
                // One that is not checked out, or lacks that commit, was empty for all that is known.
                EntryKind::Submodule => {
                    if let Some(inner) =
                        Repo::around(&path).ok().filter(|inner| inner.top() == path)
                    {
                        self.add_tree(&inner, &object);
                    }
                }
            }
        }
        Some(())
    }

    fn add(&mut self, path: PathBuf, kind: Kind, node: Node) {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return };
        if !self.nodes.contains_key(folder) {
            self.add(folder.to_owned(), Kind::Folder, Node::Folder(Vec::new()));
        }
        if let Some(Node::Folder(entries)) = self.nodes.get_mut(folder) {
            entries.push((name.to_string_lossy().into_owned(), kind));
        }
        self.nodes.insert(path, node);
    }

    pub(super) fn answers_for(&self, path: &Path) -> bool {
        if self.lent.lock().unwrap_or_else(PoisonError::into_inner).iter().any(|lent| lent == path)
        {
            return false;
        }
        if matches!(self.nodes.get(path), Some(Node::File { .. } | Node::Folder(_))) {
            return true;
        }
        let real = self.followed(path).unwrap_or_default();
        let is_ignored = || {
            let listing = self.today.listing();
            WorkspacePath::below(self.today.root(), &real).is_some_and(|it| !listing.admits(&it))
        };
        let is_git_own = real.starts_with(self.top.join(".git"));
        self.nodes.contains_key(&real)
            || (real.starts_with(&self.top) && !is_git_own && !is_ignored())
    }

    pub(super) fn kind(&self, path: &Path) -> Option<Kind> {
        Some(match self.node(path)? {
            Node::Folder(_) => Kind::Folder,
            _ => Kind::File,
        })
    }

    pub(super) fn has_entry(&self, path: &Path) -> bool {
        self.nodes.contains_key(path) || self.node(path).is_some()
    }

    pub(super) fn canonical(&self, path: &Path) -> Option<PathBuf> {
        self.followed(path).filter(|real| self.nodes.contains_key(real))
    }

    pub(super) fn entries(&self, folder: &Path) -> io::Result<Vec<(String, Kind)>> {
        match self.node(folder) {
            Some(Node::Folder(entries)) => Ok(entries.clone()),
            // The project's own folder can be newer than the commit.
            _ => Ok(Vec::new()),
        }
    }

    pub(super) fn bytes(&self, path: &Path) -> io::Result<Vec<u8>> {
        let Some(Node::File { object, store, .. }) = self.node(path) else {
            return Err(ErrorKind::NotFound.into());
        };
        if let Some(bytes) = on_disk(path, object) {
            return Ok(bytes);
        }
        self.stores[*store].read(object).ok_or_else(|| {
            self.lacking.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
            io::Error::other("git lacks its content")
        })
    }

    pub fn is_as_on_disk(&self, path: &Path) -> bool {
        match self.node(path) {
            Some(Node::File { object, is_as_on_disk, .. }) => {
                *is_as_on_disk.get_or_init(|| on_disk(path, object).is_some())
            }
            _ => false,
        }
    }

    fn node(&self, path: &Path) -> Option<&Node> {
        match self.nodes.get(path) {
            Some(Node::Link { .. }) | None => self.nodes.get(&self.followed(path)?),
            found => found,
        }
    }

    /// The path with the commit's links followed, whether or not it then exists.
    fn followed(&self, path: &Path) -> Option<PathBuf> {
        let mut path = text::normalize(path);
        for _ in 0..MAX_LINKS {
            let link = path.ancestors().find_map(|above| match self.nodes.get(above) {
                Some(Node::Link { object, store }) => Some((above, object, *store)),
                _ => None,
            });
            let Some((link, object, store)) = link else { return Some(path) };
            let target = self.link_target(link, object, store)?;
            path =
                text::normalize(&link.parent()?.join(target).join(path.strip_prefix(link).ok()?));
        }
        None
    }

    fn link_target(&self, link: &Path, object: &str, store: usize) -> Option<PathBuf> {
        let on_disk = link.read_link().ok();
        let is_same =
            |target: &PathBuf| Blobs::names(object, target.as_os_str().as_encoded_bytes());
        on_disk
            .filter(is_same)
            .or_else(|| Some(text::decode(self.stores[store].read(object)?).into()))
    }
}

/// The disk's content, if it is the object. A checkout may have turned each LF into CRLF.
fn on_disk(path: &Path, object: &str) -> Option<Vec<u8>> {
    let bytes = Tree::Disk.bytes(path, u64::from(u32::MAX)).ok()?;
    let with_lf = || {
        let is_kept =
            |&(at, &byte): &(usize, &u8)| byte != b'\r' || bytes.get(at + 1) != Some(&b'\n');
        bytes.iter().enumerate().filter(is_kept).map(|(_, &byte)| byte).collect::<Vec<_>>()
    };
    let is_same = Blobs::names(object, &bytes)
        || (bytes.contains(&b'\r') && Blobs::names(object, &with_lf()));
    is_same.then_some(bytes)
}
