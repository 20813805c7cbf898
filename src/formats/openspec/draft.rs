//! Stubs for OpenSpec: a requirement with a scenario.

use anyhow::{Result, bail};
use rustc_hash::FxHashSet;

use super::OpenSpecFile;
use crate::config::Markup;
use crate::formats::drafting::{self, Placement};
use crate::formats::{Brief, Stubs, prose};
use crate::model::{PLACEHOLDER, Scope, Topic};
use crate::text::{WorkspacePath, slug};

/// In the capability that the file is linked to, else the one that it is clearly like, else a new one.
pub fn draft(brief: &Brief, base: &WorkspacePath) -> Result<Stubs> {
    let is_own = |scope: &Scope| scope.format() == super::NAME;
    let component = brief.topics.first().map_or(&[][..], |topic| &topic.component);
    let known = brief
        .linked_specs
        .iter()
        .copied()
        .find(is_own)
        .or_else(|| (brief.alike_spec)().filter(is_own));
    let capability = known.and_then(Scope::spec).map_or_else(|| component.join("-"), str::to_owned);
    let own_page = match known {
        Some(scope) => WorkspacePath::from_root(&format!("{}/spec.md", scope.path())),
        None => base.join(&format!("openspec/specs/{capability}/spec.md")),
    };
    let path = brief.configured_page()?.or(own_page).unwrap_or_default();
    if brief.library.document(&path).is_some_and(|document| document.redirect.is_some()) {
        bail!("{path} redirects to another spec; name the right one with `draft.file`");
    }
    let on_page = brief.on_page(&path);
    let after = on_page.iter().rfind(|it| !it.is_removed && !it.text.is_empty());
    // `openspec validate --strict` wants a purpose of fifty characters.
    let heading = format!(
        "# {capability} Specification\n\n## Purpose\n\nWhat the {} component does for \
            its users, and how it tells them of a failure.\n\n## Requirements",
        component.join(" ")
    );
    let file = &path[OpenSpecFile::of(&path).map_or(0, |file| file.base.len())..];
    let tag = |heading: &str| format!("{file}#{}", slug(heading));
    let mut taken: FxHashSet<String> =
        on_page.iter().filter_map(|it| it.path_tag()).map(str::to_owned).collect();
    let (mut stubs, mut tags) = (Vec::new(), Vec::new());
    for (earlier, topic) in brief.topics.iter().enumerate() {
        let title = drafting::title(topic);
        let id = after
            .and_then(|last| prose::next_id(last, on_page, earlier))
            .map(|id| format!(" ({id})"));
        let heading = |number: usize| {
            let number = if number == 1 { String::new() } else { format!(" {number}") };
            format!("Requirement: {title}{number}{}", id.as_deref().unwrap_or_default())
        };
        let heading =
            (1..).map(heading).find(|heading| taken.insert(tag(heading))).unwrap_or_default();
        stubs.push(stub(&heading, &title, topic));
        tags.push(tag(&heading));
    }
    Ok(Placement::at(brief, path, after, heading)?.fill(&stubs, tags))
}

fn stub(heading: &str, title: &str, topic: &Topic) -> String {
    let literal = |code: &str| drafting::literal(Markup::Myst, code);
    let (sentence, prompt) = drafting::sentence(Markup::Myst, topic);
    let when = match (&topic.condition, topic.symbol) {
        (Some(condition), _) => condition.clause(literal),
        (None, Some(symbol)) => format!("{} is called", literal(symbol)),
        (None, None) => format!("{PLACEHOLDER}: say what happens"),
    };
    let then = match topic.exception {
        Some(class) => format!("the caller gets {}", literal(class)),
        None => format!("{PLACEHOLDER}: say what can be observed"),
    };
    let sentence = sentence.replacen(" shall", " SHALL", 1);
    format!(
        "### {heading}\n{sentence}\n{PLACEHOLDER}: {prompt}.\n\n#### Scenario: \
            {title}\n- **WHEN** {when}\n- **THEN** {then}\n"
    )
}
