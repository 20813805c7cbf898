//! The quick fixes that add an exemption to the config, and remove a stale one.

use super::{Change, Fix};
use crate::catalogue::PLACEHOLDER;
use crate::rules::{Finding, STALE_ALLOWLIST, SURFACE_GAP, SURFACE_UNRESOLVED};
use crate::surface;
use crate::text::TextRange;
use crate::workspace::{Location, Snapshot};

pub(super) fn fix(snapshot: &Snapshot, finding: &Finding) -> Option<Fix> {
    let is_own = [SURFACE_GAP, SURFACE_UNRESOLVED, STALE_ALLOWLIST].contains(&finding.rule);
    let chain = is_own.then(|| surface::of(snapshot))??;
    let exemptions = &chain.exemptions;
    let (path, key) = (&exemptions.path, &finding.subject);
    let reason = format!("{PLACEHOLDER}: say why");
    let (title, edit) = if finding.rule == STALE_ALLOWLIST {
        let stale = exemptions.all.iter().find(|it| it.key_range == finding.range)?;
        (format!("Remove the exemption of `{key}`"), exemptions.removal(stale))
    } else {
        let is_it = |found: &&surface::Break| {
            chain.item(found.item).place.range == finding.range && found.reason == finding.message
        };
        let id = chain.breaks.iter().find(is_it)?.item;
        (
            format!("Exempt `{key}`, with a reason"),
            exemptions.addition(&chain.layers[id.0], chain.item(id), &reason),
        )
    };
    let fix = Fix { title, finding: Some(finding.clone()), ..Fix::default() };
    let Some((text, edit)) =
        exemptions.text.as_ref().zip(edit).filter(|_| snapshot.stays_inside(path))
    else {
        return Some(Fix {
            obstacle: Some(format!("{path} is outside the project or malformed: edit it by hand")),
            ..fix
        });
    };
    let reveal = edit.text.rfind(&reason).map(|at| edit.range.start() + at);
    let reveal = reveal
        .map(|at| Location { path: path.clone(), range: TextRange::new(at, at + reason.len()) });
    Some(Fix { change: Change::one(path, text, edit), reveal, ..fix })
}
