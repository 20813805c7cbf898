//! `api`: the public symbols.

use anyhow::{Result, bail};
use serde::Serialize;

use super::{Answer, is_among};
use crate::problem::Problem;
use crate::text::WorkspacePath;
use crate::workspace::{LineNumbers, Snapshot};

#[derive(Serialize)]
pub struct Row {
    pub name: String,
    pub kind: &'static str,
    pub path: WorkspacePath,
    pub line: usize,
}

pub fn run(snapshot: &Snapshot, paths: &[WorkspacePath]) -> Result<Answer<Vec<Row>>> {
    if snapshot.code_files().next().is_none() {
        bail!(snapshot.no_source("source file"));
    }
    let lines = LineNumbers::new(snapshot);
    let symbols =
        crate::api::symbols(snapshot).into_iter().filter(|symbol| is_among(paths, &symbol.path));
    let data: Vec<_> = symbols
        .map(|it| Row {
            line: lines.of(&it.path, it.range),
            name: it.name,
            kind: it.kind,
            path: it.path,
        })
        .collect();
    let mut notes = super::unreadable_notes(snapshot);
    notes.extend(super::status::misparsed(snapshot));
    if data.is_empty() {
        let help =
            "for TypeScript and JavaScript, set `entry_points` under `[api]` in reqlens.toml";
        notes.push(Problem::new("found no public symbol", help).to_string());
    }
    Ok(Answer { data, notes })
}
