//! Crossing between the file system's paths and the workspace's.

use std::path::{Path, PathBuf};

use crate::text::{self, WorkspacePath};

/// The workspace path of an absolute one, which need not exist and may lead through links.
pub fn resolve(root: &Path, path: &Path) -> Option<WorkspacePath> {
    WorkspacePath::below(root, &real_path(path)).or_else(|| {
        // Through a link that leads out of the root, the file keeps the link's name.
        let path = text::normalize(path);
        let spelt_root = path.ancestors().find(|folder| real_path(folder) == root)?;
        WorkspacePath::below(spelt_root, &path)
    })
}

/// Follows the links in as much of `path` as exists.
pub fn real_path(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|existing| {
        Some(text::normalize(
            &dunce::canonicalize(existing).ok()?.join(path.strip_prefix(existing).ok()?),
        ))
    });
    resolved.unwrap_or_else(|| path.to_owned())
}

/// A missing folder cannot be watched, but the nearest one above it can.
pub fn existing_folder(file: &Path) -> Option<PathBuf> {
    file.ancestors().skip(1).find(|folder| folder.is_dir()).map(Path::to_owned)
}
