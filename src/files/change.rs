//! Edits to several files that belong together.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Files;
use crate::problem::Problem;
use crate::text::{Text, TextEdit, WorkspacePath};

#[derive(Default)]
pub struct Change {
    pub files: BTreeMap<WorkspacePath, FileChange>,
}

pub struct FileChange {
    /// The text that the edits refer to. `None` if the file has to be created.
    pub before: Option<Arc<Text>>,
    /// Sorted, and without overlaps.
    pub edits: Vec<TextEdit>,
}

impl Change {
    pub fn one(path: &WorkspacePath, before: &Arc<Text>, edit: TextEdit) -> Self {
        let mut change = Self::default();
        change.push(path, Some(before), edit);
        change
    }

    /// Insertions at one offset are joined in the order in which they come.
    pub fn push(&mut self, path: &WorkspacePath, before: Option<&Arc<Text>>, edit: TextEdit) {
        let file = self
            .files
            .entry(path.clone())
            .or_insert_with(|| FileChange { before: before.cloned(), edits: Vec::new() });
        match file.edits.binary_search_by_key(&edit.range, |known| known.range) {
            Ok(same) if edit.range.is_empty() => file.edits[same].text += &edit.text,
            Ok(_) => {}
            Err(at) => file.edits.insert(at, edit),
        }
    }

    /// Fails if a closed file no longer holds the text that its edits were computed from.
    pub fn check_against(&self, files: &Files) -> Result<(), Problem> {
        for (path, file) in &self.files {
            let is_current = match &file.before {
                Some(before) => files.text(path).is_ok_and(|now| **now == ***before),
                None => !files.exists(path),
            };
            if !is_current {
                return Err(Problem::new(format!("{path} has just changed on disk"), "try again"));
            }
        }
        Ok(())
    }

    /// Each file with its text before and after.
    pub fn texts(&self) -> impl Iterator<Item = (&WorkspacePath, Option<&str>, String)> {
        self.files
            .iter()
            .map(|(path, file)| (path, file.before.as_deref().map(|text| &**text), file.after()))
    }
}

impl FileChange {
    pub fn after(&self) -> String {
        TextEdit::apply_all(&self.edits, self.before.as_ref().map_or("", |text| text))
    }
}
