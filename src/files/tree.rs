//! The file system as it is now, or as a commit has it. Paths are absolute.

use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::Commit;
use crate::text;

#[derive(Clone, Default)]
pub enum Tree {
    #[default]
    Disk,
    Commit(Arc<Commit>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    Link,
    /// A pipe, a socket or a device.
    Special,
}

/// Changes whenever a file may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stamp {
    OnDisk {
        modified: Option<SystemTime>,
        length: u64,
        /// The inode and its change time, where there are such.
        identity: (u64, i64, i64),
    },
    /// The commit has other content than the disk.
    OnlyInCommit,
}

impl Tree {
    /// What a path leads to, with links followed.
    pub fn kind(&self, path: &Path) -> Option<Kind> {
        match self.commit_with(path) {
            Some(commit) => commit.kind(path),
            None => Some(Kind::of(path.metadata().ok()?.file_type())),
        }
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.kind(path) == Some(Kind::File)
    }

    /// Whether the name is taken, if only by a link that leads nowhere.
    pub fn has_entry(&self, path: &Path) -> bool {
        match self.commit_with(path) {
            Some(commit) => commit.has_entry(path),
            None => path.symlink_metadata().is_ok(),
        }
    }

    /// The path with every link followed. `None` if it leads nowhere.
    pub fn canonical(&self, path: &Path) -> Option<PathBuf> {
        match self.commit_with(path) {
            Some(commit) => commit.canonical(path),
            None => dunce::canonicalize(path).ok(),
        }
    }

    /// The names in a folder, in no order.
    pub fn entries(&self, folder: &Path) -> io::Result<Vec<(String, Kind)>> {
        if let Some(commit) = self.commit_with(folder) {
            return commit.entries(folder);
        }
        let named = |entry: fs::DirEntry| {
            Some((
                entry.file_name().to_string_lossy().into_owned(),
                Kind::of(entry.file_type().ok()?),
            ))
        };
        Ok(fs::read_dir(folder)?.flatten().filter_map(named).collect())
    }

    /// A regular file of at most `limit` bytes, to be read in pieces.
    pub fn open(&self, path: &Path, limit: u64) -> io::Result<Box<dyn Read + Send>> {
        if let Some(commit) = self.commit_with(path) {
            let bytes = commit.bytes(path)?;
            check_length(bytes.len() as u64, limit)?;
            return Ok(Box::new(io::Cursor::new(bytes)));
        }
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        check_length(metadata.len(), limit)?;
        Ok(Box::new(fs::File::open(path)?))
    }

    pub fn bytes(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open(path, limit)?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// A binary file is an error of kind `InvalidData`.
    pub fn text(&self, path: &Path) -> io::Result<String> {
        let bytes = self.bytes(path, text::MAX_FILE_BYTES)?;
        if text::is_binary(&bytes) {
            let cause =
                "it is a binary file, or UTF-16 without a byte-order mark; save it as UTF-8";
            return Err(io::Error::new(ErrorKind::InvalidData, cause));
        }
        Ok(text::decode(bytes))
    }

    /// A file that a commit has just as the disk does has the disk's stamp, so that what was read
    /// from the one serves for the other.
    pub fn stamp(&self, path: &Path) -> Option<Stamp> {
        match self.commit_with(path) {
            Some(commit) if !commit.is_as_on_disk(path) => {
                commit.kind(path).map(|_| Stamp::OnlyInCommit)
            }
            _ => Stamp::of(path),
        }
    }

    /// The commit, if it is the one to answer for this path.
    fn commit_with(&self, path: &Path) -> Option<&Commit> {
        match self {
            Self::Commit(commit) if commit.answers_for(path) => Some(commit),
            _ => None,
        }
    }
}

fn check_length(length: u64, limit: u64) -> io::Result<()> {
    if length > limit {
        return Err(io::Error::other(format!("it is larger than {} MiB", limit >> 20)));
    }
    Ok(())
}

impl Kind {
    fn of(kind: fs::FileType) -> Self {
        if kind.is_file() {
            Self::File
        } else if kind.is_dir() {
            Self::Folder
        } else if kind.is_symlink() {
            Self::Link
        } else {
            Self::Special
        }
    }
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let identity = (0, 0, 0);
        Some(Self::OnDisk { modified: metadata.modified().ok(), length: metadata.len(), identity })
    }
}
