//! The lines of many places, with each file read once.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::Snapshot;
use crate::text::{Text, TextRange, WorkspacePath};

pub struct LineNumbers<'a> {
    snapshot: &'a Snapshot,
    texts: Mutex<FxHashMap<WorkspacePath, Option<Arc<Text>>>>,
}

impl<'a> LineNumbers<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, texts: Mutex::default() }
    }

    /// From 1, which is also the line in a file that cannot be read.
    pub fn of(&self, path: &WorkspacePath, range: TextRange) -> usize {
        if range.start() == 0 {
            return 1;
        }
        self.text(path).map_or(0, |text| text.line_of(range.start())) + 1
    }

    pub fn text(&self, path: &WorkspacePath) -> Option<Arc<Text>> {
        let texts = || self.texts.lock().unwrap_or_else(PoisonError::into_inner);
        let known = texts().get(path).cloned();
        known.unwrap_or_else(|| {
            let text = self.snapshot.text(path);
            texts().insert(path.clone(), text.clone());
            text
        })
    }
}
