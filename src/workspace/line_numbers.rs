//! The lines of many places, with each file read once.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Snapshot;
use crate::text::{Text, TextRange, WorkspacePath};

pub struct LineNumbers<'a> {
    snapshot: &'a Snapshot,
    texts: FxHashMap<WorkspacePath, Option<Arc<Text>>>,
}

impl<'a> LineNumbers<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, texts: FxHashMap::default() }
    }

    /// From 1, which is also the line in a file that cannot be read.
    pub fn of(&mut self, path: &WorkspacePath, range: TextRange) -> usize {
        let text = self.texts.entry(path.clone()).or_insert_with(|| self.snapshot.text(path));
        text.as_ref().map_or(0, |text| text.line_of(range.start())) + 1
    }
}
