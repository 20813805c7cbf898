//! Searching the requirements for a few words, without loading them.

use std::sync::Arc;

use aho_corasick::AhoCorasick;
use rayon::prelude::*;

use super::Disk;
use super::citations::Layer;
use super::disk::Built;
use crate::catalogue::needs_json;
use crate::config::Markup;

impl Disk {
    /// With only those needs of its needs.json that hold one of `words`.
    pub fn with_needs_mentioning(&self, words: &[&str]) -> Option<Self> {
        let path = self.discovery.chosen.clone().filter(|_| !words.is_empty())?;
        let found = needs_json::mentioning(&path, &AhoCorasick::new(words).ok()?)?;
        let layer = Arc::new(Layer::new(Arc::new(found.catalogue), &self.root, &self.listing));
        let built = Built { name: self.display(&path), path, fields: Arc::default(), layer };
        Some(Self { built: Some(built), ..self.clone() })
    }

    /// Whether it counts or not.
    pub fn any_document_mentions(&self, words: &[String]) -> bool {
        let Ok(words) = AhoCorasick::new(words) else { return true };
        let pages = self
            .listing
            .files
            .par_iter()
            .filter(|path| Markup::of_extension(path.extension()).is_some());
        words.patterns_len() > 0
            && pages.any(|path| self.read(path).is_ok_and(|text| words.is_match(&text)))
    }
}
