//! The project as it was at another commit: today's disk with the changed files put back.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::citations::Layer;
use super::{Disk, Loader};
use crate::catalogue::needs_json::NeedsJson;
use crate::text::{self, Text, WorkspacePath};

/// Each changed file's text as it was; `None` if it did not exist.
pub type PastFiles = Arc<BTreeMap<WorkspacePath, Option<Arc<Text>>>>;

/// Where the past's Sphinx needs come from.
pub enum Then {
    Built(Box<NeedsJson>),
    Documents,
}

impl Disk {
    /// Settings and the build stay as they are. With `had_catalogue`, a past without any requirement
    /// has every gap, and not none.
    pub fn as_it_was(&self, files: PastFiles, had_catalogue: bool) -> Self {
        let listing = Arc::new(self.listing.as_it_was(&files));
        Loader::read_past(Self {
            listing,
            past: files,
            assumes_catalogue: had_catalogue,
            ..self.clone()
        })
    }

    /// Has the documents read again, after a change of settings.
    pub fn forget_documents(&mut self) {
        Arc::make_mut(&mut self.documents).values_mut().for_each(|page| page.stamp = None);
    }

    pub fn set_sdk_ignore(&mut self, patterns: &str) {
        self.sdk_ignore = super::listing::ignoring(&self.root, patterns);
    }

    pub fn with_catalogue(mut self, then: Then) -> Self {
        match (then, &mut self.built) {
            (Then::Built(loaded), Some(built)) => {
                built.layer =
                    Arc::new(Layer::new(Arc::new(loaded.catalogue), &self.root, &self.listing))
            }
            _ => self.built = None,
        }
        self
    }

    pub fn written_is_empty(&self) -> bool {
        self.written.catalogue.all().is_empty()
    }

    /// A file's text, from the past if this is it.
    pub(super) fn read(&self, path: &WorkspacePath) -> std::io::Result<String> {
        match self.past.get(path) {
            Some(Some(text)) => Ok(text.to_string()),
            Some(None) => Err(std::io::ErrorKind::NotFound.into()),
            None => text::read(&path.absolute(&self.root)),
        }
    }
}
