//! `reqlens impact` and `reqlens review`.

use std::path::PathBuf;

use anyhow::Result;

use super::reports::ReportArgs;
use super::{Outcome, with_stdout, write_json};
use crate::query::{self, Project};
use crate::report;

#[derive(clap::Args)]
pub struct ImpactArgs {
    /// What to compare against [default: the config's, else origin/HEAD]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// A needs.json built at the base [default: a tracked one, else the documents are compared]
    #[arg(long, value_name = "FILE")]
    base_needs: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    reports: ReportArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    /// Markdown that fits a pull request's comment
    Md,
    Json,
}

#[derive(clap::Args)]
pub struct ReviewArgs {
    /// Requirements, as `ID` or `SPEC#ID`
    #[arg(value_name = "ID", required_unless_present = "all", conflicts_with = "all")]
    names: Vec<String>,
    /// Every requirement
    #[arg(long)]
    all: bool,
}

pub fn impact(project: &Project, args: &ImpactArgs) -> Result<Outcome> {
    let (snapshot, _) = Project { reports: args.reports.wanted(), ..project.clone() }.load(&[])?;
    let base_needs = args.base_needs.as_deref().map(|path| project.locate(path));
    let comparison =
        query::impact::Comparison::load(&snapshot, args.base.as_deref(), base_needs.as_deref())?;
    let impact = super::told(comparison.impact());
    match args.format {
        Format::Text => super::print(&report::impact::text(&impact)),
        Format::Md => super::print(&report::impact::markdown(&impact)),
        Format::Json => with_stdout(|out| write_json(out, &impact)),
    }?;
    Ok(Outcome::Clean)
}

pub fn review(project: &Project, args: &ReviewArgs) -> Result<Outcome> {
    let lock = project.lock(None)?;
    let answer = query::review::run(&project.load(&[])?.0, &args.names)?;
    lock.apply(&answer.data)?;
    super::told(answer);
    Ok(Outcome::Clean)
}
