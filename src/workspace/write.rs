//! Crossing between the file system's paths and the workspace's, and writing files safely.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::text::{self, Encoding, WorkspacePath};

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

/// Replaces a file atomically, keeping its permissions. Refuses to follow a link out of the root.
pub fn write(root: &Path, path: &WorkspacePath, content: &[u8]) -> Result<()> {
    let target = real_path(&path.absolute(root));
    if !target.starts_with(root) {
        bail!("will not write {path}: it leads out of the project, to {}", target.display());
    }
    let replace = || {
        let folder = target.parent().unwrap_or(root);
        std::fs::create_dir_all(folder)?;
        let permissions = target.metadata().ok().map(|metadata| metadata.permissions());
        if permissions.as_ref().is_some_and(|permissions| permissions.readonly()) {
            return Err(std::io::Error::other("it is read-only"));
        }
        // Opened as any new file is, so that it gets the usual permissions.
        let mut file =
            tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        file.write_all(content)?;
        permissions.map_or(Ok(()), |permissions| file.as_file().set_permissions(permissions))?;
        file.persist(&target).map(drop).map_err(|error| error.error)
    };
    replace().with_context(|| format!("cannot write {path}"))
}

/// Replaces the text of several files, each in its own encoding. An item is a path, the text
/// that it must still hold (`None` for a new file), and its new text. All are checked first.
pub fn rewrite<'a>(
    root: &Path,
    files: impl Iterator<Item = (&'a WorkspacePath, Option<&'a str>, String)>,
) -> Result<()> {
    let encoded =
        files.map(|(path, before, after)| Ok((path, encoded(root, path, before, &after)?)));
    encoded
        .collect::<Result<Vec<_>>>()?
        .iter()
        .try_for_each(|(path, content)| write(root, path, content))
}

fn encoded(
    root: &Path,
    path: &WorkspacePath,
    before: Option<&str>,
    after: &str,
) -> Result<Vec<u8>> {
    let absolute = path.absolute(root);
    let now = absolute
        .exists()
        .then(|| text::read_with_encoding(&absolute))
        .transpose()
        .with_context(|| format!("cannot read {path}"))?;
    if now.as_ref().map(|(content, _)| content.as_str()) != before {
        bail!("{path} changed meanwhile, so nothing was written; try again");
    }
    let encoding = now.as_ref().map_or(Encoding::UTF_8, |&(_, encoding)| encoding);
    let is_lossless =
        before.is_none_or(|before| encoding.encode(before) == std::fs::read(&absolute).ok());
    encoding.encode(after).filter(|_| is_lossless).with_context(|| {
        format!("the encoding of {path} cannot hold the new text; save it as UTF-8")
    })
}
