//! The bucket of each unit in one file.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::{Annotated, Exempt, Matched, Unmatched};
use crate::model::Requirement;
use crate::rules;
use crate::suggest::{LIKELY, SURE, Suggester, is_taggable, summary};
use crate::syntax::{FileFacts, Plumbing, Unit, UnitId};
use crate::text::{self, WorkspacePath};
use crate::trace::{Claim, Graph, Link, Standing};
use crate::workspace::Snapshot;

const SHARED_ID: &str = "the spec gives this ID to several requirements";

pub enum Verdict {
    Annotated(Annotated),
    Plumbing(Exempt),
    Matched(Matched),
    /// With the capability that the file belongs to.
    Owned(String, Unmatched),
    Ownerless(Unmatched),
}

/// In source order. A unit can have several tags or matches, and then has a verdict for each.
pub fn classify(snapshot: &Snapshot, path: &WorkspacePath) -> Vec<Verdict> {
    let Some((facts, source)) = snapshot.facts(path).zip(snapshot.text(path)) else {
        return Vec::new();
    };
    let (library, links) = (snapshot.library(), Graph::of(snapshot).file(path));
    let suggester = std::cell::LazyCell::new(|| Suggester::new(snapshot, path));
    let matched = |id: UnitId, need: &Requirement, confidence: f32, signal: String| Matched {
        file: path.clone(),
        method: facts.units[id].short_name().to_owned(),
        capability: library.spec_name(need.scope).unwrap_or_default().to_owned(),
        key: need.key(),
        req_id: need.id.to_string(),
        confidence,
        needs_review: confidence < SURE || shares_its_id(snapshot, need),
        signal: if shares_its_id(snapshot, need) {
            format!("{signal}; {SHARED_ID}")
        } else {
            signal
        },
        inherits_from: None,
        unit: id,
    };
    let mut verdicts = BTreeMap::<UnitId, Vec<Verdict>>::new();
    // What each tagged or matched unit hands down to its helpers.
    let mut legacies = FxHashMap::<UnitId, Vec<Matched>>::default();
    let mut open = Vec::new();
    for (id, unit) in facts.units.iter().enumerate().filter(|(_, unit)| is_taggable(facts, unit)) {
        let (file, method) = (path.clone(), unit.short_name().to_owned());
        let is_stated = |claim: &&Claim| {
            facts.tags[claim.tag].unit == Some(id) && !facts.tags[claim.tag].via().is_weak()
        };
        let claims: Vec<_> = links.claims.iter().filter(is_stated).collect();
        let targets: Vec<&str> =
            claims.iter().filter_map(|claim| facts.tags[claim.tag].requirement()).collect();
        let is_excluded = facts.tags.iter().any(|tag| tag.unit == Some(id) && tag.target.is_none());
        if !targets.is_empty() {
            let annotated = |target: &&str| {
                Verdict::Annotated(Annotated {
                    file: file.clone(),
                    method: method.clone(),
                    spec_tag: (*target).to_owned(),
                })
            };
            verdicts.insert(id, targets.iter().map(annotated).collect());
            // A task that names several requirements does not say which this code is for.
            let named = claims.iter().map(|claim| claim.resolution.requirements());
            let handed = named.flat_map(|needs| {
                let confidence = if needs.len() == 1 { 1.0 } else { LIKELY };
                needs
                    .iter()
                    .filter(|need| need.scope.spec().is_some() && need.covers(snapshot.config()))
                    .map(move |need| (need, confidence))
            });
            legacies.insert(
                id,
                handed
                    .map(|(need, confidence)| matched(id, need, confidence, String::new()))
                    .collect(),
            );
        } else if let Some(reason) =
            is_excluded.then_some("spec-exclude").or_else(|| exemption(snapshot, path, unit))
        {
            verdicts.insert(id, vec![Verdict::Plumbing(Exempt { file, method, reason })]);
        } else {
            open.push(id);
        }
    }
    let own_match = |id: UnitId| {
        let is_mention = |it: &&Link| {
            it.unit == Some(id)
                && it.standing == Standing::Counts
                && it.requirement.scope.spec().is_some()
        };
        if let Some(link) = links.links.iter().find(is_mention) {
            return Some(matched(id, &link.requirement, SURE, "a comment names it".to_owned()));
        }
        let best = suggester
            .as_ref()?
            .by_words(id, LIKELY)
            .into_iter()
            .next()
            .filter(|best| best.requirement.scope.spec().is_some())?;
        Some(matched(id, best.requirement, best.confidence, best.signals.join("; ")))
    };
    let (public, helpers): (Vec<_>, Vec<_>) = open.iter().partition(|&&id| facts.units[id].public);
    let mut matches: FxHashMap<UnitId, Vec<Matched>> =
        public.iter().map(|&&id| (id, Vec::from_iter(own_match(id)))).collect();
    legacies.extend(matches.clone());
    let callers = if helpers.is_empty() { FxHashMap::default() } else { callers(facts, &source) };
    for &id in helpers {
        let inherited = inherit(id, facts, &callers, &legacies);
        matches.insert(
            id,
            if inherited.is_empty() { Vec::from_iter(own_match(id)) } else { inherited },
        );
    }
    let owner = std::cell::LazyCell::new(|| {
        let linked = links.linked_specs().first().copied();
        let spec = linked
            .or_else(|| super::clusters::capability_in_path(snapshot, path))
            .or_else(|| suggester.as_ref()?.capability());
        library.spec_name(spec?).map(str::to_owned)
    });
    for (id, found) in matches {
        let unit = &facts.units[id];
        let unmatched = || {
            let entry = Unmatched {
                file: path.clone(),
                method: unit.short_name().to_owned(),
                observed_behavior: behaviour(unit, &source),
            };
            match owner.clone() {
                Some(capability) => Verdict::Owned(capability, entry),
                None => Verdict::Ownerless(entry),
            }
        };
        verdicts.insert(
            id,
            if found.is_empty() {
                vec![unmatched()]
            } else {
                found.into_iter().map(Verdict::Matched).collect()
            },
        );
    }
    verdicts.into_values().flatten().collect()
}

/// The report names a requirement by its ID, which then does not say which heading is meant.
fn shares_its_id(snapshot: &Snapshot, need: &Requirement) -> bool {
    let page = |it: &Requirement| it.written().map(|written| written.path.clone());
    let namesakes = snapshot.library().statements_of(&need.id);
    namesakes.filter(|other| other.status == need.status && page(other) == page(need)).count() > 1
}

fn exemption(snapshot: &Snapshot, path: &WorkspacePath, unit: &Unit) -> Option<&'static str> {
    Some(match unit.plumbing {
        Some(Plumbing::AssigningConstructor) => "assigning-constructor",
        Some(Plumbing::MagicMethod) => "magic-method",
        Some(Plumbing::Accessor) => "accessor",
        Some(Plumbing::Overload | Plumbing::Declaration | Plumbing::Abstract) => "no-body",
        Some(Plumbing::Empty) => "empty-body",
        Some(Plumbing::Delegation) => "single-delegation",
        None if path.extension() == "vue"
            && !unit.public
            && matches!(unit.short_name(), "default" | "validator") =>
        {
            "prop-declaration"
        }
        None => rules::is_boilerplate(snapshot, path).then_some("entity-or-migration")?,
    })
}

/// For each unit, those in its class or file whose code names it.
fn callers(facts: &FileFacts, source: &str) -> FxHashMap<UnitId, BTreeSet<UnitId>> {
    let units = || facts.units.iter().enumerate().filter(|(_, unit)| is_taggable(facts, unit));
    let mut by_name = FxHashMap::<&str, Vec<UnitId>>::default();
    units()
        .filter(|(_, unit)| !unit.public)
        .for_each(|(id, unit)| by_name.entry(unit.short_name()).or_default().push(id));
    let mut callers = FxHashMap::<_, BTreeSet<_>>::default();
    for (caller, unit) in units() {
        let body = source.get(unit.name.end()..unit.range.end()).unwrap_or_default();
        let code = text::lines(body).filter(|line| {
            !["//", "#", "*", "/*"].iter().any(|opener| line.trim_start().starts_with(opener))
        });
        for line in code {
            // A variable can share its name with a method.
            let is_use = |name: &&str| {
                let at = text::TextRange::within(line, name);
                line[at.end()..].starts_with('(')
                    || line[..at.start()].ends_with(['.', '>', ':', '\'', '"'])
                    || name.starts_with('_')
            };
            for &callee in text::identifiers(line)
                .filter(is_use)
                .filter_map(|name| by_name.get(name))
                .flatten()
            {
                let parent = facts.units[callee].parent;
                if callee != caller && (parent.is_none() || parent == unit.parent) {
                    callers.entry(callee).or_default().insert(caller);
                }
            }
        }
    }
    callers
}

/// Follows the calls upward, through plumbing and other helpers and around cycles.
fn inherit(
    helper: UnitId,
    facts: &FileFacts,
    callers: &FxHashMap<UnitId, BTreeSet<UnitId>>,
    legacies: &FxHashMap<UnitId, Vec<Matched>>,
) -> Vec<Matched> {
    let mut inherited = BTreeMap::<(String, String), Matched>::new();
    let (mut seen, mut pending) = (BTreeSet::from([helper]), vec![helper]);
    while let Some(callee) = pending.pop() {
        for &caller in
            callers.get(&callee).into_iter().flatten().filter(|&&caller| seen.insert(caller))
        {
            let Some(legacy) = legacies.get(&caller) else {
                pending.push(caller);
                continue;
            };
            for found in legacy {
                let from = facts.units[caller].short_name();
                let own = Matched {
                    method: facts.units[helper].short_name().to_owned(),
                    signal: format!("private helper of {from}"),
                    inherits_from: Some(from.to_owned()),
                    unit: helper,
                    ..found.clone()
                };
                let known = inherited
                    .entry((own.capability.clone(), own.req_id.clone()))
                    .or_insert_with(|| own.clone());
                if own.confidence > known.confidence {
                    *known = own;
                }
            }
        }
    }
    inherited.into_values().collect()
}

fn behaviour(unit: &Unit, source: &str) -> String {
    let summary = summary(unit, source);
    match summary.split_inclusive(". ").next() {
        Some(sentence) => sentence.trim().chars().take(200).collect(),
        None => text::words_of(unit.short_name()).join(" "),
    }
}
