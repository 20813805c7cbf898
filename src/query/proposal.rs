//! Which folders belong to which spec, going by their names.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::formats::Cover;
use crate::model::{Terms, add_terms};
use crate::text::{self, WorkspacePath};
use crate::trace::Graph;
use crate::workspace::{Role, Snapshot};

/// Words that many folders and specs have, and that tie none to another.
const GENERIC: &str = "src lib app api core common shared util utils internal pkg main server client component components \
    module modules service services feature features frontend backend web ui management support system type types model models";

/// For each spec, the globs of the folders that are named after it and hold files that nothing cites.
/// A team that writes tags gets none: there, an uncited file is a gap.
pub(super) fn map(snapshot: &Snapshot) -> BTreeMap<String, Vec<String>> {
    let (graph, library) = (Graph::of(snapshot), snapshot.library());
    let products: Vec<_> = snapshot
        .code_files()
        .filter(|(_, source)| source.role == Role::Product)
        .map(|it| it.0)
        .collect();
    let tagged = products
        .iter()
        .filter(|path| graph.file(path).links.iter().any(|link| !link.via.is_weak()))
        .count();
    if tagged * 10 > products.len() {
        return BTreeMap::new();
    }
    let names: BTreeSet<&str> =
        graph.rows().iter().filter_map(|it| library.spec_name(it.scope)).collect();
    let specs: Vec<_> = names.into_iter().map(|name| (name, stems(name))).collect();
    let spec_of = |folder: &WorkspacePath| {
        let own = Some(stems(folder.file_name())).filter(|own| !own.is_empty())?;
        let fitting: Vec<_> = specs
            .iter()
            .filter(|(_, stems)| own.is_subset(stems) && own.len() * 3 >= stems.len() * 2)
            .collect();
        match fitting[..] {
            [only] => Some(only.0),
            _ => fitting.iter().find(|(_, stems)| *stems == own).map(|it| it.0),
        }
    };
    let uncited =
        products.iter().filter(|path| !matches!(graph.file(path).cover(), Cover::Covered));
    let mut map = BTreeMap::<String, Vec<String>>::new();
    for folder in uncited.map(|path| path.parent()).collect::<BTreeSet<_>>() {
        let mut outwards = std::iter::successors(Some(folder), |it| Some(it.parent()))
            .take_while(|it| it.contains('/'));
        if let Some((spec, folder)) = outwards.find_map(|folder| Some((spec_of(&folder)?, folder)))
        {
            map.entry(spec.to_owned())
                .or_default()
                .push(format!("{}/**", globset::escape(&folder)));
        }
    }
    map
}

fn stems(name: &str) -> BTreeSet<Arc<str>> {
    let mut terms = Terms::default();
    let words = text::identifiers(name).flat_map(text::words_of);
    words
        .filter(|word| !GENERIC.split(' ').any(|it| it == word))
        .for_each(|word| add_terms(&mut terms, &word, 1.0));
    terms.into_keys().collect()
}
