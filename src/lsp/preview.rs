//! The first diagnostics of a file, before a large needs.json is loaded.
//!
//! Only the needs that mention the file, its classes or its tags bear on it, and searching for those
//! is several times quicker than loading all. Wherever that does not settle the findings, there is
//! no preview. The usual findings follow in any case, and are published only if they differ.

use std::sync::{Arc, Mutex};

use super::convert::View;
use super::server::Server;
use crate::config::Mode;
use crate::rules::{self, Finding, UNCITED_FILE, UNCOVERED_RAISE};
use crate::text::{Text, WorkspacePath};
use crate::workspace::{Disk, OpenFiles, Snapshot};

/// A smaller one loads about as quickly as it is searched.
const LARGE_CATALOGUE_BYTES: u64 = 4 << 20;

/// The files that were opened before the project had been looked at, with their versions.
pub type Opened = Arc<Mutex<Vec<(WorkspacePath, Arc<Text>, i32)>>>;

pub struct Preview {
    snapshot: Snapshot,
    files: Vec<(WorkspacePath, i32, Vec<Finding>)>,
}

/// `disk` has its listing, and neither requirements nor sources.
pub fn of(disk: Disk, opened: &[(WorkspacePath, Arc<Text>, i32)]) -> Option<Preview> {
    let is_large = disk.discovery.chosen.as_ref()?.metadata().ok()?.len() > LARGE_CATALOGUE_BYTES;
    let is_plain = !disk.has_manifest && !disk.has_chain() && disk.config.mode == Mode::Full;
    (is_large && is_plain && disk.problems.is_empty()).then_some(())?;
    let mut open = OpenFiles::default();
    opened.iter().for_each(|(path, text, _)| open.set(path, text.clone()));
    let bare = open.snapshot(&Arc::new(disk));
    let searchable =
        opened.iter().filter_map(|(path, _, version)| Some((path, *version, words(&bare, path)?)));
    let searchable: Vec<_> = searchable.collect();
    let all: Vec<_> = searchable.iter().flat_map(|(.., words)| words.iter().copied()).collect();
    let snapshot = bare.on(bare.disk.with_needs_mentioning(&all)?);
    let mut files = Vec::new();
    for (path, version, _) in searchable {
        let findings = rules::check_file(&snapshot, path, rules::View::Editor);
        // A requirement in a document would change these, and any ID can be the one that was meant.
        let open_word = |finding: &Finding| match finding.rule {
            rule if rule == UNCITED_FILE => Some(path.file_name().to_owned()),
            rule => (rule == UNCOVERED_RAISE).then(|| finding.subject.clone()),
        };
        let open_words: Vec<_> = findings.iter().filter_map(open_word).collect();
        let tags_resolve =
            findings.iter().all(|finding| finding.rule != rules::UNKNOWN_REQUIREMENT);
        if tags_resolve && !snapshot.disk.any_document_mentions(&open_words) {
            files.push((path.clone(), version, findings));
        }
    }
    Some(Preview { snapshot, files })
}

/// What a need that bears on a source file has to hold, or `None` if that cannot be said.
fn words<'a>(snapshot: &'a Snapshot, path: &'a WorkspacePath) -> Option<Vec<&'a str>> {
    let facts = snapshot
        .facts(path)
        .filter(|it| it.suppressions.is_empty() && it.near_misses.is_empty())?;
    snapshot.unsettled_names(path).is_empty().then_some(())?;
    let classes = facts
        .raises
        .iter()
        .filter(|site| !site.origin.is_surely_builtin())
        .map(|site| &*site.class);
    let tags = facts.tags.iter().filter_map(|tag| tag.requirement());
    let mut words: Vec<_> = classes.chain(tags).chain([path.file_name()]).collect();
    words.sort_unstable();
    words.dedup();
    // JSON has other ways to write the other characters.
    let is_plain = |word: &&str| {
        word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
    };
    words.iter().all(is_plain).then_some(words)
}

impl Server {
    pub(super) fn publish_preview(&mut self, id: usize, Preview { snapshot, files }: Preview) {
        let Some(project) = self.projects.iter().find(|project| project.id == id) else { return };
        let (capabilities, root) = (self.capabilities, project.spelt_root.clone());
        let view = View {
            snapshot,
            capabilities,
            root,
            baseline: None,
            open: Default::default(),
            texts: Default::default(),
        };
        for (path, version, findings) in files {
            let home = Some((id, path));
            for (uri, document) in
                self.documents.iter_mut().filter(|(_, it)| it.home == home && it.version == version)
            {
                document.publish(
                    uri,
                    findings.iter().map(|finding| view.diagnostic(finding)).collect(),
                    &self.client,
                );
            }
        }
    }
}
