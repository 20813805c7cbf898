//! The flags that name a test run's reports.

use std::path::PathBuf;

use crate::evidence::Wanted;

#[derive(clap::Args)]
pub struct ReportArgs {
    /// Test results, as JUnit XML [default: `evidence.junit` in the config]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    junit: Vec<PathBuf>,
    /// Line coverage, as lcov, Cobertura, JaCoCo or a Go profile [default: `evidence.coverage` in the config]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    coverage: Vec<PathBuf>,
}

impl ReportArgs {
    pub fn wanted(&self) -> Option<Wanted> {
        Some(Wanted { junit: self.junit.clone(), coverage: self.coverage.clone(), is_live: false })
    }
}
