//! `reqlens suggest`

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;

use super::{Outcome, PlainFormat, ProjectArgs, note, with_stdout};
use crate::rules;
use crate::suggest::{LIKELY, SURE, Suggester, Suggestion};
use crate::text::{WorkspacePath, counted};
use crate::workspace::{Role, Snapshot};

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

#[derive(Serialize)]
struct UnitRow<'a> {
    path: &'a WorkspacePath,
    symbol: &'a str,
    line: usize,
    needs_tag: bool,
    suggestions: Vec<SuggestionRow<'a>>,
}

#[derive(Serialize)]
struct SuggestionRow<'a> {
    tag: &'a str,
    title: &'a str,
    path: Option<WorkspacePath>,
    line: Option<usize>,
    confidence: f32,
    needs_review: bool,
    signals: Vec<String>,
}

pub fn run(project: &ProjectArgs, args: &Args) -> Result<Outcome> {
    let (snapshot, paths) = project.load_with_catalogue(&args.paths)?;
    super::project::note_unreadable(&snapshot);
    let is_asked = |path: &WorkspacePath| {
        paths.is_empty() || paths.iter().any(|asked| path.inside(asked).is_some())
    };
    let files = snapshot
        .disk
        .sources
        .par_iter()
        .filter(|(path, source)| source.role == Role::Product && is_asked(path));
    let mut units: Vec<UnitRow> =
        files.flat_map_iter(|(path, _)| rows(&snapshot, path).unwrap_or_default()).collect();
    units.retain(|unit| unit.needs_tag || args.all || matches!(args.format, PlainFormat::Json));
    with_stdout(|out| match args.format {
        PlainFormat::Json => super::write_json(out, &Output { units: &units }),
        PlainFormat::Text => units.iter().try_for_each(|unit| write_unit(out, unit)),
    })?;
    let reaching = |least: f32| {
        units
            .iter()
            .filter(|unit| unit.suggestions.first().is_some_and(|best| best.confidence >= least))
            .count()
    };
    note(
        "note",
        &format!(
            "{}: {} sure, {} to review",
            counted(units.len(), "untagged unit"),
            reaching(SURE),
            reaching(LIKELY) - reaching(SURE)
        ),
    );
    Ok(Outcome::Clean)
}

#[derive(Serialize)]
struct Output<'a> {
    units: &'a [UnitRow<'a>],
}

fn rows<'a>(snapshot: &'a Snapshot, path: &'a WorkspacePath) -> Option<Vec<UnitRow<'a>>> {
    let facts = snapshot.facts(path)?;
    let untagged: Vec<_> = rules::untagged_units(snapshot, path, facts)
        .filter(|(_, unit, _)| !facts.is_in_test(unit.name.start()))
        .collect();
    let (suggester, source) = (!untagged.is_empty())
        .then(|| Suggester::new(snapshot, path).zip(snapshot.text(path)))??;
    let suggestion = |Suggestion { requirement, confidence, signals }: Suggestion<'a>| {
        let location = snapshot.location_of(requirement);
        let line = location
            .as_ref()
            .and_then(|at| Some(snapshot.text(&at.path)?.line_of(at.range.start()) + 1));
        let needs_review = (LIKELY..SURE).contains(&confidence);
        SuggestionRow {
            tag: snapshot.tag_for(requirement),
            title: &requirement.title,
            path: location.map(|at| at.path),
            line,
            confidence,
            needs_review,
            signals,
        }
    };
    let row = |(id, unit, needs_tag): (_, &'a crate::syntax::Unit, bool)| UnitRow {
        needs_tag,
        path,
        symbol: &unit.symbol,
        line: source.line_of(unit.name.start()) + 1,
        suggestions: suggester.with_neighbours(id).into_iter().map(suggestion).collect(),
    };
    Some(untagged.into_iter().map(row).collect())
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
