//! The facts of a project's source files, kept between runs in one file in the user's cache folder.
//!
//! An entry is found by a hash of its file's path and text, never by a time or a size. The cache
//! file is named by all else that facts depend on, carries a checksum, and is replaced atomically.
//! So it can only be right or be passed over, and no failure here is an error.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use etcetera::BaseStrategy;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128, xxh3_128_with_seed};

use crate::config::Config;
use crate::files::Stamp;
use crate::syntax::FileFacts;

const EXTENSION: &str = "facts";
/// Writing a file removes the oldest beyond this many, and what killed runs left behind.
const MAX_FILES: usize = 64;
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

pub(super) type Key = u128;

pub(super) struct Cache {
    /// The hash that names the file.
    name: u128,
    file: PathBuf,
    content: Vec<u8>,
    entries: FxHashMap<Key, std::ops::Range<usize>>,
}

pub(super) fn key(path: &str, text: &str) -> Key {
    xxh3_128_with_seed(text.as_bytes(), xxh3_64(path.as_bytes()))
}

impl Cache {
    /// `None` if there is no folder for it.
    pub fn open(root: &Path, config: &Config) -> Option<Self> {
        let folder = match std::env::var_os("REQLENS_CACHE_DIR").filter(|it| !it.is_empty()) {
            Some(folder) => folder.into(),
            None => etcetera::choose_base_strategy().ok()?.cache_dir().join("reqlens"),
        };
        // Builds of one version can differ, so the program itself is part of the name.
        let program = std::env::current_exe().ok()?;
        let build = (env!("CARGO_PKG_VERSION"), Stamp::of(&program)?, program);
        let name =
            xxh3_128(format!("{build:?} {root:?} {:?}", config.syntax_settings()).as_bytes());
        let file = folder.join(format!("{name:032x}.{EXTENSION}"));
        let content =
            file.is_file().then(|| std::fs::read(&file).ok()).flatten().unwrap_or_default();
        let entries = entries(&content, name).unwrap_or_default();
        Some(Self { name, file, content, entries })
    }

    pub fn get(&self, key: Key) -> Option<FileFacts> {
        postcard::from_bytes(self.bytes(key)?).ok()
    }

    /// Replaces the cache with these, unless it holds just them.
    pub fn store(self, facts: &[(Key, &FileFacts)]) -> Option<()> {
        if facts.len() == self.entries.len()
            && facts.iter().all(|it| self.entries.contains_key(&it.0))
        {
            return None;
        }
        let encode = |&(key, facts): &(Key, &FileFacts)| {
            Some((
                key,
                self.bytes(key).map(<[u8]>::to_vec).or_else(|| postcard::to_stdvec(facts).ok())?,
            ))
        };
        let encoded: Vec<_> = facts.par_iter().filter_map(encode).collect();
        let mut body = Vec::new();
        for (key, bytes) in encoded {
            body.extend(key.to_le_bytes().into_iter().chain((bytes.len() as u64).to_le_bytes()));
            body.extend(bytes);
        }
        let folder = self.file.parent()?;
        std::fs::create_dir_all(folder).ok()?;
        let mut file =
            tempfile::Builder::new().prefix(EXTENSION).suffix(".tmp").tempfile_in(folder).ok()?;
        file.write_all(&(xxh3_128(&body) ^ self.name).to_le_bytes())
            .and_then(|()| file.write_all(&body))
            .ok()?;
        file.persist(&self.file).ok()?;
        self.entries.is_empty().then(|| prune(folder))?
    }

    fn bytes(&self, key: Key) -> Option<&[u8]> {
        self.content.get(self.entries.get(&key)?.clone())
    }
}

/// A checksum of the name and the rest, and then each entry's key, length and bytes.
fn entries(content: &[u8], name: u128) -> Option<FxHashMap<Key, std::ops::Range<usize>>> {
    let (checksum, mut rest) = content.split_first_chunk()?;
    (u128::from_le_bytes(*checksum) == xxh3_128(rest) ^ name).then_some(())?;
    let mut entries = FxHashMap::default();
    while let Some((key, after)) = rest.split_first_chunk() {
        let (length, after) = after.split_first_chunk()?;
        rest = after.get(usize::try_from(u64::from_le_bytes(*length)).ok()?..)?;
        entries.insert(
            u128::from_le_bytes(*key),
            content.len() - after.len()..content.len() - rest.len(),
        );
    }
    Some(entries)
}

/// Touches only files that are named as this module names them: the folder can be anyone's.
fn prune(folder: &Path) -> Option<()> {
    let mut files = Vec::new();
    for entry in std::fs::read_dir(folder).ok()?.flatten() {
        let Ok(written) = entry.metadata().and_then(|it| it.modified()) else { continue };
        let age = SystemTime::now().duration_since(written).unwrap_or_default();
        match entry.file_name().to_string_lossy().split_once('.') {
            Some((name, EXTENSION)) if name.len() == 32 => files.push((age, entry.path())),
            Some((name, "tmp")) if name.starts_with(EXTENSION) && age > ABANDONED_AFTER => {
                std::fs::remove_file(entry.path()).ok();
            }
            _ => {}
        }
    }
    files.sort();
    files.iter().skip(MAX_FILES).try_for_each(|(_, file)| std::fs::remove_file(file).ok())
}
