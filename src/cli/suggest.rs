//! `reqlens suggest`

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::{Outcome, PlainFormat, note, with_stdout};
use crate::query::suggest::{SuggestionRow, UnitRow};
use crate::query::{self, Answer, Project};

#[derive(clap::Args)]
pub struct Args {
    /// Files and folders to make suggestions for [default: the whole project]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    format: PlainFormat,
    /// Also print private functions and plumbing, which need no tag. JSON always has them
    #[arg(long)]
    all: bool,
}

pub fn run(project: &Project, args: &Args) -> Result<Outcome> {
    let (snapshot, paths) = project.load(&args.paths)?;
    let Answer { data: units, notes } = query::suggest::run(
        &snapshot,
        &paths,
        args.all || matches!(args.format, PlainFormat::Json),
    )?;
    with_stdout(|out| match args.format {
        PlainFormat::Json => super::write_json(out, &Output { units: &units }),
        PlainFormat::Text => units.iter().try_for_each(|unit| write_unit(out, unit)),
    })?;
    notes.iter().for_each(|message| note("note", message));
    Ok(Outcome::Clean)
}

#[derive(Serialize)]
struct Output<'a> {
    units: &'a [UnitRow<'a>],
}

fn write_unit(out: &mut impl Write, unit: &UnitRow) -> std::io::Result<()> {
    writeln!(out, "{}:{}: {}", unit.path, unit.line, unit.symbol)?;
    for SuggestionRow { tag, title, confidence, needs_review, signals, .. } in &unit.suggestions {
        let review = if *needs_review { " [review]" } else { "" };
        writeln!(
            out,
            "  {confidence:.2}{review} {title} ({})\n       @spec {tag}",
            signals.join("; ")
        )?;
    }
    writeln!(
        out,
        "{}",
        if unit.suggestions.is_empty() { "  no requirement shares a word with it\n" } else { "" }
    )
}
