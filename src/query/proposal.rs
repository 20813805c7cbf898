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

/// What a `[[links.map]]` points at.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Proposed {
    pub spec: Option<String>,
    pub requirement: Option<String>,
}

/// Globs of the uncited files that are named after a requirement, or lie in a folder that is named
/// after a spec. A team that writes tags gets none: there, an uncited file is a gap.
pub(super) fn map(snapshot: &Snapshot) -> BTreeMap<Proposed, Vec<String>> {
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
    let (mut map, mut folders) = (BTreeMap::<_, Vec<String>>::new(), BTreeSet::new());
    let titles: Vec<_> = graph
        .rows()
        .iter()
        .filter(|it| graph.wants_code(it))
        .map(|it| (it, stems(&it.title)))
        .collect();
    for path in uncited {
        let own = stems(path.stem());
        let is_namesake = |title: &BTreeSet<_>| {
            own.len() > 1 && own.is_subset(title) && own.len() * 3 >= title.len() * 2
        };
        match titles.iter().filter(|(_, title)| is_namesake(title)).collect::<Vec<_>>()[..] {
            [(only, _)] => {
                let target = Proposed {
                    spec: library.spec_name(only.scope).map(str::to_owned),
                    requirement: Some(only.id.to_string()),
                };
                map.entry(target).or_default().push(format!("/{}", globset::escape(path)));
            }
            _ => _ = folders.insert(path.parent()),
        }
    }
    for folder in folders {
        let mut outwards = std::iter::successors(Some(folder), |it| Some(it.parent()))
            .take_while(|it| it.contains('/'));
        if let Some((spec, folder)) = outwards.find_map(|folder| Some((spec_of(&folder)?, folder)))
        {
            map.entry(Proposed { spec: Some(spec.to_owned()), requirement: None })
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
