//! `draft`: the stubs that a file or a line of it lacks.

use anyhow::{Context, Result, bail};

use super::Answer;
use crate::draft::Draft;
use crate::draft::Gap;
use crate::formats::Reservations;
use crate::rules;
use crate::text::WorkspacePath;
use crate::workspace::{Role, Snapshot};

/// `None` if nothing is lacking; a note then says so. `line` is counted from 1.
pub fn run(
    snapshot: &Snapshot,
    path: &WorkspacePath,
    line: Option<usize>,
) -> Result<Answer<Option<Draft>>> {
    let source = snapshot.source(path).filter(|source| source.is_code());
    let source = source
        .with_context(|| format!("{path} is not a source file of this project, or is ignored"))?;
    if let Err(cause) = &source.facts {
        bail!("cannot analyse {path}: {cause}");
    }
    match source.role {
        Role::Product => {}
        Role::Test => bail!("{path} is a test, and tests need no requirement"),
        Role::Auxiliary(reason) | Role::Unchecked(reason) => {
            bail!("{path} is not checked: {reason}")
        }
    }
    let range = super::range_of(snapshot, path, line)?;
    // As in the editor, a need that is written but not built is not drafted a second time.
    let snapshot = &snapshot.as_written();
    let mut findings = rules::check_file(snapshot, path);
    findings.retain(|finding| finding.range.overlaps(range));
    let gaps =
        if snapshot.has_catalogue() { rules::gaps_to_draft(&findings) } else { vec![Gap::File] };
    if gaps.is_empty() {
        let pending = findings.iter().find(|finding| finding.awaits_build());
        let reason = pending
            .map_or("no finding there calls for a new requirement", |finding| &finding.message);
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        return Ok(Answer {
            data: None,
            notes: vec![format!("nothing to draft for {path}{line}: {reason}")],
        });
    }
    let draft = crate::draft::draft(snapshot, path, &gaps, &mut Reservations::default())?;
    Ok(Answer { notes: draft.notes.clone(), data: Some(draft) })
}
