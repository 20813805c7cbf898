//! The two states of the catalogue: as it was built, and as it is written now.

use std::sync::Arc;

use super::Snapshot;
use super::citations::{Cited, Layer};
use crate::catalogue::{Place, Requirement};
use crate::text::{TextRange, WorkspacePath};

/// One state of the catalogue.
#[derive(Clone, Copy)]
pub struct Requirements<'a> {
    snapshot: &'a Snapshot,
    /// A need in the first is hidden if its document is open; the second has those documents.
    layers: [Option<&'a Layer>; 2],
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
        let [closed, open] =
            self.layers.map(|layer| layer.map_or(0, |layer| layer.catalogue.all().len()));
        let pages = self
            .snapshot
            .open
            .keys()
            .filter_map(|path| self.snapshot.disk.documents.get(path))
            .filter(|page| page.counts && self.layers[1].is_some());
        closed + open
            - pages
                .flat_map(|page| &page.document)
                .map(|document| document.needs.len())
                .sum::<usize>()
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
        let exact = |id: &str| self.select(|layer| layer.catalogue.with_id(id)).next();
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
        let [closed, open] = self.layers.map(|layer| layer.map(&pick).into_iter().flatten());
        closed
            .filter(|need| {
                need.written().is_none_or(|written| !self.snapshot.is_open(&written.path))
            })
            .chain(open)
    }
}

impl Snapshot {
    pub fn built(&self) -> Option<Requirements<'_>> {
        let layer = &*self.disk.built.as_ref()?.layer;
        Some(Requirements { snapshot: self, layers: [Some(layer), None] })
    }

    pub fn written(&self) -> Requirements<'_> {
        Requirements { snapshot: self, layers: [Some(&self.disk.written), Some(&self.open_needs)] }
    }

    /// What verdicts go by: the build, and the documents where there is none.
    pub fn official(&self) -> Requirements<'_> {
        self.built().unwrap_or_else(|| self.written())
    }

    pub fn has_catalogue(&self) -> bool {
        self.built().is_some() || self.written().all().next().is_some()
    }

    /// The latest that is known of a requirement: as written, unless only the build has it or
    /// the build changes it.
    pub fn current(&self, id: &str) -> Option<&Arc<Requirement>> {
        let built = self.built().and_then(|built| built.get(id));
        built.filter(|need| need.is_modified).or_else(|| self.written().get(id)).or(built)
    }

    /// Every requirement once: those in the documents, then those that only the build has.
    pub fn all_requirements(&self) -> impl Iterator<Item = &Arc<Requirement>> {
        let built = self.built().into_iter().flat_map(Requirements::all);
        self.written().all().chain(built.filter(|need| self.written().get(&need.id).is_none()))
    }

    /// What `select` picks from either state, in its current form, once each and sorted by ID.
    pub fn in_either<'a, I>(
        &'a self,
        select: impl Fn(Requirements<'a>) -> I,
    ) -> Vec<&'a Arc<Requirement>>
    where
        I: Iterator<Item = &'a Arc<Requirement>>,
    {
        let mut found: Vec<_> =
            select(self.written()).chain(self.built().into_iter().flat_map(&select)).collect();
        found.sort_by(|a, b| a.id.cmp(&b.id));
        found.dedup_by(|a, b| a.id == b.id);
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
