//! The requirements that an untagged unit most likely implements, and how sure that is.
//!
//! Deterministic and offline: words of the code are compared with words of the requirements.
//! docs/openspec.md says how the weights were chosen and what they reach.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::model::{Catalogue, Requirement, Scope, Stage, Terms, add_terms};
use crate::syntax::{FileFacts, Testing, Unit, UnitId, UnitKind};
use crate::text::{self, Text, WorkspacePath};
use crate::trace::Graph;
use crate::workspace::Snapshot;

/// A match at or above this is taken as it is.
pub const SURE: f32 = 0.85;
/// A match at or above this is kept, and marked for review.
pub const LIKELY: f32 = 0.70;
const OFFERED: usize = 3;

// How much each kind of word counts.
const NAME: f32 = 3.0;
const CLASS: f32 = 0.5;
const PATH: f32 = 2.0;
const PATH_FOR_FILE: f32 = 6.0;
// How much each likeness adds to that of the unit's name, documentation and place.
const BODY: f32 = 0.5;
const FILE: f32 = 0.8;
const CAPABILITY: f32 = 4.0;
/// What a Sphinx need, which has no capability, gets in place of that.
const NO_CAPABILITY: f32 = 0.55;
const LINKED_BONUS: f32 = 0.3;
/// How many requirements of a catalogue are looked at closely.
const CANDIDATES: usize = 24;

pub struct Suggestion<'a> {
    pub requirement: &'a Arc<Requirement>,
    /// About the share of such matches that are right, in hundredths.
    pub confidence: f32,
    pub signals: Vec<String>,
}

/// Makes suggestions for the units of one file.
pub struct Suggester<'a> {
    snapshot: &'a Snapshot,
    path: &'a WorkspacePath,
    facts: &'a FileFacts,
    source: Arc<Text>,
    /// Each catalogue, with how alike each of its requirements is to the file as a whole.
    catalogues: Vec<(&'a Catalogue, Vec<f32>)>,
    standings: &'a Standings,
}

/// That of each requirement in each catalogue.
struct Standings(Vec<Vec<f32>>);

impl<'a> Suggester<'a> {
    pub fn new(snapshot: &'a Snapshot, path: &'a WorkspacePath) -> Option<Self> {
        let (facts, source) = snapshot.facts(path).zip(snapshot.text(path))?;
        let mut terms = Terms::default();
        add_place(&mut terms, path, PATH_FOR_FILE);
        for unit in &facts.units {
            add_terms(&mut terms, unit.short_name(), 1.0);
        }
        let catalogues = snapshot
            .library()
            .catalogues()
            .map(|catalogue| {
                (catalogue, with_capability(catalogue, catalogue.terms().similarities(&terms)))
            })
            .collect();
        let of_catalogue =
            |catalogue: &Catalogue| catalogue.all().iter().map(|need| standing(need)).collect();
        let standings = snapshot.derived_from_library(|| {
            Standings(snapshot.library().catalogues().map(of_catalogue).collect())
        });
        Some(Self { snapshot, path, facts, source, catalogues, standings })
    }

    /// By the words alone, so that tagging one unit changes no other's verdict.
    pub fn by_words(&self, id: UnitId, least_confidence: f32) -> Vec<Suggestion<'a>> {
        self.rank(&self.facts.units[id], &[], least_confidence)
    }

    /// Also favours what the file is linked to already. That reorders, and never makes a match sure.
    pub fn with_neighbours(&self, id: UnitId) -> Vec<Suggestion<'a>> {
        let linked = self.linked();
        let plain = self.by_words(id, 0.0);
        if linked.is_empty() || plain.first().is_some_and(|best| best.confidence >= SURE) {
            return plain;
        }
        let mut favoured = self.rank(&self.facts.units[id], &linked, 0.0);
        favoured
            .iter_mut()
            .for_each(|suggestion| suggestion.confidence = suggestion.confidence.min(SURE - 0.01));
        favoured
    }

    /// For the file as a whole.
    pub fn for_file(&self) -> Vec<Suggestion<'a>> {
        let whole = Unit {
            symbol: "".into(),
            kind: UnitKind::Class,
            name: Default::default(),
            range: Default::default(),
            doc: None,
            parent: None,
            public: true,
            plumbing: None,
            testing: Testing::Nothing,
        };
        self.rank(&whole, &self.linked(), 0.0)
    }

    fn linked(&self) -> Vec<&'a Arc<Requirement>> {
        Graph::of(self.snapshot).file(self.path).requirements(|_| true)
    }

    /// The capability whose requirements the file is most like, if it is clearly like any.
    pub fn capability(&self) -> Option<Scope> {
        const CLEARLY: f32 = 0.6;
        let scored = self
            .catalogues
            .iter()
            .flat_map(|(catalogue, scores)| catalogue.all().iter().zip(scores));
        let (need, _) = scored
            .filter(|&(need, &score)| {
                score >= CLEARLY
                    && need.scope.spec().is_some()
                    && need.covers(self.snapshot.config())
            })
            .max_by(|a, b| a.1.total_cmp(b.1))?;
        Some(need.scope)
    }

    fn rank(
        &self,
        unit: &Unit,
        linked: &[&'a Arc<Requirement>],
        least_confidence: f32,
    ) -> Vec<Suggestion<'a>> {
        let (mut query, mut body) = (Terms::default(), Terms::default());
        add_terms(&mut query, unit.short_name(), NAME);
        add_terms(&mut query, &summary(unit, &self.source), 1.0);
        add_terms(&mut query, unit.symbol.rsplit_once('.').map_or("", |(class, _)| class), CLASS);
        add_place(&mut query, self.path, PATH);
        add_terms(
            &mut body,
            &without_tags(&self.source[unit.name.end()..unit.range.end().max(unit.name.end())]),
            1.0,
        );
        let config = self.snapshot.config();
        let mut best = FxHashMap::<_, (f32, &'a Arc<Requirement>)>::default();
        for ((catalogue, of_file), standings) in self.catalogues.iter().zip(&self.standings.0) {
            let (own, of_body) =
                (catalogue.terms().similarities(&query), catalogue.terms().similarities(&body));
            let mut scored: Vec<_> = catalogue
                .all()
                .iter()
                .enumerate()
                .map(|(at, need)| {
                    (standings[at] * (own[at] + FILE * of_file[at] + BODY * of_body[at]), need)
                })
                .collect();
            for (score, _) in
                scored.iter_mut().filter(|(_, need)| linked.iter().any(|other| other.is(need)))
            {
                *score += LINKED_BONUS;
            }
            scored.retain(|&(score, _)| score > 0.0);
            if scored.len() > CANDIDATES {
                scored.select_nth_unstable_by(CANDIDATES, |a, b| b.0.total_cmp(&a.0));
                scored.truncate(CANDIDATES);
            }
            // A change in flight restates requirements of the specs, and a build those of the documents.
            for (score, need) in scored.into_iter().filter(|(_, need)| need.covers(config)) {
                let entry = best.entry(need.key()).or_insert((score, need));
                let is_better = (need.stage, -score) < (entry.1.stage, -entry.0);
                *entry = (entry.0.max(score), if is_better { need } else { entry.1 });
            }
        }
        let mut ranked: Vec<_> = best.into_values().collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.key().cmp(&b.1.key())));
        let confidences = confidences(&ranked.iter().map(|&(score, _)| score).collect::<Vec<_>>());
        let suggestion = |(&(_, requirement), confidence): (&(f32, &'a Arc<Requirement>), f32)| {
            let is_linked = linked.iter().any(|other| other.is(requirement));
            let signals = self.signals(unit, requirement, is_linked);

            Suggestion { requirement, confidence, signals }
        };
        ranked
            .iter()
            .zip(confidences)
            .take(OFFERED)
            .filter(|it| it.1 >= least_confidence)
            .map(suggestion)
            .collect()
    }

    /// The words that each part of the unit shares with the requirement.
    fn signals(&self, unit: &Unit, need: &Requirement, is_linked: bool) -> Vec<String> {
        let mut theirs = Terms::default();
        [&*need.title, &need.text, need.scope.spec().unwrap_or_default()]
            .into_iter()
            .for_each(|prose| add_terms(&mut theirs, prose, 1.0));
        let mut seen = rustc_hash::FxHashSet::default();
        let mut shared = |label: &str, prose: &str| {
            let is_shared = |word: &String| {
                let mut own = Terms::default();
                add_terms(&mut own, word, 1.0);
                own.into_keys().any(|term| theirs.contains_key(&term) && seen.insert(term))
            };
            let words: Vec<String> =
                text::words_of(prose).into_iter().filter(is_shared).take(4).collect();
            (!words.is_empty()).then(|| format!("{label}: {}", words.join(", ")))
        };
        let place =
            format!("{} {}", self.path.stem(), self.path.folders().next().unwrap_or_default());
        let found = [
            shared("name", unit.short_name()),
            shared("path", &place),
            shared("doc", &summary(unit, &self.source)),
        ];
        let mut signals: Vec<String> = found
            .into_iter()
            .flatten()
            .chain(is_linked.then(|| "the file is linked to it".to_owned()))
            .collect();
        signals.extend(signals.is_empty().then(|| "words of the body or the file".to_owned()));
        signals
    }
}

/// What is only proposed, or only a row in a table, is less often what code is about.
fn standing(need: &Requirement) -> f32 {
    let proposed = if need.stage == Stage::InFlight { 0.8 } else { 1.0 };
    proposed * if need.scope.spec().is_some() && need.text.is_empty() { 0.8 } else { 1.0 }
}

/// Adds to each requirement's score that of its capability as a whole, since a file tends to
/// implement several requirements of one.
fn with_capability(catalogue: &Catalogue, mut scores: Vec<f32>) -> Vec<f32> {
    let mut totals = FxHashMap::<_, (f32, f32)>::default();
    let capabilities =
        || catalogue.all().iter().map(|need| need.scope.spec().map(|_| (need.scope, need.stage)));
    for (capability, score) in capabilities().zip(&scores) {
        let (sum, count) = totals.entry(capability).or_default();
        (*sum, *count) = (*sum + score, *count + 1.0);
    }
    for (capability, score) in capabilities().zip(&mut scores) {
        let (sum, count) = totals[&capability];
        *score += if capability.is_some() {
            CAPABILITY * sum / (count + 1.0)
        } else {
            NO_CAPABILITY * f32::from(*score > 0.0)
        };
    }
    scores
}

/// A softmax over the best scores and over "none of them", which stands at a fixed score.
fn confidences(scores: &[f32]) -> Vec<f32> {
    let (sharpness, none) = (7.0, 1.0);
    let weight = |score: f32| (sharpness * (score - none)).exp();
    let total = 1.0 + scores.iter().take(OFFERED).map(|&score| weight(score)).sum::<f32>();
    scores.iter().map(|&score| (weight(score) / total * 100.0).floor().min(99.0) / 100.0).collect()
}

fn add_place(terms: &mut Terms, path: &WorkspacePath, weight: f32) {
    add_terms(terms, path.stem(), weight);
    path.folders().take(2).for_each(|folder| add_terms(terms, folder, weight * 0.5));
}

/// The prose of a unit's documentation, up to its first `@` tag.
pub fn summary(unit: &Unit, source: &str) -> String {
    let doc = unit.doc.map_or("", |doc| doc.of(source));
    let lines = text::lines(doc)
        .map(|line| line.trim_matches(|c: char| c.is_whitespace() || "/*\"'!".contains(c)));
    let prose = lines
        .filter(|line| !line.starts_with("@spec"))
        .take_while(|line| !line.starts_with(['@', ':']));
    text::one_line(&prose.collect::<Vec<_>>().join(" "))
}

fn without_tags(code: &str) -> String {
    text::lines(code).filter(|line| !line.contains("@spec")).collect::<Vec<_>>().join("\n")
}

/// Whether `unit` is a function or method that stands in no other.
pub fn is_taggable(facts: &FileFacts, unit: &Unit) -> bool {
    let mut around = std::iter::successors(unit.parent, |&id| facts.units[id].parent);
    unit.kind != UnitKind::Class
        && !facts.is_in_test(unit.name.start())
        && around.all(|id| facts.units[id].kind == UnitKind::Class)
}
