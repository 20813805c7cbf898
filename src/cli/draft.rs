//! `reqlens draft`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::{Outcome, ProjectArgs, note, print};
use crate::draft::{self, Gap, Reservations};
use crate::rules::{self, Finding, PENDING_NEED, View};
use crate::text::TextRange;
use crate::workspace::{self, Role};

#[derive(clap::Args)]
pub struct Args {
    /// A source file, to draft all that it lacks; or one line of it, as `check` prints it
    #[arg(value_name = "FILE[:LINE]")]
    place: String,
    /// Write the stub into the documents, and any tag into the code
    #[arg(long)]
    write: bool,
}

pub fn run(project: &ProjectArgs, args: &Args) -> Result<Outcome> {
    let (file, line) = split_place(project, &args.place);
    let (snapshot, paths) = project.load(&[file])?;
    let path = &paths[0];
    let source = snapshot
        .source(path)
        .with_context(|| format!("{path} is not a source file of this project, or is ignored"))?;
    let facts = source
        .facts
        .as_deref()
        .map_err(|cause| anyhow::anyhow!("cannot analyse {path}: {cause}"))?;
    match source.role {
        Role::Product => {}
        Role::Test => bail!("{path} is a test, and tests need no requirement"),
        Role::Unchecked(reason) => bail!("{path} is not checked: {reason}"),
    }
    let text = snapshot.text(path).with_context(|| format!("cannot read {path}"))?;
    let range = match line {
        Some(line) => line
            .checked_sub(1)
            .and_then(|index| text.line(index))
            .with_context(|| format!("{path} has no line {line}"))?,
        None => TextRange::new(0, text.len()),
    };
    // As in the editor, a need that is written but not built is not drafted a second time.
    let mut findings = rules::check_file(&snapshot, path, View::Editor);
    findings.retain(|finding| finding.range.overlaps(range));
    let gaps = if snapshot.has_catalogue() { Gap::all(&findings, facts) } else { vec![Gap::File] };
    if gaps.is_empty() {
        let pending = findings.iter().find(|finding| finding.rule == PENDING_NEED);
        let reason = pending
            .map_or("no finding there calls for a new requirement", |finding: &Finding| {
                &finding.message
            });
        note("note", &format!("nothing to draft for {}: {reason}", args.place));
        return Ok(Outcome::Clean);
    }

    let draft = draft::draft(&snapshot, path, &gaps, &mut Reservations::default())?;
    if args.write {
        workspace::rewrite(&snapshot.disk.root, draft.change.texts())?;
    }
    print(&draft.text)?;
    draft.notes.iter().for_each(|message| note("note", message));
    let page = &draft.placeholder.path;
    let tags = if draft.change.files.contains_key(path) {
        format!(" and the tags to {path}")
    } else {
        String::new()
    };
    let outcome = if args.write { "added" } else { "`--write` adds" };
    note("note", &format!("{outcome} {} to {page}{tags}", draft.ids.join(", ")));
    if args.write && !snapshot.has_catalogue() {
        note(
            "note",
            "that is the first requirement; `reqlens check` now shows what else is lacking",
        );
    }
    Ok(Outcome::Clean)
}

/// Takes `FILE`, `FILE:LINE` and `FILE:LINE:COLUMN`.
fn split_place(project: &ProjectArgs, place: &str) -> (PathBuf, Option<usize>) {
    let (mut file, mut line) = (place, None);
    while let Some((rest, number)) =
        file.rsplit_once(':').filter(|_| !project.locate(Path::new(file)).exists())
    {
        let Ok(number) = number.parse() else { break };
        (file, line) = (rest, Some(number));
    }
    (file.into(), line)
}
