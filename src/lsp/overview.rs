//! `reqlens/status` and `reqlens/overview`, which the editor plugins show. docs/protocol.md
//! describes both; their names are an interface.

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types as lsp;

use super::convert::View;
use super::uri;
use crate::ide;
use crate::rules::{self, Finding, PENDING_NEED};
use crate::text::{WorkspacePath, counted};
use crate::workspace::{Disk, Location, Problem};

pub enum StatusNotification {}

impl lsp::Notification for StatusNotification {
    type Params = Value;
    const METHOD: lsp::LspNotificationMethod<'static> =
        lsp::LspNotificationMethod::Custom("reqlens/status");
    const MESSAGE_DIRECTION: lsp::MessageDirection = lsp::MessageDirection::ServerToClient;
}

#[derive(Serialize)]
pub struct FileStatus {
    root: lsp::Uri,
    #[serde(flatten)]
    coverage: ide::FileCoverage,
    pending: usize,
}

impl FileStatus {
    pub fn new(view: &View, path: &WorkspacePath, findings: &[Finding]) -> Self {
        let pending = findings.iter().filter(|finding| finding.rule == PENDING_NEED).count();
        Self {
            root: uri::from_path(&view.root),
            coverage: ide::file_coverage(&view.snapshot, path, findings),
            pending,
        }
    }
}

pub fn status<'a>(
    views: impl Iterator<Item = &'a View>,
    files: impl Iterator<Item = (&'a lsp::Uri, &'a FileStatus)> + Clone,
) -> Value {
    let has_pending = |view: &View| {
        files.clone().any(|(_, file)| file.pending > 0 && file.root == uri::from_path(&view.root))
    };
    let projects: Vec<Value> = views.map(|view| project(view, has_pending(view))).collect();
    json!({ "projects": projects, "files": files.map(|(uri, file)| (uri.0.clone(), json!(file))).collect::<Value>() })
}

pub fn overview(views: &[View], params: &Value) -> Result<Value> {
    let one = |view: &View| {
        let snapshot = &view.snapshot;
        let place = |location: &Location| {
            let lsp::Location { uri, range } = view.location(location);
            json!({ "uri": uri, "range": range, "path": location.path })
        };
        let mut findings = rules::check_all(snapshot, rules::View::Editor);
        super::older::fade(view.baseline.as_deref(), snapshot, &mut findings, true);
        let mut project =
            project(view, findings.iter().any(|finding| finding.rule == PENDING_NEED));
        let gap = |finding: &Finding| {
            let location = place(&Location { path: finding.path.clone(), range: finding.range });
            json!({ "rule": finding.rule.name(), "severity": finding.severity, "subject": finding.subject, "message": finding.message, "location": location })
        };
        project["gaps"] = findings.iter().map(gap).collect();
        let needs = snapshot
            .all_requirements()
            .filter(|need| !need.is_external && params["requirements"] != false);
        let need = |need: &std::sync::Arc<crate::catalogue::Requirement>| {
            let code: Vec<Value> = ide::code_of(snapshot, need).iter().map(place).collect();
            let location = snapshot.location_of(need).as_ref().map(place);
            json!({ "id": need.label(), "type": need.kind, "title": need.title, "status": need.status, "location": location, "code": code })
        };
        project["requirements"] = needs.map(need).collect();
        project
    };
    Ok(json!({ "projects": views.iter().map(one).collect::<Vec<_>>() }))
}

fn project(view: &View, has_pending: bool) -> Value {
    let (snapshot, disk) = (&view.snapshot, &view.snapshot.disk);
    let source = disk.built.as_ref().map_or("the documents", |built| &built.name);
    let count = snapshot.official().count();
    let loaded = format!("{} from {source}", counted(count, "requirement"));
    let chain = crate::surface::of(snapshot);
    let (state, message) = match disk.problems.first() {
        Some(Problem::MissingCatalogue(message)) => ("missing", message.clone()),
        Some(problem) => ("broken", problem.message().to_owned()),
        None if let Some(fault) = chain.as_ref().and_then(|chain| chain.fault.as_ref()) => {
            ("broken", fault.message())
        }
        None if !snapshot.has_catalogue() && disk.has_chain() => {
            ("loaded", "checking surface coverage".to_owned())
        }
        None if !snapshot.has_catalogue() && snapshot.has_work() => {
            ("loaded", format!("checking the public API against {}", crate::workspace::MANIFEST))
        }
        None if !snapshot.has_catalogue() => {
            ("missing", format!("found no requirements\n{}", Disk::NO_CATALOGUE_ADVICE))
        }
        None if has_pending || disk.lacks_written_needs => {
            ("stale", format!("{loaded}; the documents have changed since, so rebuild the docs"))
        }
        None => ("loaded", loaded),
    };
    let is_quiet = !snapshot.has_work() && disk.problems.is_empty();
    json!({
        "root": uri::from_path(&view.root),
        "state": state,
        "message": message,
        "requirementCount": count,
        "indexing": !disk.is_complete() && snapshot.has_work(),
        "quiet": is_quiet,
    })
}
