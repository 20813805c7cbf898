//! Between the engine's offsets and paths and the protocol's positions and URIs.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tower_lsp_server::gen_lsp_types as lsp;

use super::capabilities::Capabilities;
use super::uri;
use crate::config::Severity;
use crate::files::{self, Change};
use crate::history::Baseline;
use crate::rules::{Finding, Help};
use crate::text::{Columns, LineColumn, Location, Text, TextRange, WorkspacePath};
use crate::workspace::Snapshot;

/// A snapshot of one project, with how the client names its files.
pub struct View {
    pub snapshot: Snapshot,
    pub capabilities: Capabilities,
    /// The root as the client spells it, which can be through a link.
    pub root: PathBuf,
    /// Set in `additions` mode.
    pub baseline: Option<Arc<Baseline>>,
    /// The URI and the version of each open file.
    pub open: BTreeMap<WorkspacePath, (lsp::Uri, i32)>,
    /// Closed files are read once in a request.
    pub texts: RefCell<FxHashMap<WorkspacePath, Option<Arc<Text>>>>,
}

impl View {
    pub fn uri(&self, path: &WorkspacePath) -> lsp::Uri {
        self.open
            .get(path)
            .map_or_else(|| uri::from_path(&path.absolute(&self.root)), |(uri, _)| uri.clone())
    }

    pub fn path(&self, uri: &lsp::Uri) -> Option<WorkspacePath> {
        files::resolve(self.snapshot.root(), &uri::to_path(uri)?)
    }

    pub fn offset(&self, path: &WorkspacePath, position: lsp::Position) -> usize {
        self.text(path)
            .map_or(0, |text| text.offset(line_column(position), self.capabilities.columns))
    }

    pub fn text_range(&self, path: &WorkspacePath, range: lsp::Range) -> TextRange {
        TextRange::new(self.offset(path, range.start), self.offset(path, range.end))
    }

    pub fn range(&self, path: &WorkspacePath, range: TextRange) -> lsp::Range {
        let text = (range.end() > 0).then(|| self.text(path)).flatten();
        text.map(|text| range_in(&text, range, self.capabilities.columns)).unwrap_or_default()
    }

    pub fn location(&self, location: &Location) -> lsp::Location {
        lsp::Location {
            uri: self.uri(&location.path),
            range: self.range(&location.path, location.range),
        }
    }

    pub fn locations(&self, locations: &[Location]) -> Vec<lsp::Location> {
        locations.iter().map(|location| self.location(location)).collect()
    }

    pub fn diagnostic(&self, finding: &Finding) -> lsp::Diagnostic {
        let severity = match finding.severity {
            Severity::Error => lsp::DiagnosticSeverity::Error,
            Severity::Warning => lsp::DiagnosticSeverity::Warning,
            Severity::Info => lsp::DiagnosticSeverity::Information,
            Severity::Hint | Severity::Off => lsp::DiagnosticSeverity::Hint,
        };
        let message = match &finding.help {
            Help::Text(help) => format!("{}\nhelp: {help}", finding.message),
            // The quick fix, or the message itself, says the rest.
            Help::Draft | Help::Build { .. } => finding.message.clone(),
        };
        lsp::Diagnostic {
            range: self.range(&finding.path, finding.range),
            severity: Some(severity),
            code: Some(finding.rule.name().to_owned().into()),
            source: Some("reqlens".into()),
            message: message.into(),
            ..Default::default()
        }
    }

    /// Leaves out a new file if the client cannot create one.
    pub fn workspace_edit<'a>(
        &self,
        changes: impl IntoIterator<Item = (&'a View, &'a Change)>,
    ) -> lsp::WorkspaceEdit {
        let Capabilities { creates_files, versioned_edits, columns, .. } = self.capabilities;
        let files = changes.into_iter().flat_map(|(view, change)| {
            change.files.iter().map(move |(path, file)| (view, path, file))
        });
        let files = files.filter(|(.., file)| creates_files || file.before.is_some()).map(
            |(view, path, file)| {
                let range = |range| {
                    file.before
                        .as_ref()
                        .map(|text| range_in(text, range, columns))
                        .unwrap_or_default()
                };
                let edits: Vec<_> = file
                    .edits
                    .iter()
                    .map(|edit| lsp::TextEdit {
                        range: range(edit.range),
                        new_text: edit.text.clone(),
                    })
                    .collect();
                (view, path, file.before.is_none(), edits)
            },
        );
        if !versioned_edits && !creates_files {
            return lsp::WorkspaceEdit {
                changes: Some(
                    files.map(|(view, path, _, edits)| (view.uri(path), edits)).collect(),
                ),
                ..Default::default()
            };
        }
        let mut steps = Vec::new();
        for (view, path, is_new, edits) in files {
            let uri = view.uri(path);
            // Without options: with `ignoreIfExists` Neovim creates nothing. It truncates a file
            // that exists, so this is sent only for one that is neither on disk nor open.
            if is_new {
                steps.push(
                    lsp::CreateFile { uri: uri.clone(), options: None, annotation_id: None }.into(),
                );
            }
            let text_document = lsp::OptionalVersionedTextDocumentIdentifier {
                version: view.open.get(path).map(|&(_, version)| version),
                text_document_identifier: lsp::TextDocumentIdentifier { uri },
            };
            steps.push(
                lsp::TextDocumentEdit {
                    text_document,
                    edits: edits.into_iter().map(Into::into).collect(),
                }
                .into(),
            );
        }
        lsp::WorkspaceEdit { document_changes: Some(steps), ..Default::default() }
    }

    fn text(&self, path: &WorkspacePath) -> Option<Arc<Text>> {
        self.texts
            .borrow_mut()
            .entry(path.clone())
            .or_insert_with(|| self.snapshot.text(path))
            .clone()
    }
}

pub fn line_column(position: lsp::Position) -> LineColumn {
    LineColumn { line: position.line as usize, column: position.character as usize }
}

pub fn range_in(text: &Text, range: TextRange, columns: Columns) -> lsp::Range {
    let position = |offset| {
        let LineColumn { line, column } = text.position(offset, columns);
        lsp::Position { line: line as u32, character: column as u32 }
    };
    lsp::Range { start: position(range.start()), end: position(range.end()) }
}
