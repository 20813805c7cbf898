//! The quick fixes on offer at a place in a file.

use std::sync::Arc;

use super::{Change, Draft, Gap, Reservations, amend, draft, exempt, register};
use crate::catalogue::Requirement;
use crate::rules::{self, Finding, UNCITED_FILE, UNKNOWN_REQUIREMENT, View};
use crate::syntax::FileFacts;
use crate::text::{Text, TextEdit, TextRange, WorkspacePath};
use crate::workspace::{Location, Resolution, Role, Snapshot};

const REASON: &str = "TODO: say why";

#[derive(Default)]
pub struct Fix {
    pub title: String,
    /// The finding that it clears.
    pub finding: Option<Finding>,
    pub is_preferred: bool,
    pub change: Change,
    /// What to show afterwards, as it will stand once the change is made.
    pub reveal: Option<Location>,
    /// The IDs that it takes.
    pub ids: Vec<String>,
    pub notes: Vec<String>,
    /// Why it cannot be made.
    pub obstacle: Option<String>,
}

/// The fixes for the findings that `range` touches, the likeliest first.
pub fn fixes(
    snapshot: &Snapshot,
    path: &WorkspacePath,
    range: TextRange,
    reservations: &mut Reservations,
) -> Vec<Fix> {
    let Some(source) = snapshot.text(path) else { return Vec::new() };
    let findings = rules::check_file(snapshot, path, View::Editor);
    let lines = TextRange::new(
        crate::text::line_start(&source, range.start()),
        crate::text::line_end(&source, range.end()),
    );
    let mut here: Vec<&Finding> =
        findings.iter().filter(|finding| finding.range.overlaps(lines)).collect();
    here.sort_by_key(|finding| (!finding.range.overlaps(range), finding.rule == UNCITED_FILE));
    let mut offered: Vec<_> =
        here.iter().take(8).filter_map(|finding| exempt::fix(snapshot, finding)).collect();
    let Some(facts) = snapshot.facts(path) else { return offered };
    let mut fixer = Fixer { snapshot, path, facts, source, reservations };
    if !snapshot.has_work() {
        let is_product = snapshot.source(path).is_some_and(|source| source.role == Role::Product);
        return Vec::from_iter(
            is_product.then(|| fixer.draft("Draft a first requirement".into(), &[Gap::File])),
        );
    }
    // A selection can hold any number of findings.
    for finding in here.iter().take(8) {
        let own = fixer.for_finding(finding);
        offered.extend(own.into_iter().map(|fix| Fix { finding: Some((*finding).clone()), ..fix }));
    }
    let gaps = Gap::all(&findings, facts);
    if gaps.len() > 1 && here.iter().any(|finding| Gap::of(finding, facts).is_some()) {
        let all = fixer
            .draft(format!("Draft all {} requirements that this file lacks", gaps.len()), &gaps);
        offered.push(Fix { is_preferred: false, ..all });
    }
    offered.extend(here.iter().take(8).filter_map(|finding| fixer.suppress(finding)));
    offered
}

struct Fixer<'a> {
    snapshot: &'a Snapshot,
    path: &'a WorkspacePath,
    facts: &'a FileFacts,
    source: Arc<Text>,
    reservations: &'a mut Reservations,
}

impl Fixer<'_> {
    fn for_finding(&mut self, finding: &Finding) -> Vec<Fix> {
        let snapshot = self.snapshot;
        if finding.rule == rules::UNREGISTERED_SYMBOL {
            return register::fixes(snapshot, finding);
        }
        if let Some(miss) = self.facts.near_misses.iter().find(|miss| miss.marker == finding.range)
        {
            let edit = TextEdit::replace(miss.marker, &*miss.meant);
            return vec![Fix {
                is_preferred: true,
                ..self.edit(format!("Change to `{}`", miss.meant), edit)
            }];
        }
        if finding.rule == rules::ARCHIVED_CHANGE {
            let tag = self.facts.tags.iter().find(|tag| tag.range == finding.range);
            let Some(Resolution::Place(place)) =
                tag.and_then(|tag| snapshot.resolve(self.path, tag))
            else {
                return Vec::new();
            };
            let repoint = |target: String| Fix {
                is_preferred: true,
                ..self
                    .edit(format!("Point at `{target}`"), TextEdit::replace(finding.range, target))
            };
            return Vec::from_iter(snapshot.canonical_target(&place).map(repoint));
        }
        if finding.rule == UNKNOWN_REQUIREMENT {
            let correct = |id| Fix {
                is_preferred: true,
                ..self.edit(format!("Change to `{id}`"), TextEdit::replace(finding.range, id))
            };
            return Vec::from_iter(
                rules::likely_id(snapshot, &finding.subject)
                    .filter(|id| *id != finding.subject)
                    .map(correct),
            );
        }
        let Some(gap) = Gap::of(finding, self.facts) else { return Vec::new() };
        let title = match gap {
            Gap::File => "Draft a requirement for this file".to_owned(),
            _ => format!("Draft a requirement for `{}`", finding.subject),
        };
        let drafted = self.draft(title, &[gap]);
        let links_by_tag = drafted.change.files.contains_key(self.path);
        let topic = gap.topic(self.path, self.facts, &self.source);
        let language = self.facts.language;
        let with_existing = |(need, evidence): (&Arc<Requirement>, Option<String>)| {
            let label = if need.title.is_empty() || *need.title == *need.label() {
                need.label().to_owned()
            } else {
                format!("{}: {}", need.id, need.title)
            };
            let tag = [format!("@spec {}", snapshot.tag_for(need))];
            let evidence = evidence.map(|evidence| format!(" ({evidence})")).unwrap_or_default();
            let (title, change) = match gap {
                Gap::Unit(id) => {
                    return Some(self.edit(
                        format!("Tag with {label}{evidence}"),
                        language.tag_unit(&self.source, &self.facts.units[id], &tag),
                    ));
                }
                Gap::File if links_by_tag || need.spec.is_some() => {
                    return Some(self.edit(
                        format!("Tag this file with {label}"),
                        language.comment_on_file(&self.source, self.facts, &tag),
                    ));
                }
                Gap::File => (
                    format!("Cite this file from {label}"),
                    amend::cite(snapshot, need, self.path)?,
                ),
                Gap::Raise(_) => (
                    format!("Name `{}` in {label}", finding.subject),
                    amend::name_exception(snapshot, need, &topic)?,
                ),
            };
            let (page, edited) = change.files.iter().next()?;
            let reveal = Location {
                path: page.clone(),
                range: TextRange::empty(edited.edits[0].range.start() + edited.edits[0].text.len()),
            };
            snapshot.stays_inside(page).then_some(Fix {
                title,
                reveal: Some(reveal),
                change,
                ..Fix::default()
            })
        };
        std::iter::once(drafted)
            .chain(
                amend::likely_needs(snapshot, self.path, gap.unit(self.facts))
                    .into_iter()
                    .filter_map(with_existing),
            )
            .collect()
    }

    fn draft(&mut self, title: String, gaps: &[Gap]) -> Fix {
        match draft(self.snapshot, self.path, gaps, self.reservations) {
            Ok(Draft { change, ids, placeholder, notes, .. }) => Fix {
                title,
                is_preferred: true,
                change,
                reveal: Some(placeholder),
                ids,
                notes,
                ..Fix::default()
            },
            Err(error) => Fix { title, obstacle: Some(format!("{error:#}")), ..Fix::default() },
        }
    }

    fn suppress(&self, finding: &Finding) -> Option<Fix> {
        let (rule, language) = (finding.rule, self.facts.language);
        let start = match Gap::of(finding, self.facts) {
            Some(Gap::File) => None,
            Some(Gap::Raise(index)) => Some(self.facts.raises[index].statement.start()),
            Some(Gap::Unit(id)) => Some(self.facts.units[id].range.start()),
            None => return None,
        };
        let (scope, edit) = match start {
            Some(start) => (
                "here",
                language.comment_above(
                    &self.source,
                    start,
                    &[format!("reqlens: ignore[{rule}] {REASON}")],
                ),
            ),
            None => (
                "in this file",
                language.comment_on_file(
                    &self.source,
                    self.facts,
                    &[format!("reqlens: ignore-file[{rule}] {REASON}")],
                ),
            ),
        };
        let reason = edit.range.start() + edit.text.find(REASON)?;
        let reveal = Location {
            path: self.path.clone(),
            range: TextRange::new(reason, reason + REASON.len()),
        };
        Some(Fix {
            finding: Some(finding.clone()),
            reveal: Some(reveal),
            ..self.edit(format!("Suppress {rule} {scope}, with a reason"), edit)
        })
    }

    fn edit(&self, title: String, edit: TextEdit) -> Fix {
        Fix { title, change: Change::one(self.path, &self.source, edit), ..Fix::default() }
    }
}
