//! What the requirements say about the code under the cursor.

use std::sync::Arc;

use super::markdown::Card;
use super::target::{Target, target_at};
use crate::catalogue::Requirement;
use crate::text::markdown::{code, escaped};
use crate::text::{TextRange, WorkspacePath, counted};
use crate::workspace::{Location, Resolution, Snapshot};

const MAX_CARDS: usize = 8;

/// The range that was hit, and Markdown.
pub fn hover(card: &Card, path: &WorkspacePath, offset: usize) -> Option<(TextRange, String)> {
    let parts = [super::chain::hover, super::features::hover, requirements];
    let parts = parts.into_iter().filter_map(|part| part(card, path, offset));
    parts.reduce(|(range, first), (_, next)| (range, format!("{first}\n\n---\n\n{next}")))
}

fn requirements(card: &Card, path: &WorkspacePath, offset: usize) -> Option<(TextRange, String)> {
    let snapshot = card.snapshot;
    let (range, target) = target_at(snapshot, path, offset).filter(|_| snapshot.has_catalogue())?;
    let sections = match target {
        Target::Requirement(need) => vec![card.render(need)],
        Target::Tag(target, resolution) => tag_sections(card, target, &resolution),
        Target::File(file) => file_sections(card, file, &[]),
        Target::Exception(class) => vec![format!(
            "{} is raised in {}.",
            code(&class),
            counted(snapshot.raises_of(&class).len(), "place")
        )],
        Target::Raise(facts, site) => match snapshot.raised_class(path, facts, site) {
            Some((defined_in, definition)) => {
                let mut sections = class_sections(card, &site.class);
                sections.push(format!(
                    "Defined in {}",
                    card.link(&Location { path: defined_in.clone(), range: definition.range })
                ));
                sections
            }
            None => vec![format!(
                "{} is external: it is not an exception of this project, so it needs no requirement.",
                code(&site.class)
            )],
        },
        Target::Unit(facts, id) => {
            let unit = &facts.units[id];
            let tagged = snapshot.tagged(path, |tag| tag.unit == Some(id));
            let mut sections =
                listed(card, format!("{} is tagged with", code(&unit.symbol)), &tagged);
            if facts.definitions.iter().any(|definition| definition.range == unit.name)
                && snapshot.is_exception(unit.short_name())
            {
                sections.extend(class_sections(card, unit.short_name()));
            }
            sections.extend(file_sections(card, path, &tagged));
            sections
        }
    };
    (!sections.is_empty()).then(|| (range, sections.join("\n\n---\n\n")))
}

/// The needs that cite `file`, and those that its own tags name.
pub(super) fn file_needs<'a>(
    snapshot: &'a Snapshot,
    file: &WorkspacePath,
) -> Vec<&'a Arc<Requirement>> {
    let mut needs = snapshot.in_either(|requirements| requirements.citing(file));
    needs.extend(snapshot.tagged(file, |_| true));
    let mut seen = rustc_hash::FxHashSet::default();
    needs.retain(|need| seen.insert(need.key()));
    needs
}

fn file_sections(card: &Card, file: &WorkspacePath, shown: &[&Arc<Requirement>]) -> Vec<String> {
    let mut needs = file_needs(card.snapshot, file);
    if needs.is_empty() {
        let is_product = card
            .snapshot
            .source(file)
            .is_some_and(|source| source.role == crate::workspace::Role::Product);
        return Vec::from_iter(is_product.then(|| format!("No requirement cites {}.", code(file))));
    }
    needs.retain(|need| shown.iter().all(|other| other.key() != need.key()));
    listed(
        card,
        format!("{} is {}cited by", code(file), if shown.is_empty() { "" } else { "also " }),
        &needs,
    )
}

fn tag_sections(card: &Card, target: &str, resolution: &Resolution) -> Vec<String> {
    let place = match resolution {
        Resolution::Place(place) => place,
        Resolution::Ambiguous(needs) => {
            return listed(card, format!("{} is ambiguous between", code(target)), needs);
        }
        Resolution::Elsewhere => return Vec::new(),
        _ => return vec![format!("There is no requirement {}.", code(target))],
    };
    let mut remarks = vec![card.link(&place.location())];
    remarks.extend(place.is_archived.then(|| "in the archive".to_owned()));
    remarks.extend(
        place
            .is_by_position()
            .then(|| "found by counting checkboxes, so it may be the wrong task".to_owned()),
    );
    let heading = match place.anchor {
        Some((anchor, _)) => escaped(&anchor.heading),
        None => counted(
            card.snapshot.document(&place.path).map_or(0, |document| document.needs.len()),
            "requirement",
        ),
    };
    let is_the_requirement = |need: &&Arc<Requirement>| {
        card.snapshot.location_of(need).is_some_and(|at| {
            at.path == place.path && place.location().range.touches(at.range.start())
        })
    };
    let own = (!place.requirements.iter().any(is_the_requirement))
        .then(|| format!("{heading}  \n{}", remarks.join(" · ")));
    own.into_iter()
        .chain(place.requirements.iter().take(MAX_CARDS).map(|need| card.render(need)))
        .collect()
}

fn class_sections(card: &Card, class: &str) -> Vec<String> {
    match &card.snapshot.in_either(|requirements| requirements.naming(class))[..] {
        [] => vec![format!("No requirement mentions {}.", code(class))],
        needs => listed(card, format!("{} is named by", code(class)), needs),
    }
}

fn listed(card: &Card, heading: String, needs: &[&Arc<Requirement>]) -> Vec<String> {
    let mut sections: Vec<String> =
        needs.iter().take(MAX_CARDS).map(|need| card.render(need)).collect();
    if let Some(first) = sections.first_mut() {
        *first = format!("{heading} {}:\n\n{first}", counted(needs.len(), "requirement"));
    }
    if let Some(rest) = needs.get(MAX_CARDS..).filter(|rest| !rest.is_empty()) {
        let ids: Vec<String> = rest.iter().take(40).map(|need| code(need.label())).collect();
        sections.push(format!(
            "And {} more: {}{}",
            rest.len(),
            ids.join(", "),
            if rest.len() > ids.len() { ", …" } else { "" }
        ));
    }
    sections
}
