//! `reqlens surface`

use std::io::Write;

use anyhow::{Context, Result};

use super::check::Threshold;
use super::{Outcome, ProjectArgs, with_stdout, write_json};
use crate::baseline::Modes;
use crate::config::Mode;
use crate::report::{self, Report};
use crate::rules::{self, Finding, STALE_ALLOWLIST, SURFACE_GAP, SURFACE_UNRESOLVED};
use crate::surface::{self, Break};
use crate::text::counted;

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

pub fn run(project: &ProjectArgs, args: &Args) -> Result<Outcome> {
    let (snapshot, _) = project.load(&[])?;
    let chain = surface::of(&snapshot).with_context(|| {
        format!(
            "no chain is configured under {}\nhelp: add `[[surface.layers]]` to reqlens.toml; `reqlens explain surface-gap` has an example",
            snapshot.disk.root.display()
        )
    })?;
    if let Some(fault) = &chain.fault {
        anyhow::bail!("{}", fault.message());
    }
    let findings = rules::check_surface(&snapshot, &chain);
    let is_open = |found: &&Break| {
        let item = chain.item(found.item);
        let is_it = |it: &Finding| {
            it.range == item.place.range && it.path == item.place.path && it.message == found.reason
        };
        findings.iter().any(is_it)
    };
    let mut table = surface::report::Report::new(
        &snapshot,
        &chain,
        chain.breaks.iter().filter(is_open).collect(),
    );
    let fails = findings.iter().any(|finding| args.threshold.fails(finding.severity));
    let count = |rule| findings.iter().filter(|finding| finding.rule == rule).count();
    let problems = [
        (count(SURFACE_GAP), "gap"),
        (count(STALE_ALLOWLIST), "stale exemption"),
        (count(rules::UNFINISHED_DRAFT), "unfinished exemption"),
        (count(SURFACE_UNRESOLVED), "unresolved link"),
    ];
    let problems: Vec<_> = problems
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| counted(*count, noun))
        .collect();
    let problems = if problems.is_empty() {
        String::new()
    } else {
        format!(" Found {}.", problems.join(", "))
    };
    let summary = format!(
        "Surface coverage {}: {}.{problems}",
        if fails { "FAILED" } else { "OK" },
        table.counts()
    );
    with_stdout(|out| match args.format {
        Format::Json => write_json(out, &table.json()),
        Format::Md => {
            write!(out, "{}\n\n{}", crate::text::markdown::escaped(&summary), table.markdown())
        }
        Format::Text => {
            let report =
                Report::new(&snapshot, &findings, 0, Modes::of(&snapshot, Some(Mode::Full)));
            report::text::write_findings(&report, super::has_colour(), out)?;
            writeln!(out, "{summary}")
        }
    })?;
    Ok(if fails { Outcome::Findings } else { Outcome::Clean })
}
