//! Stubs, tags and the other quick fixes, as text edits.
//!
//! Every edit to a requirement document is an insertion, so nothing written is overwritten.
//! Writes no file and knows nothing of the protocol.

mod amend;
mod change;
mod exempt;
mod fixes;
mod gap;
mod ids;
mod markdown;
mod openspec;
mod placement;
mod register;
mod stub;
mod style;

use std::collections::BTreeMap;

use anyhow::{Context, Result};

pub use change::Change;
pub use fixes::{Fix, fixes};
pub use gap::Gap;
pub use ids::Reservations;

use self::placement::Placement;
use self::style::Style;
use crate::catalogue::PLACEHOLDER;
use crate::text::{TextEdit, TextRange, WorkspacePath};
use crate::workspace::{Location, Snapshot};

pub struct Draft {
    pub change: Change,
    pub ids: Vec<String>,
    /// The stubs alone, without what a new page needs around them.
    pub text: String,
    /// The first placeholder, as it will stand once the change is made.
    pub placeholder: Location,
    /// What the user should know about how the stubs were fitted to the project.
    pub notes: Vec<String>,
}

/// Drafts one need for each of `gaps` in the source file `path`.
pub fn draft(
    snapshot: &Snapshot,
    path: &WorkspacePath,
    gaps: &[Gap],
    reservations: &mut Reservations,
) -> Result<Draft> {
    let (facts, source) = snapshot
        .facts(path)
        .zip(snapshot.text(path))
        .with_context(|| format!("cannot analyse {path}"))?;
    let is_plain = markdown::applies(snapshot, path);
    let (placement, mut style) = if is_plain {
        (markdown::placement(snapshot, path)?, None)
    } else if openspec::applies(snapshot, path) {
        (openspec::placement(snapshot, path, &Gap::File.topic(path, facts, &source))?, None)
    } else {
        let kind = style::kind(snapshot, path);
        let placement = Placement::find(snapshot, path, &kind)?;
        let style = Style::learn(snapshot, path, kind, &placement);
        (placement, Some(style))
    };
    let (mut ids, mut stubs) = (Vec::new(), Vec::new());
    let mut tags = BTreeMap::<_, Vec<String>>::new();
    for &gap in gaps {
        let topic = gap.topic(path, facts, &source);
        let (stub, id) = match &mut style {
            Some(style) => {
                let id = ids::fresh(snapshot, style, &topic, &ids, reservations);
                (stub::render(style, &topic, &id)?, id)
            }
            None if is_plain => markdown::render(snapshot, &placement, &topic, ids.len())?,
            None => openspec::render(snapshot, &placement, &topic, &ids),
        };
        stubs.push(stub);
        if matches!(gap, Gap::Unit(_))
            || style.as_ref().is_none_or(|style| style.source_doc.is_none())
        {
            tags.entry(gap.unit(facts)).or_default().push(format!("@spec {id}"));
        }
        ids.push(id);
    }
    let text = stubs.join(if stubs[0].starts_with(['-', '+']) { "" } else { "\n" });
    let insertion = placement.insertion(&text);
    let at = insertion.range.start() + insertion.text.find(PLACEHOLDER).unwrap_or_default();
    let rest_of_line =
        insertion.text[at - insertion.range.start()..].find(['\r', '\n']).unwrap_or_default();
    let placeholder =
        Location { path: placement.path.clone(), range: TextRange::new(at, at + rest_of_line) };

    let mut change = Change::default();
    change.push(&placement.path, placement.before.as_ref(), insertion);
    for (unit, lines) in tags {
        let edit: TextEdit = match unit {
            Some(id) => facts.language.tag_unit(&source, &facts.units[id], &lines),
            None => facts.language.comment_on_file(&source, facts, &lines),
        };
        change.push(path, Some(&source), edit);
    }
    Ok(Draft {
        change,
        ids,
        text,
        placeholder,
        notes: style.map(|style| style.notes).unwrap_or_default(),
    })
}
