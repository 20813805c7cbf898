//! What the manifest says of the symbol under the cursor, at its definition or in the manifest.

use super::markdown::Card;
use crate::manifest::{self, Entry, Manifest};
use crate::text::markdown::{code, escaped};
use crate::text::{Location, TextRange, WorkspacePath};

/// One inherited member has a name in each subclass, and one options type serves many features.
const MAX_NAMES: usize = 8;
const MAX_FEATURES: usize = 20;

pub(super) fn hover(
    card: &Card,
    path: &WorkspacePath,
    offset: usize,
) -> Option<(TextRange, String)> {
    let manifest = manifest::of(card.snapshot).filter(|manifest| manifest.is_legible())?;
    if *path == manifest.path {
        let entry = manifest.entries.iter().find(|entry| entry.range.touches(offset))?;
        let mut text = describe(card, &manifest, &entry.name);
        let surface = manifest::surface(card.snapshot);
        if let Some(symbol) = surface.as_ref().and_then(|surface| surface.find(&entry.name)) {
            let place = Location { path: symbol.path.clone(), range: symbol.range };
            text += &format!("\n\nDefined in {}", card.link(&place));
        }
        return Some((entry.range, text));
    }
    card.snapshot.source(path)?;
    let surface = manifest::surface(card.snapshot)?;
    let mut here: Vec<_> =
        surface.defined_in(path).iter().filter(|symbol| symbol.range.touches(offset)).collect();
    here.sort_by_key(|symbol| !manifest.registers(&symbol.name));
    let sections: Vec<_> =
        here.iter().take(MAX_NAMES).map(|symbol| describe(card, &manifest, &symbol.name)).collect();
    Some((here.first()?.range, sections.join("\n\n")))
}

fn describe(card: &Card, manifest: &Manifest, name: &str) -> String {
    let row = |entry: &Entry| {
        let link = card.link(&Location { path: manifest.path.clone(), range: entry.range });
        let Some(feature) = entry.feature.map(|index| &manifest.features[index]) else {
            return format!("- `supporting_symbols` · {link}");
        };
        let role = if entry.is_supporting { " (supporting)" } else { "" };
        let note = feature.note.as_deref().map(|note| format!("  \n  {}", escaped(note)));
        let (id, status) = (code(&feature.id), feature.status.replace('_', " "));
        format!("- {id}{role} · {status} · {link}{}", note.unwrap_or_default())
    };
    let entries: Vec<_> = manifest.entries.iter().filter(|entry| entry.name == name).collect();
    if entries.is_empty() {
        return format!("{} is not in {}.", code(name), manifest.path);
    }
    let mut rows: Vec<_> = entries.iter().copied().take(MAX_FEATURES).map(row).collect();
    if entries.len() > MAX_FEATURES {
        rows.push(format!("- and {} more", entries.len() - MAX_FEATURES));
    }
    format!("{} is registered under:\n\n{}", code(name), rows.join("\n"))
}
