//! The chain through the RPC, client method, route or call under the cursor.

use super::markdown::Card;
use crate::config::LayerKind;
use crate::surface::{self, Chain, ItemId};
use crate::text::markdown::{code, escaped};
use crate::text::{Location, TextRange, WorkspacePath};
use crate::workspace::Snapshot;

const MAX_ROWS: usize = 12;

struct Hit<'a> {
    chain: &'a Chain,
    range: TextRange,
    /// A method can make several calls, and a handler serve several routes.
    items: Vec<ItemId>,
}

impl<'a> Hit<'a> {
    fn at(snapshot: &'a Snapshot, path: &WorkspacePath, offset: usize) -> Option<Self> {
        let chain = surface::of(snapshot)?;
        let mut hits = Vec::new();
        for (index, layer) in chain.layers.iter().enumerate() {
            for (own, item) in layer.items.iter().enumerate() {
                let here = (item.place.path == *path).then_some(item.extent);
                let name = item
                    .owner
                    .iter()
                    .filter(|(_, name)| name.path == *path)
                    .map(|(_, name)| name.range);
                let exempted = chain
                    .exemptions
                    .all
                    .iter()
                    .filter(|it| chain.exemptions.path == *path && it.names(layer, item));
                let mut ranges =
                    here.into_iter().chain(name).chain(exempted.map(|it| it.key_range));
                hits.extend(
                    ranges
                        .find(|range| range.touches(offset) && !range.is_empty())
                        .map(|range| (range, (index, own))),
                );
            }
        }
        let range = hits.iter().map(|&(range, _)| range).min_by_key(|range| range.bytes().len())?;
        let items = hits.into_iter().filter(|hit| hit.0 == range).map(|hit| hit.1).collect();
        Some(Self { chain, range, items })
    }

    /// Sorted, each once, with whether any way to it is certain.
    fn members(&self) -> Vec<(ItemId, bool)> {
        let mut members: Vec<_> =
            self.items.iter().flat_map(|&id| self.chain.through(id)).collect();
        members.sort_by_key(|&(id, is_certain)| (id, !is_certain));
        members.dedup_by_key(|member| member.0);
        members
    }

    fn places(&self, ids: impl Iterator<Item = ItemId>) -> Vec<Location> {
        let mut places: Vec<_> = ids.map(|id| self.chain.item(id).place.clone()).collect();
        places.dedup();
        places
    }
}

pub(super) fn hover(
    card: &Card,
    path: &WorkspacePath,
    offset: usize,
) -> Option<(TextRange, String)> {
    let hit = Hit::at(card.snapshot, path, offset)?;
    let (chain, members) = (&hit.chain, hit.members());
    let mut sections = Vec::new();
    for group in members.chunk_by(|a, b| a.0.0 == b.0.0) {
        let layer = &chain.layers[group[0].0.0];
        let row = |&(id, is_certain): &(ItemId, bool)| {
            let item = chain.item(id);
            let name =
                item.symbol().filter(|_| layer.kind == LayerKind::GrpcClient).unwrap_or(&item.key);
            let mut row = format!(
                "- {} · {}{}",
                code(name),
                card.link(&item.place),
                if is_certain { "" } else { " · unresolved" }
            );
            for found in chain.breaks.iter().filter(|found| found.item == id && is_certain) {
                row += &match (found.exemption, &found.doubt) {
                    (Some(index), _) => format!(
                        "  \n  **Exempt:** {}",
                        escaped(&chain.exemptions.all[index].reason)
                    ),
                    (_, None) => format!("  \n  **Gap:** {}", escaped(&found.reason)),
                    (_, Some(_)) => format!("  \n  **Unresolved:** {}", escaped(&found.reason)),
                };
            }
            row
        };
        let mut rows: Vec<_> = group.iter().take(MAX_ROWS).map(row).collect();
        rows.extend(
            (group.len() > MAX_ROWS).then(|| format!("- and {} more", group.len() - MAX_ROWS)),
        );
        sections.push(format!("**{}**\n\n{}", escaped(&layer.name), rows.join("\n")));
    }
    Some((hit.range, sections.join("\n\n")))
}

/// One step toward the wire. From an exemption, to what it exempts.
pub(super) fn definition(
    snapshot: &Snapshot,
    path: &WorkspacePath,
    offset: usize,
) -> Vec<Location> {
    let Some(hit) = Hit::at(snapshot, path, offset) else { return Vec::new() };
    if *path == hit.chain.exemptions.path {
        return hit.places(hit.items.iter().copied());
    }
    hit.places(hit.items.iter().flat_map(|&id| hit.chain.neighbours(id, true)).map(|(id, _)| id))
}

/// The whole chain, in its order.
pub(super) fn references(
    snapshot: &Snapshot,
    path: &WorkspacePath,
    offset: usize,
    with_own: bool,
) -> Vec<Location> {
    let Some(hit) = Hit::at(snapshot, path, offset) else { return Vec::new() };
    hit.places(
        hit.members()
            .into_iter()
            .map(|(id, _)| id)
            .filter(|id| with_own || !hit.items.contains(id)),
    )
}
