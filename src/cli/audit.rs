//! `reqlens audit`

use anyhow::Result;
use clap::builder::PossibleValuesParser;

use super::{Outcome, note, with_stdout};
use crate::audit::Overall;
use crate::query::{self, Answer, Project};
use crate::syntax::{LANGUAGES, Language};

#[derive(clap::Args)]
pub struct Args {
    /// Source files, absolute or relative to --root. Without --root, every raised class counts as the project's
    #[arg(value_name = "FILE", required = true)]
    files: Vec<String>,
    /// Read the files as this language, whatever their extension
    #[arg(long, default_value = "auto", value_parser = language_names())]
    language: String,
}

pub fn run(project: &Project, args: &Args) -> Result<Outcome> {
    let Answer { data: verdicts, notes } =
        query::audit::run(project, &args.files, Language::named(&args.language))?;
    notes.iter().for_each(|cause| note("error", cause));
    with_stdout(|out| verdicts.iter().try_for_each(|verdict| super::write_json(out, verdict)))?;
    Ok(Outcome::failing_if(verdicts.iter().any(|verdict| verdict.overall == Overall::Fail)))
}

fn language_names() -> PossibleValuesParser {
    let names: std::collections::BTreeSet<_> =
        LANGUAGES.iter().map(|language| language.name).collect();
    PossibleValuesParser::new(std::iter::once("auto").chain(names))
}
