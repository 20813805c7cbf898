//! Bucket 1 as tags in the code.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};

use super::{Matched, Scan};
use crate::draft::Change;
use crate::text::{TextEdit, WorkspacePath};
use crate::workspace::Snapshot;

pub fn ghost_name(scan: &Scan) -> String {
    format!("retrofit-{}-annotate-{}", &scan.generated_at[..10], crate::catalogue::slug(&scan.app))
}

/// Tags each of `matches` with its requirement, or with a task of the ghost change of this name.
pub fn annotate(snapshot: &Snapshot, matches: &[&Matched], ghost: Option<&str>) -> Result<Change> {
    let mut change = Change::default();
    let keys: BTreeSet<(&str, &str)> =
        matches.iter().map(|entry| (&*entry.capability, &*entry.req_id)).collect();
    let find = |&(capability, id): &(&str, &str)| {
        let in_capability = snapshot
            .specs_with_id(id)
            .into_iter()
            .find(|need| need.spec.as_ref().is_some_and(|spec| &*spec.name == capability));
        in_capability.with_context(|| format!("there is no requirement {capability}#{id}"))
    };
    let needs = keys.iter().map(find).collect::<Result<Vec<_>>>()?;
    let mut targets: Vec<String> =
        needs.iter().map(|need| snapshot.tag_for(need).to_owned()).collect();
    if let Some(name) = ghost.filter(|_| !needs.is_empty()) {
        // A second change on the same day gets a folder of its own.
        let folders = (1..).filter_map(|number| {
            WorkspacePath::default().join(&format!(
                "openspec/changes/{name}{}",
                if number == 1 { String::new() } else { format!("-{number}") }
            ))
        });
        let folder =
            folders.into_iter().find(|folder| !snapshot.exists(folder)).unwrap_or_default();
        let task = |(index, need): (usize, &&std::sync::Arc<crate::catalogue::Requirement>)| {
            // Whatever the title holds, the task names this requirement alone.
            let anchor = need
                .spec
                .as_ref()
                .and_then(|spec| spec.tag.split_once('#'))
                .filter(|_| need.id.contains('/'))
                .map(|(_, anchor)| anchor);
            format!(
                "- [x] task-{}: {}#{} (retroactive annotation)\n",
                index + 1,
                need.spec.as_ref().map_or("", |spec| &spec.name),
                anchor.unwrap_or(&need.id)
            )
        };
        let tasks: String = needs.iter().enumerate().map(task).collect();
        let proposal = "## Why\n\nExisting code implements these requirements and did not say so.\n\n## What Changes\n\nOnly comments: each method gets a `@spec` tag.\n";
        for (file, content) in
            [("proposal.md", proposal.to_owned()), ("tasks.md", format!("# Tasks\n\n{tasks}"))]
        {
            change.push(&folder.join(file).unwrap_or_default(), None, TextEdit::insert(0, content));
        }
        targets =
            (1..=needs.len()).map(|number| format!("{folder}/tasks.md#task-{number}")).collect();
    }
    let targets: BTreeMap<_, _> = keys.into_iter().zip(targets).collect();
    let mut lines = BTreeMap::<_, Vec<String>>::new();
    for entry in matches {
        lines
            .entry((&entry.file, entry.unit))
            .or_default()
            .push(format!("@spec {}", targets[&(&*entry.capability, &*entry.req_id)]));
    }
    for ((path, unit), lines) in lines {
        let source = change
            .files
            .get(path)
            .and_then(|file| file.before.clone())
            .or_else(|| snapshot.text(path));
        let (facts, source) =
            snapshot.facts(path).zip(source).with_context(|| format!("cannot read {path}"))?;
        change.push(
            path,
            Some(&source),
            facts.language.tag_unit_in_comment(&source, &facts.units[unit], &lines),
        );
    }
    Ok(change)
}
