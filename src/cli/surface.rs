//! `reqlens surface`

use std::io::Write;

use anyhow::Result;

use super::check::Threshold;
use super::{Outcome, with_stdout, write_json};
use crate::query::{self, Project};
use crate::report::{self, Report};

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    threshold: Threshold,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Each gap with its place, and one line of totals
    Text,
    /// One object with `layers` and `gaps`
    Json,
    /// A table of chains
    #[value(alias = "markdown")]
    Md,
}

pub fn run(project: &Project, args: &Args) -> Result<Outcome> {
    let (snapshot, _) = project.load(&[])?;
    let mut coverage = query::surface::run(&snapshot)?;
    let fails =
        coverage.checked.findings.iter().any(|finding| args.threshold.fails(finding.severity));
    let (summary, table) = (coverage.summary(fails), &mut coverage.table);
    with_stdout(|out| match args.format {
        Format::Json => write_json(out, &table.json()),
        Format::Md => {
            write!(out, "{}\n\n{}", crate::text::markdown::escaped(&summary), table.markdown())
        }
        Format::Text => {
            let report = Report::new(&snapshot, &coverage.checked);
            report::text::write_findings(
                &Vec::from_iter(&report.entries),
                super::has_colour(),
                out,
            )?;
            writeln!(out, "{summary}")
        }
    })?;
    Ok(Outcome::failing_if(fails))
}
