//! `reqlens audit`

use anyhow::{Result, anyhow, bail};
use clap::builder::PossibleValuesParser;
use rayon::prelude::*;

use super::{Outcome, ProjectArgs, note, with_stdout};
use crate::audit::{Auditor, Overall};
use crate::catalogue::needs_json;
use crate::syntax::{LANGUAGES, Language};
use crate::workspace::{Loader, Problem, Snapshot};

#[derive(clap::Args)]
pub struct Args {
    /// Source files, absolute or relative to --root. Without --root, every raised class counts as the project's
    #[arg(value_name = "FILE", required = true)]
    files: Vec<String>,
    /// Read the files as this language, whatever their extension
    #[arg(long, default_value = "auto", value_parser = language_names())]
    language: String,
}

pub fn run(project: &ProjectArgs, args: &Args) -> Result<Outcome> {
    let stated_root = project.stated_root()?;
    let overrides = project.overrides();
    // With a needs.json and no root, nothing else of the project matters.
    let disk = match (&stated_root, &overrides.needs) {
        (Some(root), _) => Some(Loader::new(root.clone(), overrides.clone()).load()),
        (None, None) => Some(Loader::new(project.root(None)?, overrides.clone()).load_catalogue()),
        (None, Some(_)) => None,
    };
    let problem = disk.as_ref().and_then(|disk| disk.problems.first());
    if let Some(Problem::Config(message) | Problem::TooLarge(message)) = problem {
        bail!("{message}");
    }
    let found = disk.as_ref().and_then(|disk| Some(disk.display(disk.discovery.chosen.as_ref()?)));
    let name = project
        .needs
        .as_ref()
        .map(|path| path.display().to_string())
        .or(found)
        .unwrap_or_else(|| "needs.json".into());
    let catalogue = match (&disk, &overrides.needs) {
        (None, Some(path)) => needs_json::read(path, &name).map(|loaded| loaded.catalogue.into()),
        _ => disk.as_ref().and_then(|disk| disk.built_catalogue()).ok_or_else(|| {
            anyhow!(
                "{}",
                problem.map_or(
                    "found no needs.json\nhelp: build the docs, or name one with `--needs FILE`",
                    Problem::message
                )
            )
        }),
    };
    if let Err(error) = &catalogue {
        note("error", &format!("{error:#}"));
    }

    let snapshot = disk.filter(|_| stated_root.is_some()).map(Snapshot::of);
    let base = stated_root.map_or_else(std::env::current_dir, Ok)?;
    let auditor =
        Auditor::new(&base, snapshot.as_ref(), catalogue.as_deref().map_err(|_| name.as_str()));
    let verdicts: Vec<_> = args
        .files
        .par_iter()
        .map(|file| auditor.audit(file, Language::named(&args.language)))
        .collect();
    verdicts.iter().flat_map(|verdict| &verdict.cause).for_each(|cause| note("error", cause));
    with_stdout(|out| verdicts.iter().try_for_each(|verdict| super::write_json(out, verdict)))?;
    Ok(if verdicts.iter().any(|verdict| verdict.overall == Overall::Fail) {
        Outcome::Findings
    } else {
        Outcome::Clean
    })
}

fn language_names() -> PossibleValuesParser {
    let names: std::collections::BTreeSet<_> =
        LANGUAGES.iter().map(|language| language.name).collect();
    PossibleValuesParser::new(std::iter::once("auto").chain(names))
}
