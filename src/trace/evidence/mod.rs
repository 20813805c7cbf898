//! What the reports of a test run say of tests, raises and requirements.

mod identity;
mod lines;
mod paths;
mod results;
mod verdict;

use std::collections::BTreeSet;

use super::Graph;
use crate::text::{self, printable};
pub use lines::Exercise;
pub use verdict::{TestRun, Verdict};

const NAMED: usize = 5;

impl<'a> Graph<'a> {
    pub(super) fn warm_evidence(self) {
        rayon::join(|| self.results(), || self.coverage());
    }

    /// What the reports hold and the project lacks, or the other way round.
    pub fn evidence_notes(self) -> Vec<String> {
        let (snapshot, mut notes) = (self.snapshot, Vec::new());
        let (located, configured) = (&snapshot.reports().located, &snapshot.config().evidence);
        for (key, patterns, found) in [
            ("junit", &configured.junit, &located.junit),
            ("coverage", &configured.coverage, &located.coverage),
        ] {
            notes.extend((!patterns.is_empty() && found.is_empty()).then(|| {
                format!("`{key}` under `[evidence]` matches no file; run the tests first")
            }));
        }
        let (results, coverage) = (self.results(), self.coverage());
        let unused = results.unused.iter().chain(&coverage.unused);
        notes.extend(unused.map(|path| {
            format!(
                "{} matches nothing in this project, so it passes nothing",
                snapshot.files().display(path)
            )
        }));
        for (names, what) in [
            (&results.unmatched_failures, "failed, and matches no test"),
            (&results.ambiguous, "fits several tests, and is credited to none"),
            (
                &coverage.ambiguous,
                "is in the coverage report, fits several files, and is credited to none",
            ),
        ] {
            notes.extend((!names.is_empty()).then(|| {
                printable(&format!(
                    "{} {what}",
                    text::listed(names.iter().map(|it| format!("`{it}`")), NAMED)
                ))
            }));
        }
        notes
    }

    /// The results that failed and are no single test's.
    pub fn unmatched_failures(self) -> &'a BTreeSet<String> {
        &self.results().unmatched_failures
    }
}
