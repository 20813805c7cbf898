//! `reqlens status`.

use std::io;

use anyhow::Result;

use super::{Outcome, PlainFormat, with_stdout, write_json};
use crate::query::{self, Project};
use crate::text::printable;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_enum, default_value = "text")]
    format: PlainFormat,
}

pub fn run(project: &Project, args: &Args) -> Result<Outcome> {
    let (snapshot, _) = project.load(&[])?;
    let status = query::status::run(&snapshot);
    with_stdout(|out| match args.format {
        PlainFormat::Json => write_json(out, &status),
        PlainFormat::Text => write(&status, out),
    })?;
    Ok(Outcome::Clean)
}

fn write(status: &query::status::Status, out: &mut impl io::Write) -> io::Result<()> {
    let mut section = |heading: &str, rows: Vec<(usize, String)>| {
        writeln!(out, "{heading}{}", if rows.is_empty() { ": none" } else { "" })?;
        rows.iter().try_for_each(|(count, what)| writeln!(out, "{count:>8}  {}", printable(what)))
    };
    section(
        "Requirements",
        status.catalogues.iter().map(|it| (it.requirements, it.format.to_owned())).collect(),
    )?;
    section(
        "Source files",
        vec![
            (status.product_files, "of the product".into()),
            (status.test_files, "of tests".into()),
        ],
    )?;
    section(
        "Links",
        status.links.iter().map(|(via, &count)| (count, format!("via {via}"))).collect(),
    )?;
    section(
        "Left out",
        status
            .left_out
            .iter()
            .map(|it| (it.files, format!("{}, as {}", it.reason, it.examples[0])))
            .collect(),
    )?;
    if !status.left_out.is_empty() {
        writeln!(out, "An `include` that names a folder or a file brings it back.")?;
    }
    status.notes.iter().try_for_each(|note| writeln!(out, "note: {note}"))
}
