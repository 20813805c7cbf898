//! `reqlens scan` and `reqlens annotate`

use std::collections::BTreeSet;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use super::{Outcome, ProjectArgs, note, print};
use crate::scan::{Matched, Scan, annotate, markdown};
use crate::text::{WorkspacePath, counted};
use crate::workspace;

#[derive(clap::Args)]
pub struct ScanArgs {
    /// Do not read git's history; every unimplemented requirement goes to bucket 3b
    #[arg(long)]
    no_history: bool,
}

#[derive(clap::Args)]
pub struct AnnotateArgs {
    /// Change the files, and do not only show the diff
    #[arg(long)]
    write: bool,
    /// Point the tags at the tasks of a new change, and not at the specs
    #[arg(long)]
    ghost: bool,
    /// Only the matches in this capability
    #[arg(long, value_name = "NAME")]
    capability: Option<String>,
}

pub fn scan(project: &ProjectArgs, args: &ScanArgs) -> Result<Outcome> {
    let snapshot = project.load_for_scan()?;
    let scan = with_progress(|progress| Scan::complete(&snapshot, !args.no_history, progress))?;
    for (extension, content) in
        [("json", serde_json::to_string_pretty(&scan)? + "\n"), ("md", markdown::report(&scan))]
    {
        let path = WorkspacePath::default()
            .join(&format!("openspec/coverage-report.{extension}"))
            .unwrap_or_default();
        workspace::write(&snapshot.disk.root, &path, content.as_bytes())?;
    }
    print(&markdown::summary(&scan))?;
    Ok(Outcome::Clean)
}

pub fn annotate(project: &ProjectArgs, args: &AnnotateArgs) -> Result<Outcome> {
    let (snapshot, _) = project.load(&[])?;
    super::project::note_unreadable(&snapshot);
    let scan = with_progress(|progress| Scan::of_units(&snapshot, progress))?;
    let is_asked = |name: &str| args.capability.as_ref().is_none_or(|asked| asked == name);
    let is_known = |name: &&str| {
        snapshot
            .specs()
            .all()
            .any(|need| need.spec.as_ref().is_some_and(|spec| &*spec.name == *name))
    };
    if let Some(name) = args.capability.as_deref().filter(|name| !is_known(name)) {
        anyhow::bail!(
            "there is no capability `{name}`\nhelp: give the name of a folder in openspec/specs"
        );
    }
    let (to_review, sure): (Vec<&Matched>, Vec<_>) = scan
        .buckets
        .bucket_1
        .iter()
        .filter(|entry| is_asked(&entry.capability))
        .partition(|entry| entry.needs_review);
    let change = annotate::annotate(
        &snapshot,
        &sure,
        args.ghost.then(|| annotate::ghost_name(&scan)).as_deref(),
    )?;
    if args.write {
        workspace::rewrite(&snapshot.disk.root, change.texts())?;
    } else {
        let diff = |(path, before, after): (&WorkspacePath, Option<&str>, String)| {
            let old = before.map_or("/dev/null".to_owned(), |_| format!("a/{path}"));
            similar::TextDiff::from_lines(before.unwrap_or_default(), &after)
                .unified_diff()
                .header(&old, &format!("b/{path}"))
                .to_string()
        };
        print(&change.texts().map(diff).collect::<String>())?;
    }
    let tagged: BTreeSet<_> = sure.iter().map(|entry| &entry.file).collect();
    let outcome = if args.write { "added" } else { "`--write` adds" };
    note(
        "note",
        &format!(
            "{outcome} {} in {}; left {} for review",
            counted(sure.len(), "tag"),
            counted(tagged.len(), "file"),
            to_review.len()
        ),
    );
    Ok(Outcome::Clean)
}

/// The bar shows only on a terminal.
fn with_progress<T>(work: impl FnOnce(crate::scan::Progress) -> T) -> T {
    let bar = ProgressBar::new(0).with_style(
        ProgressStyle::with_template("{spinner} {msg} {bar:30} {elapsed}")
            .unwrap_or_else(|_| ProgressStyle::default_bar()),
    );
    if !bar.is_hidden() {
        bar.enable_steady_tick(std::time::Duration::from_millis(100));
    }
    let result = work(&|label, done, total| {
        bar.set_message(label.to_owned());
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    result
}
