//! What a matrix was made from. It is the same on every run.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;

use super::Row;
use crate::config::Markup;
use crate::files::Commit;
use crate::git::Repo;
use crate::syntax::Language;
use crate::text::WorkspacePath;
use crate::workspace::Snapshot;

const SNIPPET_LINES: usize = 5;
const SNIPPET_CHARS: usize = 120;

#[derive(Serialize)]
pub struct Provenance {
    /// This and the next two are `None` outside a repository.
    commit: Option<String>,
    date: Option<String>,
    /// Every source file and document, and the config, is as in the commit.
    is_clean: Option<bool>,
    version: &'static str,
    /// The config, the build and the reports.
    inputs: Vec<String>,
    /// What leads to a file of that commit, on a known forge.
    #[serde(skip)]
    pub(super) link_base: Option<String>,
}

impl Provenance {
    pub fn of(snapshot: &Snapshot) -> Self {
        let head = Repo::around(snapshot.root())
            .ok()
            .and_then(|repo| Some((repo.commit_of("HEAD")?, repo)));
        let is_clean = head.as_ref().map(|(commit, repo)| is_clean(snapshot, repo, commit));
        let named = snapshot
            .config_file()
            .into_iter()
            .map(Path::to_owned)
            .chain(snapshot.import_paths().filter(|it| it.is_file()));
        let inputs: BTreeSet<_> = named
            .chain(snapshot.reports().located.paths().cloned())
            .map(|it| snapshot.files().display(&it))
            .collect();
        Self {
            date: head.as_ref().and_then(|(commit, repo)| repo.date_of(commit)),
            link_base: head
                .as_ref()
                .filter(|_| is_clean == Some(true))
                .and_then(|(commit, repo)| on_forge(repo, commit)),
            commit: head.map(|it| it.0),
            is_clean,
            version: env!("CARGO_PKG_VERSION"),
            inputs: inputs.into_iter().collect(),
        }
    }
}

impl fmt::Display for Provenance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Made by reqlens {}", self.version)?;
        match (&self.commit, &self.date) {
            (Some(commit), Some(date)) => {
                let state = if self.is_clean == Some(true) {
                    "a clean tree"
                } else {
                    "uncommitted changes"
                };
                write!(f, " from commit {commit} of {date}, with {state}.")?;
            }
            _ => write!(f, " from files that are in no commit.")?,
        }
        if self.inputs.is_empty() {
            Ok(())
        } else {
            write!(f, " Input files: {}.", self.inputs.join(", "))
        }
    }
}

/// By content: `git status` would run the repository's own filters.
fn is_clean(snapshot: &Snapshot, repo: &Repo, commit: &str) -> bool {
    let Some(tree) = Commit::read(repo, commit, snapshot.files()) else { return false };
    let documents = snapshot.library().documents().into_iter().map(|it| it.0);
    let sources = snapshot.code_files().map(|it| it.0);
    let read: Vec<_> = sources
        .chain(documents)
        .map(|it| it.absolute(snapshot.root()))
        .chain(snapshot.config_file().map(Path::to_owned))
        .collect();
    let is_read = |path: &Path| {
        path.starts_with(snapshot.root())
            && path.extension().and_then(|it| it.to_str()).is_some_and(|it| {
                Language::of_extension(it).is_some() || Markup::of_extension(it).is_some()
            })
    };
    read.par_iter().all(|path| tree.is_as_on_disk(path))
        && tree.files().filter(|path| is_read(path)).all(Path::exists)
}

fn on_forge(repo: &Repo, commit: &str) -> Option<String> {
    let url = repo.origin_url()?;
    // Whatever stands before an `@` can be a secret.
    let address = url.rsplit("://").next()?.rsplit('@').next()?;
    let (host, name) = address.split_once(['/', ':'])?;
    let view = match host {
        "github.com" => "blob",
        "gitlab.com" => "-/blob",
        "codeberg.org" => "src/commit",
        _ => return None,
    };
    Some(format!(
        "https://{host}/{}/{view}/{commit}/{}",
        name.trim_end_matches('/').trim_end_matches(".git"),
        repo.prefix()
    ))
}

/// The first lines at each place, by `path:line`, for a page whose links cannot reach a line.
pub(super) fn snippets(snapshot: &Snapshot, rows: &[Row]) -> BTreeMap<String, String> {
    let places =
        rows.iter().flat_map(|row| row.symbols.iter().chain(row.tests.iter().map(|it| &it.place)));
    let places: BTreeSet<_> = places
        .filter(|it| it.line > 1 || !it.symbol.is_empty())
        .map(|it| (&it.path, it.line))
        .collect();
    let of_file = |places: &[(&WorkspacePath, usize)]| {
        let content = snapshot.source(places[0].0).and_then(|_| snapshot.text(places[0].0))?;
        let snippet = |&(path, first): &(&WorkspacePath, usize)| {
            let lines = (first - 1..).map_while(|line| content.line(line)).take(SNIPPET_LINES);
            let lines: Vec<String> =
                lines.map(|it| it.of(&content).chars().take(SNIPPET_CHARS).collect()).collect();
            (format!("{path}:{first}"), lines.join("\n").trim_end().to_owned())
        };
        Some(places.iter().map(snippet).collect::<Vec<_>>())
    };
    Vec::from_iter(places).par_chunk_by(|a, b| a.0 == b.0).filter_map(of_file).flatten().collect()
}
