//! `audit`: a verdict for each file. Its notes are errors, which the verdicts have no place for.

use std::sync::Arc;

use anyhow::{Result, bail};
use rayon::prelude::*;

use super::{Answer, Project};
use crate::audit::{Auditor, Verdict};
use crate::files::Tree;
use crate::problem::{Cause, Obstacle, Problem};
use crate::syntax::Language;
use crate::workspace::{Loader, Snapshot};

/// `language` overrides each file's extension.
pub fn run(
    project: &Project,
    files: &[String],
    language: Option<&'static Language>,
) -> Result<Answer<Vec<Verdict>>> {
    let (stated_root, overrides) = (project.stated_root()?, project.overrides());
    // With a needs.json and no root, nothing else of the project matters.
    let snapshot = match (&stated_root, project.needs.first()) {
        (Some(root), _) => Some(Snapshot::of(Loader::new(root.clone(), overrides).load())),
        (None, None) => {
            Some(Snapshot::of(Loader::new(project.root(None)?, overrides).load_catalogue()))
        }
        (None, Some(_)) => None,
    };
    let obstacle = snapshot.as_ref().and_then(Snapshot::obstacle);
    if let Some(Obstacle { cause: Cause::Config | Cause::TooLarge, problem }) = obstacle {
        bail!(problem.clone());
    }
    let found =
        snapshot.as_ref().and_then(|it| Some(it.files().display(&it.import_paths().next()?)));
    let name = project
        .needs
        .first()
        .map(|path| path.display().to_string())
        .or(found)
        .unwrap_or_else(|| "needs.json".into());
    let catalogue = match (&snapshot, project.needs.first()) {
        (None, Some(path)) => {
            crate::formats::needs_json::read(&Tree::Disk, &project.locate(path), &name, None)
                .map(|it| Arc::new(it.catalogue))
        }
        _ => snapshot.as_ref().and_then(|it| it.library().build().cloned()).ok_or_else(|| {
            let none = || {
                Problem::new(
                    "found no needs.json",
                    "build the docs, or name one with `--needs FILE`",
                )
            };
            obstacle.map_or_else(none, |obstacle| obstacle.problem.clone())
        }),
    };
    let own_classes = if stated_root.is_some() { snapshot.as_ref() } else { None };
    let base = stated_root.map_or_else(std::env::current_dir, Ok)?;
    let auditor = Auditor::new(&base, own_classes, catalogue.as_deref().map_err(|_| name.as_str()));
    let data: Vec<_> = files.par_iter().map(|file| auditor.audit(file, language)).collect();
    let causes = data.iter().filter_map(|verdict| verdict.cause.clone());
    Ok(Answer {
        notes: catalogue
            .as_ref()
            .err()
            .map(ToString::to_string)
            .into_iter()
            .chain(causes)
            .collect(),
        data,
    })
}
