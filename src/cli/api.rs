//! `reqlens api`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use serde_json::json;

use super::{Outcome, PlainFormat, ProjectArgs, note, with_stdout, write_json};
use crate::api;
use crate::workspace::LineNumbers;

#[derive(clap::Args)]
pub struct Args {
    /// Only the symbols that are defined in these files or folders [default: the whole project]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    format: PlainFormat,
}

#[derive(serde::Serialize)]
struct Row<'a> {
    name: &'a str,
    kind: &'a str,
    path: &'a str,
    line: usize,
}

pub fn run(project: &ProjectArgs, args: &Args) -> Result<Outcome> {
    let (snapshot, paths) = project.load(&args.paths)?;
    if snapshot.disk.sources.is_empty() {
        bail!(
            "found no source file under {}\nhelp: see `include` and `exclude` in the config, and .gitignore",
            snapshot.disk.root.display()
        );
    }
    super::project::note_unreadable(&snapshot);
    let mut symbols = api::symbols(&snapshot);
    symbols.retain(|symbol| {
        paths.is_empty() || paths.iter().any(|path| symbol.path.inside(path).is_some())
    });
    if symbols.is_empty() {
        note(
            "note",
            "found no public symbol\nhelp: for TypeScript and JavaScript, set `entry_points` under `[api]` in reqlens.toml",
        );
    }
    let mut lines = LineNumbers::new(&snapshot);
    let rows = symbols.iter().map(|symbol| {
        let line = lines.of(&symbol.path, symbol.range);
        Row { name: &symbol.name, kind: symbol.kind, path: &symbol.path, line }
    });
    let rows: Vec<_> = rows.collect();
    with_stdout(|out| match args.format {
        PlainFormat::Json => write_json(out, &json!({ "symbols": rows })),
        PlainFormat::Text => rows.iter().try_for_each(|Row { name, kind, path, line }| {
            writeln!(out, "{name}\t{kind}\t{path}:{line}")
        }),
    })?;
    Ok(Outcome::Clean)
}
