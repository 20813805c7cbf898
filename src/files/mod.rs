//! The only reader and writer of a project's files, whether on disk, at a commit or in a buffer.
//!
//! Knows nothing of what is in them.

mod change;
mod commit;
mod listing;
mod paths;
mod tree;
mod write;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::text::{Text, WorkspacePath};
pub use change::Change;
pub use commit::Commit;
pub use listing::{Listing, own_entries, read_ignore_file};
pub use paths::{existing_folder, real_path, resolve};
pub use tree::{Kind, Stamp, Tree};
pub use write::WriteLock;

/// One state of a project's files. Cheap to clone.
#[derive(Clone, Default)]
pub struct Files {
    root: Arc<PathBuf>,
    tree: Tree,
    listing: Arc<Listing>,
    /// The files that are open in the editor.
    buffers: Arc<BTreeMap<WorkspacePath, Arc<Text>>>,
}

impl Files {
    /// With nothing listed yet. `root` is canonical.
    pub fn at(root: PathBuf) -> Self {
        Self { root: Arc::new(root), ..Self::default() }
    }

    pub fn in_tree(&self, tree: Tree) -> Self {
        Self { tree, ..self.clone() }
    }

    pub fn with_listing(&self, listing: Listing) -> Self {
        Self { listing: Arc::new(listing), ..self.clone() }
    }

    pub fn with_buffers(&self, buffers: BTreeMap<WorkspacePath, Arc<Text>>) -> Self {
        Self { buffers: Arc::new(buffers), ..self.clone() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// For what is not below the root, or is not text.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    pub fn listing(&self) -> &Listing {
        &self.listing
    }

    /// The text as it is saved, whatever a buffer holds.
    pub fn saved(&self, path: &WorkspacePath) -> io::Result<String> {
        self.tree.text(&path.absolute(&self.root))
    }

    /// The text of the buffer, or else of the file. The error is why it cannot be read.
    pub fn text(&self, path: &WorkspacePath) -> Result<Arc<Text>, String> {
        match self.buffers.get(path) {
            Some(text) => Ok(text.clone()),
            None => Ok(Arc::new(Text::new(self.saved(path).map_err(|error| error.to_string())?))),
        }
    }

    pub fn stamp(&self, path: &WorkspacePath) -> Option<Stamp> {
        self.tree.stamp(&path.absolute(&self.root))
    }

    pub fn is_open(&self, path: &str) -> bool {
        self.buffers.contains_key(path)
    }

    /// Whether the path is a file, even if git ignores it.
    pub fn is_file(&self, path: &WorkspacePath) -> bool {
        self.is_open(path) || self.tree.is_file(&path.absolute(&self.root))
    }

    /// Whether the name is taken, if only by a link that leads nowhere.
    pub fn exists(&self, path: &WorkspacePath) -> bool {
        self.is_open(path) || self.tree.has_entry(&path.absolute(&self.root))
    }

    /// Whether no link on the way to `path` leads out of the root.
    pub fn stays_inside(&self, path: &WorkspacePath) -> bool {
        real_path(&path.absolute(&self.root)).starts_with(&*self.root)
    }

    /// A path as messages name it.
    pub fn display(&self, path: &Path) -> String {
        WorkspacePath::below(&self.root, path)
            .map_or_else(|| path.display().to_string(), |path| path.to_string())
    }
}
