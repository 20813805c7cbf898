//! `reqlens matrix`

use anyhow::{Result, ensure};

use super::reports::ReportArgs;
use super::{Outcome, note, with_stdout, write_json};
use crate::matrix::{Options, formats};
use crate::query::{self, Project};

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_enum, default_value = "md")]
    format: Format,
    /// Only this spec or capability
    #[arg(long, value_name = "NAME")]
    spec: Option<String>,
    #[command(flatten)]
    reports: ReportArgs,
    /// Exit 1 if less than this share of the requirements is verified by tests that passed
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    fail_under_verified: Option<f64>,
    /// Exit 1 if less than this share of the requirements is traced
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    fail_under: Option<f64>,
    /// What the HTML page puts before each path, such as a repository's URL [default: by the git remote]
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
    Rst,
}

pub fn run(project: &Project, args: &Args) -> Result<Outcome> {
    let (snapshot, _) =
        Project { strict: args.strict, reports: args.reports.wanted(), ..project.clone() }
            .load(&[])?;
    ensure!(
        args.fail_under_verified.is_none() || snapshot.reports().has_results(),
        "`--fail-under-verified` needs test results\nhelp: name them with `--junit FILE`"
    );
    let options = Options {
        spec: args.spec.as_deref(),
        link_base: &args.link_base,
        is_page: matches!(args.format, Format::Html),
    };
    let matrix = super::told(query::matrix::run(&snapshot, &options)?);
    with_stdout(|out| match args.format {
        Format::Md => formats::markdown(&matrix, out),
        Format::Html => formats::html(&matrix, out),
        Format::Csv => formats::csv(&matrix, out),
        Format::Json => write_json(out, &matrix),
        Format::Rst => crate::matrix::rst::write(&matrix, out),
    })?;
    let (summary, mut fails) = (&matrix.summary, false);
    let all = summary.requirements;
    for (what, count, least) in [
        ("traced", summary.traced, args.fail_under),
        ("verified", summary.verified, args.fail_under_verified),
    ] {
        // With no requirement, nothing is traced.
        if let Some(least) =
            least.filter(|&least| ((count * 100) as f64) < least * all.max(1) as f64)
        {
            note(
                "error",
                &format!(
                    "{count} of {all} requirements are {what} ({}), which is under {least}%",
                    formats::percent(count, all)
                ),
            );
            fails = true;
        }
    }
    Ok(Outcome::failing_if(fails))
}

fn percentage(written: &str) -> Result<f64, String> {
    written
        .trim_end_matches('%')
        .parse()
        .ok()
        .filter(|share| (0.0..=100.0).contains(share))
        .ok_or_else(|| "give a number from 0 to 100".into())
}
