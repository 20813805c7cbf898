//! Test results and line coverage, as their reports state them. Nothing here knows the project's code.

mod coverage;
mod junit;
mod xml;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::config::Config;
use crate::files::Stamp;
use crate::problem::Problem;
use crate::text;
pub use coverage::{CoveredFile, Lines};
pub use junit::{Case, Outcome};

const USUAL_RESULTS: [&str; 8] = [
    "junit*.xml",
    "test-results.xml",
    "test-results/**/*.xml",
    "reports/junit*.xml",
    "build/junit*.xml",
    "build/test-results/**/*.xml",
    "target/nextest/*/junit.xml",
    "target/surefire-reports/TEST-*.xml",
];
const USUAL_COVERAGE: [&str; 8] = [
    "coverage.xml",
    "lcov.info",
    "coverage.lcov",
    "coverage/lcov.info",
    "coverage.out",
    "cover.out",
    "target/site/jacoco/jacoco.xml",
    "build/reports/jacoco/test/jacocoTestReport.xml",
];

/// Which reports to read. For each kind, named files beat the config.
#[derive(Clone, Debug, Default)]
pub struct Wanted {
    pub junit: Vec<PathBuf>,
    pub coverage: Vec<PathBuf>,
    /// The editor: without a config it takes the usual files, and code can change after a run.
    pub is_live: bool,
}

/// The reports that are there now, each as it was when it was found.
#[derive(Clone, Default, PartialEq)]
pub struct Located {
    pub junit: Vec<(PathBuf, Option<Stamp>)>,
    pub coverage: Vec<(PathBuf, Option<Stamp>)>,
}

#[derive(Default)]
pub struct Reports {
    pub located: Located,
    /// For each file of `located.junit`.
    pub results: Vec<Vec<Case>>,
    /// For each file of `located.coverage`.
    pub coverage: Vec<Vec<CoveredFile>>,
    /// If one report cannot be read, none counts: it may hold the failure.
    pub fault: Option<Problem>,
}

impl Wanted {
    pub fn locate(&self, root: &Path, config: &Config) -> Located {
        let find = |named: &[PathBuf], configured: &[String], usual: &[&str]| {
            let mut patterns: Vec<&str> = configured.iter().map(String::as_str).collect();
            if patterns.is_empty() && self.is_live {
                patterns.extend(usual);
            }
            let from_root = |pattern: &str| {
                Path::new(&glob::Pattern::escape(&root.to_string_lossy())).join(pattern)
            };
            let found = patterns
                .into_iter()
                .filter_map(|it| glob::glob(&from_root(it).to_string_lossy()).ok())
                .flatten()
                .flatten();
            let paths: BTreeSet<PathBuf> =
                if named.is_empty() { found.collect() } else { named.iter().cloned().collect() };
            paths.into_iter().map(|path| (path.clone(), Stamp::of(&path))).collect()
        };
        Located {
            junit: find(&self.junit, &config.evidence.junit, &USUAL_RESULTS),
            coverage: find(&self.coverage, &config.evidence.coverage, &USUAL_COVERAGE),
        }
    }
}

impl Located {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.junit.iter().chain(&self.coverage).map(|it| &it.0)
    }
}

impl Reports {
    pub fn read(located: Located) -> Self {
        let results = || {
            located
                .junit
                .par_iter()
                .map(|it| {
                    read(
                        &it.0,
                        junit::read,
                        "give the XML that the runner wrote, as with `pytest --junitxml FILE`",
                    )
                })
                .collect::<Result<Vec<_>, Problem>>()
        };
        let coverage = || {
            located
                .coverage
                .par_iter()
                .map(|it| {
                    read(
                        &it.0,
                        coverage::read,
                        "give a whole report in lcov, Cobertura, JaCoCo or Go's format",
                    )
                })
                .collect::<Result<Vec<_>, Problem>>()
        };
        match rayon::join(results, coverage) {
            (Ok(results), Ok(coverage)) => Self { located, results, coverage, fault: None },
            (Err(fault), _) | (_, Err(fault)) => {
                Self { located, fault: Some(fault), ..Self::default() }
            }
        }
    }

    pub fn has_results(&self) -> bool {
        !self.results.is_empty()
    }

    pub fn has_coverage(&self) -> bool {
        !self.coverage.is_empty()
    }
}

fn read<T>(path: &Path, parse: fn(&str) -> Result<T>, cure: &str) -> Result<T, Problem> {
    let parsed = || {
        ensure!(!path.is_dir(), "it is a folder; the paths to check go before the flags");
        ensure!(path.is_file(), "there is no such file");
        parse(&text::decode(fs::read(path)?))
    };
    parsed()
        .map_err(|error| Problem::new(format!("cannot read {}: {error:#}", path.display()), cure))
}
