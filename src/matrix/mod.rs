//! The traceability matrix: each requirement with the code and the tests that cite it, and each
//! file with its requirements. Programs read these names: add freely, rename nothing.

pub mod formats;
mod junit;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Result, bail};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

pub use junit::{Outcome, Results};

use crate::catalogue::Requirement;
use crate::rules::{self, View};
use crate::syntax::{FileFacts, Tag, Unit, UnitKind};
use crate::text::{Text, WorkspacePath, counted};
use crate::workspace::{Cited, Resolution, Role, Snapshot};

const GROUPS_SHOWN: usize = 10;

#[derive(Serialize)]
pub struct Matrix<'a> {
    pub summary: Summary,
    project: String,
    spec: Option<&'a str>,
    has_results: bool,
    link_base: &'a str,
    untraced_groups: Vec<Group<'a>>,
    notes: Vec<String>,
    requirements: Vec<Row<'a>>,
    files: Vec<FileRow<'a>>,
}

#[derive(Serialize)]
pub struct Summary {
    pub requirements: usize,
    pub traced: usize,
    untraced: usize,
    tested: usize,
    traced_not_tested: usize,
}

#[derive(Serialize)]
struct Group<'a> {
    group: String,
    spec: Option<&'a str>,
    count: usize,
}

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    spec: Option<&'a str>,
    title: &'a str,
    status: &'a str,
    path: Option<WorkspacePath>,
    line: Option<usize>,
    symbols: Vec<Symbol<'a>>,
    tests: Vec<Test<'a>>,
}

#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct Symbol<'a> {
    path: &'a WorkspacePath,
    line: usize,
    /// Empty for the whole file.
    symbol: &'a str,
}

#[derive(Serialize)]
struct Test<'a> {
    #[serde(flatten)]
    place: Symbol<'a>,
    /// `None` without JUnit files.
    result: Option<Outcome>,
}

#[derive(Serialize)]
struct FileRow<'a> {
    path: &'a WorkspacePath,
    is_cited: bool,
    /// Indexes into the requirements.
    requirements: BTreeSet<usize>,
    uncovered_raises: Vec<Raise>,
}

#[derive(Serialize)]
struct Raise {
    class: String,
    line: usize,
}

pub struct Options<'a> {
    pub spec: Option<&'a str>,
    pub results: Option<&'a Results>,
    pub link_base: &'a str,
}

impl<'a> Matrix<'a> {
    pub fn new(snapshot: &'a Snapshot, options: &Options<'a>) -> Result<Self> {
        let needs = selected(snapshot, options.spec)?;
        let sources = snapshot.disk.sources.par_iter().filter(|(_, source)| {
            source.role.is_checked()
                && source.facts.as_ref().is_ok_and(|facts| !facts.tags.is_empty())
        });
        let texts = sources.filter_map(|(path, _)| Some((path, snapshot.text(path)?))).collect();
        let builder = Builder {
            snapshot,
            texts,
            results: options.results.map(|results| results.matcher(snapshot)),
        };
        let requirements: Vec<Row> = needs.par_iter().map(|need| builder.row(need)).collect();
        let count = |is_it: fn(&Row) -> bool| requirements.iter().filter(|row| is_it(row)).count();
        let summary = Summary {
            requirements: requirements.len(),
            traced: count(|row| !row.symbols.is_empty()),
            untraced: count(|row| row.symbols.is_empty()),
            tested: count(|row| !row.tests.is_empty()),
            traced_not_tested: count(|row| !row.symbols.is_empty() && row.tests.is_empty()),
        };
        Ok(Self {
            summary,
            project: snapshot
                .disk
                .root
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            spec: options.spec,
            has_results: options.results.is_some(),
            link_base: options.link_base,
            untraced_groups: untraced_groups(&requirements),
            notes: notes(snapshot),
            files: files(snapshot, &requirements, options.spec.is_some()),
            requirements,
        })
    }
}

/// The requirements that cover code: needs by ID, then each spec's in the order in which it has them.
fn selected<'a>(snapshot: &'a Snapshot, spec: Option<&str>) -> Result<Vec<&'a Arc<Requirement>>> {
    let mut needs: Vec<_> = snapshot.needs().all().collect();
    needs.dedup_by_key(|need| &need.id);
    let mut in_specs: Vec<_> = snapshot.all_specs();
    in_specs.sort_by_key(|need| {
        (spec_of(need), need.written().map(|written| (&written.path, written.anchor)))
    });
    needs.extend(in_specs);
    needs.retain(|need| need.covers(&snapshot.config().needs));
    let Some(spec) = spec else { return Ok(needs) };
    let names: BTreeSet<&str> = needs.iter().filter_map(|need| spec_of(need)).collect();
    if !names.contains(spec) {
        bail!(
            "there is no spec `{spec}`\nhelp: the specs are: {}",
            Vec::from_iter(names).join(", ")
        );
    }
    needs.retain(|need| spec_of(need) == Some(spec));
    Ok(needs)
}

fn spec_of(need: &Requirement) -> Option<&str> {
    need.spec.as_ref().map(|spec| &*spec.name)
}

struct Builder<'a> {
    snapshot: &'a Snapshot,
    /// Of the files that have tags.
    texts: FxHashMap<&'a WorkspacePath, Arc<Text>>,
    results: Option<junit::Matcher<'a>>,
}

impl<'a> Builder<'a> {
    fn row(&self, need: &'a Requirement) -> Row<'a> {
        let snapshot = self.snapshot;
        let (mut symbols, mut tests) = (BTreeSet::new(), BTreeMap::new());
        let cited = snapshot
            .cited_by(need)
            .filter_map(|(_, cited)| if let Cited::File(path) = cited { Some(path) } else { None });
        let cited = cited.map(|path| {
            (path, snapshot.source(path).map_or(Role::Product, |source| source.role), None)
        });
        let tagged = snapshot
            .tags_of(&need.key())
            .into_iter()
            .filter(|(_, role, _)| role.is_checked())
            .map(|(path, role, tag)| (path, role, Some(tag)));
        for (path, role, tag) in cited.chain(tagged) {
            let (facts, text) = (snapshot.facts(path), self.texts.get(path));
            for unit in facts.zip(tag).map_or(vec![None], |(facts, tag)| reach(facts, tag)) {
                let offset =
                    unit.map(|unit| unit.name.start()).or(tag.map(|tag| tag.range.start()));
                let line = text.zip(offset).map_or(0, |(text, offset)| text.line_of(offset)) + 1;
                let place = Symbol { path, line, symbol: unit.map_or("", |unit| &unit.symbol) };
                if role == Role::Test {
                    tests.insert(
                        place,
                        self.results.as_ref().map(|results| {
                            facts
                                .map_or(Outcome::NotRun, |facts| results.outcome(path, facts, unit))
                        }),
                    );
                } else {
                    symbols.insert(place);
                }
            }
        }
        let location = snapshot.location_of(need);
        let line = location
            .as_ref()
            .and_then(|at| Some(snapshot.text(&at.path)?.line_of(at.range.start()) + 1));
        Row {
            id: &need.id,
            spec: spec_of(need),
            title: &need.title,
            status: &need.status,
            path: location.map(|at| at.path),
            line,
            symbols: symbols.into_iter().collect(),
            tests: tests.into_iter().map(|(place, result)| Test { place, result }).collect(),
        }
    }
}

/// The units that a tag speaks for; `None` is the file. pytest hands a mark on a class or a module
/// down to each test in it.
fn reach<'a>(facts: &'a FileFacts, tag: &Tag) -> Vec<Option<&'a Unit>> {
    let own = tag.unit.map(|id| &facts.units[id]);
    let hands_down = tag.is_inherited && own.is_none_or(|unit| unit.kind == UnitKind::Class);
    let is_test = |unit: &&Unit| {
        unit.short_name().starts_with("test")
            && crate::suggest::is_taggable(facts, unit)
            && own.is_none_or(|own| own.range.touches(unit.name.start()))
    };
    let tests: Vec<_> =
        facts.units.iter().filter(|_| hands_down).filter(is_test).map(Some).collect();
    if tests.is_empty() { vec![own] } else { tests }
}

/// IDs that differ only in their last part form a group.
fn untraced_groups<'a>(rows: &[Row<'a>]) -> Vec<Group<'a>> {
    let mut counts = FxHashMap::<_, usize>::default();
    for row in rows.iter().filter(|row| row.symbols.is_empty()) {
        let stem = row
            .id
            .rfind(['-', '_'])
            .filter(|_| !row.id.starts_with("requirement-"))
            .map_or("", |at| &row.id[..=at]);
        *counts.entry((row.spec, stem)).or_default() += 1;
    }
    let mut groups: Vec<_> = counts.into_iter().collect();
    groups.sort_by_key(|&(key, count)| (std::cmp::Reverse(count), key));
    groups
        .into_iter()
        .take(GROUPS_SHOWN)
        .map(|((spec, stem), count)| Group { group: format!("{stem}*"), spec, count })
        .collect()
}

fn files<'a>(snapshot: &'a Snapshot, rows: &[Row<'a>], is_one_spec: bool) -> Vec<FileRow<'a>> {
    let mut by_file = FxHashMap::<&WorkspacePath, BTreeSet<usize>>::default();
    for (index, row) in rows.iter().enumerate() {
        row.symbols
            .iter()
            .for_each(|symbol| _ = by_file.entry(symbol.path).or_default().insert(index));
    }
    let row = |(path, source): (&'a WorkspacePath, &crate::workspace::Source)| {
        let facts = source.facts.as_ref().ok().filter(|_| source.role == Role::Product)?;
        let requirements = by_file.get(path).cloned().unwrap_or_default();
        if requirements.is_empty() && (is_one_spec || !facts.behavioural_outside_tests) {
            return None;
        }
        let findings = rules::check_file(snapshot, path, View::Build);
        let text = std::cell::LazyCell::new(|| snapshot.text(path));
        let raise = |finding: &rules::Finding| Raise {
            class: finding.subject.clone(),
            line: text.as_ref().map_or(0, |text| text.line_of(finding.range.start())) + 1,
        };
        let uncovered_raises = findings
            .iter()
            .filter(|finding| finding.rule == rules::UNCOVERED_RAISE)
            .map(raise)
            .collect();
        let is_cited = matches!(snapshot.file_cover(path, facts), crate::workspace::Cover::Covered);
        Some(FileRow { path, is_cited, requirements, uncovered_raises })
    };
    snapshot.disk.sources.par_iter().filter_map(row).collect()
}

/// What the figures leave out.
fn notes(snapshot: &Snapshot) -> Vec<String> {
    let (mut ambiguous, mut unknown, mut unbuilt, mut whole_file) = (0, 0, 0, 0);
    let mut notes = Vec::new();
    for (path, source) in
        snapshot.disk.sources.iter().filter(|(_, source)| source.role.is_checked())
    {
        notes.extend(
            source
                .facts
                .as_ref()
                .err()
                .map(|cause| format!("{path} could not be analysed: {cause}.")),
        );
        for resolution in snapshot.resolutions(path, source) {
            match resolution {
                Resolution::Ambiguous(_) => ambiguous += 1,
                Resolution::Unbuilt(_) => unbuilt += 1,
                Resolution::UnknownId | Resolution::MissingFile | Resolution::MissingAnchor(_) => {
                    unknown += 1
                }
                Resolution::Place(place) if place.requirements.is_empty() => whole_file += 1,
                _ => {}
            }
        }
    }
    let uncredited = [
        (ambiguous, "several specs define the ID"),
        (unknown, "there is no such requirement"),
        (unbuilt, "the need is not built yet"),
        (whole_file, "no single requirement is named"),
    ];
    notes.extend(
        uncredited.into_iter().filter(|&(count, _)| count > 0).map(|(count, why)| {
            format!("Not credited, since {why}: {}.", counted(count, "citation"))
        }),
    );
    notes.extend(
        snapshot
            .document_paths()
            .into_iter()
            .flat_map(|path| rules::document_faults(snapshot, path))
            .map(|finding| format!("{}.", finding.message)),
    );
    notes
}
