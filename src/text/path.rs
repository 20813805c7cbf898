//! Paths as reqlens prints and compares them.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// A path below the root, with `/` and without `.` or `..`. The root itself is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
pub struct WorkspacePath(Arc<str>);

impl WorkspacePath {
    /// `None` if `path` is not below `root`.
    pub fn below(root: &Path, path: &Path) -> Option<Self> {
        let relative = path.strip_prefix(root).ok()?;
        Self::default().join(&relative.to_string_lossy())
    }

    /// A path that is written from the root. `None` if it is absolute or leaves the root.
    pub fn from_root(written: &str) -> Option<Self> {
        Self::default().join(written)
    }

    /// Follows a relative path as a user wrote it. `None` if it is absolute or leaves the root.
    pub fn join(&self, written: &str) -> Option<Self> {
        if written.starts_with(['/', '\\'])
            || written.get(1..3).is_some_and(|s| s == ":/" || s == ":\\")
        {
            return None;
        }
        let mut parts: Vec<&str> = self.split('/').filter(|part| !part.is_empty()).collect();
        for part in written.split(['/', '\\']) {
            match part {
                "" | "." => {}
                ".." => drop(parts.pop()?),
                part => parts.push(part),
            }
        }
        Some(Self(parts.join("/").into()))
    }

    pub fn parent(&self) -> Self {
        Self(self.rsplit_once('/').map_or("", |(parent, _)| parent).into())
    }

    pub fn file_name(&self) -> &str {
        self.rsplit('/').next().unwrap_or_default()
    }

    pub fn stem(&self) -> &str {
        let name = self.file_name();
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }

    pub fn extension(&self) -> &str {
        self.file_name().rsplit_once('.').map_or("", |(_, extension)| extension)
    }

    /// The folders on the way, innermost first. The last is the root, which is empty.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.parent()), |it| (!it.is_empty()).then(|| it.parent()))
    }

    /// The names of the folders on the way, innermost first.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.rsplit('/').skip(1)
    }

    /// The rest of this path if it is `folder` or inside it.
    pub fn inside(&self, folder: &str) -> Option<&str> {
        match self.strip_prefix(folder)? {
            rest if folder.is_empty() || rest.is_empty() => Some(rest),
            rest => rest.strip_prefix('/'),
        }
    }

    /// Whether a folder on the way is, by convention, one of tests or of their input.
    pub fn in_test_folder(&self) -> bool {
        // Below Maven's `src/main`, a folder is a package, whatever its name.
        let own = self.split_once("src/main/").map_or(&**self, |(above, _)| above);
        let is_for_tests = |name: &str| {
            matches!(
                name,
                "test"
                    | "tests"
                    | "__tests__"
                    | "__mocks__"
                    | "testdata"
                    | "unit_test"
                    | "unit_tests"
            )
        };
        // Deeper down, `fixtures` can be one of the product's own packages.
        own.rsplit('/').skip(1).any(is_for_tests) || self.starts_with("fixtures/")
    }

    /// Whether it lies among tests, examples or templates, whose requirements are not the project's.
    pub fn is_among_samples(&self) -> bool {
        const WORDS: &str = "example examples sample samples demo demos template templates fixture fixtures \
            test tests testdata tutorial tutorials snapshots";
        let is_sample = |word: &str| WORDS.split(' ').any(|known| known.eq_ignore_ascii_case(word));
        self.in_test_folder()
            || self.folders().flat_map(|name| name.split(['-', '_', '.'])).any(is_sample)
    }

    pub fn absolute(&self, root: &Path) -> PathBuf {
        let mut path = root.to_owned();
        path.extend(self.split('/').filter(|part| !part.is_empty()));
        path
    }
}

impl Deref for WorkspacePath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for WorkspacePath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for WorkspacePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Resolves `.` and `..` without looking at the disk.
pub fn normalize(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(result.pop()),
            other => result.push(other),
        }
    }
    result
}
