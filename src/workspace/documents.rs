//! Reads the requirement documents, and says which of them count.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::citations::Layer;
use super::disk::{Page, Stamp};
use super::{Disk, scope};
use crate::catalogue::{Catalogue, Document, OpenSpecFile, Requirement};
use crate::config::Markup;
use crate::sphinx::{self, SphinxProject};
use crate::text::{Text, WorkspacePath};

impl Disk {
    pub(super) fn read_documents(
        &mut self,
        is_current: &(dyn Fn(&WorkspacePath, Option<Stamp>) -> bool + Sync),
        files_changed: bool,
    ) {
        let disk = &*self;
        let read = |path: &WorkspacePath| {
            let markup = Markup::of_extension(path.extension())?;
            let page = match disk.documents.get(path).filter(|page| is_current(path, page.stamp)) {
                Some(page) => page.clone(),
                None => {
                    let absolute = path.absolute(&disk.root);
                    let stamp = Stamp::of(&absolute);
                    let document =
                        disk.read(path).map_err(|error| error.to_string()).and_then(|text| {
                            crate::guard::caught(|| {
                                Ok(disk.parse_document(path, Arc::new(Text::new(text)), markup))
                            })
                        });
                    Page { document: document.map(Arc::new), counts: false, stamp }
                }
            };
            Some((path.clone(), Page { counts: disk.builds(path), ..page }))
        };
        let is_wanted = |path: &&WorkspacePath| {
            scope::why_left_out(path, &disk.config, &disk.listing).is_none()
        };
        let mut pages: BTreeMap<_, _> =
            disk.listing.files.par_iter().filter(is_wanted).filter_map(read).collect();

        let includes = |page: &Page| {
            page.document.iter().flat_map(|document| document.includes.clone()).collect::<Vec<_>>()
        };
        let mut included: Vec<_> =
            pages.values().filter(|page| page.counts).flat_map(includes).collect();
        while let Some(path) = included.pop() {
            if let Some(page) = pages.get_mut(&path).filter(|page| !page.counts) {
                page.counts = true;
                included.extend(includes(page));
            }
        }
        let layer = |old: &Arc<Layer>, is_wanted: fn(&Requirement) -> bool| {
            let needs = |pages: &BTreeMap<WorkspacePath, Page>| -> Vec<_> {
                let documents =
                    pages.values().filter(|page| page.counts).flat_map(|page| &page.document);
                documents
                    .flat_map(|document| &document.needs)
                    .filter(|need| is_wanted(need))
                    .cloned()
                    .collect()
            };
            let (before, now) = (needs(&disk.documents), needs(&pages));
            let is_same = before.len() == now.len()
                && before.iter().zip(&now).all(|(before, now)| Arc::ptr_eq(before, now));
            let catalogue =
                if is_same { old.catalogue.clone() } else { Arc::new(Catalogue::new(now)) };
            if is_same && !files_changed {
                old.clone()
            } else {
                Arc::new(Layer::new(catalogue, &disk.root, &disk.listing))
            }
        };
        (self.written, self.specs) = (
            layer(&disk.written, |need| need.spec.is_none()),
            layer(&disk.specs, Requirement::is_current_spec),
        );
        self.documents = Arc::new(pages);
    }

    pub(super) fn parse_document(
        &self,
        path: &WorkspacePath,
        text: Arc<Text>,
        markup: Markup,
    ) -> Document {
        let markdown = &self.config.markdown;
        if markdown.is_spec(path) && OpenSpecFile::of(path).is_none() {
            return crate::catalogue::markdown::parse(
                path,
                text,
                markdown.id_pattern.as_ref().map(|pattern| &pattern.0),
            );
        }
        Document::parse(path, text, markup, sphinx::project_of(&self.sphinx, path))
    }

    /// Whether a document is a spec or a page of the docs. Without a Sphinx project, any can be.
    pub fn builds(&self, path: &WorkspacePath) -> bool {
        if let Some(file) = OpenSpecFile::of(path) {
            return self
                .listing
                .openspec_bases
                .iter()
                .any(|base| **base == *file.base.trim_end_matches('/'));
        }
        if self.config.markdown.is_spec(path) {
            return true;
        }
        let in_project = |project: &SphinxProject| project.builds(path);
        if self.sphinx.is_empty() {
            !path.in_test_folder()
        } else {
            sphinx::project_of(&self.sphinx, path).is_some_and(in_project)
        }
    }
}
