//! Stubs for plain Markdown specs, in the form of the requirement before them.

use anyhow::{Context, Result};

use super::gap::Topic;
use super::openspec::next_id;
use super::placement::Placement;
use super::stub;
use crate::catalogue::{PLACEHOLDER, Requirement};
use crate::config::Markup;
use crate::suggest::Suggester;
use crate::text::{self, WorkspacePath};
use crate::workspace::Snapshot;

fn is_plain(need: &Requirement) -> bool {
    need.spec.as_ref().is_some_and(|spec| !spec.is_openspec)
}

/// Whether drafts for `source` belong in a Markdown spec. Beside other kinds, its own tags decide.
pub(super) fn applies(snapshot: &Snapshot, source: &WorkspacePath) -> bool {
    match &snapshot.config().draft.file {
        Some(file) => snapshot
            .document(file)
            .is_some_and(|document| document.needs.iter().any(|need| is_plain(need))),
        None => {
            snapshot.official().all().next().is_some()
                && snapshot.official().all().all(|need| is_plain(need))
                || snapshot.tagged(source, |_| true).iter().any(|need| is_plain(need))
        }
    }
}

/// In the spec that the file's tags name, else the one that it is most like, after the last
/// requirement of the spec's commonest kind.
pub(super) fn placement<'a>(
    snapshot: &'a Snapshot,
    source: &'a WorkspacePath,
) -> Result<Placement<'a>> {
    let alike = Suggester::new(snapshot, source)
        .into_iter()
        .flat_map(|suggester| suggester.for_file())
        .map(|found| found.requirement);
    let model = snapshot
        .tagged(source, |_| true)
        .into_iter()
        .chain(alike)
        .chain(snapshot.specs().all())
        .find(|need| is_plain(need));
    let configured =
        snapshot.config().draft.file.as_ref().and_then(|file| WorkspacePath::default().join(file));
    let path = configured
        .or_else(|| Some(model?.written()?.path.clone()))
        .context("there is no spec to draft into")?;
    let on_page = snapshot.document(&path).map_or(&[][..], |document| &document.needs);
    let kind =
        |need: &Requirement| need.id.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
    let after = on_page
        .iter()
        .max_by_key(|need| on_page.iter().filter(|other| kind(other) == kind(need)).count());
    Placement::at(snapshot, path, Markup::Myst, after, String::new())
}

/// The stub and its tag. `earlier` is how many the same draft has made before.
pub(super) fn render(
    snapshot: &Snapshot,
    placement: &Placement,
    topic: &Topic,
    earlier: usize,
) -> Result<(String, String)> {
    let on_page = snapshot.document(&placement.path).map_or(&[][..], |document| &document.needs);
    let (last, page) = placement
        .after
        .zip(placement.before.as_ref())
        .context("the spec has no requirement to go by")?;
    let id = next_id(last, on_page, earlier)
        .with_context(|| format!("cannot count on from `{}`", last.id))?;
    let (sentence, prompt) = stub::sentence(Markup::Myst, topic);
    let statement = format!("{sentence} {PLACEHOLDER}: {prompt}.");
    let start = last.written().map_or(0, |written| written.directive.range.start());
    let line = text::line_at(page, start).of(page);
    let stub = match line.trim_start().chars().next() {
        Some('#') => {
            let level = line.split(' ').next().unwrap_or_default();
            format!(
                "{level} {id}: {}\n\n{statement}\n",
                stub::title(topic, &topic.component.join(" "))
            )
        }
        Some(bullet @ ('-' | '+')) if !line.contains("**") => {
            format!("{bullet} {id}: {statement}\n")
        }
        _ => format!("- **{id}**: {statement}\n"),
    };
    // Another spec may have the ID, now or later.
    let has_other_specs = snapshot
        .specs()
        .all()
        .any(|need| need.written().is_some_and(|written| written.path != placement.path));
    Ok((stub, if has_other_specs { format!("{}#{id}", placement.path) } else { id }))
}
