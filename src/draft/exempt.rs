//! The quick fixes that add an exemption to the config, and remove a stale one.

use super::Fix;
use crate::files::Change;
use crate::model::PLACEHOLDER;
use crate::surface::{self, Chain};
use crate::text::{Location, TextEdit, TextRange};
use crate::workspace::Snapshot;

/// For the break at `range` that has this reason.
pub fn add_exemption(snapshot: &Snapshot, range: TextRange, break_reason: &str) -> Option<Fix> {
    let chain = surface::of(snapshot)?;
    let id = chain
        .breaks
        .iter()
        .find(|it| chain.item(it.item).place.range == range && it.reason == break_reason)?
        .item;
    let reason = format!("{PLACEHOLDER}: say why");
    let edit = chain.exemptions.addition(&chain.layers[id.0], chain.item(id), &reason);
    let at = edit.as_ref().and_then(|edit| Some(edit.range.start() + edit.text.rfind(&reason)?));
    let fix =
        in_config(snapshot, chain, format!("Exempt `{}`, with a reason", chain.item(id).key), edit);
    let reveal =
        at.map(|at| Location::new(&chain.exemptions.path, TextRange::new(at, at + reason.len())));
    Some(Fix { reveal, ..fix })
}

/// For the exemption whose key is at `range`.
pub fn remove_exemption(snapshot: &Snapshot, range: TextRange) -> Option<Fix> {
    let chain = surface::of(snapshot)?;
    let stale = chain.exemptions.all.iter().find(|it| it.key_range == range)?;
    Some(in_config(
        snapshot,
        chain,
        format!("Remove the exemption of `{}`", stale.key),
        chain.exemptions.removal(stale),
    ))
}

fn in_config(snapshot: &Snapshot, chain: &Chain, title: String, edit: Option<TextEdit>) -> Fix {
    let path = &chain.exemptions.path;
    match chain.exemptions.text.as_ref().zip(edit) {
        Some((text, edit)) if snapshot.files().stays_inside(path) => {
            Fix { title, change: Change::one(path, text, edit), ..Fix::default() }
        }
        _ => Fix {
            title,
            obstacle: Some(format!("{path} is outside the project or malformed: edit it by hand")),
            ..Fix::default()
        },
    }
}
