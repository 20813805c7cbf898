//! Reads a project from disk, and reads again only what has changed.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::cache::{self, Cache};
use super::citations::Layer;
use super::discovery::Discovery;
use super::disk::{Built, Index, Stamp};
use super::modules::Modules;
use super::{Disk, Listing, Problem, Role, Source, scope};
use crate::catalogue::needs_json;
use crate::config::{self, Overrides};
use crate::sphinx;
use crate::syntax::{Language, Reparser};
use crate::text::{self, WorkspacePath};

const MAX_POLLED: usize = 256;

pub struct Loader {
    overrides: Overrides,
    disk: Disk,
    /// The needs.json that was last tried, and the error if it did not load.
    attempt: Option<(PathBuf, Option<Stamp>, Option<String>)>,
    /// Source files that `Disk::sources` lacks or has in an older state.
    unread: Vec<(WorkspacePath, &'static Language)>,
    /// What no watch reports on, as it was at the last survey.
    polled: Vec<(PathBuf, Option<Stamp>)>,
    /// Held while all sources are being read.
    cache: Option<Cache>,
}

impl Loader {
    /// `root` is canonical.
    pub fn new(root: PathBuf, overrides: Overrides) -> Self {
        Self {
            overrides,
            disk: Disk { root, ..Disk::default() },
            attempt: None,
            unread: Vec::new(),
            polled: Vec::new(),
            cache: None,
        }
    }

    pub fn disk(&self) -> &Disk {
        &self.disk
    }

    pub fn load(mut self) -> Disk {
        self.survey(&FxHashSet::default(), |_| {});
        self.read_sources(usize::MAX);
        self.disk
    }

    /// Reads anew the files that `disk.past` has, in a disk whose listing is that of the past.
    pub(super) fn read_past(mut disk: Disk) -> Disk {
        let past = disk.past.clone();
        disk.modules = Arc::new(Modules::new(&disk.root, &disk.listing.files));
        Arc::make_mut(&mut disk.sources).retain(|path, _| !past.contains_key(path));
        if let Some(built) = &mut disk.built {
            built.layer =
                Arc::new(Layer::new(built.layer.catalogue.clone(), &disk.root, &disk.listing));
        }
        disk.settled = Some(Arc::default());
        let existed = past.iter().filter(|(_, text)| text.is_some());
        let unread = existed
            .filter_map(|(path, _)| Some((path.clone(), Language::of_extension(path.extension())?)))
            .collect();
        let mut loader = Self {
            overrides: Overrides::default(),
            disk,
            attempt: None,
            unread,
            polled: Vec::new(),
            cache: None,
        };
        loader
            .disk
            .read_documents(&|path, stamp| stamp.is_some() && !past.contains_key(path), true);
        loader.read_sources(usize::MAX);
        loader.disk
    }

    /// Loads all but the source files.
    pub fn load_catalogue(mut self) -> Disk {
        self.survey(&FxHashSet::default(), |_| {});
        self.disk
    }

    /// Brings all but the sources up to date, and notes which of those to read. A `touched` file
    /// is read even if its stamp is the same, as it is after two writes in one clock tick.
    /// `listed` sees the disk before any requirement is read.
    pub(super) fn survey(&mut self, touched: &FxHashSet<PathBuf>, listed: impl FnOnce(&Disk)) {
        let before = self.disk.clone();
        let disk = &mut self.disk;
        disk.problems.clear();
        match config::load(&disk.root, &self.overrides) {
            Ok(config) if config != *disk.config => disk.config = Arc::new(config),
            Ok(_) => {}
            Err(error) => disk.problems.push(Problem::Config(format!("{error:#}"))),
        }
        disk.config_file = config::file_of(&disk.root, &self.overrides);
        let mut listing = Listing::read(&disk.root, disk.config_file.is_some());
        if let Some(limit) = listing.exceeded {
            let root = disk.root.display();
            disk.problems.push(Problem::TooLarge(format!("{root} holds over {limit} files and folders\nhelp: run reqlens in one project, or name it with `--root DIR`")));
            listing = Listing::default();
        }
        // A root that is gone takes its watch along.
        let is_lost = listing.unreadable.iter().any(|(path, _)| path.is_empty());
        let outside =
            listing.outside.iter().take(MAX_POLLED).map(|path| (path.clone(), Stamp::of(path)));
        self.polled = outside.chain(is_lost.then(|| (disk.root.clone(), None))).collect();
        disk.listing = Arc::new(listing);
        disk.has_manifest = disk.root.join(super::MANIFEST).symlink_metadata().is_ok();
        disk.opsx_ignore =
            super::listing::read_ignore_file(&disk.root, &disk.root.join(".opsx-ignore"));
        disk.sdk_ignore =
            super::listing::read_ignore_file(&disk.root, &disk.root.join(".sdk-parse-ignore"));
        let own_files: Vec<_> = disk
            .listing
            .files
            .iter()
            .filter(|file| {
                scope::why_left_out(file, &config::Config::default(), &disk.listing).is_none()
            })
            .cloned()
            .collect();
        let projects = sphinx::discover(&disk.root, &own_files);
        if projects != *disk.sphinx {
            disk.sphinx = Arc::new(projects);
        }
        disk.discovery = Arc::new(Discovery::run(
            &disk.root,
            &disk.config,
            &self.overrides,
            &disk.listing,
            &disk.sphinx,
        ));

        let files_changed = disk.listing.files != before.listing.files;
        disk.modules = Arc::new(Modules::new(&disk.root, &disk.listing.files));
        let settings_changed = !Arc::ptr_eq(&disk.config, &before.config)
            || !Arc::ptr_eq(&disk.sphinx, &before.sphinx);
        let is_current = |path: &WorkspacePath, stamp: Option<Stamp>| {
            let absolute = path.absolute(&before.root);
            !settings_changed
                && !touched.contains(&absolute)
                && stamp.is_some()
                && stamp == Stamp::of(&absolute)
        };
        disk.settled = Some(Arc::default());
        listed(disk);
        let mut other = disk.clone();
        rayon::join(
            || self.read_catalogue(touched, files_changed),
            || other.read_documents(&is_current, files_changed),
        );
        let disk = &mut self.disk;
        (disk.documents, disk.written, disk.specs) = (other.documents, other.written, other.specs);
        // Inside another directive, such as `only`, a need may be left out on purpose.
        let written =
            disk.written.catalogue.all().par_iter().filter(|need| {
                need.written().is_some_and(|written| written.directive.is_top_level())
            });
        disk.lacks_written_needs = disk
            .built_catalogue()
            .is_some_and(|built| written.any(|need| built.with_id(&need.id).is_empty()));
        let mut kept = BTreeMap::new();
        self.unread.clear();
        for path in &disk.listing.files {
            let Some(language) = Language::of_extension(path.extension()) else { continue };
            match disk.sources.get(path).filter(|source| is_current(path, source.stamp)) {
                Some(source) => {
                    let says_generated = source.facts.as_ref().is_ok_and(|facts| facts.generated);
                    let role =
                        Role::of(path, language, says_generated, &disk.config, &disk.listing);
                    kept.insert(path.clone(), Source { role, ..source.clone() });
                }
                None => self.unread.push((path.clone(), language)),
            }
        }
        let is_from_scratch = kept.is_empty() && !self.overrides.no_cache;
        self.cache = is_from_scratch.then(|| Cache::open(&disk.root, &disk.config)).flatten();
        disk.sources = Arc::new(kept);
    }

    /// Reads up to `count` source files, and says whether that was all.
    pub(super) fn read_sources(&mut self, count: usize) -> bool {
        let batch = self.unread.split_off(self.unread.len().saturating_sub(count));
        self.add_sources(batch);
        if self.unread.is_empty() && !self.disk.is_complete() {
            let (sources, cache) = (&self.disk.sources, self.cache.take());
            let facts = || {
                sources
                    .values()
                    .filter_map(|it| Some((it.key, it.facts.as_deref().ok()?)))
                    .collect::<Vec<_>>()
            };
            self.disk.index =
                rayon::join(|| Index::new(sources), || cache?.store(&facts())).0.into();
            self.disk.settled = None;
        }
        self.unread.is_empty()
    }

    /// Reads at once the files that may define one of `names`. Searching is some fifty times
    /// quicker than parsing, so an open file need not wait for the whole project. Returns whether
    /// any name was new.
    pub(super) fn settle(&mut self, mut names: FxHashSet<Box<str>>) -> bool {
        names.retain(|name| {
            self.disk.settled.as_ref().is_some_and(|settled| !settled.contains(name))
        });
        if names.is_empty() {
            return false;
        }
        let root = &self.disk.root;
        let escaped: Vec<String> = names.iter().map(|name| regex::escape(name)).collect();
        let definition = format!(
            r"(?-u:\b)(?:(?:class|struct|enum|interface|type|record|function|as)[ \t][^\n(:]*?(?:{0})(?-u:\b)|(?:{0})[ \t]*[=,])",
            escaped.join("|")
        );
        let definition = regex::bytes::Regex::new(&definition).ok();
        let mention = aho_corasick::AhoCorasick::new(names.iter().map(|name| name.as_bytes())).ok();
        let may_define = |(path, _): &(WorkspacePath, _)| {
            let matches = |text: String| {
                let declares = || {
                    path.extension().starts_with('h')
                        && names.iter().any(|name| text.contains(&**name))
                };
                declares()
                    || definition.as_ref().is_none_or(|regex| regex.is_match(text.as_bytes()))
            };
            let text = text::read(&path.absolute(root));
            text.is_ok_and(|text| {
                mention.as_ref().is_none_or(|it| it.is_match(&text)) && matches(text)
            })
        };
        let likely;
        (likely, self.unread) =
            std::mem::take(&mut self.unread).into_par_iter().partition(may_define);
        self.add_sources(likely);
        self.disk.index = Arc::new(Index::new(&self.disk.sources));
        Arc::make_mut(self.disk.settled.get_or_insert_default()).extend(names);
        true
    }

    pub(super) fn unread(&self) -> usize {
        self.unread.len()
    }

    /// Whether needs.json, or a file that is not watched, differs from when it was last read.
    pub(super) fn has_changed(&self) -> bool {
        let catalogue = self.attempt.iter().map(|(path, stamp, _)| (path, stamp));
        let mut all = catalogue.chain(self.polled.iter().map(|(path, stamp)| (path, stamp)));
        all.any(|(path, stamp)| *stamp != Stamp::of(path))
    }

    pub(super) fn config_override(&self) -> Option<&Path> {
        self.overrides.config.as_deref()
    }

    fn add_sources(&mut self, batch: Vec<(WorkspacePath, &'static Language)>) {
        let (disk, cache) = (&self.disk, self.cache.as_ref());
        let read: Vec<_> = batch
            .into_par_iter()
            .with_max_len(4)
            .map(|(path, language)| (read_source(disk, &path, language, cache), path))
            .collect();
        Arc::make_mut(&mut self.disk.sources)
            .extend(read.into_iter().map(|(source, path)| (path, source)));
    }

    fn read_catalogue(&mut self, touched: &FxHashSet<PathBuf>, files_changed: bool) {
        let disk = &mut self.disk;
        let last_good = disk.built.as_ref().map(|built| built.path.clone());
        let Some(path) = disk.discovery.chosen.clone().or(last_good) else { return };
        let (name, stamp) = (disk.display(&path), Stamp::of(&path));
        let is_known =
            self.attempt.as_ref().is_some_and(|tried| (&tried.0, tried.1) == (&path, stamp))
                && !touched.contains(&path);
        let mut fresh = None;
        if !is_known {
            let loaded = needs_json::read(&path, &name);
            self.attempt = Some((
                path.clone(),
                stamp,
                loaded.as_ref().err().map(|error| format!("{error:#}")),
            ));
            fresh = loaded.ok();
        }
        let layer = |catalogue| Arc::new(Layer::new(catalogue, &disk.root, &disk.listing));
        if let Some(loaded) = fresh {
            disk.built = Some(Built {
                path,
                name: name.clone(),
                fields: Arc::new(loaded.fields),
                layer: layer(Arc::new(loaded.catalogue)),
            });
        } else if let Some(built) = disk.built.as_mut().filter(|_| files_changed) {
            built.layer = layer(built.layer.catalogue.clone());
        }
        match self.attempt.as_ref().and_then(|tried| tried.2.as_ref()) {
            Some(_) if stamp.is_none() => {
                let cure = if disk.discovery.stated {
                    "build the docs, or correct the path"
                } else {
                    "build the docs again"
                };
                disk.problems.push(Problem::MissingCatalogue(format!(
                    "{name} does not exist\nhelp: {cure}"
                )));
            }
            Some(error) => disk
                .problems
                .push(Problem::BrokenCatalogue(format!("{error}\nhelp: build the docs again"))),
            None => {}
        }
    }
}

fn read_source(
    disk: &Disk,
    path: &WorkspacePath,
    language: &'static Language,
    cache: Option<&Cache>,
) -> Source {
    let stamp = Stamp::of(&path.absolute(&disk.root));
    let text = disk.read(path);
    // Only these extensions are also those of a binary format, MPEG's.
    let is_video = matches!(path.extension(), "ts" | "mts" | "MTS" | "TS")
        && text.as_ref().is_err_and(|error| error.kind() == ErrorKind::InvalidData);
    let key = cache.and(text.as_ref().ok()).map_or(0, |text| cache::key(path, text));
    let analyse = |text: String| match cache.and_then(|cache| cache.get(key)) {
        Some(facts) => Ok(facts),
        None => language.analyse(path, &text, &disk.config, &mut Reparser::default()),
    };
    let facts = text.map_err(|error| error.to_string()).and_then(analyse).map(Arc::new);
    let says_generated = facts.as_ref().is_ok_and(|facts| facts.generated);
    let role = if is_video {
        Role::Unchecked("it is a binary file")
    } else {
        Role::of(path, language, says_generated, &disk.config, &disk.listing)
    };
    Source { facts, role, key, stamp }
}
