//! `reqlens matrix`

use std::path::PathBuf;

use anyhow::Result;

use super::{Outcome, note, with_stdout, write_json};
use crate::matrix::{Options, Results, formats};
use crate::query::{self, Project};

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_enum, default_value = "md")]
    format: Format,
    /// Only this spec or capability
    #[arg(long, value_name = "NAME")]
    spec: Option<String>,
    /// JUnit XML files, to mark each citing test passed, failed, skipped or not run
    #[arg(long, value_name = "FILE", num_args = 1..)]
    junit: Vec<PathBuf>,
    /// Exit 1 if less than this share of the requirements is traced
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    fail_under: Option<f64>,
    /// What the HTML page puts before each path, such as a repository's URL [default: paths are from the root]
    #[arg(long, value_name = "URL", default_value = "", hide_default_value = true)]
    link_base: String,
    /// Count only links that were written as links
    #[arg(long)]
    strict: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Md,
    Html,
    Csv,
    Json,
}

pub fn run(project: &Project, args: &Args) -> Result<Outcome> {
    let mut results = Results::default();
    args.junit.iter().try_for_each(|file| results.read(&project.locate(file)))?;
    let (snapshot, _) = Project { strict: args.strict, ..project.clone() }.load(&[])?;
    let options = Options {
        spec: args.spec.as_deref(),
        results: (!args.junit.is_empty()).then_some(&results),
        link_base: &args.link_base,
    };
    let matrix = super::told(query::matrix::run(&snapshot, &options)?);
    with_stdout(|out| match args.format {
        Format::Md => formats::markdown(&matrix, out),
        Format::Html => formats::html(&matrix, out),
        Format::Csv => formats::csv(&matrix, out),
        Format::Json => write_json(out, &matrix),
    })?;
    let (traced, all) = (matrix.summary.traced, matrix.summary.requirements);
    // With no requirement, nothing is traced.
    let Some(least) =
        args.fail_under.filter(|&least| ((traced * 100) as f64) < least * all.max(1) as f64)
    else {
        return Ok(Outcome::Clean);
    };
    note(
        "error",
        &format!(
            "{traced} of {all} requirements are traced ({}), which is under {least}%",
            formats::percent(traced, all)
        ),
    );
    Ok(Outcome::Findings)
}

fn percentage(written: &str) -> Result<f64, String> {
    written
        .trim_end_matches('%')
        .parse()
        .ok()
        .filter(|share| (0.0..=100.0).contains(share))
        .ok_or_else(|| "give a number from 0 to 100".into())
}
