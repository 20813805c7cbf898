//! The per-file coverage verdict that pharaoh's `api-coverage-check` gives, in its JSON shape.
//!
//! It shares its facts with the rules, but keeps to that check's narrower reading of them;
//! docs/audit.md lists the differences. The order of the fields below is part of the format.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::config::Config;
use crate::files::{Tree, real_path};
use crate::formats::source_doc;
use crate::model::Catalogue;
use crate::syntax::{FileFacts, Language, Reparser};
use crate::text;
use crate::workspace::Snapshot;

#[derive(Serialize)]
pub struct Verdict {
    source_file: String,
    language: &'static str,
    classification: &'static str,
    file_coverage: FileCoverage,
    raise_site_coverage: RaiseCoverage,
    pub overall: Overall,
    blockers: Vec<String>,
    /// Why the source file is a blocker, which the format has no place for.
    #[serde(skip)]
    pub cause: Option<String>,
}

#[derive(Default, Serialize)]
struct FileCoverage {
    passed: Option<bool>,
    citing_creqs: BTreeSet<String>,
}

#[derive(Default, Serialize)]
struct RaiseCoverage {
    total: usize,
    project_defined: usize,
    covered: Vec<String>,
    uncovered: Vec<String>,
    external: Vec<String>,
    passed: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Overall {
    Pass,
    Fail,
    Skipped,
}

pub struct Auditor<'a> {
    /// What relative paths are joined with.
    base: &'a Path,
    /// Without it, every raised class counts as the project's.
    project: Option<&'a Snapshot>,
    /// The error is the path of the needs.json that did not load.
    catalogue: Result<&'a Catalogue, &'a str>,
    citing: FxHashMap<PathBuf, BTreeSet<String>>,
}

impl<'a> Auditor<'a> {
    pub fn new(
        base: &'a Path,
        project: Option<&'a Snapshot>,
        catalogue: Result<&'a Catalogue, &'a str>,
    ) -> Self {
        let mut resolved = FxHashMap::<&str, Vec<PathBuf>>::default();
        let mut citing = FxHashMap::<_, BTreeSet<_>>::default();
        for need in catalogue.iter().flat_map(|catalogue| catalogue.all()) {
            for value in &need.source_doc {
                let paths = resolved.entry(value).or_insert_with(|| {
                    let written = source_doc::paths(value, |path| {
                        Tree::Disk.kind(&absolute(base, path)).is_some()
                    });
                    written.into_iter().map(|path| real_path(&absolute(base, path))).collect()
                });
                for path in paths {
                    citing.entry(path.clone()).or_default().insert(need.id.to_string());
                }
            }
        }
        Self { base, project, catalogue, citing }
    }

    /// `language` overrides the file's extension.
    pub fn audit(&self, source_file: &str, language: Option<&'static Language>) -> Verdict {
        let path = absolute(self.base, source_file);
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        // A language's name can stand for several dialects, among which the extension chooses.
        let by_extension = Language::of_extension(&extension).filter(|own| {
            language.is_some_and(|stated| stated.name == own.name) && extension != "h"
        });
        let language = by_extension
            .or(language)
            .or_else(|| Language::of_extension(if extension == "h" { "c" } else { &extension }));
        let mut verdict = Verdict {
            source_file: source_file.to_owned(),
            language: language.map_or("unknown", |language| language.name),
            classification: "non-behavioral",
            file_coverage: FileCoverage::default(),
            raise_site_coverage: RaiseCoverage::default(),
            overall: Overall::Fail,
            blockers: Vec::new(),
            cause: None,
        };
        let Some(language) = language else {
            let dot = if extension.is_empty() { "" } else { "." };
            verdict.blockers.push(format!("unsupported language: {dot}{extension}"));
            return verdict;
        };
        let facts = Tree::Disk.text(&path).map_err(|error| error.to_string()).and_then(|source| {
            language.analyse(source_file, &source, &Config::default(), &mut Reparser::default())
        });
        if let Err(cause) = &facts {
            verdict.blockers.push(format!("source_file unresolved: {source_file}"));
            verdict.cause = Some(format!("cannot analyse {}: {cause}", path.display()));
        }
        verdict
            .blockers
            .extend(self.catalogue.err().map(|needs| format!("needs.json unresolved: {needs}")));
        let (Ok(facts), Ok(catalogue)) = (facts, self.catalogue) else { return verdict };

        let citing_creqs = self.citing.get(&real_path(&path)).cloned().unwrap_or_default();
        verdict.file_coverage = FileCoverage {
            passed: facts.behavioural.then_some(!citing_creqs.is_empty()),
            citing_creqs,
        };
        verdict.overall = Overall::Skipped;
        if facts.behavioural {
            verdict.classification = "behavioral";
            verdict.raise_site_coverage = self.raises(&facts, catalogue);
            let passed = verdict.file_coverage.passed == Some(true)
                && verdict.raise_site_coverage.uncovered.is_empty();
            verdict.overall = if passed { Overall::Pass } else { Overall::Fail };
        }
        verdict
    }

    fn raises(&self, facts: &FileFacts, catalogue: &Catalogue) -> RaiseCoverage {
        let classes: BTreeSet<&str> =
            facts.raises.iter().filter_map(|site| site.literal.as_deref()).collect();
        let mut coverage = RaiseCoverage { total: classes.len(), ..RaiseCoverage::default() };
        for class in classes {
            let is_defined = self.project.is_none_or(|project| {
                facts.definitions.iter().any(|definition| &*definition.name == class)
                    || project.definitions(class, Some(facts.language.family)).next().is_some()
            });
            let list = match is_defined {
                false => &mut coverage.external,
                true if catalogue
                    .all()
                    .iter()
                    .any(|need| need.title.contains(class) || need.text.contains(class)) =>
                {
                    &mut coverage.covered
                }
                true => &mut coverage.uncovered,
            };
            list.push(class.to_owned());
        }
        coverage.project_defined = coverage.total - coverage.external.len();
        coverage.passed = Some(coverage.uncovered.is_empty());
        coverage
    }
}

fn absolute(base: &Path, path: &str) -> PathBuf {
    text::normalize(&base.join(path))
}
