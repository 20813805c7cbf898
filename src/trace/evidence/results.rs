//! Each test's result, and the links that only the reports state.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::identity::{Fit, Spot, Tests};
use crate::evidence::{Case, Outcome};
use crate::formats::Resolution;
use crate::model::{Key, Requirement, Via};
use crate::syntax::Unit;
use crate::text::WorkspacePath;
use crate::trace::{Graph, Link};
use crate::workspace::Snapshot;

/// By symbol, which an edit elsewhere in the file leaves alone. The file's own is empty.
type Records = FxHashMap<WorkspacePath, FxHashMap<Box<str>, Record>>;

#[derive(Clone, Copy, Default)]
struct Record {
    own: Outcome,
    /// From the classes that inherit the test.
    of_heirs: Outcome,
    /// It could not be run at all, so every test in it failed.
    is_broken: bool,
    /// A failure may be its own.
    is_doubted: bool,
}

#[derive(Default)]
pub(super) struct Results {
    records: Records,
    /// Each with the symbol of its test.
    links: FxHashMap<Key, Vec<(Link, Box<str>)>>,
    pub unmatched_failures: BTreeSet<String>,
    pub ambiguous: BTreeSet<String>,
    /// The reports in which nothing matched.
    pub unused: Vec<PathBuf>,
}

impl Results {
    fn of(snapshot: &Snapshot) -> Self {
        let (reports, mut results) = (snapshot.reports(), Self::default());
        let tests = std::cell::LazyCell::new(|| Tests::of(snapshot));
        for ((file, _), cases) in reports.located.junit.iter().zip(&reports.results) {
            let (report, mut is_used) = (WorkspacePath::below(snapshot.root(), file), false);
            let name = report
                .clone()
                .or_else(|| WorkspacePath::from_root(&file.file_name()?.to_string_lossy()))
                .unwrap_or_default();
            for case in cases {
                let fits = tests.fitting(case, report.as_ref());
                results.credit(case, &fits);
                let test = match fits[..] {
                    [Fit::Test(test)] => Some(test),
                    _ => None,
                };
                is_used |= results.link(snapshot, case, test, &name) || !fits.is_empty();
            }
            results.unused.extend((!is_used).then(|| file.clone()));
        }
        results
    }

    fn record(&mut self, spot: Spot) -> &mut Record {
        self.records.entry(spot.path.clone()).or_default().entry(spot.symbol().into()).or_default()
    }

    fn credit(&mut self, case: &Case, fits: &[Fit]) {
        let (outcome, has_failed) = (case.outcome, case.outcome == Outcome::Failed);
        let is_one_package = || {
            fits.iter().all(|it| matches!(it, Fit::Whole(file) if file.path.extension() == "go"))
        };
        if fits.len() > 1 && !is_one_package() {
            self.ambiguous.insert(case.label());
            fits.iter().for_each(|fit| self.record(fit.spot()).is_doubted |= has_failed);
            return self.unmatched_failures.extend(has_failed.then(|| case.label()));
        }
        for &fit in fits {
            let record = self.record(fit.spot());
            match fit {
                Fit::Whole(_) => record.is_broken |= has_failed,
                _ => record.own = record.own.max(outcome),
            }
            if let Fit::Inherited(_, test) = fit {
                let record = self.record(test);
                record.of_heirs = record.of_heirs.max(outcome);
            }
        }
        if has_failed && matches!(fits, [] | [Fit::Within(_)]) {
            self.unmatched_failures.insert(case.label());
        }
    }

    /// Without a test in the source, the link is from the report. Returns whether there is any.
    fn link(
        &mut self,
        snapshot: &Snapshot,
        case: &Case,
        test: Option<Spot>,
        report: &WorkspacePath,
    ) -> bool {
        let (path, mut has_any) = (test.map_or(report, |it| it.path), false);
        for (name, value) in &case.properties {
            let name = name.to_ascii_lowercase();
            if !["verif", "req", "spec", "trace", "cover", "need", "implements"]
                .iter()
                .any(|word| name.contains(word))
            {
                continue;
            }
            for id in value.split([',', ';', ' ', '\'', '"', '[', ']']).filter(|it| !it.is_empty())
            {
                let resolution = snapshot.library().resolve(path, id, None);
                let (Resolution::Requirement(_) | Resolution::Spot(_), [requirement]) =
                    (&resolution, resolution.requirements())
                else {
                    continue;
                };
                let link = Link {
                    verifies: true,
                    is_partial: name.contains("partial"),
                    reported: test.is_none().then(|| Arc::new((case.label(), case.outcome))),
                    ..Link::new(requirement, path, Via::Property)
                };
                let symbol = test.map_or("", |it| it.symbol()).into();
                self.links
                    .entry(requirement.key())
                    .or_default()
                    .push((link.judged(snapshot.config(), None), symbol));
                has_any = true;
            }
        }
        has_any
    }
}

impl<'a> Graph<'a> {
    pub(super) fn results(self) -> &'a Results {
        let saved = self.snapshot.saved();
        saved.derived(|| Results::of(saved))
    }

    /// The links of `<property>` elements, but for those that `known` has from the source.
    pub(in crate::trace) fn reported_links(
        self,
        requirement: &Requirement,
        known: &[Cow<Link>],
    ) -> Vec<Link> {
        if !self.snapshot.reports().has_results() {
            return Vec::new();
        }
        let mut seen: FxHashSet<_> = known.iter().map(|it| (&it.path, it.unit)).collect();
        let mut links = Vec::new();
        for (link, symbol) in self
            .results()
            .links
            .get(&requirement.key())
            .into_iter()
            .flatten()
            .filter(|it| self.counts(&it.0))
        {
            let units = self.snapshot.facts(&link.path).map_or(&[][..], |facts| &facts.units);
            let unit = units.iter().position(|unit| unit.symbol == *symbol);
            if link.reported.is_some() || (unit.is_some() && seen.insert((&link.path, unit))) {
                links.push(Link {
                    unit,
                    range: unit.map(|id| units[id].name).unwrap_or_default(),
                    ..link.clone()
                });
            }
        }
        links
    }

    /// Whether a class has results that are none of its own methods'.
    pub(super) fn ran_unlisted_tests(self, path: &str, class: &Unit) -> bool {
        self.snapshot.reports().has_results()
            && self
                .results()
                .records
                .get(path)
                .and_then(|it| it.get(&class.symbol))
                .is_some_and(|it| it.own != Outcome::NotRun)
    }

    /// Of one test, or of all those in a class or, for `None`, in the file. `None` without results.
    pub fn outcome(self, link: &Link, unit: Option<&Unit>) -> Option<Outcome> {
        let known = || {
            let (records, facts) =
                (self.results().records.get(&link.path)?, self.snapshot.facts(&link.path)?);
            let record = |symbol: &str| records.get(symbol).copied().unwrap_or_default();
            let around = std::iter::successors(unit, |it| Some(&facts.units[it.parent?]))
                .map(|it| &*it.symbol);
            let inside = facts
                .units
                .iter()
                .filter(|it| unit.is_none_or(|own| own.range.contains(it.range)))
                .map(|it| &*it.symbol);
            let inside: Vec<_> = inside.chain(unit.is_none().then_some("")).map(record).collect();
            if around.chain([""]).map(record).chain(inside.iter().copied()).any(|it| it.is_broken) {
                return Some(Outcome::Failed);
            }
            let outcome = inside
                .iter()
                .map(|it| if it.own == Outcome::NotRun { it.of_heirs } else { it.own })
                .max()?;
            let is_doubted = outcome == Outcome::Passed && inside.iter().any(|it| it.is_doubted);
            (!is_doubted).then_some(outcome)
        };
        let stated = link.reported.as_ref().map(|it| it.1);
        let outcome = || {
            stated.or_else(|| {
                known()
                    .filter(|_| self.snapshot.is_as_reported(&link.path, unit.map(|it| it.range)))
            })
        };
        self.snapshot.reports().has_results().then(|| outcome().unwrap_or_default())
    }
}
