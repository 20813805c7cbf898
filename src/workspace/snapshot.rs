//! The disk with the open files laid over it.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use super::citations::Layer;
use super::derived::Derived;
use super::disk::Postings;
use super::tags::TagIndex;
use super::{ChainPart, Disk, MANIFEST, Role, Source, scope};
use crate::catalogue::{Catalogue, Document, Requirement};
use crate::config::{Config, Markup};
use crate::syntax::{Family, FileFacts, Language, Reparser};
use crate::text::{Text, WorkspacePath};

/// One immutable state of a project. Cheap to clone.
#[derive(Clone)]
pub struct Snapshot {
    pub disk: Arc<Disk>,
    pub(super) open: Arc<BTreeMap<WorkspacePath, OpenFile>>,
    /// The needs in the open documents.
    pub(super) open_needs: Arc<Layer>,
    pub(super) open_specs: Arc<Layer>,
    pub(super) tag_index: Arc<OnceLock<TagIndex>>,
    derived: Arc<Derived>,
    /// For each part of the chain; they outlive edits to files that are not in it.
    chain: [Arc<Derived>; 2],
}

#[derive(Clone)]
pub struct OpenFile {
    text: Arc<Text>,
    source: Option<Source>,
    document: Option<Arc<Document>>,
}

/// Owns the open files of a project, and analyses each again only when it has to.
#[derive(Default)]
pub struct OpenFiles {
    files: BTreeMap<WorkspacePath, Tracked>,
    last: Option<Snapshot>,
}

struct Tracked {
    text: Arc<Text>,
    parser: Reparser,
}

impl OpenFiles {
    pub fn set(&mut self, path: &WorkspacePath, text: Arc<Text>) {
        let parser = self.files.remove(path).map(|tracked| tracked.parser).unwrap_or_default();
        self.files.insert(path.clone(), Tracked { text, parser });
    }

    pub fn close(&mut self, path: &WorkspacePath) {
        self.files.remove(path);
    }

    pub fn snapshot(&mut self, disk: &Arc<Disk>) -> Snapshot {
        let last = self.last.take().filter(|last| Arc::ptr_eq(&last.disk, disk));
        let mut open = BTreeMap::new();
        for (path, tracked) in &mut self.files {
            let known = last
                .as_ref()
                .and_then(|last| last.open.get(path))
                .filter(|file| Arc::ptr_eq(&file.text, &tracked.text));
            open.insert(
                path.clone(),
                known.cloned().unwrap_or_else(|| tracked.analyse(path, disk)),
            );
        }
        let documents = |files: &BTreeMap<WorkspacePath, OpenFile>| {
            files
                .values()
                .filter_map(|file| file.document.as_ref().map(Arc::as_ptr))
                .collect::<Vec<_>>()
        };
        let unchanged = |matters: &dyn Fn(&WorkspacePath) -> bool| {
            let texts = |files: &BTreeMap<WorkspacePath, OpenFile>| {
                let files = files.iter().filter(|(path, _)| matters(path));
                files
                    .map(|(path, file)| (path.clone(), Arc::as_ptr(&file.text)))
                    .collect::<Vec<_>>()
            };
            last.as_ref().filter(|last| texts(&last.open) == texts(&open))
        };
        let (tag_index, derived) = unchanged(&|_| true)
            .map(|last| (last.tag_index.clone(), last.derived.clone()))
            .unwrap_or_default();
        let chain = [ChainPart::Whole, ChainPart::Server].map(|part| {
            let last = unchanged(&|path| disk.is_in_chain(path, part));
            last.map(|last| last.chain[part as usize].clone()).unwrap_or_default()
        });
        let layer = |is_wanted: fn(&Requirement) -> bool| {
            let needs =
                open.values().flat_map(|file| &file.document).flat_map(|document| &document.needs);
            let catalogue = Catalogue::new(needs.filter(|need| is_wanted(need)).cloned().collect());
            Arc::new(Layer::new(Arc::new(catalogue), &disk.root, &disk.listing))
        };
        let (open_needs, open_specs) =
            match last.filter(|last| documents(&last.open) == documents(&open)) {
                Some(last) => (last.open_needs, last.open_specs),
                None => (layer(|need| need.spec.is_none()), layer(Requirement::is_current_spec)),
            };
        self.last
            .insert(Snapshot {
                disk: disk.clone(),
                open: Arc::new(open),
                open_needs,
                open_specs,
                tag_index,
                derived,
                chain,
            })
            .clone()
    }
}

impl Tracked {
    fn analyse(&mut self, path: &WorkspacePath, disk: &Disk) -> OpenFile {
        let admitted = disk.listing.admits(path);
        let source =
            Language::of_extension(path.extension()).filter(|_| admitted).map(|language| {
                let facts = language.analyse(path, &self.text, &disk.config, &mut self.parser);
                let tree =
                    self.parser.tree().filter(|_| language.family == Family::Script).cloned();
                let facts = facts.map(|facts| Arc::new(FileFacts { tree, ..facts }));
                let says_generated = facts.as_ref().is_ok_and(|facts| facts.generated);
                Source {
                    facts,
                    role: Role::of(path, language, says_generated, &disk.config, &disk.listing),
                    stamp: None,
                    key: 0,
                }
            });
        let is_new_page = || {
            admitted
                && disk.builds(path)
                && scope::why_left_out(path, &disk.config, &disk.listing).is_none()
        };
        let counts = disk.documents.get(path).map_or_else(is_new_page, |page| page.counts);
        let markup = Markup::of_extension(path.extension()).filter(|_| counts);
        let document =
            markup.map(|markup| Arc::new(disk.parse_document(path, self.text.clone(), markup)));
        OpenFile { text: self.text.clone(), source, document }
    }
}

impl Snapshot {
    pub fn of(disk: Disk) -> Self {
        OpenFiles::default().snapshot(&Arc::new(disk))
    }

    /// The same open files, as they were analysed, on a disk with other requirements.
    pub fn on(&self, disk: Disk) -> Self {
        Self { open: self.open.clone(), ..Self::of(disk) }
    }

    pub fn config(&self) -> &Config {
        &self.disk.config
    }

    /// Whether there is anything to check against: a catalogue, a manifest or a chain.
    pub fn has_work(&self) -> bool {
        self.has_catalogue()
            || self.disk.has_manifest
            || self.disk.has_chain()
            || self.is_open(MANIFEST)
    }

    /// The value of type `T` that belongs to this state, computed when it is first asked for.
    pub fn derived<T: Send + Sync + 'static>(&self, compute: impl FnOnce() -> T) -> Arc<T> {
        self.derived.get(compute)
    }

    /// As `derived`, for a value that only the files in the chain bear on.
    pub fn derived_from_chain<T: Send + Sync + 'static>(
        &self,
        part: ChainPart,
        compute: impl FnOnce() -> T,
    ) -> Arc<T> {
        self.chain[part as usize].get(compute)
    }

    pub fn is_open(&self, path: &str) -> bool {
        self.open.contains_key(path)
    }

    /// Whether `.opsx-ignore` matches a file.
    pub fn is_opsx_ignored(&self, path: &str) -> bool {
        self.disk
            .opsx_ignore
            .as_ref()
            .is_some_and(|ignore| ignore.matched_path_or_any_parents(path, false).is_ignore())
    }

    /// Whether `.sdk-parse-ignore` matches a file.
    pub fn is_sdk_ignored(&self, path: &str) -> bool {
        self.disk
            .sdk_ignore
            .as_ref()
            .is_some_and(|ignore| ignore.matched_path_or_any_parents(path, false).is_ignore())
    }

    pub fn exists(&self, path: &WorkspacePath) -> bool {
        self.is_open(path) || path.absolute(&self.disk.root).symlink_metadata().is_ok()
    }

    /// Whether no link on the way to `path` leads out of the root.
    pub fn stays_inside(&self, path: &WorkspacePath) -> bool {
        super::real_path(&path.absolute(&self.disk.root)).starts_with(&self.disk.root)
    }

    /// Reads the file if its text is not held.
    pub fn text(&self, path: &WorkspacePath) -> Option<Arc<Text>> {
        self.read(path).ok()
    }

    /// As `text`. The error is why the file cannot be read.
    pub fn read(&self, path: &WorkspacePath) -> Result<Arc<Text>, String> {
        let open = self.open.get(path).map(|file| file.text.clone());
        match open.or_else(|| self.document(path)?.text.clone()) {
            Some(held) => Ok(held),
            None => Ok(Arc::new(Text::new(self.disk.read(path).map_err(|it| it.to_string())?))),
        }
    }

    /// Ignored or not.
    pub fn is_file(&self, path: &WorkspacePath) -> bool {
        let then = self.disk.past.get(path).map(Option::is_some);
        self.is_open(path) || then.unwrap_or_else(|| path.absolute(&self.disk.root).is_file())
    }

    /// Those that the listing takes, or would once they are saved.
    pub fn open_paths(&self) -> impl Iterator<Item = &WorkspacePath> {
        self.open.keys().filter(|path| self.disk.listing.admits(path))
    }

    pub fn source(&self, path: &str) -> Option<&Source> {
        match self.open.get(path) {
            Some(file) => file.source.as_ref(),
            None => self.disk.sources.get(path),
        }
    }

    pub fn facts(&self, path: &str) -> Option<&FileFacts> {
        self.source(path)?.facts.as_deref().ok()
    }

    /// A document whose needs are part of the catalogue.
    pub fn document(&self, path: &str) -> Option<&Document> {
        match self.open.get(path) {
            Some(file) => file.document.as_deref(),
            None => {
                self.disk.documents.get(path).filter(|page| page.counts)?.document.as_deref().ok()
            }
        }
    }

    /// Sorted.
    pub fn source_paths(&self) -> Vec<&WorkspacePath> {
        self.merged(self.disk.sources.keys()).filter(|path| self.source(path).is_some()).collect()
    }

    /// Sorted.
    pub fn document_paths(&self) -> Vec<&WorkspacePath> {
        self.merged(self.disk.documents.keys())
            .filter(|path| self.document(path).is_some())
            .collect()
    }

    /// The names that must be searched for before the findings of `path` are complete.
    pub fn unsettled_names(&self, path: &str) -> Vec<Box<str>> {
        let (Some(settled), Some(facts)) = (&self.disk.settled, self.facts(path)) else {
            return Vec::new();
        };
        let is_open_question = |site: &&crate::syntax::RaiseSite| {
            !settled.contains(&site.class)
                && !site.origin.is_surely_builtin()
                && !facts.definitions.iter().any(|definition| definition.name == site.class)
        };
        // A header can say that a function is private.
        let functions = facts.units.iter().filter(|unit| {
            facts.language.family == Family::C && unit.public && unit.plumbing.is_none()
        });
        let functions = functions
            .map(|unit| unit.short_name())
            .filter(|name| !settled.contains(*name))
            .map(Box::from);
        facts
            .raises
            .iter()
            .filter(is_open_question)
            .map(|site| site.class.clone())
            .chain(functions)
            .collect()
    }

    /// The source files in which `name` may play the part that `postings` records.
    pub(super) fn sources_with<'a>(
        &'a self,
        postings: &'a Postings,
        name: &str,
    ) -> impl Iterator<Item = (&'a WorkspacePath, Role, &'a FileFacts)> + use<'a> {
        let closed = postings.get(name).into_iter().flatten().filter(|path| !self.is_open(path));
        self.open.keys().chain(closed).filter_map(|path| {
            let source = self.source(path)?;
            Some((path, source.role, source.facts.as_deref().ok()?))
        })
    }

    fn merged<'a>(
        &'a self,
        on_disk: impl Iterator<Item = &'a WorkspacePath>,
    ) -> impl Iterator<Item = &'a WorkspacePath> {
        let mut paths: Vec<_> = on_disk.chain(self.open.keys()).collect();
        paths.sort();
        paths.dedup();
        paths.into_iter()
    }
}
