//! What a project's files held when they were last read.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use ignore::gitignore::Gitignore;
use rustc_hash::{FxHashMap, FxHashSet};

use super::imports::Imports;
use super::{Overrides, Role};
use crate::config::{Config, LayerKind};
use crate::evidence::Reports;
use crate::files::{Files, Stamp};
use crate::formats::Shelves;
use crate::problem::Obstacle;
use crate::syntax::{Family, FileFacts, Language};
use crate::text::WorkspacePath;

/// The public-API manifest, in the root.
pub const MANIFEST: &str = "sdk-compliance.yaml";

/// Cheap to clone: a change replaces only the parts that it touches. Other layers read it through
/// a [`Snapshot`].
#[derive(Clone, Default)]
pub struct Disk {
    pub(super) overrides: Overrides,
    pub(super) files: Files,
    pub(super) config: Arc<Config>,
    pub(super) config_file: Option<PathBuf>,
    pub(super) shelves: Shelves,
    pub(super) has_manifest: bool,
    pub(super) former: Option<Arc<super::Former>>,
    pub(super) reports: Arc<Reports>,
    /// Only in the editor.
    pub(super) witness: Option<Arc<super::witness::Witness>>,
    pub(super) obstacles: Vec<Obstacle>,
    pub(super) opsx_ignore: Option<Arc<Gitignore>>,
    pub(super) sdk_ignore: Option<Arc<Gitignore>>,
    pub(super) sources: Arc<BTreeMap<WorkspacePath, Source>>,
    /// Set in a past that is to have every gap, and not none, if it has no requirement.
    pub(super) assumes_catalogue: bool,
    pub(super) index: Arc<Index>,
    pub(super) imports: Arc<OnceLock<Imports>>,
    /// While sources are still being read: the class names whose definitions are all in already.
    pub(super) settled: Option<Arc<FxHashSet<Box<str>>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ChainPart {
    Whole,
    /// All but the user interface.
    Server,
}

#[derive(Clone)]
pub struct Source {
    /// The error is why it could not be analysed.
    pub facts: Result<Arc<FileFacts>, String>,
    pub role: Role,
    pub language: &'static Language,
    /// Of its facts in the cache.
    pub(super) key: super::cache::Key,
    pub(super) stamp: Option<Stamp>,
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
    /// The IDs of the needs that are written in code.
    pub needs: Postings,
}

pub(super) type Postings = FxHashMap<Box<str>, Vec<WorkspacePath>>;

impl Disk {
    /// Whether every source file has been read.
    pub fn is_complete(&self) -> bool {
        self.settled.is_none()
    }

    pub fn has_file(&self, path: &str) -> bool {
        self.files.listing().has_file(path)
    }

    /// Whether a file is a document of some format, or would be once it is saved.
    pub fn is_document(&self, path: &WorkspacePath) -> bool {
        self.shelves.claims(path)
    }

    /// Whether the chain may depend on a file. A link can run through any Python module.
    pub(super) fn is_in_chain(&self, path: &WorkspacePath, part: ChainPart) -> bool {
        let layers = &self.config.surface.layers;
        let mut read = layers
            .iter()
            .filter(|layer| part == ChainPart::Whole || layer.kind != LayerKind::HttpCalls);
        let is_config = part == ChainPart::Whole && path.extension() == "toml";
        !layers.is_empty()
            && (is_config
                || path.extension() == "py"
                || read.any(|layer| layer.paths.matches(path)))
    }
}

impl Source {
    /// Whether it is in a language that reqlens parses, and not merely searched for tags.
    pub fn is_code(&self) -> bool {
        self.language.family != Family::Plain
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
                .for_each(|(_, unit)| post(&mut index.declared, unit.short_name()));
            facts
                .tags
                .iter()
                .flat_map(|tag| &tag.defines)
                .for_each(|id| post(&mut index.needs, id));
            facts.raises.iter().for_each(|site| post(&mut index.raised, &site.class));
        }
        index
    }
}
