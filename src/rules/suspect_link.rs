//! A link whose requirement has changed since the link was reviewed.
//!
//! It is a warning if the requirement differs from its line in `reqlens.lock`, or from a pin such as
//! `REQ_1[version==1]`. It is an info if the requirement differs only from the base, and the linked
//! code, test or child does not. Check the link, and then run `reqlens review ID`.
//!
//! ### Example
//!
//! ```rst docs/index.rst
//! .. req:: Locks after three tries
//!    :id: REQ_LOCK
//!    :version: 2
//! ```
//!
//! ```python src/lock.py
//! # @spec REQ_LOCK[version==1]
//! TRIES = 5
//! ```
//!
//! ### Fixed
//!
//! ```python src/lock.py
//! # @spec REQ_LOCK[version==2]
//! TRIES = 3
//! ```

use rustc_hash::FxHashSet;

use super::contexts::{NeedContext, SourceContext};
use super::rule::{Check, Definition};
use super::{Finding, Rule};
use crate::config::Severity;
use crate::draft::Fix;
use crate::model::{Relation, Requirement};
use crate::text::Location;
use crate::trace::{Doubt, Graph};
use crate::workspace::{Reviews, Snapshot};

pub const SUSPECT_LINK: Rule = Rule(&Definition {
    name: "suspect-link",
    severity: Severity::Warning,
    source: include_str!("suspect_link.rs"),
    check: Check::Link(in_code, in_child),
    is_strict: true,
    fixes: mark_reviewed,
    ..Definition::USUAL
});

fn in_code(context: &SourceContext, findings: &mut Vec<Finding>) {
    let mut seen = FxHashSet::default();
    for link in &context.links.links {
        let Some(doubt) = context.graph.doubt_on(link) else { continue };
        let range = if link.tag.is_some() { link.range } else { context.facts.first_line };
        if seen.insert((range, link.requirement.key())) {
            findings.push(finding(
                context.snapshot,
                &context.place(range),
                &link.requirement,
                doubt,
            ));
        }
    }
}

fn in_child(context: &NeedContext, findings: &mut Vec<Finding>) {
    let NeedContext { snapshot, graph, need, .. } = *context;
    let may_be_suspect = |relation: &&Relation| {
        relation.pin.is_some()
            || snapshot.former().is_some()
            || snapshot.reviews().as_ref().is_ok_and(|it| !it.0.is_empty())
    };
    for relation in
        need.relations.iter().filter(may_be_suspect).filter(|_| need.covers(snapshot.config()))
    {
        let Some(parent) = snapshot.library().target_of(need, relation) else { continue };
        let doubt = graph.doubt_on_child(need, relation, parent);
        findings
            .extend(doubt.map(|doubt| {
                finding(snapshot, &context.place_of(&relation.target), parent, doubt)
            }));
    }
}

fn finding(
    snapshot: &Snapshot,
    place: &Location,
    requirement: &Requirement,
    doubt: Doubt,
) -> Finding {
    let (label, name) = (requirement.label(), snapshot.library().lasting_name(requirement));
    let review = format!("check that this still meets it, then run `reqlens review {name}`");
    let (message, help) = match &doubt {
        Doubt::Pin { expected, found } => (
            format!("this link is to `{label}` with `{expected}`, and it now has `{found}`"),
            "check that this still meets it, then update the pin".to_owned(),
        ),
        Doubt::Review => (format!("`{label}` has changed since it was reviewed"), review),
        Doubt::Base => (format!("`{label}` has changed, and this has not"), review),
    };
    let severity = if doubt == Doubt::Base { Severity::Info } else { Severity::Warning };
    Finding { severity, ..Finding::at(SUSPECT_LINK, place, &requirement.id, message, help) }
}

fn mark_reviewed(snapshot: &Snapshot, finding: &Finding) -> Vec<Fix> {
    let (graph, library) = (Graph::of(snapshot), snapshot.library());
    let link = graph
        .file(&finding.path)
        .links
        .iter()
        .find(|it| *it.requirement.id == *finding.subject && graph.doubt_on(it).is_some());
    let is_pinned = link.is_some_and(|it| matches!(graph.doubt_on(it), Some(Doubt::Pin { .. })));
    let requirement = link
        .map(|it| &it.requirement)
        .or_else(|| library.with_id(&finding.subject).first().copied());
    let (Some(requirement), Ok((mut reviews, before)), false) =
        (requirement, snapshot.reviews_to_edit(), is_pinned)
    else {
        return Vec::new();
    };
    reviews.0.insert(library.lasting_name(requirement), library.wording(requirement).fingerprint());
    let title = format!("Mark all links of `{}` as reviewed", requirement.label());
    vec![Fix {
        title,
        change: reviews.change(before.as_ref()),
        reveal: Some(Location::top_of(&Reviews::path())),
        ..Fix::default()
    }]
}
