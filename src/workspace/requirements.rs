//! The parts of the catalogue: Sphinx needs as they were built and as they are written now, and specs.

use std::sync::Arc;

use super::Snapshot;
use super::citations::{Cited, Layer};
use crate::catalogue::{Catalogue, Place, Requirement};
use crate::text::{TextRange, WorkspacePath};

/// One state of the catalogue.
#[derive(Clone, Copy)]
pub struct Requirements<'a> {
    snapshot: &'a Snapshot,
    /// What a layer from the disk has from an open document is hidden.
    on_disk: [Option<&'a Layer>; 2],
    open: [Option<&'a Layer>; 2],
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub path: WorkspacePath,
    pub range: TextRange,
}

impl<'a> Requirements<'a> {
    pub fn all(self) -> impl Iterator<Item = &'a Arc<Requirement>> {
        self.select(|layer| layer.catalogue.all())
    }

    pub fn count(self) -> usize {
        // Without open documents nothing is hidden, and nothing has to be looked at.
        let has_open_page =
            || self.snapshot.open.keys().any(|path| self.snapshot.document(path).is_some());
        if has_open_page() {
            return self.all().count();
        }
        self.on_disk.iter().flatten().map(|layer| layer.catalogue.all().len()).sum()
    }

    pub fn with_id(self, id: &str) -> impl Iterator<Item = &'a Arc<Requirement>> {
        self.select(move |layer| layer.catalogue.with_id(id))
    }

    pub fn starting_with(self, prefix: &str) -> impl Iterator<Item = &'a Arc<Requirement>> {
        self.select(move |layer| layer.catalogue.starting_with(prefix))
    }

    /// Those whose ID or title holds `query`, which is in lower case.
    pub fn search(self, query: &str) -> impl Iterator<Item = &'a Arc<Requirement>> {
        self.select(move |layer| layer.catalogue.search(query))
    }

    /// The one whose ID a mistyped one was most likely meant to be.
    pub fn nearest_id(self, typed: &str) -> Option<&'a str> {
        crate::text::nearest(
            typed,
            self.select(|layer| layer.catalogue.nearest_id(typed)).map(|need| &*need.id),
        )
    }

    /// The requirement with this ID, or the one that has it as `ID.part`.
    pub fn get(self, id: &str) -> Option<&'a Arc<Requirement>> {
        let exact = |id: &str| self.with_id(id).next();
        exact(id).or_else(|| {
            let (whole, part) = id.rsplit_once('.')?;
            exact(whole).filter(|need| need.parts.iter().any(|known| &**known == part))
        })
    }

    /// Those that name the class, whether they cover or not.
    pub fn naming(self, class: &str) -> impl Iterator<Item = &'a Arc<Requirement>> {
        self.select(move |layer| layer.catalogue.naming(class))
    }

    /// Those that cite the file, whether they cover or not.
    pub fn citing(self, path: &str) -> impl Iterator<Item = &'a Arc<Requirement>> {
        self.select(move |layer| layer.citing(path))
    }

    fn select<I>(self, pick: impl Fn(&'a Layer) -> I) -> impl Iterator<Item = &'a Arc<Requirement>>
    where
        I: IntoIterator<Item = &'a Arc<Requirement>>,
    {
        let [on_disk, open] = [self.on_disk, self.open]
            .map(|layers| layers.map(|layer| layer.map(&pick)).into_iter().flatten().flatten());
        on_disk
            .filter(|need| {
                need.written().is_none_or(|written| !self.snapshot.is_open(&written.path))
            })
            .chain(open)
    }
}

impl Snapshot {
    pub fn built(&self) -> Option<Requirements<'_>> {
        let layer = &*self.disk.built.as_ref()?.layer;
        Some(Requirements { snapshot: self, on_disk: [Some(layer), None], open: [None, None] })
    }

    /// The Sphinx needs in the documents.
    pub fn written(&self) -> Requirements<'_> {
        Requirements {
            snapshot: self,
            on_disk: [Some(&self.disk.written), None],
            open: [Some(&self.open_needs), None],
        }
    }

    pub fn specs(&self) -> Requirements<'_> {
        Requirements {
            snapshot: self,
            on_disk: [None, Some(&self.disk.specs)],
            open: [None, Some(&self.open_specs)],
        }
    }

    /// The Sphinx needs that verdicts go by: the build, and the documents where there is none.
    pub fn needs(&self) -> Requirements<'_> {
        self.built().unwrap_or_else(|| self.written())
    }

    /// All that verdicts go by: those needs, and the specs.
    pub fn official(&self) -> Requirements<'_> {
        let (needs, specs) = (self.needs(), self.specs());
        Requirements {
            snapshot: self,
            on_disk: [needs.on_disk[0], specs.on_disk[1]],
            open: [needs.open[0], specs.open[1]],
        }
    }

    pub fn has_catalogue(&self) -> bool {
        self.disk.has_catalogue() || self.official().all().next().is_some()
    }

    /// The catalogues that suggestions draw on. Open documents count only while none is saved.
    pub fn catalogues(&self) -> impl Iterator<Item = &Catalogue> {
        let pairs = [(&self.disk.specs, &self.open_specs), (&self.disk.written, &self.open_needs)];
        let documents =
            pairs.map(|(saved, open)| if saved.catalogue.all().is_empty() { open } else { saved });
        let layers = documents.into_iter().chain(self.disk.built.iter().map(|built| &built.layer));
        layers.map(|layer| &*layer.catalogue).filter(|catalogue| !catalogue.all().is_empty())
    }

    /// The latest that is known of a Sphinx need: as written, unless only the build has it or
    /// the build changes it.
    pub fn current_need(&self, id: &str) -> Option<&Arc<Requirement>> {
        let built = self.built().and_then(|built| built.get(id));
        built.filter(|need| need.is_modified).or_else(|| self.written().get(id)).or(built)
    }

    /// That, or else a spec's requirement with this ID.
    pub fn current(&self, id: &str) -> Option<&Arc<Requirement>> {
        self.current_need(id).or_else(|| self.specs_with_id(id).first().copied())
    }

    /// What to write after `@spec` to name a requirement and no other.
    pub fn tag_for<'a>(&self, need: &'a Requirement) -> &'a str {
        let needs_path = |spec: &&crate::catalogue::Spec| {
            spec.is_openspec
                || self.specs_with_id(&need.id).len() > 1
                || self.current_need(&need.id).is_some()
        };
        need.spec.as_deref().filter(needs_path).map_or(&need.id, |spec| &spec.tag)
    }

    /// Every requirement once: those in the documents, those that only the build has, and the specs'.
    pub fn all_requirements(&self) -> impl Iterator<Item = &Arc<Requirement>> {
        let built = self.built().into_iter().flat_map(Requirements::all);
        let needs =
            self.written().all().chain(built.filter(|need| self.written().get(&need.id).is_none()));
        needs.chain(self.all_specs())
    }

    /// The specs' requirements, once each and sorted.
    pub fn all_specs(&self) -> Vec<&Arc<Requirement>> {
        self.once_each(self.specs().all().collect())
    }

    /// What `select` picks from any part, in its current form, once each and sorted.
    pub fn in_either<'a, I>(
        &'a self,
        select: impl Fn(Requirements<'a>) -> I,
    ) -> Vec<&'a Arc<Requirement>>
    where
        I: Iterator<Item = &'a Arc<Requirement>>,
    {
        self.once_each(
            [Some(self.written()), self.built(), Some(self.specs())]
                .into_iter()
                .flatten()
                .flat_map(select)
                .collect(),
        )
    }

    /// A change in flight can restate a requirement of the specs, and the build one of the documents.
    fn once_each<'a>(&self, mut found: Vec<&'a Arc<Requirement>>) -> Vec<&'a Arc<Requirement>> {
        let name = |need: &'a Requirement| (need.spec.as_ref().map(|spec| &spec.name), &need.id);
        let rank = |need: &Requirement| {
            need.spec.as_ref().map(|spec| (!need.covers(&self.config().needs), spec.stage))
        };
        found.sort_by_key(|need| (name(need), rank(need)));
        found.dedup_by_key(|need| name(need));
        found
    }

    /// Each path in a need's `source_doc` as it is written, with what it cites.
    pub fn cited_by<'a>(
        &'a self,
        need: &'a Requirement,
    ) -> impl Iterator<Item = (&'a str, &'a Cited)> {
        let layer = match need.written() {
            Some(written) if self.is_open(&written.path) => Some(&self.open_needs),
            Some(_) => Some(&self.disk.written),
            None => {
                self.disk.built.as_ref().map(|built| &built.layer).filter(|_| !need.is_external)
            }
        };
        need.source_doc.iter().flat_map(move |value| {
            layer
                .and_then(|layer| layer.cited_by(value))
                .into_iter()
                .flatten()
                .map(|(range, cited)| (range.of(value), cited))
        })
    }

    /// Where a requirement is written: at its directive, or else where the build says.
    pub fn location_of(&self, need: &Requirement) -> Option<Location> {
        let written = need
            .written()
            .or_else(|| self.written().get(&need.id).filter(|_| !need.is_external)?.written());
        if let Some(written) = written {
            return Some(Location { path: written.path.clone(), range: written.anchor });
        }
        let Place::Built { docname, doctype, line } = &need.place else { return None };
        let names = [&**doctype, ".rst", ".md"].map(|extension| format!("{docname}{extension}"));
        let usual = ["docs", "doc", "docs/source", ""]
            .into_iter()
            .filter_map(|name| WorkspacePath::default().join(name));
        let folders =
            self.disk.sphinx.iter().map(|project| project.source_dir.clone()).chain(usual);
        let path = folders
            .flat_map(|folder| names.clone().map(|name| folder.join(&name)))
            .flatten()
            .find(|path| self.disk.listing.has_file(path))?;
        let range = self.text(&path)?.line(line.saturating_sub(1) as usize).unwrap_or_default();
        Some(Location { path, range })
    }
}
