//! `reqlens api`

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::{Outcome, PlainFormat, with_stdout, write_json};
use crate::query::{self, Project};

#[derive(clap::Args)]
pub struct Args {
    /// Only the symbols that are defined in these files or folders [default: the whole project]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    format: PlainFormat,
}

pub fn run(project: &Project, args: &Args) -> Result<Outcome> {
    let (snapshot, paths) = project.load(&args.paths)?;
    let rows = super::told(query::api::run(&snapshot, &paths)?);
    with_stdout(|out| match args.format {
        PlainFormat::Json => write_json(out, &json!({ "symbols": rows })),
        PlainFormat::Text => {
            rows.iter().try_for_each(|query::api::Row { name, kind, path, line }| {
                writeln!(out, "{name}\t{kind}\t{path}:{line}")
            })
        }
    })?;
    Ok(Outcome::Clean)
}
