//! Stubs for OpenSpec: a requirement with a scenario.

use anyhow::{Result, bail};

use super::gap::Topic;
use super::placement::Placement;
use super::stub;
use crate::catalogue::{OpenSpecFile, PLACEHOLDER, Requirement, Stage, slug};
use crate::config::Markup;
use crate::suggest::Suggester;
use crate::text::WorkspacePath;
use crate::workspace::{Resolution, Snapshot};

/// Whether drafts for `source` belong in OpenSpec. Beside Sphinx-Needs, the file's own tags decide.
pub(super) fn applies(snapshot: &Snapshot, source: &WorkspacePath) -> bool {
    let has_needs = snapshot.needs().all().next().is_some();
    let config = &snapshot.config().draft;
    match &config.file {
        Some(file) => OpenSpecFile::of(file).is_some(),
        None => {
            !snapshot.disk.listing.openspec_bases.is_empty()
                && (!has_needs || tagged_spec(snapshot, source).is_some())
        }
    }
}

/// The spec that the file's tags name, else the one that it is most like, else a new one.
pub(super) fn placement<'a>(
    snapshot: &'a Snapshot,
    source: &'a WorkspacePath,
    topic: &Topic,
) -> Result<Placement<'a>> {
    let bases = &snapshot.disk.listing.openspec_bases;
    let base = Some(snapshot.openspec_base(source))
        .filter(|base| bases.contains(base))
        .or(bases.first().cloned())
        .unwrap_or_default();
    let alike = || Suggester::new(snapshot, source)?.capability().map(str::to_owned);
    let capability =
        tagged_spec(snapshot, source).or_else(alike).unwrap_or_else(|| topic.component.join("-"));
    let configured =
        snapshot.config().draft.file.as_ref().and_then(|file| WorkspacePath::default().join(file));
    let path = configured
        .or_else(|| base.join(&format!("openspec/specs/{capability}/spec.md")))
        .unwrap_or_default();
    if snapshot.document(&path).is_some_and(|document| document.redirect.is_some()) {
        bail!("{path} redirects to another spec; name the right one with `draft.file`");
    }
    let on_page = snapshot.document(&path).map_or(&[][..], |document| &document.needs);
    let after = on_page.iter().rfind(|need| need.status.is_empty() && !need.text.is_empty());
    let heading = format!(
        "# {capability} Specification\n\n## Purpose\n\nWhat the {} component does for its users.\n\n## Requirements",
        topic.component.join(" ")
    );
    Placement::at(snapshot, path, Markup::Myst, after, heading)
}

/// The stub and its tag. `taken` are the tags given earlier in the same draft.
pub(super) fn render(
    snapshot: &Snapshot,
    placement: &Placement,
    topic: &Topic,
    taken: &[String],
) -> (String, String) {
    let on_page = snapshot.document(&placement.path).map_or(&[][..], |document| &document.needs);
    let file =
        &placement.path[OpenSpecFile::of(&placement.path).map_or(0, |file| file.base.len())..];
    let title = stub::title(topic, &topic.component.join(" "));
    let id = placement.after.and_then(|last| next_id(last, on_page, taken.len()));
    let heading = |number: usize| {
        let title = if number == 1 { title.clone() } else { format!("{title} {number}") };
        id.as_ref().map_or_else(
            || format!("Requirement: {title}"),
            |id| format!("Requirement: {title} ({id})"),
        )
    };
    let tag = |heading: &str| format!("{file}#{}", slug(heading));
    let is_free = |heading: &String| {
        !taken.contains(&tag(heading))
            && on_page
                .iter()
                .all(|need| need.spec.as_ref().is_none_or(|spec| *spec.tag != tag(heading)))
    };
    let heading = (1..).map(heading).find(is_free).unwrap_or_default();
    let literal = |code: &str| stub::literal(Markup::Myst, code);
    let (sentence, prompt) = stub::sentence(Markup::Myst, topic);
    let called = topic.symbol.map(|symbol| format!("{} is called", literal(symbol)));
    let when = topic
        .condition
        .as_ref()
        .map(|condition| condition.clause(literal))
        .or(called)
        .unwrap_or_else(|| format!("{PLACEHOLDER}: say what happens"));
    let then = topic.exception.map_or_else(
        || format!("{PLACEHOLDER}: say what can be observed"),
        |class| format!("the caller gets {}", literal(class)),
    );
    let sentence = sentence.replacen(" shall", " SHALL", 1);
    (
        format!(
            "### {heading}\n{sentence}\n{PLACEHOLDER}: {prompt}.\n\n#### Scenario: {title}\n- **WHEN** {when}\n- **THEN** {then}\n"
        ),
        tag(&heading),
    )
}

fn tagged_spec(snapshot: &Snapshot, source: &WorkspacePath) -> Option<String> {
    snapshot.facts(source)?.tags.iter().find_map(|tag| {
        let found = snapshot.resolve(source, tag)?;
        let of_requirement = found.requirements().into_iter().find_map(|need| {
            need.spec.as_ref().filter(|spec| spec.is_openspec && spec.stage == Stage::Canonical)
        });
        of_requirement.map(|spec| spec.name.to_string()).or_else(|| match &found {
            Resolution::Place(place) => OpenSpecFile::of(&place.path)
                .filter(|file| file.stage == Stage::Canonical)?
                .capability
                .map(str::to_owned),
            _ => None,
        })
    })
}

/// Goes on from the highest number with the prefix of `last`, if that has an ID.
pub(super) fn next_id(
    last: &Requirement,
    on_page: &[std::sync::Arc<Requirement>],
    skip: usize,
) -> Option<String> {
    let stem = last.id.trim_end_matches(|c: char| c.is_ascii_digit());
    let width = last.id.len() - stem.len();
    let highest = on_page
        .iter()
        .filter_map(|need| need.id.strip_prefix(stem)?.parse::<u32>().ok())
        .max()
        .filter(|_| last.spec.as_ref().is_some_and(|spec| spec.has_id))?;
    Some(format!("{stem}{:0width$}", highest as usize + 1 + skip))
}
