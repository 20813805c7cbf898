//! A snapshot to its findings. Does no I/O and knows nothing of the protocol.
//!
//! A rule is one file, which opens with the page that `explain` prints, and one row in [`RULES`].

mod ambiguous_requirement;
mod archived_change;
mod chain;
mod duplicate_id;
mod finding;
mod forbidden_pattern;
mod invalid_manifest;
mod malformed_spec;
mod missing_spec_tag;
mod pending_need;
mod rule;
mod stale_allowlist;
mod stale_source_doc;
mod stale_symbol;
mod surface_gap;
mod surface_unresolved;
mod uncited_file;
mod uncovered_raise;
mod unfinished_draft;
mod unknown_requirement;
mod unraised_exception;
mod unreadable_file;
mod unregistered_symbol;
mod untested_requirement;
mod untraced_requirement;
mod unused_suppression;

use std::sync::Arc;

use rayon::prelude::*;

pub use archived_change::ARCHIVED_CHANGE;
pub use finding::{Finding, Help};
pub use forbidden_pattern::FORBIDDEN_PATTERN;
pub use invalid_manifest::INVALID_MANIFEST;
pub use missing_spec_tag::{MISSING_SPEC_TAG, is_boilerplate, untagged_units};
pub use pending_need::PENDING_NEED;
pub use rule::Rule;
pub use stale_allowlist::STALE_ALLOWLIST;
pub use stale_symbol::STALE_SYMBOL;
pub use surface_gap::SURFACE_GAP;
pub use surface_unresolved::SURFACE_UNRESOLVED;
pub use uncited_file::UNCITED_FILE;
pub use uncovered_raise::UNCOVERED_RAISE;
pub use unfinished_draft::UNFINISHED_DRAFT;
pub use unknown_requirement::{UNKNOWN_REQUIREMENT, likely_id};
pub use unreadable_file::UNREADABLE_FILE;
pub use unregistered_symbol::UNREGISTERED_SYMBOL;

use self::chain::ChainContext;
use self::rule::{Check, Definition};
use crate::catalogue::{Catalogue, Document, Requirement, Written};
use crate::config::Severity;
use crate::manifest::{self, Manifest, Surface};
use crate::surface::{self, Chain};
use crate::syntax::{FileFacts, Suppression, Tag};
use crate::text::{TextRange, WorkspacePath};
use crate::workspace::{Cited, Location, Resolution, Role, Snapshot};

pub static RULES: &[Rule] = &[
    UNCITED_FILE,
    UNCOVERED_RAISE,
    MISSING_SPEC_TAG,
    UNKNOWN_REQUIREMENT,
    stale_source_doc::STALE_SOURCE_DOC,
    unraised_exception::UNRAISED_EXCEPTION,
    PENDING_NEED,
    UNFINISHED_DRAFT,
    ambiguous_requirement::AMBIGUOUS_REQUIREMENT,
    duplicate_id::DUPLICATE_ID,
    malformed_spec::MALFORMED_SPEC,
    INVALID_MANIFEST,
    ARCHIVED_CHANGE,
    FORBIDDEN_PATTERN,
    untraced_requirement::UNTRACED_REQUIREMENT,
    untested_requirement::UNTESTED_REQUIREMENT,
    UNREGISTERED_SYMBOL,
    STALE_SYMBOL,
    SURFACE_GAP,
    STALE_ALLOWLIST,
    SURFACE_UNRESOLVED,
    unused_suppression::UNUSED_SUPPRESSION,
    UNREADABLE_FILE,
];

/// How a need counts that is written but not built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// Not at all.
    Build,
    /// As `pending-need`.
    Editor,
}

/// Every finding in the project, sorted.
pub fn check_all(snapshot: &Snapshot, view: View) -> Vec<Finding> {
    snapshot.catalogues().for_each(Catalogue::index_names);
    let manifest = manifest::of(snapshot);
    // Or else each thread would compute it.
    if manifest.is_some() {
        manifest::surface(snapshot);
    }
    let chain = surface::of(snapshot);
    let pages =
        snapshot.disk.documents.iter().filter(|(path, page)| {
            page.counts && page.document.is_err() && !snapshot.is_open(path)
        });
    let mut paths: Vec<_> = snapshot
        .source_paths()
        .into_iter()
        .chain(snapshot.document_paths())
        .chain(pages.map(|(path, _)| path))
        .chain(manifest.iter().map(|manifest| &manifest.path))
        .chain(chain.iter().flat_map(|chain| chain.paths()))
        .collect();
    paths.sort();
    paths.dedup();
    let mut findings: Vec<Finding> =
        paths.into_par_iter().flat_map_iter(|path| check_file(snapshot, path, view)).collect();
    let mut rest = unreadable_file::folders(snapshot);
    let built = snapshot.disk.built_catalogue().unwrap_or_default();
    let unwritten =
        built.all().par_iter().filter(|need| snapshot.written().get(&need.id).is_none());
    rest.par_extend(unwritten.flat_map_iter(|need| {
        let mut findings = Vec::new();
        check_need(&NeedContext { snapshot, need, written: None, view }, &mut findings);
        findings
    }));
    findings.extend(conclude(snapshot, rest, view));
    findings.par_sort_by(Finding::order);
    findings
}

/// The findings on surface coverage alone, sorted.
pub fn check_surface(snapshot: &Snapshot, chain: &Chain) -> Vec<Finding> {
    let mut findings = Vec::new();
    for path in chain.paths().collect::<std::collections::BTreeSet<_>>() {
        let mut own = Vec::new();
        ChainContext { path, chain }.check(&mut own);
        let suppressions = snapshot.facts(path).map_or(&[][..], |facts| &facts.suppressions);
        own.retain(|finding| !suppressions.iter().any(|it| unused_suppression::hides(it, finding)));
        findings.extend(conclude(snapshot, own, View::Build));
    }
    findings.sort_by(Finding::order);
    findings
}

/// The findings in one source file, requirement document or manifest, sorted.
pub fn check_file(snapshot: &Snapshot, path: &WorkspacePath, view: View) -> Vec<Finding> {
    if !snapshot.has_work() {
        return Vec::new();
    }
    let mut findings = Vec::from_iter(unreadable_file::file(snapshot, path));
    check_manifest(snapshot, path, &mut findings);
    if let Some(chain) = &surface::of(snapshot) {
        ChainContext { path, chain }.check(&mut findings);
    }
    let mut suppressions: &[Suppression] = &[];
    if !snapshot.has_catalogue() {
        // A suppression of a rule that did not run is not unused.
        let ran = [UNREGISTERED_SYMBOL, SURFACE_GAP, SURFACE_UNRESOLVED];
        let all = snapshot.facts(path).into_iter().flat_map(|facts| &facts.suppressions);
        let own: Vec<_> =
            all.filter(|it| ran.iter().any(|rule| *it.rule == *rule.name())).cloned().collect();
        unused_suppression::apply(snapshot, path, &own, &mut findings);
        findings.sort_by(Finding::order);
        return conclude(snapshot, findings, view);
    }
    if let (Some(source), Some(facts)) =
        (snapshot.source(path).filter(|source| source.role.is_checked()), snapshot.facts(path))
    {
        let tags: Vec<_> = facts
            .tags
            .iter()
            .filter_map(|tag| Some((tag, tag.requirement()?, snapshot.resolve(path, tag)?)))
            .collect();
        let context = SourceContext { snapshot, path, facts, tags: &tags };
        for rule in RULES {
            match rule.0.check {
                Check::Product(check) if source.role == Role::Product => {
                    check(&context, &mut findings)
                }
                Check::AnySource(check) => check(&context, &mut findings),
                _ => {}
            }
        }
        suppressions = &facts.suppressions;
    }
    if let Some(document) = snapshot.document(path) {
        findings.extend(document_faults(snapshot, path));
        for written in
            document.needs.iter().filter(|need| need.spec.is_none() || need.is_current_spec())
        {
            let built = snapshot
                .built()
                .filter(|_| written.spec.is_none())
                .and_then(|built| built.get(&written.id));
            let need =
                built.filter(|built| view == View::Build || built.is_modified).unwrap_or(written);
            check_need(
                &NeedContext { snapshot, need, written: Some(written), view },
                &mut findings,
            );
        }
        suppressions = &document.suppressions;
    }
    unused_suppression::apply(snapshot, path, suppressions, &mut findings);
    let mut findings = conclude(snapshot, findings, view);
    findings.sort_by(Finding::order);
    findings
}

/// What is wrong with a document itself. The archive is past mending.
pub fn document_faults(snapshot: &Snapshot, path: &WorkspacePath) -> Vec<Finding> {
    let mut findings = Vec::new();
    let document = snapshot.document(path).filter(|document| {
        document.needs.iter().all(|need| need.spec.is_none() || need.is_current_spec())
    });
    for rule in RULES {
        if let (Check::Document(check), Some(document)) = (rule.0.check, document) {
            check(&DocumentContext { snapshot, path, document }, &mut findings);
        }
    }
    findings
}

fn check_manifest(snapshot: &Snapshot, path: &WorkspacePath, findings: &mut Vec<Finding>) {
    let Some(manifest) = manifest::of(snapshot) else { return };
    let is_compared =
        manifest.is_legible() && (*path == manifest.path || snapshot.source(path).is_some());
    let surface = is_compared.then(|| manifest::surface(snapshot)).flatten();
    let context = ManifestContext { path, manifest: &manifest, surface: surface.as_deref() };
    for rule in RULES {
        if let Check::Manifest(check) = rule.0.check {
            check(&context, findings);
        }
    }
}

fn check_need(context: &NeedContext, findings: &mut Vec<Finding>) {
    for rule in RULES {
        if let Check::Need(check) = rule.0.check {
            check(context, findings);
        }
    }
}

/// Gives each finding the severity that the config asks for, and drops those that are off.
fn conclude(snapshot: &Snapshot, findings: Vec<Finding>, view: View) -> Vec<Finding> {
    let configured = |mut finding: Finding| {
        finding.severity =
            snapshot.config().rules.get(&finding.rule).copied().unwrap_or(finding.severity);
        (finding.severity != Severity::Off).then_some(finding)
    };
    let in_view = |finding| {
        if view == View::Editor {
            configured(pending_need::convert(finding))
        } else {
            Some(finding)
        }
    };
    findings.into_iter().filter_map(configured).filter_map(in_view).collect()
}

struct SourceContext<'a> {
    snapshot: &'a Snapshot,
    path: &'a WorkspacePath,
    facts: &'a FileFacts,
    /// Each tag that names something, with its target and what that is.
    tags: &'a [(&'a Tag, &'a str, Resolution<'a>)],
}

struct DocumentContext<'a> {
    snapshot: &'a Snapshot,
    path: &'a WorkspacePath,
    document: &'a Document,
}

struct ManifestContext<'a> {
    path: &'a WorkspacePath,
    manifest: &'a Manifest,
    /// `None` if the two cannot be compared yet.
    surface: Option<&'a Surface>,
}

struct NeedContext<'a> {
    snapshot: &'a Snapshot,
    /// The form of the need that the view goes by.
    need: &'a Arc<Requirement>,
    /// Its form in the documents, if it is in one.
    written: Option<&'a Arc<Requirement>>,
    view: View,
}

impl NeedContext<'_> {
    /// Whether the need exists in this view.
    fn exists(&self) -> bool {
        self.view == View::Editor || self.snapshot.official().get(&self.need.id).is_some()
    }

    /// Where the need is written, if it should be cited and no file does so that `is_wanted`,
    /// which is told whether the file is a test.
    fn lacking_citation(&self, is_wanted: fn(bool) -> bool) -> Option<&Written> {
        let (snapshot, need) = (self.snapshot, self.need);
        let written = self.written?.written().filter(|_| {
            snapshot.disk.is_complete() && need.covers(&snapshot.config().needs) && self.exists()
        })?;
        let role_of = |cited: &Cited| {
            if let Cited::File(path) = cited {
                Some(snapshot.source(path).map_or(Role::Product, |source| source.role))
            } else {
                None
            }
        };
        let mut citing = snapshot.cited_by(need).filter_map(|(_, cited)| role_of(cited));
        let is_tagged = || {
            snapshot
                .tags_of(&need.key())
                .iter()
                .any(|&(_, role, _)| role.is_checked() && is_wanted(role == Role::Test))
        };
        (!citing.any(|role| is_wanted(role == Role::Test)) && !is_tagged()).then_some(written)
    }

    /// Where `word` stands in the need's directive. Failing that its ID, and then needs.json.
    fn place_of(&self, word: &str) -> Location {
        let snapshot = self.snapshot;
        let in_directive = || {
            let written = self.written?.written()?;
            let text = snapshot.document(&written.path)?.text.as_ref()?;
            let range = written.directive.range;
            let at = range.start() + crate::text::whole_words(range.of(text), word).next()?;
            Some(Location {
                path: written.path.clone(),
                range: TextRange::new(at, at + word.len()),
            })
        };
        in_directive()
            .or_else(|| snapshot.location_of(self.written.unwrap_or(self.need)))
            .unwrap_or_else(|| {
                let path = snapshot.disk.built.as_ref().and_then(|built| {
                    WorkspacePath::below(&snapshot.disk.root, &built.path).or_else(|| {
                        WorkspacePath::default().join(built.path.file_name()?.to_str()?)
                    })
                });
                Location { path: path.unwrap_or_default(), range: TextRange::default() }
            })
    }
}
