//! The files that are open in the editor.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::snapshot::OpenFile;
use super::{Disk, Role, Snapshot, Source, scope};
use crate::formats::Edition;
use crate::syntax::{Family, FileFacts, Reparser};
use crate::text::{Text, WorkspacePath};

/// Owns the open files of a project, and analyses each again only when it has to.
#[derive(Default)]
pub struct OpenFiles {
    texts: BTreeMap<WorkspacePath, Arc<Text>>,
    parsers: FxHashMap<WorkspacePath, Reparser>,
    last: Option<Snapshot>,
}

impl OpenFiles {
    pub fn set(&mut self, path: &WorkspacePath, text: Arc<Text>) {
        self.texts.insert(path.clone(), text);
    }

    pub fn close(&mut self, path: &WorkspacePath) {
        self.texts.remove(path);
        self.parsers.remove(path);
    }

    /// In the editor the documents win over their build.
    pub fn snapshot(&mut self, disk: &Arc<Disk>) -> Snapshot {
        let last = self.last.take().filter(|last| Arc::ptr_eq(&last.disk, disk));
        let mut open = BTreeMap::new();
        for (path, text) in &self.texts {
            let known = last
                .as_ref()
                .and_then(|last| last.open.get(path))
                .filter(|it| Arc::ptr_eq(&it.text, text));
            let analyse = || {
                let parser = self.parsers.entry(path.clone()).or_default();
                OpenFile { text: text.clone(), source: source(disk, path, text, parser) }
            };
            open.insert(path.clone(), known.cloned().unwrap_or_else(analyse));
        }
        self.last.insert(Snapshot::new(disk.clone(), open, Edition::Written, last.as_ref())).clone()
    }
}

fn source(disk: &Disk, path: &WorkspacePath, text: &Text, parser: &mut Reparser) -> Option<Source> {
    if !disk.files.listing().admits(path) {
        return None;
    }
    let language = scope::language_of(disk, path)?;
    let facts = language.analyse(path, text, &disk.config, parser);
    let tree = if language.family == Family::Script { parser.tree().cloned() } else { None };
    let facts = facts.map(|facts| Arc::new(FileFacts { tree, ..facts }));
    let role = Role::of(disk, path, language, facts.as_deref().ok());
    Some(Source { facts, role, language, stamp: None, key: 0 })
}
