//! What a project's files held when they were last read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value};

use super::citations::Layer;
use super::discovery::Discovery;
use super::modules::Modules;
use super::{Listing, Role};
use crate::catalogue::{Catalogue, Document, OpenSpecFile};
use crate::config::{Config, LayerKind};
use crate::sphinx::SphinxProject;
use crate::syntax::FileFacts;
use crate::text::WorkspacePath;

/// The public-API manifest, in the root.
pub const MANIFEST: &str = "sdk-compliance.yaml";

/// Cheap to clone: a change replaces only the parts that it touches.
#[derive(Clone, Default)]
pub struct Disk {
    pub root: PathBuf,
    pub config: Arc<Config>,
    pub config_file: Option<PathBuf>,
    pub listing: Arc<Listing>,
    pub sphinx: Arc<Vec<SphinxProject>>,
    pub discovery: Arc<Discovery>,
    /// The last needs.json that loaded.
    pub built: Option<Built>,
    /// The documents on disk have a need that the build lacks.
    pub lacks_written_needs: bool,
    pub has_manifest: bool,
    pub problems: Vec<Problem>,
    /// Requirement documents, and pages that could become one.
    pub documents: Arc<BTreeMap<WorkspacePath, Page>>,
    /// The Sphinx needs in the documents.
    pub(super) written: Arc<Layer>,
    /// The requirements that no build stands between: Markdown's, and OpenSpec's but for its archive.
    pub(super) specs: Arc<Layer>,
    pub(super) opsx_ignore: Option<Arc<ignore::gitignore::Gitignore>>,
    pub(super) sdk_ignore: Option<Arc<ignore::gitignore::Gitignore>>,
    pub sources: Arc<BTreeMap<WorkspacePath, Source>>,
    /// Set in a disk of the past.
    pub(super) past: super::PastFiles,
    pub(super) assumes_catalogue: bool,
    pub(super) index: Arc<Index>,
    pub(super) modules: Arc<Modules>,
    /// While sources are still being read: the class names whose definitions are all in already.
    pub(super) settled: Option<Arc<FxHashSet<Box<str>>>>,
}

#[derive(Clone)]
pub struct Built {
    pub path: PathBuf,
    /// As messages name it.
    pub name: String,
    /// Each declared field's JSON schema.
    pub fields: Arc<Map<String, Value>>,
    pub(super) layer: Arc<Layer>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ChainPart {
    Whole,
    /// All but the user interface.
    Server,
}

/// Something that stops `check`, and that the editor works around with what it last had.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    Config(String),
    BrokenCatalogue(String),
    MissingCatalogue(String),
    TooLarge(String),
}

#[derive(Clone)]
pub struct Page {
    /// The error is why it could not be read.
    pub document: Result<Arc<Document>, String>,
    /// Its needs are part of the catalogue.
    pub counts: bool,
    pub(super) stamp: Option<Stamp>,
}

#[derive(Clone)]
pub struct Source {
    /// The error is why it could not be analysed.
    pub facts: Result<Arc<FileFacts>, String>,
    pub role: Role,
    /// Of its facts in the cache.
    pub(super) key: super::cache::Key,
    pub(super) stamp: Option<Stamp>,
}

/// Changes whenever a file may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stamp {
    modified: Option<SystemTime>,
    length: u64,
    /// The inode and its change time, where there are such.
    identity: (u64, i64, i64),
}

/// For each name, the files in which it plays a part.
#[derive(Default)]
pub(super) struct Index {
    pub defined: Postings,
    /// Functions that a C or C++ file declares as private or with a tag, by their last name.
    pub declared: Postings,
    pub inherited: Postings,
    pub aliased: Postings,
    pub raised: Postings,
}

pub(super) type Postings = FxHashMap<Box<str>, Vec<WorkspacePath>>;

impl Disk {
    pub const NO_CATALOGUE_ADVICE: &str = Discovery::ADVICE;

    /// Whether the disk alone, without the open files, holds anything to check against.
    pub fn has_catalogue(&self) -> bool {
        let is_spec = |(path, page): (&WorkspacePath, &Page)| {
            page.counts && OpenSpecFile::of(path).is_some_and(|file| file.capability.is_some())
        };
        self.built.is_some()
            || self.assumes_catalogue
            || [&self.written, &self.specs].iter().any(|layer| !layer.catalogue.all().is_empty())
            || (!self.listing.openspec_bases.is_empty() && self.documents.iter().any(is_spec))
    }

    pub fn has_chain(&self) -> bool {
        !self.config.surface.layers.is_empty()
    }

    /// Whether the chain may depend on a file. A link can run through any Python module.
    pub fn is_in_chain(&self, path: &WorkspacePath, part: ChainPart) -> bool {
        let mut layers = self
            .config
            .surface
            .layers
            .iter()
            .filter(|layer| part == ChainPart::Whole || layer.kind != LayerKind::HttpCalls);
        let is_config = part == ChainPart::Whole && path.extension() == "toml";
        self.has_chain()
            && (is_config
                || path.extension() == "py"
                || layers.any(|layer| layer.paths.matches(path)))
    }

    /// Whether the disk alone holds a catalogue, a manifest or a chain.
    pub fn has_work(&self) -> bool {
        self.has_catalogue() || self.has_manifest || self.has_chain()
    }

    pub fn built_catalogue(&self) -> Option<Arc<Catalogue>> {
        Some(self.built.as_ref()?.layer.catalogue.clone())
    }

    /// Whether every source file has been read.
    pub fn is_complete(&self) -> bool {
        self.settled.is_none()
    }

    /// A path as messages name it.
    pub fn display(&self, path: &Path) -> String {
        WorkspacePath::below(&self.root, path)
            .map_or_else(|| path.display().to_string(), |path| path.to_string())
    }
}

impl Problem {
    pub fn message(&self) -> &str {
        let (Self::Config(message)
        | Self::BrokenCatalogue(message)
        | Self::MissingCatalogue(message)
        | Self::TooLarge(message)) = self;
        message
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
        Some(Self { modified: metadata.modified().ok(), length: metadata.len(), identity })
    }
}

impl Index {
    pub fn new(sources: &BTreeMap<WorkspacePath, Source>) -> Self {
        let mut index = Self::default();
        for (path, source) in sources {
            let Ok(facts) = &source.facts else { continue };
            let post = |postings: &mut Postings, name: &str| match postings.get_mut(name) {
                Some(paths) if paths.last() == Some(path) => {}
                Some(paths) => paths.push(path.clone()),
                None => drop(postings.insert(name.into(), vec![path.clone()])),
            };
            for definition in &facts.definitions {
                post(&mut index.defined, &definition.name);
                definition.bases.iter().for_each(|base| post(&mut index.inherited, base));
            }
            for alias in &facts.aliases {
                post(&mut index.defined, &alias.name);
                post(&mut index.aliased, &alias.original);
            }
            facts
                .telling_declarations()
                .for_each(|unit| post(&mut index.declared, unit.short_name()));
            facts.raises.iter().for_each(|site| post(&mut index.raised, &site.class));
        }
        index
    }
}
