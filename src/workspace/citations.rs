//! Which files the `source_doc` fields of a catalogue cite.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Listing;
use crate::catalogue::{Catalogue, Requirement, source_doc};
use crate::text::{self, TextRange, WorkspacePath};

/// A catalogue, with its paths resolved against the files of the project.
#[derive(Debug, Default)]
pub struct Layer {
    pub catalogue: Arc<Catalogue>,
    by_file: FxHashMap<WorkspacePath, Vec<u32>>,
    by_value: FxHashMap<Box<str>, Vec<(TextRange, Cited)>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cited {
    File(WorkspacePath),
    /// It exists, but is a folder, a URL or outside the root.
    Elsewhere,
    /// With what it would be, for a file that is open and not saved yet.
    Missing(Option<WorkspacePath>),
    /// It is relative to a subfolder, and several have it.
    Ambiguous(Vec<WorkspacePath>),
}

impl Layer {
    pub fn new(catalogue: Arc<Catalogue>, root: &Path, listing: &Listing) -> Self {
        let mut resolver = Resolver { root, listing, by_name: None };
        let mut layer = Self::default();
        // An external need's paths are those of its own project.
        for (index, need) in (0..).zip(catalogue.all()).filter(|(_, need)| !need.is_external) {
            for value in &need.source_doc {
                if !layer.by_value.contains_key(value) {
                    layer.by_value.insert(value.clone(), resolver.resolve_all(value));
                }
                for (_, cited) in &layer.by_value[value] {
                    let (Cited::File(path) | Cited::Missing(Some(path))) = cited else { continue };
                    let citing = layer.by_file.entry(path.clone()).or_default();
                    if citing.last() != Some(&index) {
                        citing.push(index);
                    }
                }
            }
        }
        Self { catalogue, ..layer }
    }

    pub fn citing<'a>(
        &'a self,
        path: &str,
    ) -> impl Iterator<Item = &'a Arc<Requirement>> + use<'a> {
        self.by_file
            .get(path)
            .into_iter()
            .flatten()
            .map(|&index| &self.catalogue.all()[index as usize])
    }

    /// Each path in a `source_doc` value, with its range in that value.
    pub fn cited_by(&self, value: &str) -> Option<&[(TextRange, Cited)]> {
        self.by_value.get(value).map(Vec::as_slice)
    }
}

struct Resolver<'a> {
    root: &'a Path,
    listing: &'a Listing,
    by_name: Option<FxHashMap<&'a str, Vec<&'a WorkspacePath>>>,
}

impl Resolver<'_> {
    fn resolve_all(&mut self, value: &str) -> Vec<(TextRange, Cited)> {
        let paths =
            source_doc::paths(value, |path| !matches!(self.resolve(path), Cited::Missing(_)));
        paths
            .into_iter()
            .map(|path| (TextRange::within(value, without_symbol(path)), self.resolve(path)))
            .collect()
    }

    fn resolve(&mut self, written: &str) -> Cited {
        if written[without_symbol(written).len()..].contains([',', ' ']) {
            return Cited::Missing(None);
        }
        if written.split_once("://").is_some_and(|(scheme, rest)| {
            scheme.chars().all(char::is_alphabetic) && !rest.contains(' ')
        }) {
            return Cited::Elsewhere;
        }
        let written = without_symbol(written);
        let from_root = WorkspacePath::default().join(written);
        if let Some(path) = from_root.as_ref().filter(|path| self.listing.has_file(path)) {
            return Cited::File(path.clone());
        }
        let absolute = text::normalize(&self.root.join(written.replace('\\', "/")));
        if absolute.exists() {
            return super::resolve(self.root, &absolute)
                .filter(|_| absolute.is_file())
                .map_or(Cited::Elsewhere, Cited::File);
        }
        let tail = WorkspacePath::default()
            .join(written.trim_start_matches("../").trim_start_matches('/'));
        match tail.map(|tail| self.ending_with(&tail)).unwrap_or_default() {
            found if found.is_empty() => Cited::Missing(from_root),
            found if found.len() == 1 => Cited::File(found[0].clone()),
            found => Cited::Ambiguous(found),
        }
    }

    fn ending_with(&mut self, tail: &WorkspacePath) -> Vec<WorkspacePath> {
        let by_name = self.by_name.get_or_insert_with(|| {
            let mut by_name = FxHashMap::<_, Vec<_>>::default();
            self.listing
                .files
                .iter()
                .for_each(|file| by_name.entry(file.file_name()).or_default().push(file));
            by_name
        });
        let ends_so = |file: &WorkspacePath| {
            file.strip_suffix(&**tail)
                .is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
        };
        by_name
            .get(tail.file_name())
            .into_iter()
            .flatten()
            .copied()
            .filter(|file| ends_so(file))
            .cloned()
            .collect()
    }
}

/// `a.py` for `a.py::Client`, `a.py:12` and `a.py#L12`.
fn without_symbol(written: &str) -> &str {
    let cut = written.match_indices([':', '#']).map(|(at, _)| at).find(|&at| {
        written[..at]
            .rsplit_once('.')
            .is_some_and(|(_, extension)| extension.chars().all(char::is_alphanumeric))
            && !written[at..].contains('/')
    });
    &written[..cut.unwrap_or(written.len())]
}
